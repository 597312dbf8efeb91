"""Commands that read helpdesk exports."""

import typer

app = typer.Typer()
