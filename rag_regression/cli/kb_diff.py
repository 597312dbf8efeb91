"""The command that compares two KB releases."""

import typer

app = typer.Typer()
