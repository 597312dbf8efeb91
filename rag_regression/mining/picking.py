"""Going down the selection, and finding grounds for each ticket only when its turn comes."""

from collections.abc import Iterable, Iterator

import numpy as np

from rag_regression.cases.case import Case
from rag_regression.kb.ids import section_id_of
from rag_regression.kb.knowledge_base import KnowledgeBase
from rag_regression.mining.facts import required_facts
from rag_regression.mining.grounds import Grounds, GroundsFinder
from rag_regression.mining.selection import Mask, Selection
from rag_regression.mining.shortlist import HAS_LINK, HAS_RESOLUTION, Shortlist

# How many doubtful tickets a pick may put back, in search of a surer one.
_LOOKS_PER_PICK = 4


class Picker:
    def __init__(
        self, shortlist: Shortlist, finder: GroundsFinder, kb: KnowledgeBase, cases: Iterable[Case]
    ) -> None:
        self._shortlist, self._finder, self._kb = shortlist, finder, kb
        self._grounds: dict[int, Grounds] = {}
        self._tested = {
            (section_id_of(chunk_id), fact.casefold())
            for case in cases
            for chunk_id in case.expected_retrieval.must_include
            for fact in case.expected_answer.must_include_facts
        }
        self.obsolete: set[int] = set()
        self.repeats: set[int] = set()

    def grounds(self, row: int) -> Grounds:
        if row not in self._grounds:
            self._grounds[row] = self._finder.find(
                self._shortlist.candidates[row], self._shortlist.vectors[row]
            )
        return self._grounds[row]

    def picks(self, selection: Selection, wanted: int, among: Mask | None) -> Iterator[int]:
        """Rows of the shortlist, best first, for as long as the caller asks."""
        patience = _LOOKS_PER_PICK * wanted
        put_back = np.zeros(len(self._shortlist.candidates), dtype=bool)
        while (row := selection.best(among)) is not None:
            candidate, grounds = self._shortlist.candidates[row], self.grounds(row)
            if grounds.obsolete:
                self.obsolete.add(row)
                selection.drop(row)
            elif grounds.doubts and candidate.resolution and patience and not put_back[row]:
                put_back[row], patience = True, patience - 1
                selection.mark_down(row, 1 + (HAS_LINK if candidate.linked_ids else HAS_RESOLUTION))
            elif (claims := self._claims(row)) and claims <= self._tested:
                self.repeats.add(row)
                selection.drop(row)
            else:
                self._tested |= claims
                selection.take(row)
                yield row

    def _claims(self, row: int) -> set[tuple[str, str]]:
        """What the ticket's case would assert. Other words for the same assertion make no new test."""
        candidate, section = self._shortlist.candidates[row], self.grounds(row).section
        if section is None:
            return set()
        facts = required_facts(candidate.question, candidate.resolution, self._kb.text_of(section))
        return {(section, fact.casefold()) for fact in facts}
