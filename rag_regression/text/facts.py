"""Whether a text states a fact, as far as its words and numbers can tell."""

import re
import unicodedata
from bisect import bisect_left
from functools import lru_cache, partial
from itertools import accumulate, filterfalse, pairwise
from typing import Literal, NamedTuple

from rag_regression.text.negation import BREAK, NOT, STOP, Stance, is_negator, stance_of
from rag_regression.text.quantities import Quantity, conflicts, quantities
from rag_regression.text.sentences import sentences
from rag_regression.text.terms import stem
from rag_regression.text.words import STOP_WORDS

FactMatch = Literal["stated", "negated", "other_number", "absent"]

_TOKEN = re.compile(r"\d+(?:\.\d+)*|[^\W\d_]+(?:'[^\W\d_]+)?|[.!?](?=\W|$)|\n|[,;:()—–]| - |[+#](?<=\w.)")
_SPELLINGS = {
    **dict.fromkeys((",", ";", ":", "(", ")", "—", "–", " - ", "\n"), BREAK),
    **dict.fromkeys(".!", STOP),
}
_ALWAYS = re.compile(
    r"\b(?:a?round[ -]the[ -]clock|24 ?[x×] ?7|24 hours a day,? (?:and )?(?:7|seven) days a week)\b",
    re.IGNORECASE,
)
_EVERY = re.compile(r"\b(?:once per|(?:once )?every) (minute|hour|day|week|month|year)\b", re.IGNORECASE)
_ADVERBS = {"hourly": "1 hour", "daily": "1 day", "nightly": "1 day", "weekly": "1 week", "yearly": "1 year"}
_ADDRESS = re.compile(r"(?<=\])\([^()\s]*\)|https?://[^\s<>()]*[^\s<>().,;:!?]")
_TAKES_BACK = re.compile(
    r"\b(?:correction|scratch that|i meant?\b|make that|mixed (?:that|it|them) up|my mistake|"
    r"(?:that|this)(?:'s| is| was) (?:wrong|incorrect|outdated))"
)
_ON_SECOND_THOUGHTS = re.compile(r"\W*(?:actually|sorry|oops|wait|no)\b", re.IGNORECASE)
_FEW_NEW_WORDS = 4
# Words that may come and go inside a phrase without changing it.
_SILENT = frozenset([NOT, BREAK, "a", "an", "the", "is", "are", "be", "do", "does"])


_singular = lru_cache(50_000)(partial(stem, plural_only=True))


class Tokenized(NamedTuple):
    """A text as tokens, and as one string in which a phrase can be found whatever its spacing."""

    tokens: list[str]
    joined: str
    # For each token that is not silent: its place in `tokens`, and where it starts in `joined`.
    places: list[int]
    offsets: list[int]
    quantities: tuple[Quantity, ...]
    range_ends: frozenset[int]


def match_fact(fact: str, text: str) -> FactMatch:
    """How the text stands to the fact. "absent" leaves open that other words say the same."""
    found = stances(fact, text)
    if "affirmed" in found:
        return "stated"
    if "denied" in found:
        return "negated"
    if not found and conflicts(_missing_quantities(fact, text), read(text).quantities):
        return "other_number"
    return "absent"


def stances(fact: str, text: str) -> set[Stance]:
    """What the text does with the fact, each time that it uses the fact's words."""
    wanted, text = read(fact), _as_read(fact, text)
    phrase = wanted.joined.strip(STOP + "?")
    if not phrase:
        is_there = re.search(rf"(?<!\w){re.escape(fact)}(?!\w)", text, re.IGNORECASE)
        return {"affirmed"} if is_there else set()
    # A fact with no unit, such as "45", is also found where the text gives it one.
    reading = read(text) if any(q.unit for q in wanted.quantities) else read(text, False)
    found: set[Stance] = set()
    at = reading.joined.find(phrase)
    while at >= 0:
        first, after = bisect_left(reading.offsets, at), bisect_left(reading.offsets, at + len(phrase))
        if reading.offsets[first] == at and reading.offsets[after] == at + len(phrase):
            start, end = reading.places[first], reading.places[after - 1] + 1
            stance = stance_of(reading.tokens, start, end, negative=NOT in wanted.tokens)
            half_a_range = not wanted.range_ends and not reading.range_ends.isdisjoint(range(start, end))
            found.add("doubtful" if half_a_range and stance == "affirmed" else stance)
        at = reading.joined.find(phrase, at + 1)
    return found


