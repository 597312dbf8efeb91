"""Which section of the KB answers a ticket."""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import date
from itertools import islice

import numpy as np
from numpy.typing import NDArray

from rag_regression.inference.embeddings import Vectors
from rag_regression.kb.bm25 import Scores
from rag_regression.kb.filters import Filter
from rag_regression.kb.ids import doc_id_of, section_id_of
from rag_regression.kb.past_links import Floats
from rag_regression.kb.search import SearchIndex
from rag_regression.mining.evidence_examples import Example, routine_articles, without_links_to
from rag_regression.mining.evidence_history import LinkHistory
from rag_regression.mining.evidence_model import Model, as_table
from rag_regression.mining.evidence_signals import Thread, text_signals, thread_vector
from rag_regression.tickets.links import linked_evidence
from rag_regression.tickets.ticket import Ticket

ARTICLES = 5
CONFIDENT_FROM = 0.85

_MAX_FITTED_EXAMPLES = 1000
# Fitting compares each example with every chunk, so a very large KB gets fewer.
_MAX_FITTED_COMPARISONS = 20_000_000
# The chances are shares among articles. Below these cosines, the best article may be merely the least bad.
_FITS_FROM, _FITS_FULLY = 0.2, 0.45
_CHOSEN_SECTION_WEIGHT = 0.3
# Taken off a chance that rests on what agents linked before, since they also link by habit.
_HABIT = 0.5
_PRECEDENTS, _NEIGHBOURS = 3, 50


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


