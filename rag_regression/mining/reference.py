"""What a right answer says: the points of the agent's reply, in the KB's own sentences where it has them."""

import re
from collections.abc import Sequence
from dataclasses import replace

from rag_regression.cases.case import Case
from rag_regression.kb.ids import doc_id_of
from rag_regression.kb.search import SearchIndex
from rag_regression.mining.facts import is_short_reply
from rag_regression.mining.passages import Passage
from rag_regression.mining.points import LEAST_NEWS, PROSE_WORDS, STEPS_WORDS, main_points, written
from rag_regression.mining.statements import INSTRUCTS, Backing, Statement, reply_statements, statements_of
from rag_regression.privacy.placeholders import PLACEHOLDER
from rag_regression.text.claims import leans_on_previous, plain
from rag_regression.text.facts import lacks_number, stances
from rag_regression.text.negation import is_negator
from rag_regression.text.quantities import quantities
from rag_regression.text.terms import terms
from rag_regression.text.words import STOP_WORDS

# Shares of a statement's words, weighted by their rarity.
_SAYS_THE_SAME, _BACKED, _MOSTLY_BACKED, _RELATED = 0.75, 0.6, 0.5, 0.45
_KNOWN_WORDS = 0.6
_LEAST_NEWS_BESIDE_A_LINK = 5
_STATEMENTS_READ = 40
_EXPLAINED_PASSAGE_WORDS = 60
# Fewer terms than this are in any article by chance.
_LEAST_BACKED_TERMS = 3
_JOINED_WORDS = re.compile(r"\w*[a-z]{2}[A-Z][a-z]\w*")
_ABOUT_ONE_TICKET = re.compile(
    r"\b(?:I|(?i:my|me|you were|you had|your (?:\w+ ){1,3}(?:was|were)|we(?:'ve| have)? \w+ed"
    r"|sounds like|seems|apparently|assistant|chatbot|bot))\b"
)


