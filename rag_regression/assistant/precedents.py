"""Resolved tickets as precedents: which may be one, and how they vote on a new question."""

import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date
from typing import Literal

import numpy as np
from pydantic import BaseModel, ConfigDict

from rag_regression.inference.embeddings import Vectors
from rag_regression.kb.ids import doc_id_of
from rag_regression.kb.knowledge_base import KnowledgeBase

ResolutionKind = Literal["refund", "replacement", "workaround", "escalation", "answer"]

# The first that matches names the resolution. A refund that is only explained or declined is an answer.
_KINDS: tuple[tuple[ResolutionKind, str], ...] = (
    (
        "refund",
        r"(?:i|we)(?:'ve| have)? (?:just |now )?(?:refunded|credited|reimbursed)|(?:has|have) been (?:refunded|credited)"
        r"|(?<!not )(?:issued|processed|approved|applied) [^.]{0,20}(?:refund|credit)"
        r"|refund.{0,200}\b(?:i|we)(?:'ve| have) (?:issued|processed|approved)",
    ),
    ("replacement", r"(?:sent|shipped|sending|shipping|ordered) [^.]{0,20}(?:replacement|new one)"),
    ("escalation", r"escalated|(?:forwarded|passed|handed) [^.]{0,30}\bto\b|(?:filed|opened) a bug"),
    ("workaround", r"work.?around|in the meantime|for now|temporar(?:y|ily)|until (?:it|this) is fixed"),
)
_NEIGHBOURS = 30
_SHARPNESS = 12.0
_FLOOR = 0.3
_WEIGHT = 0.08
# An article inferred from the reply's words is wrong far more often than one that the agent linked.
_INFERRED_VOTE = 0.15


class Precedent(BaseModel):
    """A sanitized ticket that was resolved and stayed so."""

    model_config = ConfigDict(frozen=True)

    ticket_ref: str
    subject: str
    problem: str
    resolution: str
    resolution_kind: ResolutionKind
    outcome: Literal["resolved"] = "resolved"
    # The articles or sections that the agent linked or, with no link, that the reply paraphrases.
    relied_on: tuple[str, ...]
    linked: bool
    ticket_date: date | None

    @property
    def question(self) -> str:
        return f"{self.subject}\n{self.problem}".strip()

    def is_outdated(self, kb: KnowledgeBase) -> bool:
        """Whether a policy that it relied on has ended, or took effect after it (or may have)."""
        return any(
            chunk.superseded_by is not None
            or (chunk.effective_to is not None and chunk.effective_to < date.today())
            or (chunk.effective_from is not None and chunk.effective_from > (self.ticket_date or date.min))
            for evidence in self.relied_on
            for chunk in kb.find(evidence)
        )


def resolution_kind(resolution: str) -> ResolutionKind:
    text = resolution.casefold().replace("’", "'")
    return next((kind for kind, pattern in _KINDS if re.search(rf"\b(?:{pattern})", text, re.S)), "answer")


@dataclass(frozen=True)
class Neighbour:
    precedent: Precedent
    similarity: float


class PrecedentIndex:
    def __init__(
        self, precedents: Sequence[Precedent], vectors: Vectors, ticket_ids: Sequence[str] = ()
    ) -> None:
        """`ticket_ids` are the helpdesk's own, by which a case written by hand names its ticket."""
        self.precedents = tuple(precedents)
        self._vectors = vectors
        self._rows: dict[str, list[int]] = defaultdict(list)
        for names in ([precedent.ticket_ref for precedent in precedents], ticket_ids):
            for row, name in enumerate(names):
                self._rows[name].append(row)

    def nearest(self, vector: Vectors, *, excluding: str | None = None) -> list[Neighbour]:
        """The most similar first, never the ticket that `excluding` names."""
        similarities = self._vectors @ vector
        similarities[self._rows.get(excluding or "", [])] = -1
        rows = np.flatnonzero(similarities > _FLOOR)
        rows = rows[np.argsort(-similarities[rows], kind="stable")[:_NEIGHBOURS]]
        return [Neighbour(self.precedents[row], float(similarities[row])) for row in rows]


def document_boosts(neighbours: Sequence[Neighbour]) -> dict[str, float]:
    """How much to lift each article that similar tickets relied on."""
    votes: dict[str, float] = defaultdict(float)
    for neighbour in neighbours:
        precedent = neighbour.precedent
        vote = np.exp(_SHARPNESS * (neighbour.similarity - 0.6)) * (1 if precedent.linked else _INFERRED_VOTE)
        for document in set(map(doc_id_of, precedent.relied_on)):
            votes[document] += vote
    return {document: _WEIGHT * float(np.log1p(vote)) for document, vote in votes.items()}
