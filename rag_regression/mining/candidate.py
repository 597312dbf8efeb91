"""A shortlisted ticket. It is not yet sanitized, and stays in memory."""

from dataclasses import dataclass

from rag_regression.kb.knowledge_base import KnowledgeBase
from rag_regression.mining.question import question_of
from rag_regression.mining.scoring import Scored
from rag_regression.tickets.cleaning import clean_text, ticket_links
from rag_regression.tickets.ticket import Ticket


@dataclass(frozen=True)
class Candidate:
    scored: Scored
    ticket: Ticket
    question: str
    resolution: str
    links: tuple[str, ...]
    # The articles and sections of this release that the agent linked.
    linked_ids: tuple[str, ...]

    @classmethod
    def of(cls, scored: Scored, ticket: Ticket, kb: KnowledgeBase) -> "Candidate":
        links = tuple(ticket_links(ticket))
        return cls(
            scored,
            ticket,
            question=question_of(clean_text(ticket.subject or ""), clean_text(ticket.body or "")),
            resolution=clean_text(ticket.resolution or ""),
            links=links,
            linked_ids=tuple(dict.fromkeys(filter(None, map(kb.resolve_link, links)))),
        )

    @property
    def ref(self) -> str:
        return self.scored.ref