def lacks_number(fact: str, text: str) -> bool:
    """Whether the fact has a number or a code that the text has nowhere, so that no wording can state it."""
    text = _as_read(fact, text)
    if _missing_quantities(
        fact, " ".join([text, *(n for word, n in _ADVERBS.items() if word in text.lower())])
    ):
        return True
    codes = [word for word in fact.split() if any(map(str.isdecimal, word)) and not read(word).quantities]
    return any(not stances(code.strip(".,;:()"), text) for code in codes)


def is_taken_back(fact: str, text: str) -> bool:
    """As "45 days" is in "You have 45 days. Actually, 30."."""
    for earlier, later, is_sure in _second_thoughts(text):
        if stances(fact, earlier) and not stances(fact, later):
            wanted = read(fact).quantities
            rivals = [q for q in read(later).quantities for old in wanted if not q.unit or q.rivals(old)]
            if is_sure or (rivals and len(subject_words(later) - subject_words(earlier)) <= _FEW_NEW_WORDS):
                return True
    return False


@lru_cache(16)
def _second_thoughts(text: str) -> list[tuple[str, str, bool]]:
    """Each sentence that the next may take back, that next one, and whether it surely does."""
    pairs = (
        (one, later, bool(_TAKES_BACK.search(later.lower()))) for one, later in pairwise(sentences(text))
    )
    return [
        (one, later, is_sure) for one, later, is_sure in pairs if is_sure or _ON_SECOND_THOUGHTS.match(later)
    ]


def subject_words(text: str) -> set[str]:
    """The stems, numbers and negation of a text, for measuring how alike two sentences are."""
    tokens = set(read(text).tokens) - STOP_WORDS - {BREAK, STOP, "?"}
    return {token if token[0] == "<" else stem(token) for token in tokens}


def in_common_terms(text: str) -> str:
    """With one spelling for an idiom whose others have different numbers, or none."""
    text = _ALWAYS.sub("24/7", text) if "24" in text or "clock" in text else text
    has_rate = "very " in text or " per " in text
    return _EVERY.sub(r"once a \1", text) if has_rate else text


@lru_cache(maxsize=512)
def read(text: str, with_units: bool = True) -> Tokenized:
    if not text.isascii():
        text = unicodedata.normalize("NFKC", text.replace("\u202f", "")).replace("’", "'")
        text = re.sub("[\u00ad\u200b-\u200d\u2060\ufeff]", "", text)
    text = in_common_terms(text)
    found = quantities(text)
    tokens: list[str] = []
    range_ends = set()
    done = 0
    for quantity in found:
        between = text[done : quantity.start]
        if not (quantity.in_range and len(tokens) - 1 in range_ends and len(between.strip()) <= 3):
            tokens += _words(between)
        if quantity.in_range:
            range_ends.add(len(tokens))
        value, dimension = quantity.amount if with_units else (quantity.value, None)
        tokens.append(f"<{value:.15g}{dimension or ''}>")
        done = quantity.end
    tokens += _words(text[done:])
    places = [place for place, token in enumerate(tokens) if token not in _SILENT]
    keys = list(map(_singular, filterfalse(_SILENT.__contains__, tokens)))
    offsets = [0, *accumulate(map(len, keys))]
    return Tokenized(tokens, "".join(keys), places, offsets, found, frozenset(range_ends))


def _as_read(fact: str, text: str) -> str:
    """A link's address states nothing, unless the fact is an address."""
    has_link = "](" in text or "://" in text
    return _ADDRESS.sub(" ", text) if has_link and not re.search(r"/[a-z]|[a-z]\.[a-z]{2}", fact) else text


def _words(text: str) -> list[str]:
    return list(map(_spelled, _TOKEN.findall(text.casefold())))


@lru_cache(50_000)
def _spelled(token: str) -> str:
    if token in _SPELLINGS:
        return _SPELLINGS[token]
    if is_negator(token):
        return NOT
    return f"<{token}>" if token[0].isdecimal() else token.partition("'")[0]


def _missing_quantities(fact: str, text: str) -> list[Quantity]:
    reading = read(text)
    amounts = {quantity.amount for quantity in reading.quantities}
    values = {quantity.value for quantity in reading.quantities}
    return [
        quantity
        for quantity in read(fact).quantities
        if quantity.amount not in amounts
        # A table gives the unit once, in its header.
        and not ((quantity.value, None) in amounts and _heads_a_column(quantity.unit, text))
        and (quantity.unit or not (quantity.value in values or f"<{quantity.value:.15g}>" in reading.tokens))
        # "One" and "two" are often said another way: "a single", "once", "both", "twice".
        and (quantity.unit or quantity.value > 2 or fact[quantity.start : quantity.end].isdecimal())
    ]


def _heads_a_column(unit: str | None, text: str) -> bool:
    return bool(unit and re.search(rf"[(|] ?(?:in )?{unit}s? ?[)|]", text, re.IGNORECASE))
