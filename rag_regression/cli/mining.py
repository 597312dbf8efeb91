"""Commands that propose and review cases."""

import typer

app = typer.Typer()
