"""Which section of the KB answers a ticket."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from rag_regression.inference.embeddings import Vectors
from rag_regression.kb.bm25 import Scores
from rag_regression.kb.filters import Filter
from rag_regression.kb.ids import doc_id_of, section_id_of
from rag_regression.kb.knowledge_base import KnowledgeBase
from rag_regression.kb.search import SearchIndex
from rag_regression.mining.evidence_history import Example, History
from rag_regression.mining.evidence_model import Model, as_table
from rag_regression.mining.evidence_signals import Thread, text_signals, thread_vector
from rag_regression.tickets.cleaning import ticket_links
from rag_regression.tickets.ticket import Ticket

ARTICLES = 5
CONFIDENT_FROM = 0.83

_MAX_FITTED_EXAMPLES = 1000
# Fitting compares each example with every chunk, so a very large KB gets fewer.
_MAX_FITTED_COMPARISONS = 20_000_000
# The chances are shares among articles. Below these cosines, the best article may be merely the least bad.
_FITS_FROM, _FITS_FULLY = 0.2, 0.45
_CHOSEN_SECTION_WEIGHT = 0.3


@dataclass(frozen=True)
class ScoredEvidence:
    # A section's id.
    id: str
    score: float


@dataclass(frozen=True)
class Suggestion:
    confident: bool
    # The chance that the first article is right.
    confidence: float
    # The best section of each of the best articles.
    evidence: tuple[ScoredEvidence, ...]


def linked_evidence(ticket: Ticket, kb: KnowledgeBase) -> tuple[str, ...]:
    """The sections and articles that the agent linked."""
    return tuple(dict.fromkeys(filter(None, map(kb.resolve_link, ticket_links(ticket)))))


class Suggester:
    def __init__(self, index: SearchIndex, examples: Sequence[Example] = ()) -> None:
        """The examples come in order of worth: the first ones set the weights."""
        self.index, self._examples = index, examples
        self._history = History(examples, index.article_numbers) if examples else None
        self._model = Model.fit(self._lessons(self._history)) if self._history else Model.starting()
        self._chosen_sections: defaultdict[str, Counter[str]] = defaultdict(Counter)
        for section in (chosen for example in examples for chosen in example.evidence if "#" in chosen):
            self._chosen_sections[doc_id_of(section)][section] += 1

    def suggest(self, ticket: Ticket, ticket_ref: str | None = None) -> Suggestion:
        """The agent's own links, then the likeliest articles. A ticket is never its own example."""
        index, thread = self.index, Thread.of(ticket)
        admitted = index.admitted(Filter.of({"region": ticket.region, "product": ticket.product}))
        eligible = np.unique(index.article_of[admitted])
        if not len(eligible):
            return Suggestion(confident=False, confidence=0, evidence=())
        vector = thread_vector(index.embedder.embed(thread.texts))
        signals = text_signals(index, thread, vector)
        signals["history"] = self._recall(thread, vector, ticket.ticket_id, ticket_ref)
        chance = self._model.chances(as_table(signals)[eligible])
        best = np.argsort(-chance, kind="stable")[:ARTICLES]
        chance *= self._fit(signals, eligible[best[0]])

        passages = index.passage_scores(" ".join(thread.texts), index.vectors @ vector)
        ranked = [
            (link, 1.0)
            for link in linked_evidence(ticket, index.kb)
            if index.article_numbers[doc_id_of(link)] in eligible
        ]
        ranked += [(index.kb.doc_ids[eligible[place]], round(float(chance[place]), 4)) for place in best]
        evidence: dict[str, ScoredEvidence] = {}
        for found, score in ranked:
            section = found if "#" in found else self._best_section(found, passages)
            evidence.setdefault(doc_id_of(found), ScoredEvidence(section, score))
        return Suggestion(ranked[0][1] >= CONFIDENT_FROM, ranked[0][1], tuple(evidence.values()))

    def best_section(self, doc_id: str, text: str) -> str:
        """The section of an article that best fits a text."""
        similarities = self.index.vectors @ self.index.embed_query(text)
        return self._best_section(doc_id_of(doc_id), self.index.passage_scores(text, similarities))

    def _best_section(self, doc_id: str, passages: Scores) -> str:
        chunks, chosen = self.index.kb.chunks, self._chosen_sections.get(doc_id, Counter())

        def worth(row: int) -> tuple[bool, float]:
            share = chosen[section_id_of(chunks[row].id)] / (chosen.total() + 2)
            return bool(chunks[row].body), passages[row] + _CHOSEN_SECTION_WEIGHT * share

        rows = np.flatnonzero(self.index.article_of == self.index.article_numbers[doc_id])
        return section_id_of(chunks[max(rows.tolist(), key=worth)].id)

    def _fit(self, signals: dict[str, Scores], article: int) -> float:
        if signals["identifiers"][article] > 0 or signals["history"][article] > 3:
            return 1
        return float(np.interp(signals["passage_meaning"][article], [_FITS_FROM, _FITS_FULLY], [0.2, 1]))

    def _recall(self, thread: Thread, vector: Vectors, ticket_id: str, ticket_ref: str | None) -> Scores:
        if self._history is None:
            return np.zeros(len(self.index.article_numbers), dtype=np.float32)
        # Two helpdesks can use one id, so without a ref the question must agree too.
        own = [
            row
            for row, example in enumerate(self._examples)
            if (ticket_ref and example.ticket_ref == ticket_ref)
            or (example.ticket_id == ticket_id and example.thread.question == thread.question)
        ]
        return self._history.signal(thread, vector, own)

    def _lessons(self, history: History) -> Iterator[tuple[Scores, list[int]]]:
        count = min(_MAX_FITTED_EXAMPLES, _MAX_FITTED_COMPARISONS // len(self.index.vectors) + 1)
        for row, example in enumerate(self._examples[:count]):
            signals = text_signals(self.index, example.thread, example.vector)
            signals["history"] = history.signal_of_example(row)
            yield as_table(signals), [self.index.article_numbers[doc_id] for doc_id in example.articles]
