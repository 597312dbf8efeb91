"""What a mining run tells the terminal and Dagster. It holds counts and ids, and no words of a ticket."""

from collections.abc import Sequence

from rag_regression.mining.outcomes import RequestedTicket, UncoveredCluster, uncovered_lists
from rag_regression.project.step import StepSummary
from rag_regression.text.markup import markdown_table
from rag_regression.text.plurals import counted


class MiningSummary(StepSummary):
    tickets: int
    shortlisted: int = 0
    proposed: int = 0
    awaiting_review: int = 0
    abstentions: int = 0
    knowledge_gaps: int = 0
    already_covered: int = 0
    llm_failures: int = 0
    set_aside: dict[str, int]
    categories: dict[str, int]
    uncovered: tuple[UncoveredCluster, ...] = ()
    requested: tuple[RequestedTicket, ...] = ()

    def headline(self) -> str:
        aside = ", ".join(f"{count:,} {reason.replace('_', ' ')}" for reason, count in self.set_aside.items())
        return (
            f"Proposed {counted(self.proposed, 'new case')} from {counted(self.tickets, 'ticket')}; "
            f"{self.awaiting_review:,} to review. Of {self.shortlisted:,} shortlisted, "
            f"{self.already_covered:,} were already covered or rejected"
            + (f"; set aside: {aside}." if aside else ".")
            + (
                f" {self.llm_failures:,} LLM calls failed, so rules drafted those."
                if self.llm_failures
                else ""
            )
        )

    def report(self) -> str | None:
        parts = list(map(str, self.requested))
        if self.categories:
            parts.append(markdown_table(("Ticket category", "New proposals"), self.categories.items()))
        for title, clusters in uncovered_lists(self.uncovered):
            header = ("Tickets", "Approved test", "Article", "Proposal", "Ticket reference")
            rows = [
                (c.tickets, "yes" if c.has_test else "none", c.article or "none", c.proposal, c.ticket_ref)
                for c in clusters
            ]
            parts += [title, markdown_table(header, rows)]
        return "\n\n".join(parts) or None

    def with_requested(self, requested: Sequence[RequestedTicket]) -> "MiningSummary":
        proposed = self.proposed + sum(ticket.is_new for ticket in requested)
        return self.model_copy(update={"requested": tuple(requested), "proposed": proposed})

    def repeated(self, awaiting_review: int) -> "MiningSummary":
        """What a second run on the same inputs comes to."""
        nothing_new = {
            "proposed": 0,
            "abstentions": 0,
            "knowledge_gaps": 0,
            "llm_failures": 0,
            "categories": {},
        }
        return self.model_copy(update=nothing_new | {"awaiting_review": awaiting_review})
