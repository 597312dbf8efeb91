"""Commands that find stale tests and test the suite."""

import typer

app = typer.Typer()
