"""Trying a draft on the ticket's own answers, before anyone is asked to review it."""

from collections.abc import Iterator

from rag_regression.cases.case import Case
from rag_regression.gate.judging.completeness import completeness
from rag_regression.gate.judging.local import COMPLETE_FROM
from rag_regression.inference.embeddings import LocalEmbedder
from rag_regression.kb.search import SearchIndex
from rag_regression.mining.alternatives import equal_answers
from rag_regression.mining.expectations import Expectation
from rag_regression.mining.facts import wrong_answer
from rag_regression.mining.reference import ReferenceWriter
from rag_regression.text.coverage import coverage
from rag_regression.text.facts import match_fact, stances
from rag_regression.tickets.ticket import Ticket

# With this share of its very words, an answer needs no model to tell that it gives the reference.
_PLAINLY_SAID = 0.8


class Trial:
    def __init__(self, index: SearchIndex, embedder: LocalEmbedder) -> None:
        self._index, self._embedder = index, embedder
        self._writer = ReferenceWriter(index)

    def with_reference(self, case: Case, ticket: Ticket, expectation: Expectation) -> Case:
        """The case with a reference that the agent's reply meets, and with any article that says the same."""
        if not (evidence := expectation.section):
            return case
        query, reply, writer = case.query, ticket.resolution or "", self._writer
        reference = writer.from_reply(case, reply, evidence, is_linked=expectation.is_linked)
        if reference and not self._is_complete(query, reference, reply):
            reference = None if expectation.is_linked else writer.in_own_words(case, reply, evidence)
        reference = reference or writer.from_passage(query, reply, evidence, expectation.passage)
        wanted = equal_answers(self._index, evidence, query, reference)
        lists = {"must_include": (), "must_include_any": wanted} if wanted[1:] else {"must_include": wanted}
        retrieval = case.expected_retrieval.model_copy(update=lists)
        answer = case.expected_answer.model_copy(update={"reference": reference})
        return case.model_copy(update={"expected_retrieval": retrieval, "expected_answer": answer})

    def doubts(self, case: Case, ticket: Ticket, expectation: Expectation) -> Iterator[str]:
        """What the case gets wrong about the ticket's own answers. A link stands for what it leads to."""
        if not expectation.section:
            return
        reply, evidence = ticket.resolution or "", self._index.kb.text_of(expectation.section)
        if reply and not self._meets(case, reply, only_facts=expectation.is_linked):
            yield "The agent's own reply would fail this case"
        if (wrong := wrong_answer(ticket, evidence)) and self._meets(case, wrong):
            yield "The assistant's answer on the ticket would pass. If it was wrong, forbid what it said"

    def _meets(self, case: Case, answer: str, *, only_facts: bool = False) -> bool:
        expected = case.expected_answer
        return (
            all(match_fact(fact, answer) == "stated" for fact in expected.must_include_facts)
            and not any("affirmed" in stances(fact, answer) for fact in expected.must_not_include_facts)
            and (only_facts or self._is_complete(case.query, expected.reference, answer))
        )

    def _is_complete(self, question: str, reference: str | None, answer: str) -> bool:
        if not reference or coverage(reference, answer, question) >= _PLAINLY_SAID:
            return True
        return completeness(self._embedder, question, reference, answer) >= COMPLETE_FROM
