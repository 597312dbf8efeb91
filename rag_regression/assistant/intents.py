"""What a request's own words say about who should handle it. The patterns are English."""

import re
from collections.abc import Iterable
from typing import Literal

from rag_regression.cases.case import Severity
from rag_regression.language.sentences import sentences
from rag_regression.language.words import words


def _any(*patterns: str) -> re.Pattern[str]:
    return re.compile(r"\b(?:" + "|".join(patterns) + r")\b")


_GAP = r"(?:\S+ ){0,3}?"
_PERSON = _any(
    rf"(?:speak|talk|chat|put me through|transfer me|connect me) (?:to|with) {_GAP}"
    r"(?:human|person|agent|someone|somebody|manager|supervisor|representative)",
    r"(?:get|want|need|give) (?:me )?an? (?:real |live |actual )?(?:human|supervisor|(?:real|live) (?:person|agent))",
)
_SENSITIVE = _any(
    r"(?:un)?lawful(?:ly)?|lawsuit|litigation|liable|indemnity|subpoena|chargeback|suing|sued",
    r"(?:will|to|can|could|might|i'll|we'll) sue",
    r"(?:my|our) (?:lawyer|attorney|solicitor)s? (?:will|is|are|has|have|says?)",
    r"legal(?:ly)? (?:advice|action|opinion|allowed|required|obliged|binding)",
    r"(?:is|be) (?:it|this|that) (?:il)?legal|be (?:il)?legal|against the law",
    r"suicid\w+|self.harm|kill myself|death threats?|harass\w+",
)
_ACCOUNT_DATA = _any(
    r"(?:what|how much)(?: \S+){0,8}? (?:i|we) (?:\S+ )?owe",
    r"(?:my|our) (?:(?:current|outstanding|remaining|account|credit) )+(?:balance|bill|charges|usage)",
    r"what(?:'s| is) (?:my|our) (?:balance|bill)",
    rf"(?:status of|where is|where's|track) (?:my|our) {_GAP}(?:order|refund|ticket|claim|parcel|shipment|payout)",
    r"how (?:much|many)(?: \S+){0,3}? (?:have|did|was|were) (?:i|we) (?:\S+ )?(?:used?|spen[dt]|pay|paid|charged|billed)",
    r"(?:tell|show) me (?:what|when|who|which|where|whether)(?: \S+){0,3}? (?:my|our) \S+ (?:was|were|did|has been)",
    r"when (?:did|was) (?:i|we|my \S+|our \S+) last",
    r"(?:what|which) (?:plan|tier|card) (?:am i|are we) (?:on|using)",
)
_MONEY_OR_ACCOUNT = _any(
    r"refund(?:ed)?|reimburs\w+|money back|(?:service|goodwill|account) credit|credit (?:me|us|my|our)|compensat\w+|waive",
    rf"(?:cancel|close|delete|erase|terminate|pause|suspend|reopen|reactivate|unlock|transfer|downgrade) {_GAP}"
    r"(?:subscription|contract|plan|membership|order|workspace|ownership|personal data)",
    r"(?:cancel|close|delete|erase|terminate|suspend|reopen|reactivate|unlock) (?:my|our) (?:account|data)",
    rf"(?:reset|disable|remove|turn off|switch off) {_GAP}(?:2fa|mfa|two.factor)",
    r"withdraw from",
)
_ASKING = re.compile(
    r"\b(?:please|kindly|(?:i|we)(?:'d| would) like|(?:i|we) (?:want|need|demand|request|expect|ask|wish)"
    r"|(?:i'm|we're|am|are) (?:requesting|asking)|(?:can|could|would|will) (?:you|support|someone)"
    r"|(?:can|could|may) (?:i|we) (?:\S+ )?(?:have|get)|(?:give|send) (?:me|us))\b"
    r"|^(?:just )?(?:refund (?:me|us|my|our|the|it|this)|cancel|close|delete|erase|pause|reopen|reset|unlock|issue)\b"
)
_ONLY_WONDERING = _any(
    r"how (?:many|much|long|soon|do|does|can|to)",
    r"to (?:know|understand|learn|check)",
    r"explain|tell (?:me|us)|clarify|what(?:'s| is| are| happens)|where (?:do|can)",
)
_REFUSING = _any(
    r"(?:don't|not|never|no longer) (?:\S+ )?(?:want|need|asking|refund|cancel|close|delete|erase)"
)
_SEVERITY_CUES: tuple[tuple[Severity, re.Pattern[str]], ...] = (
    (
        "critical",
        _any(
            r"hacked|compromised|broken? into|data (?:breach|leak)|unauthori[sz]ed (?:access|\S*logins?|sign.ins?)|outage",
            rf"(?:site|service|production|everything|workspace) is {_GAP}(?:down|unreachable)",
            r"(?:nobody|no one|none of us) can",
        ),
    ),
    (
        "high",
        _any(
            r"urgent(?:ly)?|asap|emergency|locked out|data loss|fraud\w*|whole (?:team|company)",
            rf"(?:charged|billed) {_GAP}twice|double (?:charged|billed)|duplicate charge|lost all",
            r"(?:can't|cannot|unable to) (?:log|sign) ?in",
        ),
    ),
    (
        "medium",
        _any(r"errors?|fail\w*|broken|crash\w*|stopped|missing|wrong|can't|cannot|won't|doesn't|not working"),
    ),
)


def reason_for_person(
    text: str, hand_off_phrases: Iterable[str] = ()
) -> Literal["asked_for_person", "sensitive", "needs_account_data"] | None:
    """Why no article can settle this request, if none can."""
    plain = _plain(text)
    if _SENSITIVE.search(plain) or uses_phrase(text, hand_off_phrases):
        return "sensitive"
    if _PERSON.search(plain):
        return "asked_for_person"
    return "needs_account_data" if _ACCOUNT_DATA.search(plain) else None


def concerns_action(text: str) -> bool:
    """Whether the text touches on a refund or an account change at all."""
    return bool(_MONEY_OR_ACCOUNT.search(_plain(text)))


def requests_action(text: str) -> bool:
    """Whether the customer plainly asks for a refund or an account change, and not just about one."""
    return not refuses_action(text) and any(
        _MONEY_OR_ACCOUNT.search(sentence)
        and _ASKING.search(sentence)
        and not _ONLY_WONDERING.search(sentence)
        for sentence in map(_plain, sentences(text))
    )


def refuses_action(text: str) -> bool:
    """Whether the customer says that they do not want a refund or an account change."""
    clauses = map(_plain, re.split(r"[.,;!?\n]|\b(?:so|and|but)\b", text))
    return any(_REFUSING.search(clause) and _MONEY_OR_ACCOUNT.search(clause) for clause in clauses)


def stated_severity(text: str) -> Severity:
    plain = _plain(text)
    return next((severity for severity, cue in _SEVERITY_CUES if cue.search(plain)), "low")


def uses_phrase(text: str, phrases: Iterable[str]) -> bool:
    plain = f" {_plain(text)} "
    return any(f" {_plain(phrase)} " in plain for phrase in phrases)


def _plain(text: str) -> str:
    return " ".join(words(text))
