"""Numbers in prose, in digits or words, with their units."""

import re
from collections.abc import Iterable, Sequence
from functools import lru_cache
from itertools import accumulate, takewhile
from typing import NamedTuple

_DAY = 86_400
# Each unit's dimension, its size within that dimension, and its spellings.
_UNITS: dict[str, tuple[str, float, str]] = {
    "millisecond": ("time", 0.001, "milliseconds millisecond ms"),
    "second": ("time", 1, "seconds second secs sec"),
    "minute": ("time", 60, "minutes minute mins min"),
    "hour": ("time", 3600, "hours hour hrs hr h"),
    "day": ("time", _DAY, "days day"),
    "week": ("time", 7 * _DAY, "weeks week"),
    "month": ("time", 365 * _DAY / 12, "months month"),
    "year": ("time", 365 * _DAY, "years year yrs yr"),
    "business hour": ("business time", 1 / 8, ""),
    "business day": ("business time", 1, ""),
    "kb": ("size", 1e3, "kilobytes kilobyte kb kib"),
    "mb": ("size", 1e6, "megabytes megabyte mb mib"),
    "gb": ("size", 1e9, "gigabytes gigabyte gb gib"),
    "tb": ("size", 1e12, "terabytes terabyte tb tib"),
    "%": ("%", 1, "% percent pct"),
    "usd": ("usd", 1, "$ us$ usd dollars dollar"),
    "cad": ("cad", 1, "ca$ c$ cad"),
    "aud": ("aud", 1, "au$ a$ aud"),
    "eur": ("eur", 1, "€ eur euros euro"),
    "gbp": ("gbp", 1, "£ gbp pounds pound"),
    "jpy": ("jpy", 1, "¥ jpy yen"),
    "inr": ("inr", 1, "₹ inr rupees rupee"),
}
_UNIT_OF = {spelling: unit for unit, (_, _, spellings) in _UNITS.items() for spelling in spellings.split()}
_CURRENCIES = ("usd", "cad", "aud", "eur", "gbp", "jpy", "inr")

_SMALL = (
    "zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen "
    "sixteen seventeen eighteen nineteen"
)
_TENS = "twenty thirty forty fifty sixty seventy eighty ninety"
_WORD_VALUES = {word: n for n, word in enumerate(_SMALL.split())} | {
    word: 10 * n for n, word in enumerate(_TENS.split(), start=2)
}
_SCALES = {"hundred": 100, "thousand": 10**3, "k": 10**3, "million": 10**6, "billion": 10**9}
_ARTICLES = ("a", "an", "half")
# Soon after a number or one of these, "a month" is a rate, as in "$29 a month". Elsewhere it is a length.
_BEFORE_A_RATE = frozenset(["twice", "times", "per", "half"])
_BEFORE_A_LENGTH = frozenset(
    [*".,;:(", "within", "for", "after", "in", "of", "than", "about", "to", "or", "is"]
)
_QUALIFIERS = ("business", "working", "calendar", "full", "more", "consecutive", "additional", "extra", "us")
_STARTERS = frozenset([*_WORD_VALUES, *_ARTICLES])
# An article is a number only before a scale or a length of time.
_NUMBER_WORDS = frozenset(
    [*_WORD_VALUES, *_SCALES, "half", *(word for word, unit in _UNIT_OF.items() if _UNITS[unit][0] == "time")]
)

# A number, a word or a sign. Dotted versions and addresses, and codes such as E4012, come out as words.
_PIECE = re.compile(
    r"((?:US|us|CA?|AU?)\$|[^\W\d_][^\W_]*(?:(?<=\d)(?:\.\d+)+)?|\d+(?:\.\d+){2,}|(?:\d{1,3}(?:[,\u202f\u2009]\d{3})+(?!\d)|\d+)(?:\.\d+|,\d{1,2}(?![\d,]))?"
    r"|(?<![\w.])\.\d+|[^\s*_`])"
)
_DIGIT, _LETTERS = re.compile(r"\d"), re.compile("[a-z]+")
_DASHES = ("-", "‐", "‑", "–", "—")
_AGE = re.compile(r"(?:- )?old\b|of age")
_MAX_DIGITS = 24


