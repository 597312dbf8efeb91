"""From a request to its evidence: search steered by precedents, the context, and how far to trust it."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from rag_regression.assistant.doubts import Doubts
from rag_regression.assistant.precedents import Neighbour, PrecedentIndex, document_boosts
from rag_regression.assistant.reply import Reason
from rag_regression.inference.embeddings import Vectors
from rag_regression.kb.chunk import Chunk
from rag_regression.kb.filters import Filter
from rag_regression.kb.ids import section_id_of
from rag_regression.kb.search import Hit, SearchIndex
from rag_regression.trace import Query

# For a project that has not run `tune`.
STARTING_THRESHOLD = 0.4
# An action changes money or an account, so it needs this much more confidence than an answer.
_ACTION_MARGIN = 0.05


@dataclass(frozen=True)
class Evidence:
    # The customer's own words, across their turns.
    request: str
    searched: str
    customer: Filter
    hits: tuple[Hit, ...]
    # The best hit, or all of its section in the article's order.
    passage: tuple[Chunk, ...]
    # What a writer may use, best first, within the budget.
    context: tuple[Chunk, ...]
    neighbours: tuple[Neighbour, ...]
    confidence: float
    threshold: float
    # Why even a confident match must not be answered.
    doubt: Reason | None

    @property
    def is_confident(self) -> bool:
        return bool(self.context) and self.confidence >= self.threshold

    @property
    def is_strong(self) -> bool:
        return self.is_confident and not self.doubt and self.confidence >= self.threshold + _ACTION_MARGIN

    @property
    def prompt_context(self) -> str:
        return "\n\n".join(f"[{chunk.id}]\n{chunk.text}" for chunk in self.context)

    def cited(self, citations: Sequence[str]) -> list[Chunk]:
        return [chunk for chunk in self.context if chunk.id in citations]


class Retriever:
    def __init__(
        self, index: SearchIndex, precedents: PrecedentIndex | None, *, threshold: float, context_chars: int
    ) -> None:
        self.index = index
        self._precedents = precedents
        self._threshold = threshold
        self._budget = context_chars
        self.doubts = Doubts(index)
        self._sections: dict[str, list[Chunk]] = defaultdict(list)
        for chunk in index.kb.chunks:
            if not chunk.is_step:
                self._sections[section_id_of(chunk.id)].append(chunk)

    def retrieve(self, text: str, query: Query) -> Evidence:
        """Search for `text`, which is the query or a rewording of it."""
        customer = Filter.of(query.context_constraints)
        vector = self.index.embed_query(text)
        neighbours = self._neighbours(vector, customer, query.source_ticket_id)
        hits = self.index.search(
            text,
            query.top_k,
            constraints=query.context_constraints,
            boosts=document_boosts(neighbours),
            vector=vector,
        )
        request = "\n".join([*(turn.content for turn in query.history if turn.role == "user"), query.query])
        passage = self._passage(hits[0].chunk) if hits else ()
        return Evidence(
            request=request,
            searched=text,
            customer=customer,
            hits=tuple(hits),
            passage=passage,
            context=self._context(passage, hits, customer),
            neighbours=tuple(neighbours),
            confidence=confidence(hits),
            threshold=self._threshold,
            doubt=self.doubts.about(hits, vector, customer),
        )

    def _neighbours(self, vector: Vectors, customer: Filter, own_ticket: str | None) -> list[Neighbour]:
        """Similar tickets, less those that rested on something that does not apply to this customer."""
        if self._precedents is None:
            return []
        return [
            neighbour
            for neighbour in self._precedents.nearest(vector, excluding=own_ticket)
            if all(
                any(map(customer.admits, self.index.kb.find(evidence)))
                for evidence in neighbour.precedent.relied_on
            )
        ]

    def _passage(self, best: Chunk) -> tuple[Chunk, ...]:
        """The best hit's whole section if that fits, so that no step arrives alone. A rule stands by itself."""
        section = self._sections[section_id_of(best.id)]
        size = sum(len(chunk.text) for chunk in section) + (len(best.text) if best.is_step else 0)
        if section and size <= self._budget and (best.is_step or best.kind != "policy"):
            return tuple(section)
        return (best.model_copy(update={"text": best.text[: self._budget]}),)

    def _context(self, passage: Sequence[Chunk], hits: Sequence[Hit], customer: Filter) -> tuple[Chunk, ...]:
        """The passage, then each further hit that fits whole and is known to apply."""
        context = {chunk.id: chunk for chunk in passage}
        room = self._budget - sum(len(chunk.text) for chunk in passage)
        for chunk in (hit.chunk for hit in hits):
            if (
                chunk.id not in context
                and len(chunk.text) <= room
                and not self.doubts.open_scope(chunk, customer)
            ):
                context[chunk.id] = chunk
                room -= len(chunk.text)
        return tuple(context.values())


def confidence(hits: Sequence[Hit]) -> float:
    """From 0 to 1: how well the best hit matches, in meaning and in the question's rarer words."""
    if not hits:
        return 0.0
    return float(np.clip(0.6 * hits[0].similarity + 0.4 * hits[0].coverage, 0, 1))
