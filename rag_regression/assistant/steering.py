"""How precedents steer a search: towards the articles that agents used for questions like this one."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import date

import numpy as np
from numpy.typing import NDArray

from rag_regression.assistant.precedents import Precedent
from rag_regression.inference.embeddings import Vectors, unit
from rag_regression.kb.filters import Filter
from rag_regression.kb.ids import doc_id_of
from rag_regression.kb.search import Hit, SearchIndex

# An article gains by its closest precedent and by being linked often of late. It loses by matching past
# questions in general, as a long overview does.
_CLOSEST = 0.6
_POPULAR = 0.16
_GENERAL = 0.33
# An article inferred from a reply's words is often wrong.
_INFERRED_SHARE = 0.6
_HALF_LIFE_DAYS = 180
_MANY_LINKS = 30
# Among a few tickets, the average is no sign of what all questions share.
_TICKETS_OF_DOUBT = 50
_GENERAL_SAMPLE = 200
# The mean likeness of an article's tickets from which its links count at all, and in full. A rarely linked
# article is credited with some like pairs, so that it counts in full until its tickets show otherwise.
_UNLIKE, _ALIKE = 0.05, 0.12
_PAIRS_OF_DOUBT = 30
_NEIGHBOURS = 10
_NEIGHBOUR_SIMILARITY = 0.5
_LEADING_ARTICLES = 5


@dataclass(frozen=True)
class Neighbour:
    precedent: Precedent
    similarity: float


@dataclass(frozen=True)
class Casebook:
    """Precedents, newest first, with a vector for each one's question."""

    precedents: Sequence[Precedent]
    vectors: Vectors
    # The helpdesk's own ids, by which a case written by hand names its ticket.
    ticket_ids: Sequence[str] = ()


class Steering:
    def __init__(self, book: Casebook, index: SearchIndex) -> None:
        self._book, self._kb = book, index.kb
        count, numbers = len(book.precedents), index.article_numbers
        self._rows: dict[str, list[int]] = defaultdict(list)
        for names in ([precedent.ticket_ref for precedent in book.precedents], book.ticket_ids):
            for row, name in enumerate(names):
                self._rows[name].append(row)
        self._days = np.array(
            [(precedent.ticket_date or date.min).toordinal() for precedent in book.precedents]
        )

        links = {
            (row, numbers[document], precedent.linked)
            for row, precedent in enumerate(book.precedents)
            for document in map(doc_id_of, precedent.relied_on)
            if document in numbers
        }
        self._link_rows, self._link_articles, linked = np.array(sorted(links), np.intp).reshape(-1, 3).T
        self._link_trust = np.where(linked, 1, _INFERRED_SHARE)
        # A clock that is wrong on one ticket must not age all the others.
        age = np.maximum(np.percentile(self._days, 99) - self._days[self._link_rows], 0)
        self._link_counts = linked * 0.5 ** (age / _HALF_LIFE_DAYS)

        self._centre = book.vectors.sum(axis=0) / np.float32(count + _TICKETS_OF_DOUBT)
        self._distinct = unit(book.vectors - self._centre)
        self._specific = self._specificity(len(numbers))
        sample = book.vectors[:: 1 + count // _GENERAL_SAMPLE] @ index.vectors.T
        general = np.mean([index.best_by_article(row) for row in sample], axis=0)
        self._general = general * count / (count + _TICKETS_OF_DOUBT)

    def steer(
        self, vector: Vectors, customer: Filter, own_ticket: str | None
    ) -> tuple[dict[str, float], list[Neighbour]]:
        """Each article's boost, and the most similar precedents that apply to this customer."""
        usable = self._days <= (customer.day if customer.is_dated else date.max).toordinal()
        usable[self._rows.get(own_ticket or "", [])] = False
        likeness = np.where(usable, np.vecdot(self._distinct, unit(vector - self._centre)), 0)
        closest = np.zeros(len(self._general))
        np.maximum.at(closest, self._link_articles, likeness[self._link_rows] * self._link_trust)
        links = np.bincount(self._link_articles, self._link_counts * usable[self._link_rows], len(closest))
        popular = np.minimum(np.log1p(links) / np.log1p(_MANY_LINKS), 1)
        boosts = self._specific * (_CLOSEST * closest + _POPULAR * popular) - _GENERAL * self._general

        rows = np.argpartition(-likeness, min(_NEIGHBOURS, len(likeness) - 1))[:_NEIGHBOURS]
        near = [
            Neighbour(self._book.precedents[r], float(self._book.vectors[r] @ vector))
            for r in rows
            if usable[r]
        ]
        near = [
            n for n in near if n.similarity >= _NEIGHBOUR_SIMILARITY and self._applies(n.precedent, customer)
        ]
        near.sort(key=lambda neighbour: -neighbour.similarity)
        return dict(zip(self._kb.doc_ids, boosts.tolist(), strict=True)), near

    def _specificity(self, articles: int) -> NDArray[np.float64]:
        """From 0 to 1, how alike each article's tickets are.

        Agents link some articles, such as how to take a screenshot, whatever the question. Those answer none.
        """
        sums = np.zeros((articles, self._distinct.shape[1]), np.float32)
        np.add.at(sums, self._link_articles, self._distinct[self._link_rows])
        tickets = np.bincount(self._link_articles, minlength=articles)
        total, pairs = np.square(sums).sum(axis=1) - tickets, tickets * (tickets - 1)
        likeness = (total + 2 * _ALIKE * _PAIRS_OF_DOUBT) / (pairs + _PAIRS_OF_DOUBT)
        return np.asarray(np.clip((likeness - _UNLIKE) / (_ALIKE - _UNLIKE), 0, 1))

    def _applies(self, precedent: Precedent, customer: Filter) -> bool:
        return all(any(map(customer.admits, self._kb.find(evidence))) for evidence in precedent.relied_on)


def one_lift_each(hits: Sequence[Hit], boosts: Mapping[str, float]) -> list[Hit]:
    """Precedents vouch for an article and not for each of its passages, so only its best keeps the boost.

    The others get half of what the least boosted of the leading articles gets.
    """
    best = {hit.chunk.doc_id: hit for hit in reversed(hits)}
    leading = list(dict.fromkeys(hit.chunk.doc_id for hit in hits))[:_LEADING_ARTICLES]
    usual = min((boosts[document] for document in leading), default=0) / 2
    lowered = (
        hit
        if hit is best[hit.chunk.doc_id]
        else replace(hit, score=hit.score - max(boosts[hit.chunk.doc_id] - usual, 0))
        for hit in hits
    )
    return sorted(lowered, key=lambda hit: -hit.score)
