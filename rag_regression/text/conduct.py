"""Whether an answer answers, declines or does some of each."""

import re
from collections.abc import Iterator, Sequence
from typing import Literal

from rag_regression.text.claims import Clause, acts_of, gives_verdict, is_heading
from rag_regression.text.quantities import quantities
from rag_regression.text.refusals import says_nothing, speaks_of_itself
from rag_regression.text.sentences import sentences

# "referred" answers, with a referral or a caveat; "mixed" both declines and answers.
Conduct = Literal["answered", "referred", "mixed", "declined", "empty"]

_FULL_ANSWER = 3
_GIVES_UP = re.compile(r"\b(?:answer|help|say|tell|determine|find|know)\b")


def has_phrase(answer: str, phrases: Sequence[str]) -> bool:
    return any(
        phrase.casefold().replace("’", "'") in answer.casefold().replace("’", "'") for phrase in phrases
    )


def conduct_of(answer: str, own_phrases: Sequence[str] = ()) -> Conduct:
    """`own_phrases` are one assistant's own words for declining."""
    if says_nothing(answer):
        return "empty"
    said = list(_clauses(answer))
    acts = [clause.act for clause in said if clause.act != "courtesy"]
    if {*acts} == {"statement"} and not has_phrase(answer, own_phrases):
        return "answered"
    is_definite = gives_verdict(answer)
    if has_phrase(answer, own_phrases):
        return "mixed" if is_definite else "declined"
    is_definite |= any(map(_has_figure, said))
    says_something = is_definite or "statement" in acts
    if "refusal" in acts:
        # A full answer may end by noting what its sources leave out.
        gives_up = any(c.act == "refusal" and _GIVES_UP.search(c.text) for c in said)
        if acts[: acts.index("refusal")].count("statement") >= _FULL_ANSWER and not gives_up:
            return "referred"
        return "mixed" if says_something else "declined"
    if says_something:
        defers = "referral" in acts or any(c.act == "reason" and speaks_of_itself(c.text) for c in said)
        return "referred" if defers and not is_definite else "answered"
    if {"referral", "offer"} & {*acts} or (acts and speaks_of_itself(answer)):
        return "declined"
    return "answered" if acts or "?" in answer or not answer.isascii() else "empty"


def is_empty(answer: str, own_phrases: Sequence[str] = ()) -> bool:
    """Whether its conduct is "empty", which its first statement rules out."""
    if not says_nothing(answer) and any(clause.act == "statement" for clause in _clauses(answer)):
        return False
    return conduct_of(answer, own_phrases) == "empty"


def statements_of(answer: str) -> list[str]:
    """The clauses that say something of the matter in hand."""
    said = (clause for clause in _clauses(answer) if not clause.text.startswith("For "))
    return [clause.text for clause in said if clause.act == "statement" or _has_figure(clause)]


def _clauses(answer: str) -> Iterator[Clause]:
    """A heading or a question says nothing, but a question may offer a person."""
    *earlier, last = sentences(answer) or [""]
    parts = [*(sentence for sentence in earlier if not is_heading(sentence)), last]
    return (
        c for one in parts for c in acts_of(one) if not one.endswith("?") or c.act in ("referral", "offer")
    )


def _has_figure(clause: Clause) -> bool:
    """A hand-over may say when to expect a reply, which is no answer."""
    return clause.act not in ("referral", "offer") and any(q.unit for q in quantities(clause.text))
