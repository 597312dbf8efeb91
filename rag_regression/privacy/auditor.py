"""Deciding whether one text that is to leave the vault holds personal data."""

import hashlib
import re
from collections.abc import Callable, Iterable, Sequence
from functools import cache, cached_property
from pathlib import Path

from rag_regression.privacy.identities import whole_names
from rag_regression.privacy.sanitizer import Sanitizer
from rag_regression.privacy.spans import Span, merge
from rag_regression.privacy.vocabulary import Vocabulary

_ID_FIELD = re.compile(
    r"(?:^|[._])(?:ids?|refs?|hash|release|version|revision|citations|must_(?:not_)?include)[.\d]*$"
)
# A generated test id, a hash, a UUID or a run id. A hash of digits alone is known by its prefix.
_GENERATED = re.compile(
    r"\b(?:[a-z]{3,20}-[0-9a-f]{16}|(?=\d{0,63}[a-f])[0-9a-f]{12,64}|[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}"
    r"|\d{8}T\d{6}[\w.-]{0,20})\b"
)
_NUMBER_TYPES = ("ID", "CARD", "IBAN", "PHONE")


class Auditor:
    """`releases` gives the vocabulary of every release, since old cases and reports quote old ones."""

    def __init__(
        self,
        sanitizer: Sanitizer,
        identities: Sequence[str],
        dismissed: Iterable[str],
        releases: Callable[[], list[Vocabulary]],
    ) -> None:
        self._sanitizer = sanitizer
        self._known = whole_names(tuple(identities), sanitizer.vocabulary)
        self._dismissed = {text.casefold() for text in dismissed}
        self._read_releases = releases
        self._own_ids: set[str] = set()

    def detect(self, field: str, text: str) -> list[Span]:
        """The detector's findings, which do not depend on who is in the vault. This is the dear part."""
        if is_id(field, text) or self._sanitizer.vocabulary.quotes(text):
            return []
        spans = self._sanitizer.detect_surely(text)
        generated = [match.span() for match in _GENERATED.finditer(text)] if spans else []
        return [
            span
            for span in spans
            if span.type not in _NUMBER_TYPES
            or not any(start <= span.start and span.end <= end for start, end in generated)
        ]

    def note_id(self, field: str, text: str) -> None:
        """Learn a case's own ids, to know them where a report prints them bare."""
        if field.endswith(("test_id", "source_ticket_id")) and is_id(field, text):
            self._own_ids.add(text)

    def findings(self, text: str, detected: Iterable[Span]) -> list[Span]:
        """Those of `detected` that stand, and every known identity."""
        spans = self._sanitizer.not_kept(list(self._known.find(text)), text)
        spans += [span for span in detected if text[span.start : span.end] not in self._own_ids]
        return [
            span
            for span in merge(spans, text)
            if text[span.start : span.end].casefold() not in self._dismissed
            and not any(kb.publishes(span, text) or kb.quotes(text) for kb in self._releases)
        ]

    @cached_property
    def _releases(self) -> list[Vocabulary]:
        return self._read_releases()


def is_id(field: str, text: str) -> bool:
    """Ids have the shapes of account numbers, so in one only a known identity counts."""
    return bool(_ID_FIELD.search(field)) and "@" not in text and " " not in text


@cache
def detector_version() -> str:
    """Changes with any rule or word list, so that what an older detector passed is read again."""
    sources = sorted(
        file for file in Path(__file__).parent.rglob("*") if file.suffix in (".py", ".txt", ".gz")
    )
    return hashlib.sha256(b"".join(file.read_bytes() for file in sources)).hexdigest()
