"""Proposing cases from the scored tickets."""

import hashlib
from collections import Counter
from collections.abc import Sequence
from datetime import datetime

from rag_regression.cases.case import Case
from rag_regression.cases.steps import filed_cases
from rag_regression.errors import UserError
from rag_regression.kb.steps.releases import load_release, release_hash, resolve_release
from rag_regression.mining.outcomes import Outcome, UncoveredCluster
from rag_regression.mining.proposal import Proposal
from rag_regression.mining.steps.proposals import list_proposals
from rag_regression.mining.steps.requested import mining_lock, propose_tickets
from rag_regression.mining.steps.scoring import score_tickets
from rag_regression.mining.steps.summary import MiningSummary
from rag_regression.mining.tables import runs as mining_runs
from rag_regression.mining.tables.candidates import queue_state
from rag_regression.mining.tables.proposals import insert_proposals, live_refs, mirror_cases
from rag_regression.project import Project
from rag_regression.provenance import now
from rag_regression.settings.mining import MAX_TOP


def propose_cases(
    project: Project, top: int | None = None, tickets: Sequence[str] = (), *, rescore: bool = True
) -> MiningSummary:
    """Propose the `tickets` with these helpdesk ids, then others until `top` mined proposals await review.

    No existing proposal is touched. Without `rescore`, the queue is filled from the scores as they stand.
    """
    top = project.settings.mining.top if top is None else top
    if not 1 <= top <= MAX_TOP:
        raise UserError(f"Ask for between 1 and {MAX_TOP} proposals.")
    requested = propose_tickets(project, tickets) if tickets else []
    return _fill_queue(project, top, rescore).with_requested(requested)


def _fill_queue(project: Project, top: int, rescore: bool) -> MiningSummary:
    release = resolve_release(project, None)
    with mining_lock(project):
        if rescore:
            score_tickets(project)
        tickets, checksum, newest = queue_state(project.store)
        earlier, suite = list_proposals(project, status=None), filed_cases(project)
        with project.store.warehouse() as warehouse:
            mirror_cases(warehouse, suite)
        decided = sorted(proposal.test_id for proposal in earlier if proposal.status != "proposed")
        settings = project.settings.model_dump_json(include={"mining", "kb", "embedding", "privacy"})
        inputs = (top, checksum, release, release_hash(project, release), settings, suite, decided)
        inputs_hash = hashlib.sha256(repr(inputs).encode()).hexdigest()
        with project.store.vault() as vault:
            last = mining_runs.read_last_run(vault)
        if last and last.inputs_hash == inputs_hash:
            repeated = MiningSummary.model_validate(last.summary).repeated(_awaiting(earlier))
            return repeated.model_copy(update={"uncovered": tuple(c for c, _ in uncovered_clusters(project))})
        seen_until = last.newest_ticket_at if last else None
        return _mine(project, release, top, suite, earlier, seen_until, (inputs_hash, newest, tickets))


def uncovered_clusters(project: Project) -> list[tuple[UncoveredCluster, str]]:
    """The last run's largest clusters with no test or no article, each with a sanitized question."""
    with project.store.vault() as vault:
        return mining_runs.read_uncovered(vault)


def latest_proposals(project: Project, top: int | None = None) -> list[Proposal]:
    """Up to `top` mined proposals that await review: those of the latest run first, then by score."""
    mined = [proposal for proposal in list_proposals(project) if proposal.ticket]
    return sorted(mined, key=lambda p: p.proposed_at, reverse=True)[: top or project.settings.mining.top]


def _mine(
    project: Project,
    release: str,
    top: int,
    suite: Sequence[Case],
    earlier: Sequence[Proposal],
    seen_until: datetime | None,
    queue: tuple[str, datetime | None, int],
) -> MiningSummary:
    # Imported here, so that a run with nothing to do loads no model library.
    from rag_regression.mining.steps.run import MiningRun
    from rag_regression.mining.steps.shortlisting import read_candidates

    inputs_hash, newest, tickets = queue
    candidates, set_aside = read_candidates(project, load_release(project, release))
    outcomes = [Outcome(ticket_ref=ref, outcome="set_aside", reason=why) for ref, why in set_aside.items()]
    run = MiningRun(project, release, candidates, suite, earlier) if candidates else None
    proposals = run.propose(top, seen_until) if run else []
    uncovered = run.uncovered() if run else []
    outcomes += run.outcomes() if run else ()
    summary = MiningSummary(
        tickets=tickets,
        shortlisted=len(outcomes),
        proposed=len(proposals),
        awaiting_review=_awaiting(earlier) + len(proposals),
        abstentions=sum(proposal.kind == "abstention" for proposal in proposals),
        knowledge_gaps=sum(proposal.kind == "knowledge_gap" for proposal in proposals),
        already_covered=sum(outcome.outcome == "covered" for outcome in outcomes),
        llm_failures=run.drafter.llm_failures if run else 0,
        set_aside=Counter(str(o.reason) for o in outcomes if o.outcome == "set_aside"),
        categories=run.categories() if run else {},
    )
    with project.store.locked():
        with project.store.vault() as vault:
            live = live_refs(vault, [outcome.ticket_ref for outcome in outcomes])
        uncovered = [(cluster, question) for cluster, question in uncovered if cluster.ticket_ref in live]
        with project.store.warehouse() as warehouse:
            mining_runs.write_outcomes(warehouse, [o for o in outcomes if o.ticket_ref in live], now())
        # Last, and as one: a run that is killed before this starts over.
        with project.store.vault() as vault:
            insert_proposals(vault, proposals)
            mining_runs.write_uncovered(vault, uncovered)
            mining_runs.write_last_run(vault, inputs_hash, newest, summary)
    return summary.model_copy(update={"uncovered": tuple(cluster for cluster, _ in uncovered)})


def _awaiting(proposals: Sequence[Proposal]) -> int:
    return sum(proposal.status == "proposed" for proposal in proposals)
