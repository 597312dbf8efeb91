"""What a check, a case and a run came to. None of it holds the target's text."""

from typing import Literal

from pydantic import BaseModel, ConfigDict

Outcome = Literal["pass", "fail", "unknown", "error"]

# In pipeline order: a failed case is named for the earliest.
FailureClass = Literal[
    "knowledge_gap",
    "stale_expectation",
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
    "abstention",
    "conflict",
    "grounding",
    "forbidden_fact",
    "required_fact",
    "citation",
    "policy",
    "triage",
]


class CheckResult(BaseModel):
    """One expectation of one case."""

    model_config = ConfigDict(frozen=True)

    name: CheckName
    # The chunk id or fact that was checked, in the case's own words.
    item: str | None = None
    outcome: Literal["pass", "fail", "unknown", "skipped", "waived"]
    failure_class: FailureClass | None = None
    reason: str = ""
    decided_by: Literal["rule", "local", "llm", "person"] = "rule"
    # False on a judged failure that is reported and queued for review, but may not block.
    confirmed: bool = True
