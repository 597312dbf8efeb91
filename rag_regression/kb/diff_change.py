"""What became of one document or chunk between two releases."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from operator import attrgetter
from typing import Literal

from rag_regression.kb.chunk import Chunk
from rag_regression.kb.diff_overlap import Features, without

ChangeKind = Literal["same", "edited", "moved", "removed"]
Detail = Literal["edited", "renamed", "split", "merged", "metadata"]
FoundBy = Literal["id", "redirect", "content"]

_metadata = attrgetter("kind", "owner", "applies_to", "effective_from", "effective_to", "superseded_by")


@dataclass(frozen=True)
class KbChange:
    old: str
    new: str | None
    change: ChangeKind
    kind: Literal["document", "chunk"]
    # What else happened to it. "metadata" is a change to its front matter.
    details: tuple[Detail, ...] = ()
    # Where the rest of it went, if it was split.
    also: tuple[str, ...] = ()
    found_by: FoundBy | None = None
    # False when the new home is the likeliest of several, or little of the text came along.
    confident: bool = True


def mark_merges(changes: Sequence[KbChange]) -> list[KbChange]:
    """Add "merged" to each change that shares its new home with another."""
    arrivals = Counter(change.new for change in changes if change.new)
    return [
        replace(change, details=(*change.details, "merged"))
        if change.new and change.change != "same" and arrivals[change.new] > 1
        else change
        for change in changes
    ]


def details_of(was: Chunk, now: Chunk, *, edited: bool, renamed: bool, split: bool) -> tuple[Detail, ...]:
    """Its metadata is its owner, kind, audience and period in force."""
    metadata = _metadata(was) != _metadata(now)
    applies: dict[Detail, bool] = {"edited": edited, "renamed": renamed, "split": split, "metadata": metadata}
    return tuple(detail for detail, does in applies.items() if does)


def other_parts(
    whole: Features, home: Features, candidates: Iterable[tuple[str, Features]], least_share: float
) -> tuple[str, ...]:
    """The ids of the candidates that hold a part of a text which its home lacks. A copy is no part."""
    rest, parts = without(whole, home), []
    for id_, held in candidates:
        if len(rest) < max(least_share * len(whole), 1):
            break
        if len(rest) - len(left := without(rest, held)) >= least_share * len(whole):
            parts.append(id_)
            rest = left
    return tuple(parts)
