"""Making a release from a folder or an export."""

import os
import re
import shutil
from collections.abc import Iterable
from datetime import UTC, datetime
from pathlib import Path

from filelock import FileLock

from rag_regression.cases.releases import release_order
from rag_regression.errors import UserError
from rag_regression.files import write_file
from rag_regression.kb.knowledge_base import KnowledgeBase
from rag_regression.kb.reading import content_hash, files_behind, read_kb
from rag_regression.kb.steps.releases import check_release_name, list_releases, load_release, release_hash
from rag_regression.project import Project
from rag_regression.project.step import StepSummary
from rag_regression.text.plurals import counted


class SnapshotSummary(StepSummary):
    kb_release: str
    is_new: bool
    is_current: bool
    articles: int
    chunks: int
    without_url: int

    def headline(self) -> str:
        if not self.is_new:
            return f"Nothing is new: the release {self.kb_release} has this content."
        size = f"{counted(self.articles, 'article')} in {counted(self.chunks, 'chunk')}"
        said = [f"Made the release {self.kb_release}: {size}."]
        if not self.is_current:
            said.append("It is not current; `release` under [kb] can make it so.")
        if self.without_url:
            said.append(
                f"No URL is known for {counted(self.without_url, 'article')}: set `base_url` under [kb] "
                "before you mine, so that links in tickets and your assistant's sources are matched by URL."
            )
        return " ".join(said)


def snapshot_kb(project: Project, source: Path, name: str | None = None) -> SnapshotSummary:
    """Copy the articles to a new release, whole or not at all, unless the latest release says the same."""
    if project.paths.kb.resolve().is_relative_to(source.resolve()):
        raise UserError(f"{source} holds the project's releases. Name the folder of the articles themselves.")
    if name is not None:
        check_release_name(name, f"'{name}'")
    kb = read_kb(source, project.settings.kb)
    with FileLock(project.state_folder("cache") / "snapshot.lock"):
        releases = list_releases(project)
        # Only the latest: a help centre that goes back to older content needs that to become current.
        compared = name if name in releases else releases[-1] if releases else None
        is_new = compared is None or not _holds(project, compared, source, kb)
        if is_new and name in releases:
            raise UserError(f"The release {name} exists with other content. Choose another --name.")
        release = (name or _next_name(releases)) if is_new or compared is None else compared
        if is_new:
            # Only these, for a release is committed, and an export's folder may hold tickets or users too.
            _copy(files_behind(kb, source, project.settings.kb), project.paths.kb, release)
    current = project.settings.kb.release or max([*releases, release], key=release_order)
    return SnapshotSummary(
        kb_release=release,
        is_new=is_new,
        is_current=release == current,
        articles=len(kb.doc_ids),
        chunks=len(kb.chunks),
        without_url=len({chunk.doc_id for chunk in kb.chunks if not chunk.url}),
    )


def _holds(project: Project, release: str, source: Path, kb: KnowledgeBase) -> bool:
    """An export's bytes change with every vote and view, so its chunks are compared too."""
    if release_hash(project, release) == content_hash(source):
        return True
    try:
        return load_release(project, release) == kb
    except UserError:
        return False


def _next_name(releases: list[str]) -> str:
    """Today's date, or whatever else sorts after the latest release."""
    dated = f"kb-{datetime.now(UTC):%Y.%m.%d}"
    if not releases or release_order(dated) > release_order(releases[-1]):
        return dated
    if numbered := re.fullmatch(r"(\D*|.*\d_)(\d{1,3})", releases[-1]):
        return f"{numbered[1]}{int(numbered[2]) + 1}"
    return f"{releases[-1]}_2"


def _copy(files: Iterable[tuple[str, bytes]], releases: Path, name: str) -> None:
    # Hidden until it is whole, so that neither the sensor nor a run sees half a release.
    draft = releases / ".snapshot"
    shutil.rmtree(draft, ignore_errors=True)
    for relative, content in files:
        write_file(draft / relative, content)
    try:
        os.rename(draft, releases / name)
    except OSError as error:
        raise UserError(f"Cannot make {releases / name}: {error.strerror}. Choose another --name.") from None
