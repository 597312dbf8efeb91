"""Commands that read the knowledge base."""

import typer

app = typer.Typer()
