"""Going down the selection, and finding what to expect of each ticket only when its turn comes."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from rag_regression.cases.case import Case
from rag_regression.inference.embeddings import Vectors
from rag_regression.kb.ids import section_id_of
from rag_regression.mining.expectations import Expectation, ExpectationFinder
from rag_regression.mining.selection import Mask, TicketSelection
from rag_regression.mining.shortlist import Shortlist, doubt_cost

# How many doubtful tickets a pick may put back in search of a surer one.
_LOOKS_PER_PICK = 5
# A linked ticket has already lost points for all that is unsure about its link.
_LINKED_DOUBT_SHARE = 0.25
# With the same evidence, questions need be no closer than this to make the same test. An article that is
# expected as a whole holds more answers than a section does.
_SAME_TEST, _SAME_TEST_OF_AN_ARTICLE = 0.6, 0.7
_NARROW_SECTIONS = 3
_CASES_A_SECTION, _CASES_AN_ARTICLE = 3, 6


@dataclass(frozen=True)
class _Test:
    query: Vectors
    facts: frozenset[str]


class Picker:
    def __init__(
        self, shortlist: Shortlist, finder: ExpectationFinder, cases: Sequence[Case], queries: Vectors
    ) -> None:
        """`cases` are those that exist already, and `queries` has a row for each."""
        self._shortlist, self._finder = shortlist, finder
        self._expectations: dict[int, Expectation] = {}
        self._tests: dict[str, list[_Test]] = defaultdict(list)
        for case, query in zip(cases, queries, strict=True):
            for chunk_id in case.expected_retrieval.wanted:
                self._add(section_id_of(chunk_id), query, case.expected_answer.must_include_facts)
        self.obsolete: set[int] = set()
        self.repeats: set[int] = set()
        self.unsure = np.zeros(len(shortlist.candidates), dtype=bool)
        self._marked_down: set[int] = set()

    def expectation(self, row: int) -> Expectation:
        if row not in self._expectations:
            self._expectations[row] = self._finder.find(
                self._shortlist.candidates[row], self._shortlist.vectors[row]
            )
        return self._expectations[row]

    def picks(
        self, selection: TicketSelection, wanted: int, among: Mask, *, only_sure: bool
    ) -> Iterator[int]:
        """Rows of the shortlist, best first, for as long as the caller asks."""
        while (row := selection.best(among & ~self.unsure if only_sure else among)) is not None:
            expectation, query = self.expectation(row), self._shortlist.vectors[row]
            cost = self._cost_of_doubt(row, expectation)
            if expectation.obsolete:
                self.obsolete.add(row)
                selection.drop(row)
            elif self._repeats(expectation, query):
                self.repeats.add(row)
                selection.drop(row)
            elif cost and row not in self._marked_down and len(self._marked_down) < _LOOKS_PER_PICK * wanted:
                self._marked_down.add(row)
                self.unsure[row] = not self._shortlist.candidates[row].involves_assistant
                selection.mark_down(row, cost)
            elif cost and only_sure and not self._shortlist.candidates[row].involves_assistant:
                return
            else:
                if expectation.section:
                    self._add(expectation.section, query, expectation.facts)
                selection.take(row)
                yield row

    def _cost_of_doubt(self, row: int, expectation: Expectation) -> float:
        candidate = self._shortlist.candidates[row]
        # A ticket with no resolution has already lost the points that a doubt would take.
        if not candidate.is_answered or not expectation.doubts:
            return 0
        return doubt_cost(candidate) * (_LINKED_DOUBT_SHARE if candidate.linked_ids else 1)

    def _add(self, section: str, query: Vectors, facts: Sequence[str]) -> None:
        self._tests[section].append(_Test(query, frozenset(map(str.casefold, facts))))

    def _repeats(self, expectation: Expectation, query: Vectors) -> bool:
        """Whether the ticket's case would assert nothing that another does not."""
        tests = self._tests.get(expectation.section or "", [])
        if expectation.facts and tests:
            known = [fact for test in tests for fact in test.facts]
            return all(any(f in k or k in f for k in known) for f in map(str.casefold, expectation.facts))
        is_wide = len(expectation.parts) > _NARROW_SECTIONS
        most, same = (
            (_CASES_AN_ARTICLE, _SAME_TEST_OF_AN_ARTICLE) if is_wide else (_CASES_A_SECTION, _SAME_TEST)
        )
        return len(tests) >= most or any(test.query @ query >= same for test in tests)
