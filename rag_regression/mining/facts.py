"""Facts for a case: required ones from the agent and the KB together, forbidden ones from a wrong answer."""

import re
from collections.abc import Iterator

from rag_regression.privacy.placeholders import PLACEHOLDER
from rag_regression.text.conduct import conduct_of
from rag_regression.text.facts import match_fact, stances, subject_words
from rag_regression.text.quantities import Quantity, quantities
from rag_regression.text.sentences import sentences
from rag_regression.text.words import STOP_WORDS, content_words, words
from rag_regression.tickets.ticket import Ticket

MAX_FACTS = 2
MAX_REQUIRED_WORDS = 6
MAX_FORBIDDEN_WORDS = 20
SHORT_REPLY_WORDS = 60

_LINK = re.compile(r"\(?(?:https?://|www\.)\S+")
_WORD = re.compile(r"\w+(?:['’.\-@/]\w+)*")
(_A_DAY,) = quantities("1 day")
_ASKS_A_TIME = re.compile(
    r"\bhow (?:long|soon|often|quickly|far back|many|much (?:notice|time))\b"
    r"|(?:^|[.?!,] )when (?:do|does|will|is|are|can)\b"
    r"|\b(?:deadline|too late|time limit|(?:can|could) (?:i|we) still)\b",
    re.IGNORECASE,
)
_ASKS_AN_AMOUNT = re.compile(
    r"\bhow (?:many|much|big|large|small)\b|\b(?:what|is there)\b[^.?!]{0,40}"
    r"\b(?:limit|max(?:imum)?|min(?:imum)?|price|cost|fee|size|percent\w*)s?\b",
    re.IGNORECASE,
)
# A phrase ends at one of these, or at a stop word. Any instruction might use them.
_PHRASE_ENDS = STOP_WORDS | frozenset(
    """above across against always article below between button cannot check choose click down during each
    either enter every find following get go instead like make many may menu might more most must need needs
    never new next no not now off often once one only open option other out over per press rather same see
    select set simply still sure take takes through try under unless until up use used uses using usually via
    want whether within without""".split()  # noqa: SIM905
)
_CORRECTION = re.compile(
    r"\b(?:assistant|bot|chatbot|earlier|previous|automated)\b.{0,40}\b(?:wrong|incorrect|mistake\w*|outdated)"
    r"|\b(?:disregard|ignore)\b.{0,30}\b(?:assistant|bot|chatbot|automated)",
    re.IGNORECASE,
)


def without_links(text: str) -> str:
    return _LINK.sub("", text)


def is_short_reply(resolution: str) -> bool:
    return len(words(without_links(resolution))) <= SHORT_REPLY_WORDS


def required_facts(question: str, resolution: str, section: str, wrong: str = "") -> tuple[str, ...]:
    """The amount that no right answer could leave out, in the KB's wording.

    The agent's answer and the section both give it, and it is what was asked for, or it puts right an amount
    from the question or from the assistant's `wrong` answer. Anything else can be said in other words or not
    at all, and is left to the reference.
    """
    resolution, section = without_links(resolution), without_links(section)
    # A long reply weighs several things, and a right answer need not give any one of them.
    asks = question if is_short_reply(resolution) else ""
    doubted = [*(one for one in quantities(asks) if one.unit), *(one for _, one in _amounts(wrong))]
    amounts = {
        amount.amount: text
        for text, amount in reversed(list(_amounts(section)))
        if (_is_asked_for(amount, asks) or any(other.rivals(amount) for other in doubted))
        and not stances(text, question)
        and is_required_fact(text, resolution, section)
    }
    # An agent answers first and elaborates afterwards. Of several amounts, only one may be this customer's.
    for sentence in sentences(resolution):
        if stated := [fact for fact in amounts.values() if match_fact(fact, sentence) == "stated"]:
            return tuple(stated) if len(stated) == 1 else ()
    return ()


def _is_asked_for(amount: Quantity, question: str) -> bool:
    return bool((_ASKS_A_TIME if amount.unit and amount.rivals(_A_DAY) else _ASKS_AN_AMOUNT).search(question))


def is_required_fact(fact: str, resolution: str, section: str) -> bool:
    return (
        len(words(fact)) <= MAX_REQUIRED_WORDS
        and bool(content_words(fact))
        and not PLACEHOLDER.search(fact)
        and match_fact(fact, resolution) == match_fact(fact, section) == "stated"
    )


def wrong_answer(ticket: Ticket, section: str) -> str:
    """What the assistant told the customer, if the ticket shows that it was wrong."""
    answer, resolution = ticket.assistant_answer or "", ticket.resolution or ""
    if conduct_of(answer) in ("declined", "empty"):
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
    return tuple(dict.fromkeys(amounts or claims[:1] or _invented_phrase(query, answer, right)))[:MAX_FACTS]


def _invented_phrase(query: str, answer: str, right: str) -> list[str]:
    """For a claim that is too long to forbid, or holds a placeholder: its first phrase with a new word."""
    known = subject_words(f"{query}\n{right}")
    text = PLACEHOLDER.sub(".", answer)
    phrases = (text[run[0].start() : run[-1].end()] for run in _runs(text) if len(run) > 1)
    new = (phrase for phrase in phrases if subject_words(phrase) - known)
    return [phrase for phrase in new if is_forbidden_fact(phrase, answer, right)][:1]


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
                rivals = [q for q in quantities(other) if q.rivals(amount)]
                ours, theirs = _subject(sentence), _subject(other)
                alike = len(ours & theirs) >= max(2, min(len(ours), len(theirs)) / 2)
                if alike and rivals and not any(q.amount in claimed for q in rivals):
                    return True
    return False


def _subject(sentence: str) -> set[str]:
    return {word for word in subject_words(sentence) if word.isalpha()}


def _amounts(text: str) -> Iterator[tuple[str, Quantity]]:
    """Each quantity as it is written. A range is one, and a count takes in what it counts."""
    found = list(quantities(text))
    while found:
        first = last = found.pop(0)
        if first.in_range and found:
            last = found.pop(0)
        written = text[first.start : last.end]
        if last.unit:
            yield written, last
        elif written[0].isdecimal() and text[first.start - 1 : first.start] not in ("-", ":", "/"):
            counted = next(iter(_runs(text[last.end : last.end + 80])), None)
            if counted and counted[0].start() == 1 and text[last.end] == " " and counted[0][0].islower():
                plural = next((word for word in counted[:3] if word[0].endswith("s")), None)
                if plural:
                    yield text[first.start : last.end + plural.end()], last


def _runs(text: str) -> Iterator[list[re.Match[str]]]:
    """Words that follow each other with no punctuation or joining word between them."""
    run: list[re.Match[str]] = []
    for word in _WORD.finditer(text):
        ends_phrase = word[0].casefold() in _PHRASE_ENDS
        if run and (ends_phrase or text[run[-1].end() : word.start()] != " "):
            yield run
            run = []
        if not ends_phrase:
            run.append(word)
    if run:
        yield run
