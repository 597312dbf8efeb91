"""Commands of the built-in assistant."""

import typer

app = typer.Typer()
