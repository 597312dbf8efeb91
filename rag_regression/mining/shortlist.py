"""The shortlisted tickets side by side: their clusters, their value, and what the suite already covers."""

import re
from collections import Counter
from collections.abc import Collection, Sequence

import numpy as np

from rag_regression.cases.case import Case
from rag_regression.inference.embeddings import Vectors
from rag_regression.kb.ids import covers
from rag_regression.mining.candidate import Candidate
from rag_regression.mining.clusters import centres, duplicate_clusters
from rag_regression.mining.routing import reason_to_hand_over
from rag_regression.mining.scoring import MAX_DOUBLINGS, reasons_in_words
from rag_regression.mining.selection import SAME_WORDING, Mask, TicketSelection
from rag_regression.settings.mining import MiningSettings

# Points for being easy to turn into a right case. They steer the choice, and are no part of the score.
_SURE_LINK, _RAMBLES = 3, -2
_DOUBT_COST, _DOUBT_COST_WITH_ASSISTANT = 24, 6
_RAMBLING_CHARACTERS = 700

# The sureness from which a link makes a case that seldom needs an edit.
_SURE_FROM = 0.55
_RECURRING = 3
_EARNS_A_SECOND_CASE = 5
_ASKS_FOR_MORE = re.compile(r"\b(?:more|further|enough) (?:info|details?\b)", re.IGNORECASE)


def doubt_cost(candidate: Candidate) -> int:
    """A ticket on which the assistant took part is worth a reviewer's edit, and loses fewer points."""
    return _DOUBT_COST_WITH_ASSISTANT if candidate.involves_assistant else _DOUBT_COST


class Shortlist:
    def __init__(self, candidates: Sequence[Candidate], vectors: Vectors, settings: MiningSettings) -> None:
        self.candidates, self.vectors, self._settings = candidates, vectors, settings
        self.clusters = duplicate_clusters(vectors, settings.duplicate_similarity)
        self._centres = centres(vectors, self.clusters)
        copies = [candidate.scored.copies for candidate in candidates]
        self.cluster_tickets = np.bincount(self.clusters, copies).astype(int)[self.clusters]
        doublings = np.minimum(MAX_DOUBLINGS, np.log2(self.cluster_tickets))
        self._recurrence = settings.weights.recurrence * doublings
        scored = [c.scored.with_link(bool(c.linked_ids), settings.weights.kb_link) for c in candidates]
        self._reasons = [set(ticket.reasons) for ticket in scored]
        self._own_score = np.array([ticket.score for ticket in scored], float)
        self.scores = self._own_score + self._recurrence

    def why(self, row: int) -> tuple[str, ...]:
        reasons = reasons_in_words(self._reasons[row])
        if self.cluster_tickets[row] > 1:
            reasons.append(f"{self.cluster_tickets[row]:,} shortlisted tickets ask the same")
        return tuple(reasons) or ("No other proposal is on its subject",)

    def categories(self, row: int) -> frozenset[str]:
        candidate, reasons = self.candidates[row], self._reasons[row]
        holds = {
            "resolved with a KB link": {"resolved", "kb_link"} <= reasons,
            "reopened": "reopened" in reasons,
            "low-rated assistant answer": {"low_csat", "assistant_involved"} <= reasons,
            "billing and permissions": "risky_tag" in reasons,
            "not enough information": reason_to_hand_over(candidate)
            or (not candidate.linked_ids and _ASKS_FOR_MORE.search(candidate.resolution)),
            "duplicate cluster": self.cluster_tickets[row] >= _RECURRING,
            "after a release": "after_release" in reasons,
        }
        return frozenset(name for name, true in holds.items() if true)

    def covered_by(self, cases: Sequence[Case], queries: Vectors) -> Mask:
        """Which tickets ask what one of these cases asks. `queries` has a row per case."""
        if not cases:
            return np.zeros(len(self.candidates), dtype=bool)
        sources = self.rows_of({case.source_ticket_id for case in cases})
        own = self.vectors @ queries.T
        alike = np.maximum(own - 0.05, self._centres @ queries.T) >= self._settings.duplicate_similarity
        covered = alike.any(axis=1) | np.isin(self.clusters, self.clusters[sources])
        # "Can Pro get a refund?" and "Can Enterprise?" embed alike. The agent's link tells them apart.
        expected = {chunk_id for case in cases for chunk_id in case.expected_retrieval.wanted}
        for row in np.flatnonzero(covered).tolist():
            sections = [linked for linked in self.candidates[row].linked_ids if "#" in linked]
            if sections and not any(covers(s, e) or covers(e, s) for s in sections for e in expected):
                covered[row] = False
        return np.asarray(covered | sources | (own.max(axis=1) >= SAME_WORDING))

    def rows_of(self, refs: Collection[str | None]) -> Mask:
        return np.array([candidate.ref in refs for candidate in self.candidates], dtype=bool)

    def largest_clusters(self, count: int) -> list[int]:
        """The most typical ticket of each, preferring one with a link."""
        typical = (self.vectors * self._centres).sum(axis=1) + [bool(c.linked_ids) for c in self.candidates]
        order = np.lexsort((-typical, -self.cluster_tickets))
        first = {self.clusters[row]: int(row) for row in order[::-1] if self.cluster_tickets[row] > 1}
        return sorted(first.values(), key=lambda row: (-self.cluster_tickets[row], row))[:count]

    def unsure(self, sureness: Sequence[float | None]) -> Mask:
        """The tickets with no answer, or with a link that is no sure one."""
        return np.array(
            [
                not c.involves_assistant and (not c.is_answered if sure is None else sure < _SURE_FROM)
                for c, sure in zip(self.candidates, sureness, strict=True)
            ]
        )

    def selection(self, budget: int, left_out: Mask, sureness: Sequence[float | None]) -> TicketSelection:
        """`sureness` is that of each ticket's link."""
        readiness = [
            _SURE_LINK * sure
            - doubt_cost(c) * (1 - sure) * bool(c.linked_ids)
            - doubt_cost(c) * (not c.is_answered)
            + _RAMBLES * sum(len(text) > _RAMBLING_CHARACTERS for text in (c.body, c.resolution))
            for c, sure in zip(self.candidates, (sure or 0 for sure in sureness), strict=True)
        ]
        room = np.zeros(self.clusters.max() + 1, dtype=np.intp)
        earns_more = (self.cluster_tickets >= _EARNS_A_SECOND_CASE) | self._is_linked_apart()
        room[self.clusters] = np.where(earns_more, self._settings.per_cluster, 1)
        categories = [self.categories(row) for row in range(len(self.candidates))]
        merit = np.where(left_out, -np.inf, self._own_score + readiness)
        return TicketSelection(self.vectors, merit, self._recurrence, self.clusters, room, categories, budget)

    def _is_linked_apart(self) -> Mask:
        """Whether agents answered the ticket's cluster from different places, so that it is two questions."""
        linked = {(int(at), c.linked_ids) for at, c in zip(self.clusters, self.candidates, strict=True)}
        ways = Counter(cluster for cluster, ids in linked if ids)
        return np.array([ways[cluster] > 1 for cluster in self.clusters.tolist()])