class Quantity(NamedTuple):
    value: float
    # Singular and lower-case, such as "day", "business day", "usd", "mb" or "%". None for a bare number.
    unit: str | None
    start: int
    end: int
    # One end of "5 to 10 days" or "30 or 45 days".
    in_range: bool = False

    @property
    def dimension(self) -> str | None:
        return _UNITS[self.unit][0] if self.unit else None

    @property
    def amount(self) -> tuple[float, str | None]:
        """Equal for equal quantities, such as "two weeks" and "14 days"."""
        if self.unit is None:
            return self.value, None
        dimension, size, _ = _UNITS[self.unit]
        return round(self.value * size, 6), dimension

    def rivals(self, other: "Quantity") -> bool:
        """Whether the two measure the same kind of thing, and differ. Business days are days here."""
        kinds = [(quantity.dimension or "").removeprefix("business ") for quantity in (self, other)]
        return kinds[0] == kinds[1] and self.amount != other.amount


@lru_cache(maxsize=512)
def quantities(text: str) -> tuple[Quantity, ...]:
    """Every number in order. Its span takes in its unit."""
    if not _DIGIT.search(text) and _NUMBER_WORDS.isdisjoint(_LETTERS.findall(text.lower())):
        return ()
    # Gaps and pieces by turns: piece n spans edges[2n] to edges[2n + 1].
    parts = _PIECE.split(text)
    edges = list(accumulate(map(len, parts)))
    # The padding lets a reader look ahead, and at index -1, without a bounds check.
    pieces = [*map(str.lower, parts[1::2]), "", "", "", ""]
    found: list[Quantity] = []
    done = last_start = 0
    for at in [n for n, piece in enumerate(pieces) if piece in _STARTERS or piece[-1:].isdecimal()]:
        if at < done or (number := _read_number(pieces, at)) is None:
            continue
        value, end = number
        start, unit = at, _UNIT_OF.get(pieces[at - 1])
        if unit in _CURRENCIES and at > done and (len(pieces[at - 1]) <= 3):
            start -= 1
            if pieces[start] == "$" and pieces[end] in ("cad", "aud"):
                unit, end = pieces[end], end + 1
        else:
            unit, end = _read_unit(pieces, end)
        quantity = Quantity(value, unit, edges[2 * start], edges[2 * end - 1])
        # "From 30 days to 45 days" tells of a change more often than of a range.
        is_change = bool(found and found[-1].unit) and pieces[last_start - 1] == "from"
        if found and not is_change and _is_range(pieces[done:start], found[-1], quantity):
            found[-1] = found[-1]._replace(unit=found[-1].unit or unit, in_range=True)
            quantity = quantity._replace(unit=found[-1].unit if unit is None else unit, in_range=True)
        found.append(quantity)
        done, last_start = end, start
    return tuple(found)


def conflicts(wanted: Iterable[Quantity], said: Sequence[Quantity]) -> bool:
    """Whether a wanted amount is not said, and another of its kind is."""
    amounts = {quantity.amount for quantity in said}
    return any(one.amount not in amounts and any(map(one.rivals, said)) for one in wanted)


def _is_range(between: list[str], low: Quantity, high: Quantity) -> bool:
    if len(between) != 1 or low.value >= high.value:
        return False
    if between[0] == "and":
        return low.unit is None and high.unit is not None
    open_ended = low.unit is None or (low.unit in _CURRENCIES and high.unit is None)
    return between[0] in ("to", "or", *_DASHES) and (open_ended or low.unit == high.unit)


