"""What a ticket's case should expect: a section, a hand-over, or that the KB has no answer."""

import re
from dataclasses import dataclass, replace
from datetime import date

import numpy as np

from rag_regression.inference.embeddings import Vectors
from rag_regression.kb.chunk import Chunk
from rag_regression.kb.ids import doc_id_of, section_id_of
from rag_regression.kb.search import SearchIndex
from rag_regression.mining.candidate import Candidate
from rag_regression.mining.evidence import Suggester
from rag_regression.mining.facts import contradicts
from rag_regression.mining.proposal import Kind, SuggestedSection
from rag_regression.mining.routing import HAND_OVER_WORDS, HandOver, reason_to_hand_over

# Cosines between a question and the closest passage of an article.
_FITS = 0.45
_COULD_FIT = 0.35
_LIKELY = 0.5
_SUGGESTIONS = 5
_NOT_DOCUMENTED = re.compile(
    r"\b(?:no (?:help )?(?:article|documentation)|(?:not|n't) (?:yet )?documented)\b", re.I
)


@dataclass(frozen=True)
class Grounds:
    kind: Kind
    why: str
    section: str | None = None
    hand_over: HandOver | None = None
    suggestions: tuple[SuggestedSection, ...] = ()
    doubts: tuple[str, ...] = ()
    # The agent's answer no longer agrees with the KB.
    obsolete: bool = False


class GroundsFinder:
    def __init__(self, index: SearchIndex, suggester: Suggester, today: date) -> None:
        self._index, self._kb, self._suggester, self._today = index, index.kb, suggester, today
        self._documents = np.array([chunk.doc_id for chunk in index.kb.chunks])

    def find(self, candidate: Candidate, vector: Vectors) -> Grounds:
        suggestion = self._suggester.suggest(candidate.ticket, candidate.ref)
        suggested = [SuggestedSection(id=found.id, score=found.score) for found in suggestion.evidence]
        closeness = self._index.vectors @ vector

        def fit(chunk_id: str) -> float:
            return float(closeness[self._documents == doc_id_of(chunk_id)].max())

        if candidate.linked_ids:
            live = [linked for linked in candidate.linked_ids if self._in_force(self._kb.find(linked)[0])]
            if not live:
                return Grounds("answer", "Its article is no longer in force", obsolete=True)
            live.sort(key=fit, reverse=True)
            linked = [SuggestedSection(id=self._narrow(i, candidate), score=1, linked=True) for i in live]
            suggested = [*linked, *suggested]
            doubts = () if fit(live[0]) >= _FITS else ("The linked article may be beside the question",)
            grounds = Grounds("answer", "The evidence is the agent's link", linked[0].id, doubts=doubts)
        elif hand_over := reason_to_hand_over(candidate):
            grounds = Grounds("abstention", HAND_OVER_WORDS[hand_over], hand_over=hand_over)
        elif not suggested or (said_gap := _says_gap(candidate)) or fit(suggested[0].id) < _COULD_FIT:
            doubts = () if suggested and said_gap else ("Search the KB to be sure that no article fits",)
            grounds = Grounds("knowledge_gap", "No article seems to answer it", doubts=doubts)
        elif suggestion.confident or suggestion.confidence >= _LIKELY or fit(suggested[0].id) >= _FITS:
            why = f"The evidence is a suggestion, with {suggestion.confidence:.0%} confidence"
            doubts = () if suggestion.confident else ("Check the evidence: the suggestion is not a sure one",)
            grounds = Grounds("answer", why, suggested[0].id, doubts=doubts)
        else:
            doubts = ("Search the KB to be sure that no article fits",)
            grounds = Grounds("knowledge_gap", "No article seems to answer it", doubts=doubts)

        distinct = {section.id: section for section in reversed(suggested)}
        ordered = tuple(distinct[i] for i in dict.fromkeys(section.id for section in suggested))
        outdated = bool(grounds.section) and contradicts(
            candidate.resolution, self._kb.text_of(doc_id_of(grounds.section or ""))
        )
        return replace(grounds, suggestions=ordered[:_SUGGESTIONS], obsolete=outdated)

    def _narrow(self, linked_id: str, candidate: Candidate) -> str:
        if "#" in linked_id:
            return linked_id
        text = f"{candidate.question}\n{candidate.resolution}"
        return section_id_of(self._suggester.best_section(linked_id, text))

    def _in_force(self, chunk: Chunk) -> bool:
        return not chunk.superseded_by and (chunk.effective_to or self._today) >= self._today


def _says_gap(candidate: Candidate) -> bool:
    return "knowledge-gap" in candidate.ticket.tags or bool(_NOT_DOCUMENTED.search(candidate.resolution))
