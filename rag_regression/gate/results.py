"""What a check and a case came to. None of it holds the target's text."""

from functools import lru_cache
from typing import Literal

from pydantic import Field

from rag_regression.values import Frozen

Outcome = Literal["pass", "fail", "unknown", "error"]

# In pipeline order: a failed case is named for the earliest.
FailureClass = Literal[
    "knowledge_gap",
    "stale_expectation",
    "stale_index",
    "retrieval_miss",
    "ranking_miss",
    "forbidden_retrieval",
    "context_assembly_miss",
    "abstention_failure",
    "needless_abstention",
    "ambiguous_evidence",
    "unsupported_generation",
    "missing_facts",
    "citation_failure",
    "policy_violation",
]

CheckName = Literal[
    "recall",
    "ranking",
    "forbidden_chunk",
    "context",
    "freshness",
    "abstention",
    "conflict",
    "grounding",
    "contradiction",
    "completeness",
    "forbidden_fact",
    "required_fact",
    "citation",
    "policy",
    "triage",
]
# The checks whose item is a chunk id.
CHUNK_CHECKS = ("recall", "ranking", "forbidden_chunk", "context")


class CheckResult(Frozen):
    """One expectation of one case."""

    name: CheckName
    # The chunk id or fact that was checked, in the case's own words.
    item: str | None = None
    outcome: Literal["pass", "fail", "unknown", "skipped", "waived"]
    failure_class: FailureClass | None = None
    reason: str = ""
    decided_by: Literal["rule", "local", "llm", "person"] = "rule"
    # False on a judged failure that is reported and queued for review, but may not block.
    confirmed: bool = True
    # True on a failure that no harmless change would cause, such as a forbidden chunk or a wrong number.
    hard: bool = False
    # From 0 to 1, on a check that measures as well as decides.
    score: float | None = None

    @property
    def is_stated(self) -> bool:
        """Whether the case itself asks for this, as it does not for grounding, conflicts and policy."""
        return self.name not in ("conflict", "grounding", "contradiction", "freshness", "policy")

    @property
    def is_a_doubt(self) -> bool:
        """The local judge could not settle what the case does not state, so the case may still pass."""
        return self.outcome == "unknown" and self.decided_by == "local" and not self.is_stated

    @property
    def is_open(self) -> bool:
        """Whether it waits for a person: undecided, or failed by a judge that is not sure enough."""
        return self.outcome == "unknown" or (self.outcome == "fail" and not self.confirmed)


class CaseResult(Frozen):
    """One case in one run."""

    test_id: str
    outcome: Outcome
    failure_class: FailureClass | None = None
    # Whether this result fails the gate, and whether any result of this case could.
    blocking: bool = False
    can_block: bool = False
    # The baseline has this version of the case failing in the same way.
    known: bool = False
    flaky: bool = False
    quarantined: bool = False
    error: str | None = None
    checks: tuple[CheckResult, ...] = ()

    version: int = 1
    # Of what the case asks and expects, so that an edit counts as a new version even if nobody raised it.
    fingerprint: str | None = None
    status: str = "approved"
    severity: str = "high"
    tags: tuple[str, ...] = ()
    owner: str | None = None
    source_ticket_id: str | None = None
    query: str | None = None

    # Each required chunk's rank, null if it was missed. A chunk that could not be recognised is absent.
    ranks: dict[str, int | None] = Field(default_factory=dict)
    citations_valid: bool | None = None
    abstained: bool | None = None
    # The answer was empty, or an error message.
    is_silent: bool = False
    # From 0 to 1: how well a judge found the answer supported.
    support: float | None = None
    # From 0 to 1 for each layer, and what measured them. Results of different scorers are not compared.
    scores: dict[str, float] = Field(default_factory=dict)
    scorer: str | None = None
    # In a baseline: the run in which a person accepted this one loss.
    accepted_in: str | None = None
    latency_ms: float | None = None
    pipeline_version: str | None = None
    # Of repeated attempts, the one that these figures and the autopsy show: the worst.
    repeat: int = 0

    @property
    def failures(self) -> list[CheckResult]:
        return [check for check in self.checks if check.outcome == "fail"]

    @property
    def is_unchecked(self) -> bool:
        """Whether every expectation was waived or outside the chosen layers."""
        return self.outcome == "unknown" and not any(check.is_open for check in self.checks)

    def without_words(self) -> "CaseResult":
        """Ids, ranks and verdicts alone: all of a proposed case that may leave the vault."""
        checks = tuple(
            check.model_copy(
                update={"reason": "", "item": check.item if check.name in CHUNK_CHECKS else None}
            )
            for check in self.checks
        )
        blank = {"query": None, "tags": (), "owner": None, "source_ticket_id": None, "fingerprint": None}
        return self.model_copy(update={"checks": checks, **blank})


@lru_cache(maxsize=64)
def passed(name: CheckName, item: str | None = None) -> CheckResult:
    return CheckResult(name=name, item=item, outcome="pass")


def failed(
    name: CheckName, item: str | None, failure_class: FailureClass, reason: str, *, hard: bool = False
) -> CheckResult:
    return CheckResult(
        name=name, item=item, outcome="fail", failure_class=failure_class, reason=reason, hard=hard
    )


def unknown(name: CheckName, item: str | None, reason: str) -> CheckResult:
    return CheckResult(name=name, item=item, outcome="unknown", reason=reason)