class Suggester:
    def __init__(self, index: SearchIndex, examples: Sequence[Example] = ()) -> None:
        self.index = index
        self._languages = {tag[:2] for c in index.kb.chunks for tag in c.applies_to.get("language", ())}
        self.routine_articles = routine_articles(examples)
        self._examples = sorted(
            without_links_to(self.routine_articles, examples), key=lambda it: it.day or date.min, reverse=True
        )
        self._history: LinkHistory | None = None
        self._model = Model.starting()
        if self._examples:
            self._history, self._model = _learn(index, self._examples)
        self._questions = np.array([example.vectors[0] for example in self._examples])
        self._chosen_sections: defaultdict[str, Counter[str]] = defaultdict(Counter)
        for section in (chosen for example in self._examples for chosen in example.evidence if "#" in chosen):
            self._chosen_sections[doc_id_of(section)][section] += 1

    def suggest(self, ticket: Ticket, ticket_ref: str | None = None) -> Suggestion:
        """The agent's own links, then the likeliest articles. A ticket is never its own example."""
        index, thread = self.index, Thread.of(ticket)
        scope = {"region": ticket.region, "product": ticket.product}
        # A customer whose language the KB lacks is still sent to an article in another.
        locale = ticket.locale if (ticket.locale or "")[:2].lower() in self._languages else None
        linkable, eligible = self._articles_for(scope), self._articles_for(scope | {"locale": locale})
        if not len(eligible):
            return Suggestion(confident=False, confidence=0, evidence=())
        vectors = index.embedder.embed(thread.texts)
        vector = thread_vector(vectors)
        signals = text_signals(index, thread, vector)
        if self._history:
            signals |= self._history.signals(
                thread, vectors, self._own_rows(thread, ticket.ticket_id, ticket_ref)
            )
        chance = self._model.chances(as_table(signals)[eligible])
        best = np.argsort(-chance, kind="stable")[:ARTICLES]
        chance *= _fit(signals, eligible[best[0]])

        passages = index.passage_scores(" ".join(thread.texts), index.similarities(vector))
        ranked = [
            (link, 1.0)
            for link in linked_evidence(ticket, index.kb)
            if index.article_numbers[doc_id_of(link)] in linkable
        ]
        ranked += [(index.kb.doc_ids[eligible[place]], round(float(chance[place]), 4)) for place in best]
        evidence: dict[str, ScoredEvidence] = {}
        for found, score in ranked:
            section = found if "#" in found else self._best_section(found, passages)
            evidence.setdefault(doc_id_of(found), ScoredEvidence(section, score))
        return Suggestion(ranked[0][1] >= CONFIDENT_FROM, ranked[0][1], tuple(evidence.values()))

    def fit_to_question(self, ticket: Ticket, ticket_ref: str, question: str, vector: Vectors) -> Floats:
        """For each article, the chance that it answers the question, whatever the agent went on to say."""
        thread = Thread(question)
        signals = text_signals(self.index, thread, vector)
        chances = Model.starting().chances(as_table(signals))
        if self._history:
            own = self._own_rows(thread, ticket.ticket_id, ticket_ref)
            table = as_table(signals | self._history.signals(thread, vector[None], own))
            chances = np.maximum(chances, self._model.chances(table) - _HABIT)
        return chances

    def precedent(self, ticket: Ticket, ticket_ref: str, question: str, vector: Vectors, id_: str) -> float:
        """The mean cosine with the few closest questions that others answered with this article.

        It loses whatever another article has more, since agents also link by habit.
        """
        if not self._examples:
            return 0
        own, cosines = (
            self._own_rows(Thread(question), ticket.ticket_id, ticket_ref),
            self._questions @ vector,
        )
        closest: defaultdict[str, list[float]] = defaultdict(list)
        for row in np.argsort(-cosines, kind="stable")[:_NEIGHBOURS].tolist():
            for doc_id in self._examples[row].articles if row not in own else ():
                closest[doc_id].append(float(cosines[row]))
        means = {doc_id: sum(found[:_PRECEDENTS]) / _PRECEDENTS for doc_id, found in closest.items()}
        return 2 * means.get(doc_id_of(id_), 0) - max(means.values(), default=0)

    def share_of_links(self, section: str) -> float:
        """Among the links to its article that name a section."""
        chosen = self._chosen_sections.get(doc_id_of(section), Counter())
        return chosen[section] / (chosen.total() + 2)

    def _articles_for(self, constraints: Mapping[str, object]) -> NDArray[np.intp]:
        return np.unique(self.index.article_of[self.index.admitted(Filter.of(constraints))])

    def _best_section(self, doc_id: str, passages: Scores) -> str:
        chunks = self.index.kb.chunks

        def worth(row: int) -> tuple[bool, float]:
            share = self.share_of_links(section_id_of(chunks[row].id))
            return bool(chunks[row].body), passages[row] + _CHOSEN_SECTION_WEIGHT * share

        rows = np.flatnonzero(self.index.article_of == self.index.article_numbers[doc_id])
        return section_id_of(chunks[max(rows.tolist(), key=worth)].id)

    def _own_rows(self, thread: Thread, ticket_id: str, ticket_ref: str | None) -> list[int]:
        # Two helpdesks can use one id, so without a ref the question must agree too.
        return [
            row
            for row, example in enumerate(self._examples)
            if (ticket_ref and example.ticket_ref == ticket_ref)
            or (example.ticket_id == ticket_id and example.thread.question == thread.question)
        ]


def _learn(index: SearchIndex, examples: Sequence[Example]) -> tuple[LinkHistory, Model]:
    history = LinkHistory(index, examples)
    limit = min(_MAX_FITTED_EXAMPLES, _MAX_FITTED_COMPARISONS // len(index.vectors) + 1)
    labelled = (
        (
            as_table(text_signals(index, example.thread, thread_vector(example.vectors)) | signals),
            [index.article_numbers[doc_id] for doc_id in example.articles],
        )
        for example, signals in zip(examples, islice(history.foreseen(), limit), strict=False)
    )
    return history, Model.fit(labelled)


def _fit(signals: dict[str, Scores], article: int) -> float:
    """From 0 to 1, how far anything but the weakness of its rivals speaks for an article."""
    by_meaning = np.interp(signals["passage_meaning"][article], [_FITS_FROM, _FITS_FULLY], [0.2, 1])
    by_history = 2 * signals["history_share"][article] if "history_share" in signals else 0
    return float(min(1, max(by_meaning, by_history, signals["identifiers"][article])))
