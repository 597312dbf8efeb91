"""One pass over the shortlist: the proposals that it yields, and what becomes of every other ticket."""

import os
from collections import Counter
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from datetime import datetime
from itertools import islice
from statistics import median

import numpy as np

from rag_regression.cases.case import Case
from rag_regression.inference.embeddings import Vectors
from rag_regression.kb.ids import doc_id_of
from rag_regression.mining.candidate import Candidate
from rag_regression.mining.outcomes import Outcome, UncoveredCluster
from rag_regression.mining.picking import Picker
from rag_regression.mining.proposal import Proposal
from rag_regression.mining.selection import Mask, TicketSelection
from rag_regression.mining.shortlist import Shortlist
from rag_regression.mining.steps.drafts import Drafter
from rag_regression.mining.steps.shortlisting import question_vectors
from rag_regression.mining.steps.suggestions import open_finder
from rag_regression.privacy.placeholders import PLACEHOLDER
from rag_regression.progress import track
from rag_regression.project import Project
from rag_regression.text.words import words

_CLUSTERS_EXAMINED = 40
_CLUSTERS_REPORTED = 10
_UNSURE = "Check what is expected: the ticket does not make plain which passage answers it"


class MiningRun:
    def __init__(
        self,
        project: Project,
        release: str,
        candidates: Sequence[Candidate],
        suite: Sequence[Case],
        earlier: Sequence[Proposal],
    ) -> None:
        self._finder = open_finder(project, release)
        self._embedder = self._finder.index.embedder
        self._embedded: dict[str, Vectors] = {}
        vectors = question_vectors(project, candidates, self._embedder)
        self._shortlist = Shortlist(candidates, vectors, project.settings.mining)
        self._open = [proposal for proposal in earlier if proposal.status == "proposed" and proposal.ticket]
        self._proposed = self._shortlist.rows_of({p.case.source_ticket_id for p in self._open})
        live = [case for case in suite if case.status != "retired"]
        # A case that someone retired or deleted counts as turned down.
        kept = {case.test_id for case in live}
        decided = [proposal.case for proposal in earlier if proposal.status != "proposed" and proposal.ticket]
        self._tested = self._covered_by(live)
        self._rejected = self._covered_by([case for case in (*suite, *decided) if case.test_id not in kept])
        cases = [*live, *(proposal.case for proposal in self._open)]
        self._picker = Picker(self._shortlist, self._finder, cases, self._queries(cases))
        self._asked = set(map(_asking, cases))
        self.drafter = Drafter(project, self._finder.index, release)
        self._drafts: dict[int, Proposal] = {}
        self._blank: set[int] = set()
        self._flawed: dict[int, Proposal] = {}

    def propose(self, top: int, seen_until: datetime | None) -> list[Proposal]:
        """Fill the queue up to `top`, with unsure tickets only when no sure one is left.

        A new ticket that beats half of the queue gets in even if it is full.
        """
        left_out = self._tested | self._rejected | self._covered_by([p.case for p in self._open])
        sureness = list(map(self._finder.link_sureness, self._shortlist.candidates, self._shortlist.vectors))
        selection = self._shortlist.selection(top, left_out, sureness)
        for row in np.flatnonzero(self._proposed).tolist():
            selection.take(row)
        self._picker.unsure |= self._shortlist.unsure(sureness)
        room, every = top - len(self._open), np.ones(len(sureness), dtype=bool)
        self._draft(selection, room, every, only_sure=True)
        for row, proposal in list(self._flawed.items())[: max(0, room - len(self._drafts))]:
            self._keep(row, proposal)
        self._draft(selection, room, every)
        if self._open and seen_until:
            is_new = np.array([c.scored.ingested_at > seen_until for c in self._shortlist.candidates])
            outranks = self._shortlist.scores.round(2) > median(p.score for p in self._open)
            self._draft(selection, top, is_new & outranks)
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
        no_article = [row for row in rows if self._picker.expectation(row).kind == "knowledge_gap"]
        found = []
        for row in sorted({*no_test[:_CLUSTERS_REPORTED], *no_article[:_CLUSTERS_REPORTED]}, key=rows.index):
            section = self._picker.expectation(row).section
            cluster = UncoveredCluster(
                ticket_ref=shortlist.candidates[row].ref,
                tickets=int(shortlist.cluster_tickets[row]),
                has_test=row not in no_test,
                article=section and doc_id_of(section),
                proposal=proposals.get(shortlist.clusters[row]),
            )
            found.append((cluster, self.drafter.question(shortlist.candidates[row])))
        return found

    def _draft(self, selection: TicketSelection, total: int, among: Mask, *, only_sure: bool = False) -> None:
        """Add drafts until this run has `total`."""
        shortlist = self._shortlist

        def draft(row: int) -> Proposal | None:
            expectation = self._picker.expectation(row)
            return self.drafter.draft(
                shortlist.candidates[row], expectation, shortlist.scores[row], shortlist.why(row)
            )

        picks = self._picker.picks(selection, total, among, only_sure=only_sure)
        # Sanitizing is most of the work, and goes on while later tickets are picked.
        with ThreadPoolExecutor(os.cpu_count()) as pool:
            while jobs := {
                row: pool.submit(draft, row) for row in islice(picks, max(0, total - len(self._drafts)))
            }:
                for row, job in track(jobs.items(), "Drafting cases"):
                    if not (proposal := job.result()):
                        self._blank.add(row)
                    elif (
                        only_sure
                        and _is_flawed(proposal)
                        and not shortlist.candidates[row].involves_assistant
                    ):
                        self._flawed[row] = proposal
                    else:
                        self._keep(row, proposal)

    def _keep(self, row: int, proposal: Proposal) -> None:
        if _asking(proposal.case) in self._asked:
            self._picker.repeats.add(row)
        else:
            self._asked.add(_asking(proposal.case))
            is_unexplained = self._picker.unsure[row] and not proposal.doubts
            self._drafts[row] = (
                proposal.model_copy(update={"doubts": (_UNSURE,)}) if is_unexplained else proposal
            )

    def _outcome(self, row: int) -> tuple[str, str | None]:
        if row in self._drafts or self._proposed[row]:
            return "proposed", None
        if row in self._picker.obsolete or row in self._blank:
            return "set_aside", "too_personal" if row in self._blank else "obsolete"
        if self._tested[row] or self._rejected[row]:
            return "covered", "by_the_suite" if self._tested[row] else "rejected_before"
        return ("covered", "same_assertion") if row in self._picker.repeats else ("passed_over", None)

    def _covered_by(self, cases: Sequence[Case]) -> Mask:
        return self._shortlist.covered_by(cases, self._queries(cases))

    def _queries(self, cases: Sequence[Case]) -> Vectors:
        new = [case.query for case in cases if case.query not in self._embedded]
        self._embedded.update(zip(new, self._embedder.embed(new), strict=True))
        return np.array([self._embedded[case.query] for case in cases])


def _is_flawed(proposal: Proposal) -> bool:
    """Whether the draft needs an edit, though its ticket seemed sure."""
    return bool(proposal.doubts or PLACEHOLDER.search(proposal.case.query))


def _asking(case: Case) -> tuple[str, ...]:
    """Tickets that differ only in personal data embed apart, and are one question once sanitized."""
    return (*words(case.query), repr(case.context_constraints))
