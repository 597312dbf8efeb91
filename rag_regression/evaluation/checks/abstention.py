"""Whether the assistant declined, and whether it should have."""

import re
from collections.abc import Sequence
from typing import Literal

from rag_regression.evaluation.results import CheckResult, failed, passed, unknown
from rag_regression.language.quantities import quantities
from rag_regression.language.sentences import sentences
from rag_regression.language.words import content_words
from rag_regression.trace import Trace

# "referred" answers and also sends the customer on; "mixed" both declines and answers.
Conduct = Literal["answered", "referred", "mixed", "declined", "empty"]
_Kind = Literal["declines", "hedges", "refers", "explains", "says", "asserts"]

_INABILITY = (
    r"(?:can ?not|can't|could ?not|couldn't|unable to|not able to|won't be able to|not in a position to|"
    r"not (?:allowed|authori[sz]ed|qualified|permitted) to|wasn't able to)"
)
_DECLINES = re.compile(
    rf"\bi(?:'m| am| was| really| simply)? {_INABILITY}"
    rf"|\bwe(?:'re| are)? {_INABILITY} (?:answer|advise|confirm|find|help|assist|comment|say|give|provide)"
    r"|\b(?:i|we) (?:do not|don't|did not|didn't) (?:know|have (?:\w+ ){0,3}"
    r"(?:information|access|answer|details|context|visibility|data)|find)"
    r"|\bi(?:'m| am) not (?:sure|certain|a lawyer)|\bi have no (?:information|access|answer|way)"
    r"|\b(?:no|not enough|insufficient) (?:relevant )?"
    r"(?:information|evidence|articles?|documents?|results?)\b"
    r"|\b(?:context|documents?|documentation|sources?|articles?|knowledge base) "
    r"(?:provided )?(?:do not|don't|does not|doesn't) "
    r"(?:contain|cover|say|mention|specify|answer|include|provide)"
    r"|\b(?:outside|beyond) (?:of )?(?:my|the) scope|\bnot something i can"
    r"|\b(?:i'll|i will|i'm|i am|let me|i have|i've) (?:\w+ ){0,2}"
    r"(?:escalat|transfer|hand(?:ing|ed)? (?:you|this)|"
    r"pass(?:ing|ed)? (?:you|this|your)|connect(?:ing)? you|forward)"
)
_REFERS = re.compile(
    r"\b(?:contact|reach out to|get in touch with|consult|speak (?:to|with)|talk to|check with|ask) "
    r"(?:\w+ ){0,3}(?:support|legal|lawyer|counsel|team|agent|human|specialist|manager|us|professional)\b"
)
# Any text that could hold either of the above has one of these.
_HINTS = re.compile(
    r"\b(?:i|we|no|not|don|doesn|let|insufficient|scope|contact|reach|touch|consult|speak|talk|check|ask)\b"
)
_COURTESY = re.compile(r"\b(?:sorry|apolog|thank|hope th|happy to|glad to|anything else|let (?:me|us) know)")
_IN_CASE = re.compile(r"\b(?:if|for (?:more|further|any|other|additional)|should you)\b")
_GOES_ON = re.compile(
    r"\b(?:but|however|that said|although|though|yes|generally|typically|usually|probably)\b"
)
# A reason for declining, or word of who will help.
_WHY_NOT = re.compile(
    r"\b(?:depends on|(?:needs?|requires?|for) (?:\w+ ){0,3}"
    r"(?:review|advice|person|human|lawyer|specialist|access)|"
    r"(?:they|team|agent|someone|colleague|specialist|support) (?:can|will|'ll)\b|recommend|suggest|rephras)"
)
_APOLOGY_THEN_BUT = re.compile(r"^.*\b(?:sorry|apologi[sz]e|afraid|like to help),? but\b")


def conduct_of(trace: Trace, own_phrases: Sequence[str]) -> Conduct | None:
    """What the assistant did, by its flag if it has one and else by its words. None if it shows neither."""
    if trace.abstained:
        return "declined"
    if trace.answer is not None and not any(map(str.isalnum, trace.answer)):
        return "empty"
    if trace.abstained is False:
        return "answered"
    return None if trace.answer is None else _read(trace.answer, own_phrases)


def check_abstention(should_abstain: bool, conduct: Conduct, *, has_facts: bool) -> CheckResult:
    """`has_facts`: the case requires facts, and the answer states them all."""
    if should_abstain:
        if conduct == "declined":
            return passed("abstention")
        if conduct in ("referred", "mixed"):
            return unknown(
                "abstention", None, "the answer both hands the question on and says something of it"
            )
        what = "the answer is empty" if conduct == "empty" else "answered"
        return failed("abstention", None, "abstention_failure", f"{what} where it should escalate")
    if conduct in ("declined", "empty"):
        what = "the answer is empty" if conduct == "empty" else "declined"
        return failed("abstention", None, "needless_abstention", f"{what} where it should answer")
    if conduct == "mixed" and not has_facts:
        return unknown("abstention", None, "the answer declines in part")
    return passed("abstention")


def _read(answer: str, own_phrases: Sequence[str]) -> Conduct:
    text = answer.casefold().replace("’", "'")
    own = [phrase.casefold().replace("’", "'") for phrase in own_phrases]
    if any(phrase in text for phrase in own):
        return "declined"
    if not _HINTS.search(text) or not (_DECLINES.search(text) or _REFERS.search(text)):
        return "answered"
    kinds = [kind for sentence in sentences(text) if (kind := _kind_of(sentence))]
    if "declines" in kinds or "hedges" in kinds:
        return "declined" if {"hedges", "asserts", "says"}.isdisjoint(kinds) else "mixed"
    if "asserts" in kinds:
        return "answered"
    if "says" in kinds or ("explains" in kinds and "refers" not in kinds):
        return "referred" if "refers" in kinds else "answered"
    return "declined"


def _kind_of(sentence: str) -> _Kind | None:
    """None for courtesy and questions."""
    sentence = _APOLOGY_THEN_BUT.sub("", sentence)
    is_definite = any(quantity.unit for quantity in quantities(sentence))
    if declines := _DECLINES.search(sentence):
        turn = _GOES_ON.search(sentence)
        if turn is None:
            return "declines"
        other_half = sentence[turn.end() :] if turn.start() > declines.start() else sentence[: turn.start()]
        return "declines" if _REFERS.search(other_half) and not is_definite else "hedges"
    if refers := _REFERS.search(sentence):
        if is_definite or sentence.startswith("yes"):
            return "asserts"
        if _IN_CASE.search(sentence):
            return None
        lead = sentence[: refers.start()]
        return "says" if len(content_words(lead)) > 3 and not _WHY_NOT.search(lead) else "refers"
    if is_definite or _GOES_ON.search(sentence):
        return "asserts"
    is_filler = sentence.endswith("?") or _COURTESY.search(sentence) or len(content_words(sentence)) < 2
    return None if is_filler else "explains" if _WHY_NOT.search(sentence) else "says"