def _read_number(pieces: list[str], at: int) -> tuple[float, int] | None:
    """The number that starts at a piece, and the index after it."""
    piece = pieces[at]
    if piece in _ARTICLES:
        return _read_article(pieces, at)
    if piece in _WORD_VALUES:
        value, end = _read_words(pieces, at)
    elif piece[0].isalpha() or piece.count(".") > 1 or len(piece) > _MAX_DIGITS:
        return None
    else:
        whole, comma, cents = piece.rpartition(",")
        digits = f"{whole}.{cents}" if comma and len(cents) < 3 else piece
        value, end = float(re.sub(r"[^\d.]", "", digits) if not digits.isdecimal() else digits), at + 1
        if pieces[end] in _SCALES:
            value, end = round(value * _SCALES[pieces[end]], 6), end + 1
    if pieces[end : end + 3] == ["and", "a", "half"]:
        return value + 0.5, end + 3
    # Contracts say "forty-five (45) days".
    if pieces[end] == "(" and pieces[end + 2] == ")" and pieces[end + 1] == f"{value:.0f}":
        return value, end + 3
    return value, end


def _read_article(pieces: list[str], at: int) -> tuple[float, int] | None:
    if pieces[at] == "half":
        is_length = pieces[at + 1] in ("a", "an") and _read_unit(pieces, at + 2)[0]
        return (0.5, at + 2) if is_length else None
    if pieces[at + 1] in _SCALES and pieces[at + 1] != "k":
        return _read_words(pieces, at)
    unit = _read_unit(pieces, at + 1)[0]
    is_rate = pieces[at - 1] != "once" and any(
        piece in _BEFORE_A_RATE or piece in _WORD_VALUES or piece[-1:].isdecimal()
        for piece in takewhile(lambda piece: piece not in _BEFORE_A_LENGTH, pieces[max(0, at - 4) : at][::-1])
    )
    if not is_rate and unit and unit != "second" and "time" in _UNITS[unit][0]:
        return 1.0, at + 1
    return None


def _read_words(pieces: list[str], at: int) -> tuple[float, int]:
    total, group, end = 0, _WORD_VALUES.get(pieces[at], 1), at + 1
    last_scale = 10**12
    while True:
        after_scale = pieces[end - 1] in _SCALES
        step = end + (pieces[end] in _DASHES or (pieces[end] == "and" and after_scale))
        word = pieces[step]
        if word == "hundred" and 0 < group < 100:
            group *= 100
        elif group and word != "k" and 100 < _SCALES.get(word, 0) < last_scale:
            last_scale = _SCALES[word]
            total, group = total + group * last_scale, 0
        elif word in _WORD_VALUES and (
            after_scale or (_WORD_VALUES.get(pieces[end - 1], 0) >= 20 and 0 < _WORD_VALUES[word] < 10)
        ):
            group += _WORD_VALUES[word]
        else:
            return float(total + group), end
        end = step + 1


def _read_unit(pieces: list[str], at: int) -> tuple[str | None, int]:
    end = at + (pieces[at] in _DASHES)
    qualifier = pieces[end] if pieces[end] in _QUALIFIERS else None
    if qualifier:
        end += 1 + (pieces[end + 1] in _DASHES)
    if pieces[end : end + 2] == ["per", "cent"]:
        return "%", end + 2
    unit = _UNIT_OF.get(pieces[end])
    # An age is as often given without its unit.
    if unit == "year" and (age := _AGE.match(" ".join(pieces[end + 1 : end + 3]))):
        return None, end + 1 + len(age[0].split())
    # In "plan 2 $40" the sign belongs to the number after it.
    if unit is None or (unit in _CURRENCIES and len(pieces[end]) <= 3 and pieces[end + 1][:1].isdecimal()):
        return None, at
    if qualifier in ("business", "working") and unit in ("day", "hour"):
        unit = f"business {unit}"
    return unit, end + 1


def in_same_units(statement: str, premise: str) -> str:
    """The statement with each quantity spelled as the premise spells it: the model cannot do arithmetic."""
    spelled = {q.amount: premise[q.start : q.end] for q in quantities(premise) if q.unit and not q.in_range}
    for quantity in reversed(quantities(statement)):
        if quantity.amount in spelled and not quantity.in_range:
            statement = statement[: quantity.start] + spelled[quantity.amount] + statement[quantity.end :]
    return statement
