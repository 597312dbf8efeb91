"""The command that suggests evidence for tickets."""

import typer

app = typer.Typer()
