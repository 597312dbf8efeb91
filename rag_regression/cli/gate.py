"""Commands that run the suite."""

import typer

app = typer.Typer()
