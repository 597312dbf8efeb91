"""Looking for personal data where none may be: in cases, reports and the warehouse."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from datetime import date
from functools import cached_property, lru_cache
from pathlib import Path

from pydantic import BaseModel
from pydantic_core import to_json

from rag_regression.cases.case import Case, Text
from rag_regression.errors import UserError
from rag_regression.files import read_json_lines, read_text, write_file
from rag_regression.privacy.documents import STAFF_KEYS, texts_in_file, texts_in_value
from rag_regression.privacy.identities import Identities
from rag_regression.privacy.spans import Span, merge
from rag_regression.privacy.vocabulary import Vocabulary
from rag_regression.progress import track
from rag_regression.project import Project
from rag_regression.reports.markup import markdown_table
from rag_regression.storage.audit import known_identities, warehouse_values
from rag_regression.workflows.releases import list_releases
from rag_regression.workflows.sanitizing import open_sanitizer, release_wording
from rag_regression.workflows.step import StepSummary

DISMISSALS_FILE = "audit-dismissals.jsonl"

_NOT_TEXT = {".png", ".jpg", ".jpeg", ".gif", ".webp", ".ico", ".tmp"}
# Ids and hashes have the shapes of account numbers, so in these only a known identity or an email counts.
_ID_FIELD = re.compile(
    r"(?:^|[._])(?:ids?|refs?|hash|release|version|revision|citations|must_(?:not_)?include)[.\d]*$"
)
_OWN_IDS = ("test_id", "source_ticket_id")
# The index holds the KB and nothing else, and a `ticket_ref` is a keyed hash.
_UNREAD = STAFF_KEYS | {"kb_release_index", "ticket_ref"}
_REPORTED_FINDINGS = 50


@dataclass(frozen=True)
class Finding:
    """Where personal data is, and never what it is. `field` is a dotted path, such as `history.0.content`."""

    test_id: str
    field: str
    start: int
    end: int
    type: str


class Leak(BaseModel):
    source: str
    field: str
    start: int
    end: int
    type: str


class Dismissal(BaseModel):
    """A person's word that a text which the audit flags is not personal."""

    text: Text
    reason: Text
    who: str
    on: date


class AuditSummary(StepSummary):
    findings: int
    files: int
    texts: int
    known_identities: int
    leaks: tuple[Leak, ...]

    def headline(self) -> str:
        scope = f"{self.texts:,} texts in {self.files:,} files and tables"
        if not self.known_identities:
            scope += ", with no vault identities to check against"
        if not self.findings:
            return f"The audit found no personal data: {scope}."
        return (
            f"The audit found personal data {self.findings:,} times: {scope}. "
            "See it with `rag-regression audit --show` and remove it, "
            "or clear a false alarm with `rag-regression dismiss TEXT --reason WHY`."
        )

    def report(self) -> str | None:
        rows = [(leak.source, leak.field, f"{leak.start}-{leak.end}", leak.type) for leak in self.leaks]
        return (
            markdown_table(("Where", "Field", "Characters", "Type"), rows[:_REPORTED_FINDINGS])
            if rows
            else None
        )


