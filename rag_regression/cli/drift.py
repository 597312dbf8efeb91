"""The command that finds new words in tickets."""

import typer

app = typer.Typer()
