"""One pass over the shortlist: the proposals that it yields, and what becomes of every other ticket."""

from collections import Counter
from collections.abc import Iterator, Sequence
from datetime import datetime
from statistics import median

import numpy as np

from rag_regression.cases.case import Case
from rag_regression.kb.ids import doc_id_of
from rag_regression.kb.search import SearchIndex
from rag_regression.mining.candidate import Candidate
from rag_regression.mining.grounds import GroundsFinder
from rag_regression.mining.outcomes import Outcome, UncoveredCluster
from rag_regression.mining.picking import Picker
from rag_regression.mining.proposal import Proposal
from rag_regression.mining.selection import Mask, Selection
from rag_regression.mining.shortlist import Shortlist
from rag_regression.progress import progress_bar
from rag_regression.project import Project
from rag_regression.workflows.mining_drafts import Drafter
from rag_regression.workflows.proposals import now
from rag_regression.workflows.shortlisting import question_vectors
from rag_regression.workflows.suggestions import open_suggester

_CLUSTERS_EXAMINED = 40
_CLUSTERS_REPORTED = 10


class MiningRun:
    def __init__(
        self,
        project: Project,
        release: str,
        index: SearchIndex,
        candidates: Sequence[Candidate],
        suite: Sequence[Case],
        earlier: Sequence[Proposal],
    ) -> None:
        self._embedder = index.embedder
        vectors = question_vectors(project, candidates, index.embedder)
        self._shortlist = Shortlist(candidates, vectors, project.settings.mining)
        self._open = [proposal for proposal in earlier if proposal.status == "proposed" and proposal.ticket]
        self._proposed = self._shortlist.rows_of({p.case.source_ticket_id for p in self._open})
        live = [case for case in suite if case.status != "retired"]
        # A case that someone retired or deleted counts as turned down.
        kept = {case.test_id for case in live}
        decided = [proposal.case for proposal in earlier if proposal.status != "proposed"]
        self._tested = self._covered_by(live)
        self._rejected = self._covered_by([case for case in (*suite, *decided) if case.test_id not in kept])
        finder = GroundsFinder(index, open_suggester(project, release), now().date())
        self._picker = Picker(self._shortlist, finder, index.kb, [*live, *(p.case for p in self._open)])
        self.drafter = Drafter(project, index.kb, release)
        self._drafts: dict[int, Proposal] = {}
        self._blank: set[int] = set()

    def propose(self, top: int, seen_until: datetime | None) -> list[Proposal]:
        """Fill the queue up to `top`. A new ticket that beats half of it gets in even if it is full."""
        left_out = self._tested | self._rejected | self._covered_by([p.case for p in self._open])
        selection = self._shortlist.selection(top, left_out)
        for row in np.flatnonzero(self._proposed).tolist():
            selection.take(row)
        with progress_bar("Drafting cases", top) as advance:
            for _ in self._draft(selection, top - len(self._open), None):
                advance(1)
            if self._open and seen_until:
                is_new = np.array([c.scored.ingested_at > seen_until for c in self._shortlist.candidates])
                outranks = self._shortlist.scores.round(2) > median(p.score for p in self._open)
                for _ in self._draft(selection, top, is_new & outranks):
                    advance(1)
        return self.drafter.finish(list(self._drafts.values()))

    def categories(self) -> dict[str, int]:
        counts = Counter(name for row in self._drafts for name in self._shortlist.categories(row))
        return dict(sorted(counts.items()))

    def outcomes(self) -> Iterator[Outcome]:
        shortlist = self._shortlist
        for row, candidate in enumerate(shortlist.candidates):
            outcome, reason = self._outcome(row)
            yield Outcome.model_validate(
                {
                    "ticket_ref": candidate.ref,
                    "outcome": outcome,
                    "reason": reason,
                    "cluster": int(shortlist.clusters[row]),
                    "cluster_tickets": int(shortlist.cluster_tickets[row]),
                }
            )

    def uncovered(self) -> list[tuple[UncoveredCluster, str]]:
        """The largest clusters with no test, and the largest with no article, each with its question."""
        shortlist = self._shortlist
        by_source = {p.case.source_ticket_id: p.test_id for p in (*self._open, *self._drafts.values())}
        proposals = {
            shortlist.clusters[r]: by_source.get(c.ref)
            for r, c in enumerate(shortlist.candidates)
            if c.ref in by_source
        }
        tested = set(shortlist.clusters[self._tested])
        rows = shortlist.largest_clusters(_CLUSTERS_EXAMINED)
        no_test = [row for row in rows if shortlist.clusters[row] not in tested]
        no_article = [row for row in rows if self._picker.grounds(row).kind == "knowledge_gap"]
        found = []
        for row in sorted({*no_test[:_CLUSTERS_REPORTED], *no_article[:_CLUSTERS_REPORTED]}, key=rows.index):
            section = self._picker.grounds(row).section
            cluster = UncoveredCluster(
                ticket_ref=shortlist.candidates[row].ref,
                tickets=int(shortlist.cluster_tickets[row]),
                has_test=row not in no_test,
                article=section and doc_id_of(section),
                proposal=proposals.get(shortlist.clusters[row]),
            )
            found.append((cluster, self.drafter.question(shortlist.candidates[row])))
        return found

    def _draft(self, selection: Selection, total: int, among: Mask | None) -> Iterator[None]:
        """Add drafts until this run has `total`, yielding after each."""
        picks = self._picker.picks(selection, total, among)
        while len(self._drafts) < total and (row := next(picks, None)) is not None:
            candidate, score = self._shortlist.candidates[row], self._shortlist.scores[row]
            if draft := self.drafter.draft(
                candidate, self._picker.grounds(row), score, self._shortlist.why(row)
            ):
                self._drafts[row] = draft
                yield
            else:
                self._blank.add(row)

    def _outcome(self, row: int) -> tuple[str, str | None]:
        if row in self._drafts or self._proposed[row]:
            return "proposed", None
        if row in self._picker.obsolete or row in self._blank:
            return "set_aside", "no_question" if row in self._blank else "obsolete"
        if self._tested[row] or self._rejected[row]:
            return "covered", "by_the_suite" if self._tested[row] else "rejected_before"
        return "passed_over", "same_assertion" if row in self._picker.repeats else None

    def _covered_by(self, cases: Sequence[Case]) -> Mask:
        return self._shortlist.covered_by(cases, self._embedder.embed([case.query for case in cases]))
