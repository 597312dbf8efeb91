"""Commands that redact, audit and erase."""

import typer

app = typer.Typer()
