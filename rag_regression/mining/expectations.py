"""What a ticket's case should expect: a section, a hand-over, or that the KB has no answer."""

import re
from dataclasses import dataclass, replace
from datetime import date

import numpy as np

from rag_regression.inference.embeddings import Vectors
from rag_regression.kb.bm25 import Scores
from rag_regression.kb.ids import doc_id_of, section_id_of
from rag_regression.mining.candidate import Candidate
from rag_regression.mining.evidence import CONFIDENT_FROM, ScoredEvidence, Suggester, Suggestion
from rag_regression.mining.facts import (
    SHORT_REPLY_WORDS,
    contradicts,
    is_short_reply,
    required_facts,
    without_links,
)
from rag_regression.mining.passages import Passage, PassageFinder
from rag_regression.mining.proposal import Kind, SuggestedSection
from rag_regression.mining.rejections import Lessons
from rag_regression.mining.routing import HAND_OVER_WORDS, HandOver, reason_to_hand_over
from rag_regression.mining.statements import Backing, reply_statements
from rag_regression.mining.sureness import DIAGNOSES, Link, Sureness, asks_for_details
from rag_regression.text.claims import declines
from rag_regression.text.conduct import conduct_of
from rag_regression.tickets.cleaning import ticket_links

# Cosines between a question and the closest passage of an article.
_FITS, _COULD_FIT = 0.45, 0.3
# The cosine between a question and a heading, or other tickets' questions.
_ASKS_THE_SAME = 0.7
_NEAR_ARTICLES = 8
# Chances that an article is the evidence.
_LIKELY, _ON_TOPIC, _POSSIBLE = 0.5, 0.3, 0.07
# Shares of a reply that an article says too.
_QUOTED, _BACKED, _PARTLY_BACKED, _UNBACKED = 0.85, 0.6, 0.45, 0.35
# A reply with fewer terms shares them with any article by chance.
_LEAST_TERMS = 4
_SUGGESTIONS_COMPARED = 3
_SUGGESTIONS = 6
_NOT_DOCUMENTED = re.compile(
    r"\b(?:no (?:help )?(?:article|documentation)|(?:not|n't) (?:yet )?documented)\b", re.IGNORECASE
)


@dataclass(frozen=True)
class Expectation:
    kind: Kind
    why: str
    # A section, or a whole article.
    section: str | None = None
    # The sections that it covers, the likeliest first.
    parts: tuple[str, ...] = ()
    # What answers, should the reply say too little.
    passage: Passage | None = None
    # Whether the agent's link to it is the answer, or a part of the answer.
    is_linked: bool = False
    # From the unsanitized ticket, to tell duplicates apart. A case's own facts are drafted afresh.
    facts: tuple[str, ...] = ()
    hand_over: HandOver | None = None
    suggestions: tuple[SuggestedSection, ...] = ()
    doubts: tuple[str, ...] = ()
    # The agent's answer no longer agrees with the KB.
    obsolete: bool = False


