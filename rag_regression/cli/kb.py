"""Commands that read the knowledge base."""

from __future__ import annotations

import atexit
import gc
from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from rag_regression.cli.options import (
    JsonOption,
    ProjectOption,
    open_project,
    print_json_lines,
    print_table,
    say,
)

if TYPE_CHECKING:
    from rag_regression.kb.diff_change import KbChange

app = typer.Typer()


@app.command()
def snapshot(
    path: Annotated[
        Path, typer.Argument(metavar="PATH", help="A folder of articles, or a helpdesk's export.")
    ],
    name: Annotated[
        str | None,
        typer.Option("--name", metavar="NAME", help="The release's name. Default: from today's date."),
    ] = None,
    project: ProjectOption = None,
) -> None:
    """Make a release from a folder or an export, if its content is new, and print the release's name."""
    from rag_regression.kb.steps.snapshots import snapshot_kb

    summary = snapshot_kb(open_project(project), path, name)
    print(summary.kb_release)
    say(summary.headline())


@app.command()
def chunks(
    folder: Annotated[
        str | None,
        typer.Argument(
            metavar="[DIR]",
            help="A folder of articles, an export, or a release. Default: the current release.",
        ),
    ] = None,
    project: ProjectOption = None,
) -> None:
    """Print a JSON line for each chunk."""
    from rag_regression.kb.steps.releases import resolve_kb, resolve_release

    opened = open_project(project)
    kb = resolve_kb(opened, folder or resolve_release(opened, None))
    print_json_lines(chunk.model_dump(exclude={"former_ids"}) for chunk in kb.chunks)
    say(f"{len(kb.chunks):,} chunks of {len(kb.doc_ids):,} articles.")


@app.command()
def diff(
    old: Annotated[str, typer.Argument(help="The earlier release: its name, or any folder.")],
    new: Annotated[str, typer.Argument(help="The later release: its name, or any folder.")],
    chunks: Annotated[
        bool, typer.Option("--chunks", help="List the changed chunks too. --json always has every chunk.")
    ] = False,
    as_json: JsonOption = False,
    folder: ProjectOption = None,
) -> None:
    """Show what stayed, was edited, moved, renamed, split, merged or removed between two releases."""
    from rag_regression.kb.diff import diff_releases
    from rag_regression.kb.steps.releases import resolve_kb

    # Two releases are millions of objects that live to the end, and the collector would walk them in vain.
    gc.disable()
    atexit.register(gc.freeze)
    project = open_project(folder)
    found = diff_releases(resolve_kb(project, old), resolve_kb(project, new))
    if as_json:
        print_json_lines(found.documents + found.chunks)
    else:
        listed = found.documents + (found.chunks if chunks else ())
        rows = [_row(change) for change in listed if change.change != "same"]
        rows += [("added", "", document, "") for document in found.added]
        print_table(("Change", "Old", "New", "Details"), rows)
    say(f"Documents: {_tally(found.documents)}, {len(found.added)} added. Chunks: {_tally(found.chunks)}.")


def _row(change: KbChange) -> tuple[str, str, str, str]:
    notes: list[str] = [detail for detail in change.details if detail != change.change]
    notes += ["by redirect"] * (change.found_by == "redirect") + ["unsure"] * (not change.confident)
    homes = [change.new, *change.also] if change.change == "moved" or change.also else []
    return change.change, change.old, ", ".join(filter(None, homes)), ", ".join(notes)


def _tally(changes: Sequence[KbChange]) -> str:
    counts = Counter(change.change for change in changes)
    return ", ".join(f"{counts[kind]} {kind}" for kind in ("same", "edited", "moved", "removed"))
