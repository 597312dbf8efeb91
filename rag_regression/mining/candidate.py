"""A shortlisted ticket. It is not yet sanitized, and stays in memory."""

from dataclasses import dataclass

from rag_regression.kb.knowledge_base import KnowledgeBase
from rag_regression.mining.question import question_of
from rag_regression.mining.scoring import Scored
from rag_regression.tickets.cleaning import clean_body, clean_text
from rag_regression.tickets.links import linked_evidence
from rag_regression.tickets.ticket import Ticket


@dataclass(frozen=True)
class Candidate:
    scored: Scored
    ticket: Ticket
    # The ticket's texts, cleaned.
    body: str
    question: str
    resolution: str
    # The articles and sections of this release that the agent linked.
    linked_ids: tuple[str, ...]

    @classmethod
    def of(cls, scored: Scored, ticket: Ticket, kb: KnowledgeBase) -> "Candidate":
        body = clean_body(ticket)
        return cls(
            scored,
            ticket,
            body=body,
            question=question_of(clean_text(ticket.subject or ""), body),
            resolution=clean_text(ticket.resolution or ""),
            linked_ids=linked_evidence(ticket, kb),
        )

    @property
    def ref(self) -> str:
        return self.scored.ref

    @property
    def involves_assistant(self) -> bool:
        return "assistant_involved" in self.scored.reasons

    @property
    def is_answered(self) -> bool:
        return bool(self.resolution or self.linked_ids)
