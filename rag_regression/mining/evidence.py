"""Which section of the KB answers a ticket."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from rag_regression.kb.bm25 import Scores
from rag_regression.kb.filters import Filter
from rag_regression.kb.ids import doc_id_of, section_id_of
from rag_regression.kb.knowledge_base import KnowledgeBase
from rag_regression.kb.search import SearchIndex
from rag_regression.mining.evidence_model import chances
from rag_regression.mining.evidence_signals import Example, History, Thread, text_signals
from rag_regression.tickets.cleaning import ticket_links
from rag_regression.tickets.ticket import Ticket

ARTICLES = 5
_SURE = 0.8


@dataclass(frozen=True)
class ScoredEvidence:
    # A section's id.
    id: str
    score: float


@dataclass(frozen=True)
class Suggestion:
    confident: bool
    confidence: float
    # The best section of each of the best articles.
    evidence: tuple[ScoredEvidence, ...]


def linked_evidence(ticket: Ticket, kb: KnowledgeBase) -> tuple[str, ...]:
    """The sections and articles that the agent linked."""
    return tuple(dict.fromkeys(filter(None, map(kb.resolve_link, ticket_links(ticket)))))


class Suggester:
    def __init__(self, index: SearchIndex, examples: Sequence[Example] = ()) -> None:
        self._index, self._examples = index, examples
        self._history = History(index, examples)

    def suggest(self, ticket: Ticket, ticket_ref: str | None = None) -> Suggestion:
        thread = Thread.of(ticket)
        vectors = self._index.embedder.embed(thread.texts)
        signals, passages = text_signals(self._index, thread, vectors)
        heard = np.array([e.ticket_ref != ticket_ref for e in self._examples], dtype=bool)
        signals |= self._history.signals(thread, vectors, heard)
        admitted = self._index.admitted(Filter.of({}))
        chance = chances(signals, self._index.best_by_article(admitted.astype(np.float32)) > 0)
        evidence = tuple(
            ScoredEvidence(self._best_section(number, passages), round(float(chance[number]), 4))
            for number in np.argsort(-chance, kind="stable")[:ARTICLES]
        )
        return Suggestion(evidence[0].score >= _SURE, evidence[0].score, evidence)

    def best_section(self, doc_id: str, text: str) -> str:
        """The section of an article that best fits a text."""
        number = self._index.article_numbers[doc_id_of(doc_id)]
        return self._best_section(number, self._index.match(text).passage_scores)

    def _best_section(self, article: int, passages: Scores) -> str:
        rows = np.flatnonzero(self._index.article_of == article)
        return section_id_of(self._index.kb.chunks[rows[passages[rows].argmax()]].id)