class ExpectationFinder:
    def __init__(self, suggester: Suggester, lessons: Lessons, section_margin: float, today: date) -> None:
        self._suggester, self._lessons, self._margin, self._today = suggester, lessons, section_margin, today
        self.index, self._kb = suggester.index, suggester.index.kb
        self._backing = Backing(self.index)
        self._sureness, self._passages = Sureness(self.index), PassageFinder(suggester)

    def find(self, candidate: Candidate, vector: Vectors) -> Expectation:
        suggestion = self._suggester.suggest(candidate.ticket, candidate.ref)
        if candidate.linked_ids:
            expectation = self._from_links(candidate, suggestion, vector)
        elif hand_over := reason_to_hand_over(candidate, is_from_kb=self._is_from_kb(candidate, suggestion)):
            expectation = Expectation("abstention", HAND_OVER_WORDS[hand_over], hand_over=hand_over)
        else:
            expectation = self._from_suggestion(candidate, suggestion, vector)
        scores = {found.id: found.score for found in suggestion.evidence}
        if section := expectation.section:
            own = max((s for i, s in scores.items() if doc_id_of(i) == doc_id_of(section)), default=1)
            scores = {section: own} | scores
            expectation = replace(
                expectation,
                facts=required_facts(candidate.question, candidate.resolution, self._kb.text_of(section)),
                obsolete=contradicts(candidate.resolution, self._kb.text_of(doc_id_of(section))),
            )
        linked = set(map(doc_id_of, candidate.linked_ids))
        suggestions = [
            SuggestedSection(id=i, score=s, linked=doc_id_of(i) in linked) for i, s in scores.items()
        ]
        doubts = (*expectation.doubts, *self._lessons.doubts(section, vector))
        if section and asks_for_details(candidate.resolution) and self._backed(candidate, section) < _BACKED:
            doubts += ("The agent asked for details, so the ticket may have no settled answer",)
        return replace(expectation, suggestions=tuple(suggestions[:_SUGGESTIONS]), doubts=doubts)

    def link_sureness(self, candidate: Candidate, vector: Vectors) -> float | None:
        """From 0 to 1, how surely the agent's best link tells what a right answer says.

        Agents also link in passing, such as to how to start in safe mode. None if there is no link, or if
        beside such a link the reply follows some article: only the ticket's expectation can tell then.
        """
        fits = self._link_fits(candidate, vector)
        if max(fits.values(), default=0) < _ON_TOPIC:
            return None if not fits or self._follows_an_article(candidate) else 0
        id_ = max(fits, key=fits.__getitem__)
        passages = self._passages.ranked(doc_id_of(id_), vector, candidate.resolution)
        precedent = self._precedent(candidate, id_, vector)
        link = Link(id_, fits[id_], self._backed(candidate, id_), precedent, passages)
        return self._sureness.of_link(candidate, vector, link)

    def _follows_an_article(self, candidate: Candidate) -> bool:
        if is_short_reply(candidate.resolution):
            return False
        said = dict.fromkeys(self.index.query_terms(without_links(candidate.resolution)), 1)
        closest = self._kb.chunks[int(self.index.wording.passages.scores(said).argmax())]
        return self._backed(candidate, closest.doc_id) >= _PARTLY_BACKED

    def _precedent(self, candidate: Candidate, id_: str, vector: Vectors) -> float:
        return self._suggester.precedent(candidate.ticket, candidate.ref, candidate.question, vector, id_)

    def _link_fits(self, candidate: Candidate, vector: Vectors) -> dict[str, float]:
        """For each link, the chance that it answers the question."""
        fits = dict.fromkeys(candidate.linked_ids, 0.0)
        if named := self._kb.resolve_link(candidate.ticket.linked_kb_article or ""):
            return fits | {named: 1}
        distrusted = self._lessons.distrusted | self._suggester.routine_articles
        if DIAGNOSES.search(candidate.resolution):
            return fits
        for link in (link for link in fits if doc_id_of(link) not in distrusted):
            # An article on a remedy may never name the symptoms for which agents keep linking it.
            fits[link] = _ON_TOPIC * (self._precedent(candidate, link, vector) >= _ASKS_THE_SAME)
            if self._is_near(link, vector):
                is_headed = self._sureness.heading_fit(link, vector) >= _ASKS_THE_SAME
                fits[link] = max(fits[link], self._chance(candidate, link, vector), _ON_TOPIC * is_headed)
        return fits

    def _from_links(self, candidate: Candidate, suggestion: Suggestion, vector: Vectors) -> Expectation:
        live = [id_ for id_ in candidate.linked_ids if not self._kb.find(id_)[0].has_ended(self._today)]
        if not live:
            return Expectation("answer", "Its article is no longer in force", obsolete=True)
        fits = self._link_fits(candidate, vector)
        link = max(live, key=lambda id_: (fits[id_], self._closeness(id_, vector)))
        backed, doubts = self._backed(candidate, link), []
        if fits[link] < _ON_TOPIC:
            linked = set(map(doc_id_of, candidate.linked_ids))
            other = next((found for found in suggestion.evidence if doc_id_of(found.id) not in linked), None)
            if other and other.score >= _LIKELY and self._backed(candidate, doc_id_of(other.id)) > backed:
                return self._suggested(candidate, other, vector)
            if not self._says_the_same(candidate, link, vector):
                doubts.append("The linked article may be beside the question")
        if backed < _UNBACKED and not is_short_reply(candidate.resolution):
            doubts.append("Most of the agent's reply is not in the linked article")
        why = "The evidence is the agent's link"
        return self._narrowed(
            Expectation("answer", why, is_linked=fits[link] >= _ON_TOPIC, doubts=tuple(doubts)),
            link,
            candidate,
            vector,
        )

    def _from_suggestion(self, candidate: Candidate, suggestion: Suggestion, vector: Vectors) -> Expectation:
        reply = candidate.resolution
        if _NOT_DOCUMENTED.search(reply) or (
            "knowledge-gap" in candidate.ticket.tags and not suggestion.confident
        ):
            return Expectation("knowledge_gap", "The agent found no article for it")
        best = max(
            suggestion.evidence[:_SUGGESTIONS_COMPARED],
            key=lambda found: found.score + self._backed(candidate, doc_id_of(found.id)),
            default=None,
        )
        if declines(reply) and not reply_statements(reply):
            why = "The agent had no answer"
        elif best and (
            best.score >= _LIKELY
            or self._closeness(best.id, vector) >= _FITS
            or self._backed(candidate, doc_id_of(best.id)) >= _PARTLY_BACKED
        ):
            return self._suggested(candidate, best, vector)
        else:
            why = "No article seems to answer it"
        return Expectation("knowledge_gap", why, doubts=("Search the KB to be sure that no article fits",))

    def _is_from_kb(self, candidate: Candidate, suggestion: Suggestion) -> bool:
        return conduct_of(candidate.resolution) == "answered" and any(
            self._backed(candidate, doc_id_of(found.id)) >= _BACKED for found in suggestion.evidence[:1]
        )

    def _suggested(self, candidate: Candidate, found: ScoredEvidence, vector: Vectors) -> Expectation:
        article = doc_id_of(found.id)
        is_sure = self._says_the_same(candidate, article, vector) or (
            found.score >= CONFIDENT_FROM
            and self._chance(candidate, article, vector) >= _LIKELY
            and (self._backed(candidate, article) >= _UNBACKED or not reply_statements(candidate.resolution))
        )
        expectation = Expectation(
            "answer",
            f"The evidence is a suggestion, with {found.score:.0%} confidence",
            doubts=() if is_sure else ("Check the evidence: the suggestion is not a sure one",),
        )
        return self._narrowed(expectation, article, candidate, vector)

    def _says_the_same(self, candidate: Candidate, id_: str, vector: Vectors) -> bool:
        """The more of a reply an article says, the less it need fit the way that the question is put."""
        backed = self._backed(candidate, id_)
        return bool(
            not DIAGNOSES.search(candidate.resolution)
            and doc_id_of(id_) not in self._suggester.routine_articles
            and backed >= _BACKED
            and self._chance(candidate, id_, vector)
            >= np.interp(backed, (_BACKED, _QUOTED), (_ON_TOPIC, _POSSIBLE))
        )

    def _chance(self, candidate: Candidate, id_: str, vector: Vectors) -> float:
        """That the article answers the question, whatever the reply says."""
        chances = self._suggester.fit_to_question(candidate.ticket, candidate.ref, candidate.question, vector)
        return float(chances[self.index.article_numbers[doc_id_of(id_)]])

    def _backed(self, candidate: Candidate, id_: str) -> float:
        said = reply_statements(candidate.resolution)
        return self._backing.of_all(said, id_) if sum(len(one.terms) for one in said) >= _LEAST_TERMS else 0

    def _closeness(self, id_: str, vector: Vectors) -> float:
        return float(self._closenesses(vector)[self.index.article_numbers[doc_id_of(id_)]])

    def _closenesses(self, vector: Vectors) -> Scores:
        return self.index.best_by_article(self.index.vectors @ vector)

    def _is_near(self, id_: str, vector: Vectors) -> bool:
        every = self._closenesses(vector)
        own = every[self.index.article_numbers[doc_id_of(id_)]]
        return bool(own >= _COULD_FIT and (every > own).sum() < _NEAR_ARTICLES)

    def _narrowed(
        self, expectation: Expectation, id_: str, candidate: Candidate, vector: Vectors
    ) -> Expectation:
        """The section that stands out in an article, or else the article: a guess would fail good answers."""
        passage = next((one for one, _ in self._passages.ranked(id_, vector, candidate.resolution)), None)
        expectation = replace(expectation, passage=passage)
        if "#" in id_:
            return replace(expectation, section=id_, parts=(id_,))
        # A dead anchor still names its subject. A long reply wanders, and would outweigh the question.
        anchors = [re.sub(r"[\W_]+", " ", link.partition("#")[2]) for link in ticket_links(candidate.ticket)]
        reply = without_links(candidate.resolution).split()[:SHORT_REPLY_WORDS]
        text = " ".join([*anchors, candidate.question, *reply])
        passages = self.index.passage_scores(text, self.index.vectors @ self.index.embed_query(text))
        scores: dict[str, float] = {}
        for row in np.flatnonzero(self.index.article_of == self.index.article_numbers[id_]).tolist():
            if (chunk := self._kb.chunks[row]).body:
                section = section_id_of(chunk.id)
                scores[section] = max(scores.get(section, 0), float(passages[row]))
        ranked = sorted(scores, key=scores.__getitem__, reverse=True) or [id_]
        # An introduction that only says what the article covers is close to every question on it.
        best, *others = [section for section in ranked if self._backing.statements(section)] or ranked
        is_close = others and scores[others[0]] > (1 - self._margin) * scores[best]
        if best != ranked[0] or is_close or (passage and passage.id != best):
            return replace(expectation, section=id_, parts=(best, *others))
        return replace(expectation, section=best, parts=(best,))
