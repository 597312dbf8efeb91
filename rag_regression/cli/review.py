"""The command that starts the review app."""

import typer

app = typer.Typer()
