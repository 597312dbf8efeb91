"""Facts for a case: required ones from the agent and the KB together, forbidden ones from a wrong answer."""

import re
from collections.abc import Iterator

from rag_regression.evaluation.checks.abstention import conduct_of
from rag_regression.language.facts import match_fact, stances, subject_words
from rag_regression.language.quantities import Quantity, quantities
from rag_regression.language.sentences import sentences
from rag_regression.language.words import STOP_WORDS, content_words
from rag_regression.privacy.placeholders import PLACEHOLDER
from rag_regression.tickets.ticket import Ticket
from rag_regression.trace import Trace

MAX_FACTS = 2
MAX_REQUIRED_WORDS = 6
MAX_FORBIDDEN_WORDS = 20

_LINK = re.compile(r"\(?(?:https?://|www\.)\S+")
_TOKEN = re.compile(r"\w+(?:['’.\-_@/]\w+)*|[^\w\s*`]")
_COUNT = re.compile(r"(?<![-:/])\d[\d,]*(?: (?:to|or) \d[\d,]*)? ([a-z]{3,})\b")
# Words that any instruction might use, which say nothing of this one.
_ROUTINE = frozenset(
    """article button check choose click following first go here make may menu might must need new next not no
    once one only open option options page right same see select should steps sure try under use used using
    window within""".split()  # noqa: SIM905
)
_CORRECTION = re.compile(
    r"\b(?:assistant|bot|chatbot|earlier|previous|automated)\b.{0,40}\b(?:wrong|incorrect|mistake\w*|outdated)"
    r"|\b(?:disregard|ignore)\b.{0,30}\b(?:assistant|bot|chatbot|automated)",
    re.IGNORECASE,
)


def required_facts(query: str, resolution: str, section: str) -> tuple[str, ...]:
    """Short phrases, in the KB's wording, that the agent's answer shares with the section."""
    resolution, section = _LINK.sub("", resolution), _LINK.sub("", section)
    amounts = [text for text, _ in _amounts(section) if is_required_fact(text, resolution, section)]
    # A number that the customer gave is a weak test, but it is often the very thing that they doubt.
    amounts.sort(key=lambda fact: bool(stances(fact, query)))
    phrases = sorted(_shared_phrases(query, resolution, section), key=lambda p: -len(content_words(p)))
    facts: list[str] = []
    for fact in amounts or phrases[:1]:
        if not any(subject_words(fact) <= subject_words(kept) for kept in facts):
            facts.append(fact)
    return tuple(facts[:MAX_FACTS])


def is_required_fact(fact: str, resolution: str, section: str) -> bool:
    return (
        len(fact.split()) <= MAX_REQUIRED_WORDS
        and bool(content_words(fact))
        and not PLACEHOLDER.search(fact)
        and match_fact(fact, resolution) == match_fact(fact, section) == "stated"
    )


def wrong_answer(ticket: Ticket, section: str) -> str:
    """What the assistant told the customer, if the ticket shows that it was wrong."""
    answer, resolution = ticket.assistant_answer or "", ticket.resolution or ""
    if conduct_of(Trace(answer=answer), ()) in ("declined", "empty"):
        return ""
    unhappy = ticket.reopened or ticket.outcome == "reopened" or (ticket.csat or 5) <= 2
    overruled = _CORRECTION.search(resolution) or contradicts(answer, f"{resolution}\n{section}")
    return answer if overruled or (unhappy and resolution) else ""


def forbidden_facts(query: str, answer: str, right: str) -> tuple[str, ...]:
    """The wrong answer's numbers that a right answer has no cause to give, or else its boldest claim."""
    amounts = [
        text
        for text, _ in _amounts(answer)
        if is_forbidden_fact(text, answer, right) and not stances(text, query)
    ]
    known = subject_words(right)
    claims = [re.sub(r"^(?:yes|no|sure)\W+", "", s, flags=re.I).rstrip(".!") for s in sentences(answer)]
    claims = [
        claim
        for claim in claims
        if is_forbidden_fact(claim, answer, right)
        and len(subject_words(claim) - known) >= 1
        and len(content_words(claim)) >= 3
        and not claim.endswith("?")
    ]
    claims.sort(key=lambda claim: -len(subject_words(claim) & subject_words(query)))
    return tuple(dict.fromkeys(amounts or claims[:1]))[:MAX_FACTS]


def is_forbidden_fact(fact: str, answer: str, right: str) -> bool:
    return (
        len(fact.split()) <= MAX_FORBIDDEN_WORDS
        and bool(content_words(fact))
        and not PLACEHOLDER.search(fact)
        and match_fact(fact, answer) == "stated"
        and stances(fact, right) <= {"denied"}
    )


def contradicts(claim: str, reference: str) -> bool:
    """Whether `claim` gives an amount that `reference` lacks, where that gives another for the same thing."""
    given = {quantity.amount for quantity in quantities(reference)}
    claimed = {quantity.amount for quantity in quantities(claim)}
    for sentence in sentences(claim):
        for _, amount in _amounts(sentence):
            for other in sentences(reference) if amount.amount not in given else ():
                rivals = [q for q in quantities(other) if q.dimension == amount.dimension]
                ours, theirs = _subject(sentence), _subject(other)
                alike = len(ours & theirs) >= max(2, min(len(ours), len(theirs)) / 2)
                if alike and rivals and not any(q.amount in claimed for q in rivals):
                    return True
    return False


def _subject(sentence: str) -> set[str]:
    return {word for word in subject_words(sentence) if word.isalpha()}


def _amounts(text: str) -> Iterator[tuple[str, Quantity]]:
    """Each quantity as it is written. A range is one, and a count takes the word after it."""
    found = quantities(text)
    while found:
        first = last = found.pop(0)
        if first.in_range and found:
            last = found.pop(0)
        written = text[first.start : last.end]
        if last.unit:
            yield written, last
        elif (count := _COUNT.match(text, first.start)) and count[1] not in STOP_WORDS:
            yield count[0], last


def _shared_phrases(query: str, resolution: str, section: str) -> Iterator[str]:
    """The longest runs of words that both texts have, and that tell the customer something new."""
    said = f" {' '.join(_TOKEN.findall(resolution.casefold()))} "
    asked = subject_words(query)
    for sentence in sentences(section):
        tokens = list(_TOKEN.finditer(sentence))
        start = 0
        while start < len(tokens):
            end = start
            while (
                end < len(tokens)
                and (tokens[end][0][0].isalnum() or tokens[end][0] == ">")
                and f" {' '.join(t[0].casefold() for t in tokens[start : end + 1])} " in said
            ):
                end += 1
            run = _trimmed(_trimmed(tokens[start:end])[-MAX_REQUIRED_WORDS:])
            start = max(end, start + 1)
            phrase = re.sub(r"[*`]", "", sentence[run[0].start() : run[-1].end()]) if run else ""
            telling = {
                w for w in content_words(phrase) if w not in _ROUTINE and not subject_words(w) <= asked
            }
            if len(telling) >= 2 and is_required_fact(phrase, resolution, section):
                yield phrase


def _trimmed(run: list[re.Match[str]]) -> list[re.Match[str]]:
    solid = [n for n, token in enumerate(run) if set(content_words(token[0])) - _ROUTINE]
    return run[solid[0] : solid[-1] + 1] if solid else []
