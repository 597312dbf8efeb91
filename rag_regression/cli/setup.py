"""Commands that make and operate a project."""

import typer

app = typer.Typer()
