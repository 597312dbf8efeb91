"""Commands that judge answers and calibrate the judge."""

import typer

app = typer.Typer()
