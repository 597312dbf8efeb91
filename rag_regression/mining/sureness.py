"""How surely a ticket and the article that its agent linked tell what a right answer says."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from math import prod

import numpy as np

from rag_regression.inference.embeddings import Vectors
from rag_regression.kb.ids import doc_id_of
from rag_regression.kb.search import SearchIndex
from rag_regression.mining.candidate import Candidate
from rag_regression.mining.facts import without_links
from rag_regression.mining.passages import Passage
from rag_regression.mining.question import stands_alone
from rag_regression.mining.statements import reply_statements
from rag_regression.text.sentences import sentences
from rag_regression.text.terms import terms

# Such a reply links a way to find the cause, which is no answer to the question.
DIAGNOSES = re.compile(
    r"\b(?:does|did|has|is) (?:the |that |this )?(?:problem|issue|error) "
    r"(?:change|go away|gone|improve|persist|still|occur)"
    r"|\b(?:please (?:post|send|attach|paste|share)|post) (?:us |me )?(?:your|the|a)\b"
    r"|\bprovide (?:us with )?(?:some )?more (?:info|detail)|\b(?:identify|narrow down) the cause",
    re.IGNORECASE,
)
_ASKS_FOR_DETAILS = re.compile(
    r"\W*(?:what|which|how|where|when|why|who|are you|do you|did you)\b.*\?"
    r"|.*\b(?:please|can you|could you) (?:list|explain|describe|provide|clarify|tell)\b",
    re.IGNORECASE,
)
# Each pair is where a sign starts to count, and where it counts fully.
_BACKED_SHARES, _LEADS, _UNBACKED_TERMS = (0.55, 0.8), (0.025, 0.1), (5, 30)
_HEADING_COSINES, _PRECEDENTS, _LINK_CHANCES = (0.5, 0.8), (0.45, 0.7), (0.3, 0.7)
_QUESTION_WORDS, _NEWS_TERMS = (25, 60), (4, 10)
_CHECKLIST_CHANCES = (0.3, 0.4)
# What the agent's anchor adds to a passage's lead.
_ANCHOR_LEAD = 0.1
# What is left of the sureness for each of these faults.
_ASKED_BACK, _SEVERAL_LINKS, _NO_FIX, _UNCLEAR, _OTHER_FIX = 0.4, 0.7, 0.5, 0.5, 0.5
# Such as a server's name or a version.
_EXACT_VALUE = re.compile(r"\b\w+(?:\.\w+){2,}")


def asks_for_details(reply: str) -> bool:
    said = sentences(without_links(reply))
    only_asks = bool(said) and all(one.endswith("?") for one in said)
    return only_asks or any(map(_ASKS_FOR_DETAILS.match, said)) or bool(DIAGNOSES.search(reply))


@dataclass(frozen=True)
class Link:
    id: str
    # The chance that it answers the question, and its share of the reply.
    fit: float
    backed: float
    # The cosine with other questions that were answered with its article.
    precedent: float
    # Those of the whole article, best first, with their scores.
    passages: Sequence[tuple[Passage, float]]


def _stands_out(link: Link) -> float:
    """How plainly one passage holds the fix. An anchor counts for much, unless the question is on another."""
    own = next((pair for pair in link.passages if link.id in (pair[0].id, doc_id_of(pair[0].id))), None)
    if not own:
        return 0
    passage, score = own
    rival = max(
        (other for one, other in link.passages if one is not passage and not one.is_special), default=-np.inf
    )
    lead = score - rival + _ANCHOR_LEAD * ("#" in link.id)
    # Agents send a checklist to anyone with a complaint.
    is_meant = np.interp(link.fit, _CHECKLIST_CHANCES, (0.7, 1)) if passage.is_checklist else 1
    return float(np.interp(lead, _LEADS, (0, 1)) * is_meant) * (1 if passage.has_fix else _NO_FIX)


def _either(*chances: float) -> float:
    return 1 - prod(1 - chance for chance in chances)


class Sureness:
    def __init__(self, index: SearchIndex) -> None:
        self._index = index
        self._headings = lru_cache(maxsize=None)(self._embed_headings)

    def of_link(self, candidate: Candidate, vector: Vectors, link: Link) -> float:
        """From 0 to 1. The link must answer the question, and it must be plain which part of it does."""
        said = [one.terms for one in reply_statements(candidate.resolution)]
        # A few words, or the customer's own, are in any article on the subject.
        news = len(frozenset[str]().union(*said).difference(terms(candidate.question)))
        stated = np.interp(link.backed, _BACKED_SHARES, (0, 1)) * np.interp(news, _NEWS_TERMS, (0, 1))
        answers = _either(
            np.interp(link.precedent, _PRECEDENTS, (0, 0.85)),
            np.interp(self.heading_fit(link.id, vector), _HEADING_COSINES, (0, 0.7)),
            np.interp(link.fit, _LINK_CHANCES, (0, 0.6)),
            0.7 * stated,
        )
        unbacked = (1 - np.interp(link.backed, _BACKED_SHARES, (0, 1))) * sum(map(len, said))
        return float(
            answers
            * _either(stated, _stands_out(link))
            * np.interp(unbacked, _UNBACKED_TERMS, (1, 0.8))
            * np.interp(len(candidate.question.split()), _QUESTION_WORDS, (1, 0.8))
            * (1 if stands_alone(candidate.question) else _UNCLEAR)
            * (_OTHER_FIX if self._adds_a_value(candidate.resolution, link.id) else 1)
            * (_ASKED_BACK if asks_for_details(candidate.resolution) else 1)
            * (_SEVERAL_LINKS if len(set(map(doc_id_of, candidate.linked_ids))) > 1 else 1)
        )

    def _adds_a_value(self, reply: str, id_: str) -> bool:
        """Then the fix is the agent's, and no reference from the article would hold it."""
        values = [value for one in reply_statements(reply) for value in _EXACT_VALUE.findall(one.text)]
        return any(value not in self._index.kb.text_of(doc_id_of(id_)) for value in values)

    def heading_fit(self, id_: str, vector: Vectors) -> float:
        """The cosine between the question and the closest heading."""
        return float((self._headings(id_) @ vector).max())

    def _embed_headings(self, id_: str) -> Vectors:
        paths = [chunk.heading_path for chunk in self._index.kb.find(id_)]
        names = (": ".join(dict.fromkeys((path[0], path[-1]))) for path in paths)
        return self._index.embedder.embed(list(dict.fromkeys(names)))
