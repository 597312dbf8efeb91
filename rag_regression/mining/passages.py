"""The passage of an article that answers a question, for when the agent's reply is little but a link."""

import re
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import chain

import numpy as np

from rag_regression.inference.embeddings import Vectors
from rag_regression.kb.ids import doc_id_of, section_id_of
from rag_regression.mining.evidence import Suggester
from rag_regression.mining.statements import INSTRUCTS, Backing, Statement, reply_statements
from rag_regression.text.terms import terms

# In cosines. What repeats the symptom is closest to the question, and what says what to do answers it.
_STEPS_BONUS, _EARLIER_BONUS, _REPLY_BONUS, _CHOSEN_BONUS = 0.15, 0.06, 0.3, 0.1
_CHECKLIST_BONUS, _SPECIAL_CASE_COST = 0.1, 0.15
_ENOUGH_STEPS, _OPENING = 3, 4
_LEAST_CHECKS, _MOST_CHECKS = 3, 12
_TELLING_TERMS = 8
_NUMBER = r"(?:step )?\d+[.:] "
_SPECIAL_CASE = re.compile(r"\b(?:alternative|other (?:ways|methods)|advanced|see also)\b", re.IGNORECASE)
_DEFERS = re.compile(r"\b(?:method|way)s? (?:described )?above\b|\b(?:last resort|if all else fails)\b", re.I)
_POINTS_BACK = re.compile(r"\b(?:these|those)\b")
_CHECK = r"(?:check|verify|ensure|make sure)\b"


@dataclass(frozen=True)
class Passage:
    # A section, or the article if it draws on several.
    id: str
    headings: tuple[str, ...]
    points: tuple[Statement, ...]
    # Its chunks, as rows of the index.
    rows: tuple[int, ...]
    is_checklist: bool = False
    # It stands under a heading that has sections of its own.
    is_introduction: bool = False

    @property
    def is_special(self) -> bool:
        """Whether its heading or its opening says that it is not the usual way."""
        opening = " ".join(point.text for point in self.points[:_OPENING])
        return bool(_SPECIAL_CASE.search(self.headings[-1]) or _DEFERS.search(opening))

    @property
    def has_fix(self) -> bool:
        """Most introductions have some sentence that sounds like a step. Only an article's may be the fix."""
        if self.is_introduction:
            return len(self.headings) == 1 and _steps(self.points[:_OPENING]) > 1
        return _steps(self.points) > 0


class PassageFinder:
    def __init__(self, suggester: Suggester) -> None:
        self._suggester, self._index, self._backing = suggester, suggester.index, Backing(suggester.index)
        self._passages = lru_cache(maxsize=None)(lambda doc_id: list(self._read(doc_id)))

    def ranked(self, id_: str, question: Vectors, reply: str) -> list[tuple[Passage, float]]:
        """Those of an article or a section, best first, each with its score."""
        found = [one for one in self._passages(doc_id_of(id_)) if id_ in (one.id, doc_id_of(one.id))]
        if not found:
            return []
        by_heading = self._index.embedder.embed([one.headings[-1] for one in found]) @ question
        # An introduction stands under the title, which fits every question on the article.
        by_heading[[one.is_introduction and len(one.headings) == 1 for one in found]] = np.median(by_heading)
        told = reply_statements(reply)
        # A passing remark shares its few words with any section.
        is_telling = sum(len(one.terms) for one in told) >= _TELLING_TERMS
        said = frozenset[str]().union(*(one.terms for one in told if is_telling or one.is_step))
        scores = [
            (by_heading[place] + (self._index.vectors[list(one.rows)] @ question).max()) / 2
            + _STEPS_BONUS * min(1, _steps(one.points) / _ENOUGH_STEPS) ** 0.5
            # An article gives the usual way first, and special cases afterwards.
            + _EARLIER_BONUS * (1 - place / len(found))
            - _SPECIAL_CASE_COST * one.is_special
            + _CHECKLIST_BONUS * one.is_checklist
            + _CHOSEN_BONUS * self._suggester.share_of_links(one.id)
            + _REPLY_BONUS * self._share(said, one)
            for place, one in enumerate(found)
        ]
        return sorted(zip(found, map(float, scores), strict=True), key=lambda pair: -pair[1])

    def _share(self, said: frozenset[str], passage: Passage) -> float:
        held = frozenset(terms(passage.headings[-1])).union(*(point.terms for point in passage.points))
        return self._backing.share(said, held) if said else 0

    def _read(self, doc_id: str) -> Iterator[Passage]:
        index = self._index
        rows: dict[str, list[int]] = {}
        for row in np.flatnonzero(index.article_of == index.article_numbers[doc_id]).tolist():
            rows.setdefault(section_id_of(index.kb.chunks[row].id), []).append(row)
        paths = [index.kb.chunks[own[0]].heading_path for own in rows.values()]
        parents = {path[:depth] for path in paths for depth in range(len(path))}
        sections = [self._section(id_, own, parents) for id_, own in rows.items()]
        for parent in dict.fromkeys(section.headings[:-1] for section in sections):
            parts = [section for section in sections if section.headings[:-1] == parent]
            if parent and (checks := _checklist(parts)):
                yield Passage(
                    doc_id, parent, checks, sum((part.rows for part in parts), ()), is_checklist=True
                )
        yield from (section for section in sections if section.points)

    def _section(self, id_: str, rows: Sequence[int], parents: Collection[tuple[str, ...]]) -> Passage:
        """A heading may be all that says what to do."""
        points, path = tuple(self._backing.statements(id_)), self._index.kb.chunks[rows[0]].heading_path
        heading = _as_step(path[-1])
        if points and heading and not _steps(points):
            points = (heading, *points)
        return Passage(id_, path, points, tuple(rows), is_introduction=path in parents)


def _steps(points: Sequence[Statement]) -> int:
    return sum(bool(INSTRUCTS.search(point.text)) for point in points)


def _checklist(sections: Sequence[Passage]) -> tuple[Statement, ...]:
    """A line for each section, if they are things to check or to do in turn. No one of them is the fix."""
    if not any(re.match(f"{_NUMBER}|{_CHECK}", section.headings[-1], re.IGNORECASE) for section in sections):
        return ()
    checks = [lines for section in sections if (lines := _lines_for(section))]
    return tuple(chain(*checks)) if _LEAST_CHECKS <= len(checks) <= _MOST_CHECKS else ()


def _lines_for(section: Passage) -> Sequence[Statement]:
    """A heading that says what to do, in the text's words if they say more. Or else its first check."""
    points = section.points
    if heading := _as_step(section.headings[-1]):
        fuller = points and points[0].terms > heading.terms and _as_step(points[0].text)
        return [fuller or heading]
    for place, point in enumerate(points):
        # An item with no full stop may only name another section.
        if re.fullmatch(rf"{_CHECK}.*\.", point.text, re.IGNORECASE):
            return points[max(0, place - bool(_POINTS_BACK.search(point.text))) : place + 1]
    return []


def _as_step(heading: str) -> Statement | None:
    text = re.sub(f"^{_NUMBER}", "", heading, flags=re.IGNORECASE).rstrip(".:")
    is_step = INSTRUCTS.match(text) or re.match(_NUMBER, heading, re.IGNORECASE)
    return Statement(f"{text}.", frozenset(terms(text)), is_step=True) if is_step else None