class ReferenceWriter:
    """Every text that it is given is sanitized, or the KB's own."""

    def __init__(self, index: SearchIndex) -> None:
        self._index, self._backing = index, Backing(index)

    def from_reply(self, case: Case, reply: str, evidence: str, *, is_linked: bool) -> str | None:
        """None if the reply says too little."""
        least = _LEAST_NEWS_BESIDE_A_LINK if is_linked else LEAST_NEWS
        points = self._points(case.query, reply, evidence, is_linked=is_linked)
        if is_linked and not self._outdoes_its_link(points, reply, evidence):
            return None
        return _reference(points, case, least)

    def _outdoes_its_link(self, points: Sequence[Statement], reply: str, evidence: str) -> bool:
        """Words with no step, amount or sentence of the article only lead up to the link.

        A long reply that goes its own way leaves mere scraps, once only what the article backs is kept.
        """
        known = self._backing.statements(evidence)
        tells = any(one in known or quantities(one.text) for one in points)
        # One "you can" says that there is a way, and the link says which.
        steps = [step[0].lower() for one in points for step in INSTRUCTS.finditer(one.text)]
        tells |= len(steps) > 1 or any("you can" not in step for step in steps)
        return tells and (
            is_short_reply(reply) or self._backing.of_all(reply_statements(reply), evidence) >= _BACKED
        )

    def _points(self, question: str, reply: str, evidence: str, *, is_linked: bool) -> list[Statement]:
        """Beside a link agents also chat and guess, so only what the article backs is kept of such a reply,
        unless most of it comes from there.
        """
        said, asked = statements_of(reply)[:_STATEMENTS_READ], frozenset(terms(question))
        is_whole = not is_linked or self._backing.of_all(said, evidence) >= _RELATED
        source = doc_id_of(evidence) if is_linked else evidence
        known, text = self._backing.statements(evidence), self._index.kb.text_of(source)
        points: list[Statement] = []
        for statement, share in zip(said, self._backing.of_each(said, source), strict=True):
            closest = max(known, key=lambda other: self._likeness(statement, other), default=None)
            likeness = self._likeness(statement, closest) if closest else 0
            is_backed = (
                share >= _MOSTLY_BACKED and len(statement.terms - _denials(statement)) >= _LEAST_BACKED_TERMS
            )
            can_stand = (is_whole or is_backed) and self._is_general(statement.text, text)
            if can_stand and closest and (closest in points or _is_poorer(closest, statement, asked)):
                closest = None
            own = self._own(statement, text)
            if closest and likeness >= (_SAYS_THE_SAME if can_stand else _BACKED):
                points.append(_in_place_of(own, closest))
            elif can_stand:
                points.append(own)
        return points

    def in_own_words(self, case: Case, reply: str, evidence: str) -> str | None:
        text, said = self._index.kb.text_of(evidence), statements_of(reply)[:_STATEMENTS_READ]
        return _reference([self._own(one, text) for one in said if self._is_general(one.text, text)], case)

    def from_passage(self, question: str, reply: str, evidence: str, passage: Passage | None) -> str:
        """Its main points. An answer need not give the explanations that no agent thought worth giving."""
        hint = " ".join([question, *(one.text for one in reply_statements(reply)[:1])])
        points: Sequence[Statement] = passage.points if passage else ()
        if passage and not passage.is_checklist:
            points = main_points(self._from_its_subject(points, hint), hint, _EXPLAINED_PASSAGE_WORDS)
        first = self._index.kb.find(evidence)[0]
        return written(points, question) or " ".join(plain(first.body or first.text).split()[:PROSE_WORDS])

    def _from_its_subject(self, known: Sequence[Statement], hint: str) -> Sequence[Statement]:
        """A section too long to quote is read from the part that shares most with the question."""
        asked = frozenset(terms(hint))
        if sum(statement.words for statement in known) <= 2 * STEPS_WORDS:
            return known
        starts = [
            n
            for n, one in enumerate(known)
            if not n or one.lead_in or not (known[n - 1].is_step or leans_on_previous(one.text))
        ]
        start = max(
            starts, key=lambda n: self._backing.share(asked, known[n].terms.union(terms(known[n].lead_in)))
        )
        return known[start:]

    def _own(self, statement: Statement, evidence: str) -> Statement:
        keeps = statement.lead_in and self._is_general(statement.lead_in, evidence)
        return statement if keeps else replace(statement, lead_in="")

    def _likeness(self, said: Statement, known: Statement) -> float:
        """Mostly whether the KB's sentence says all of it, and partly whether it says little more."""
        if said.terms.isdisjoint(known.terms) or bool(_denials(said)) != bool(_denials(known)):
            return 0
        share = self._backing.share
        return float(share(said.terms, known.terms) ** 0.65 * share(known.terms, said.terms) ** 0.35)

    def _is_general(self, sentence: str, evidence: str) -> bool:
        """Whether the agent's sentence would do for any customer.

        It may hold no name or number that the KB lacks, in case the sanitizer missed one.
        """
        if PLACEHOLDER.search(sentence) or _ABOUT_ONE_TICKET.search(sentence):
            return False
        first, *others = sentence.split()
        names = [word for word in others if not word.islower() or re.search(r"[\d@]", word)]
        names += [] if first.isalpha() and first.casefold() in STOP_WORDS else [first]
        said = terms(sentence)
        return (
            sum(map(self._backing.is_known, said)) >= _KNOWN_WORDS * len(said)
            and all(map(self._backing.is_known, terms(" ".join(names))))
            and not lacks_number(sentence, evidence)
        )


def _denials(statement: Statement) -> set[str]:
    return set(filter(is_negator, statement.terms))


def _in_place_of(said: Statement, known: Statement) -> Statement:
    """The KB's sentence as a part of the agent's list, with no more than one lead-in."""
    lead_in = said.lead_in or ("" if _JOINED_WORDS.search(known.lead_in) else known.lead_in)
    has_its_own = known.text.count(": ") > said.text.count(": ")
    return replace(known, lead_in="" if has_its_own else lead_in, is_step=said.is_step, indent=said.indent)


def _is_poorer(known: Statement, said: Statement, asked: frozenset[str]) -> bool:
    """Whether the KB's sentence loses a word of the question, or has words that an export ran together."""
    is_garbled = any(word not in said.text for word in _JOINED_WORDS.findall(known.text))
    return is_garbled or len(said.terms & asked - known.terms) > 1


def _reference(points: Sequence[Statement], case: Case, least_news: int = LEAST_NEWS) -> str | None:
    """A point that gives a required fact comes first, and always stays."""
    facts = case.expected_answer.must_include_facts
    first = [point for point in points if any(stances(fact, point.text) for fact in facts)]
    kept = main_points([*first, *points], case.query)
    lost = [point for point in first[:1] if point not in kept]
    return written([*lost, *kept], case.query, least_news)
