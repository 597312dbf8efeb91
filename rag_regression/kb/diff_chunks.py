"""The new home of each chunk, once its document's is known."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from itertools import chain
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from rag_regression.kb.chunk import Chunk
from rag_regression.kb.diff_change import KbChange, details_of, mark_merges, other_parts
from rag_regression.kb.diff_overlap import Overlap, Places, Vocabulary, distinct, ranks
from rag_regression.kb.ids import section_id_of

# Outside the homes of its document, a chunk must be recognised by its text alone.
_LEAST_AT_HOME = 0.22
_LEAST_ELSEWHERE = 0.45
_SURE_LIKENESS = 0.5
_SURE_LEAD = 0.1
_HOME_BONUS = 0.15
_HEADING_BONUS = 0.25
_SAME_ID_BONUS = 0.25
_SAME_PART_BONUS = 0.1
_SPLIT_SHARE = 0.25
_MOST_ELSEWHERE = 4
_EFFORT = 100


def diff_chunks(
    old: Sequence[Chunk], new: Sequence[Chunk], documents: Sequence[KbChange], vocabulary: Vocabulary
) -> list[KbChange]:
    """A change for each old chunk."""
    homes = {change.old: (change.new, *change.also) for change in documents if change.new}
    by_id = {chunk.id: chunk for chunk in new}
    changes, open_rows = {}, []
    for row, chunk in enumerate(old):
        home = homes.get(chunk.doc_id, (chunk.doc_id,))[0]
        twin = by_id.get(home + chunk.id.removeprefix(chunk.doc_id))
        if twin and twin.body == chunk.body:
            changes[row] = _change(chunk, twin)
        else:
            open_rows.append(row)
    if open_rows and new:
        changes |= dict(_ChunkPairing(old, new, vocabulary).match(open_rows, homes))
    return mark_merges(
        [changes.get(row) or KbChange(chunk.id, None, "removed", "chunk") for row, chunk in enumerate(old)]
    )


class _ChunkPairing:
    """Weighs a chunk against those of its document's homes, and the few elsewhere that are most like it."""

    def __init__(self, old: Sequence[Chunk], new: Sequence[Chunk], vocabulary: Vocabulary) -> None:
        self._old, self._new = old, new
        said = [[(chunk.id, chunk.body) for chunk in side] for side in (old, new)]
        was, now = ([vocabulary.stems(body) for _, body in side] for side in said)
        self._words, self._phrases = Overlap(was, now, runs=(1, 2)), Overlap(was, now, runs=(3,))
        self._headings = Overlap(
            *([vocabulary.stems(c.heading_path[-1]) for c in side] for side in (old, new))
        )
        bodies = set(said[0])
        # A chunk that stands as it stood took in nothing, however like a removed one it is.
        self._untouched = np.array([chunk in bodies for chunk in said[1]])
        self._was, self._now = _Names.of(old, vocabulary), _Names.of(new, vocabulary)

    def match(
        self, open_rows: Sequence[int], homes: Mapping[str, Sequence[str]]
    ) -> Iterator[tuple[int, KbChange]]:
        rows, columns, at_home = self._candidates(open_rows, homes)
        was, now, untouched = self._was, self._now, self._untouched[columns]
        carried = self._phrases.carried(rows, columns)
        likeness = np.maximum(self._words.cosine(rows, columns), 0.9 * carried)
        likeness[(likeness < 0.98) & untouched] = 0
        # A step repeats words of its section's overview, and must not be taken for it.
        is_alike = was.is_step[rows] == now.is_step[columns]
        likeness *= np.where(is_alike, 1, 0.7)
        is_holder = (carried >= _SPLIT_SHARE) & is_alike & ~was.is_step[rows] & ~untouched
        fit = likeness + _HEADING_BONUS * self._headings.cosine(rows, columns) * ~untouched
        is_same_part = was.part[rows] == now.part[columns]
        is_same_id = is_same_part & (was.section[rows] == now.section[columns])
        eligible = np.where(at_home, fit >= _LEAST_AT_HOME, likeness >= _LEAST_ELSEWHERE) | is_same_id
        scores = (fit + _HOME_BONUS * (at_home | is_same_id) + _SAME_ID_BONUS * is_same_id) * eligible
        # Of near equals, the same part or step of its section.
        best = np.flatnonzero(
            (ranks(rows, (scores + _SAME_PART_BONUS * is_same_part) * eligible) == 0) & eligible
        )
        homes_by_row, rivals = np.full(len(self._old), -1), np.zeros(len(self._old))
        homes_by_row[rows[best]] = columns[best]
        np.maximum.at(rivals, rows, scores * (now.section[columns] != now.section[homes_by_row[rows]]))
        sure = is_same_id | ((likeness >= _SURE_LIKENESS) & (scores - rivals[rows] >= _SURE_LEAD))
        holders = defaultdict(list)
        for pair in np.flatnonzero(is_holder & (columns != homes_by_row[rows])):
            holders[int(rows[pair])].append(int(columns[pair]))
        for row, column, is_sure in zip(
            *(values[best].tolist() for values in (rows, columns, sure)), strict=True
        ):
            also = self._other_homes(row, column, holders[row]) if row in holders else ()
            yield row, _change(self._old[row], self._new[column], also, is_sure)

    def _candidates(
        self, open_rows: Sequence[int], homes: Mapping[str, Sequence[str]]
    ) -> tuple[Places, Places, NDArray[np.bool_]]:
        """The pairs' rows and columns, and whether each is within a home of its document."""
        column_of = {chunk.id: column for column, chunk in enumerate(self._new)}
        within = defaultdict(list)
        for column, chunk in enumerate(self._new):
            within[chunk.doc_id].append(column)
        in_homes = {
            old: [column for home in found for column in within[home]] for old, found in homes.items()
        }
        near = [in_homes.get(self._old[row].doc_id, ()) for row in open_rows]
        wanted = np.array(open_rows)
        at_home = np.repeat(wanted, list(map(len, near))), np.fromiter(chain.from_iterable(near), np.intp)
        same = np.array([column_of.get(self._old[row].id, -1) for row in open_rows])
        elsewhere = self._words.likely(wanted, _MOST_ELSEWHERE, _EFFORT)
        rows, columns = distinct([at_home, (wanted[same >= 0], same[same >= 0]), elsewhere])
        is_at_home = np.zeros(len(rows), bool)
        is_at_home[np.searchsorted(rows << 32 | columns, at_home[0] << 32 | at_home[1])] = True
        return rows, columns, is_at_home

    def _other_homes(self, row: int, home: int, holders: Sequence[int]) -> tuple[str, ...]:
        parts = ((self._new[column].id, self._phrases.of_new(column)) for column in holders)
        return other_parts(self._phrases.of_old(row), self._phrases.of_new(home), parts, _SPLIT_SHARE)


class _Names(NamedTuple):
    """By chunk: a number for its section's id, one for the rest of its own, and whether it is a step."""

    section: Places
    part: Places
    is_step: NDArray[np.bool_]

    @classmethod
    def of(cls, chunks: Sequence[Chunk], vocabulary: Vocabulary) -> "_Names":
        sections = [section_id_of(chunk.id) for chunk in chunks]
        parts = (chunk.id.removeprefix(section) for chunk, section in zip(chunks, sections, strict=True))
        is_step = np.array([chunk.is_step for chunk in chunks])
        return cls(np.array(vocabulary.whole(sections)), np.array(vocabulary.whole(parts)), is_step)


def _change(was: Chunk, now: Chunk, also: tuple[str, ...] = (), confident: bool = True) -> KbChange:
    renamed = was.heading_path[-1] != now.heading_path[-1]
    details = details_of(was, now, edited=was.body != now.body, renamed=renamed, split=bool(also))
    if was.id != now.id:
        return KbChange(was.id, now.id, "moved", "chunk", details, also, "content", confident)
    return KbChange(was.id, now.id, "edited" if details else "same", "chunk", details, also, "id")