class Auditor:
    def __init__(self, project: Project) -> None:
        self._project = project
        self._sanitizer = open_sanitizer(project)
        self.identities = known_identities(project.store) if project.store.exists else []
        self._known = _index(tuple(self.identities), self._sanitizer.vocabulary)
        self._dismissed = {dismissal.text.casefold() for dismissal in _dismissals(project)}
        self._found: dict[tuple[str, bool], list[Span]] = {}
        # Read from the cases first, and then known for what they are where a report prints them bare.
        self._own_ids: set[str] = set()
        self.sources: set[str] = set()

    @property
    def texts_read(self) -> int:
        return len(self._found)

    def find(self, field: str, text: str) -> list[Span]:
        key = (text, bool(_ID_FIELD.search(field)))
        if key not in self._found:
            self._found[key] = self._search(*key)
        return self._found[key]

    def scan(self, files: Sequence[Path] = ()) -> Iterator[tuple[Leak, str]]:
        """Each finding with its text: in these files, or else in everything that leaves the vault."""
        for source, field, text in self._texts(files):
            self.sources.add(source)
            if field.endswith(_OWN_IDS) and "@" not in text:
                self._own_ids.add(text)
            for span in self.find(field, text):
                leak = Leak(source=source, field=field, start=span.start, end=span.end, type=span.type)
                yield leak, text[span.start : span.end]

    def summarize(self, leaks: Iterable[Leak]) -> AuditSummary:
        found = tuple(leaks)
        return AuditSummary(
            findings=len(found),
            files=len(self.sources),
            texts=self.texts_read,
            known_identities=len(self.identities),
            leaks=found,
        )

    def _texts(self, files: Sequence[Path]) -> Iterator[tuple[str, str, str]]:
        paths = self._project.paths
        usual = (paths.cases, paths.baseline, paths.labels, paths.calibration, paths.reports)
        if not (files or self._project.is_set_up or any(map(Path.exists, usual))):
            raise UserError(f"{self._project.root} holds nothing to audit. Name the project with --project.")
        for file in track(_files_in(files or [path for path in usual if path.exists()]), "Auditing files"):
            source = self._name_of(file)
            yield source, "file_id", file.name
            for field, text in texts_in_file(read_text(file), file.suffix.lower()):
                yield source, field, text
        if not files and self._project.store.exists:
            for table, column, value in warehouse_values(self._project.store, _UNREAD):
                for field, text in texts_in_value(value, column):
                    yield f"warehouse: {table}", field, text

    def _name_of(self, file: Path) -> str:
        """The path as a report may show it: a file can be named after a customer."""
        root = self._project.root
        name = str(file.relative_to(root) if file.is_relative_to(root) else file)
        for span in reversed(self.find("file_id", name)):
            name = f"{name[: span.start]}[{span.type}]{name[span.end :]}"
        return name

    def _search(self, text: str, is_id: bool) -> list[Span]:
        if self._sanitizer.vocabulary.quotes(text):
            return []
        spans = self._sanitizer.not_kept(list(self._known.find(text)), text)
        if not is_id or "@" in text or " " in text:
            detected = self._sanitizer.detect_surely(text)
            spans += [span for span in detected if text[span.start : span.end] not in self._own_ids]
        return [
            span
            for span in merge(spans, text)
            if text[span.start : span.end].casefold() not in self._dismissed
            and not any(kb.publishes(span, text) or kb.quotes(text) for kb in self._releases)
        ]

    @cached_property
    def _releases(self) -> list[Vocabulary]:
        """Old cases and reports quote old releases. They are read only once there is a finding to excuse."""
        return [Vocabulary(*release_wording(self._project, name)) for name in list_releases(self._project)]


def audit_project(project: Project) -> AuditSummary:
    auditor = Auditor(project)
    return auditor.summarize(leak for leak, _ in auditor.scan())


def case_findings(project: Project, cases: Sequence[Case]) -> list[Finding]:
    """The open findings in these cases."""
    auditor = Auditor(project)
    return [
        Finding(case.test_id, field, span.start, span.end, span.type)
        for case in cases
        for field, text in texts_in_value(case.model_dump(mode="json"))
        for span in auditor.find(field, text)
    ]


def dismiss_finding(project: Project, text: str, who: str, reason: str) -> None:
    """Record that `text` is not personal, so that no audit or approval stops at it again."""
    if not text.strip() or not reason.strip():
        raise UserError("A dismissal needs the flagged text and a reason.")
    dismissal = Dismissal(text=text, reason=reason, who=who, on=date.today())
    with project.store.locked():
        rows = [*_dismissals(project), dismissal]
        write_file(project.root / DISMISSALS_FILE, b"".join(to_json(row) + b"\n" for row in rows))


def _dismissals(project: Project) -> list[Dismissal]:
    path = project.root / DISMISSALS_FILE
    return read_json_lines(path, Dismissal) if path.exists() else []


@lru_cache(maxsize=1)
def _index(identities: tuple[str, ...], vocabulary: Vocabulary) -> Identities:
    # Among thousands of customers, some first name or surname is nearly every capitalised word.
    return Identities(identities, vocabulary, parts=False)


def _files_in(paths: Iterable[Path]) -> list[Path]:
    return [
        file.absolute()
        for path in paths
        for file in (sorted(filter(Path.is_file, path.rglob("*"))) if path.is_dir() else [path])
        if file.suffix.lower() not in _NOT_TEXT and file.name not in (".DS_Store", "Thumbs.db")
    ]
