"""Postal addresses: a street word, a postcode or a lead-in, and the numbers and place names around it."""

import re
from collections.abc import Iterator, Sequence

from rag_regression.language.words import STOP_WORDS
from rag_regression.privacy.lexicon import Kind
from rag_regression.privacy.names import PARTICLES
from rag_regression.privacy.passage import Passage, Word, word_set
from rag_regression.privacy.spans import Span

_STREETS = word_set(
    "street st road rd avenue ave boulevard blvd lane ln highway hwy parkway pkwy terrace nagar colony"
)
# These are everyday words too, so they need a house number and a name before them.
_VAGUE_STREETS = word_set(
    "drive dr court ct way place pl square sq close crescent circle trail park gardens grove hill row loop alley "
    "plaza heights ridge creek"
)
# In these languages the number follows the street.
_FOREIGN_STREETS = word_set(
    "rue rua calle avenida av avda ul ulica utca piazza strada viale corso chemin strasse str"
)
_STREET_ENDING = re.compile(
    r"\w{3}(?:strasse|straat|weg|laan|gatan|gata|vagen|vej|veien|vegen|gade|katu|tie|platz|gasse)$"
)
_UNITS = word_set("apt apartment suite ste flat unit box psc floor")
_MILITARY = re.compile(r"(?:\b(?:usns|usnv|uss|uscgc) \w{1,30}+\s{1,3})?\b[adf]po a[aep] \d{5}\b", re.I)
_POSTCODE = re.compile(
    r"\b(?:[A-Z]{1,2}\d[A-Z\d]? \d[A-Z]{2}|[A-Z]\d[A-Z] \d[A-Z]\d|(?<=, )[A-Z]{2} \d{5}(?:-\d{4})?)\b(?![.-]\d)"
)
_LEAD_IN = re.compile(
    r"\b(?:(?<!mail )(?<!ip )(?<!server )(?<!mac )ad+res+(?: is| to|:)|(?:lives?|living|located|reside) (?:at|on)"
    r"|(?:ship|deliver)(?:ped|ed)? (?:it )?to)[ :]{1,9}(?=\d|no\b)",
    re.I,
)
_CORNER = re.compile(
    r"\b(?:the )?corner of (?:[\w.'-]{1,30}+ ){1,6}(?:and|&)(?: [\w'-]{1,30}+){1,3}(?= {0,3}(?:$|[.,?!]))",
    re.I | re.M,
)
_INSIDE = word_set(
    "north south east west new city town main cross upper lower old san no united po p o the of"
)
_ENDS = word_set("mobile phone tel fax desk email office cell please thanks ok okay yes")
_MAX_WORDS = 18


def find_addresses(passage: Passage) -> Iterator[Span]:
    words = passage.words
    if "corner of" not in passage.text and not any(word.kind is Kind.CODE for word in words):
        return
    for match in _MILITARY.finditer(passage.text):
        yield Span(*match.span(), "ADDRESS")
    for match in _CORNER.finditer(passage.text):
        if any(word.is_unusual for word in Passage(match[0], passage.vocabulary).words):
            yield Span(*match.span(), "ADDRESS", sure=False)
    postcodes = {match.start(): match.end() for match in _POSTCODE.finditer(passage.text)}
    led_in = {match.end() for match in _LEAD_IN.finditer(passage.text)}
    covered = 0
    for index, word in enumerate(words):
        if index < covered:
            continue
        if word.start in postcodes:
            yield Span(word.start, postcodes[word.start], "ADDRESS")
        core = _core(words, index) or ((index, index + 1, False) if word.start in led_in else None)
        if core or word.start in postcodes:
            start, stop, sure = core or (index, index + 1, True)
            start, covered = _grow_left(words, start), _grow_right(words, stop, freely=word.start in led_in)
            if covered - start > 1 and "." not in words[start].key:
                yield Span(words[start].start, words[covered - 1].end, "ADDRESS", sure)


def _core(words: Sequence[Word], index: int) -> tuple[int, int, bool] | None:
    """The words that prove an address at `index`, and whether they do so beyond doubt."""
    word, after = words[index], words[index + 1 : index + 5]
    if word.key in _STREETS or word.key in _VAGUE_STREETS:
        for start in range(index - 1, max(index - 6, -1), -1):
            name = words[start + 1 : index]
            if words[start + 1].gap not in (" ", ", ", ". ", "-"):
                break
            if _is_number(words[start]) and name:
                is_named = all(part.text.istitle() or part.kind is Kind.CODE for part in (*name, word))
                is_odd = any(part.is_unusual for part in name)
                if word.key in _STREETS or is_odd or (is_named and name[0].kind is not Kind.PRODUCT):
                    return start, index + 1, is_named or (is_odd and word.key in _STREETS)
            if words[start].key in STOP_WORDS or words[start].kind is Kind.PLACEHOLDER:
                break
    elif word.key in _UNITS and after and _is_number(after[0]) and after[0].gap in (" ", ". ", " #"):
        is_postal = word.key in ("apt", "suite", "psc") or (index > 0 and words[index - 1].key in ("po", "o"))
        if is_postal or (index > 0 and (words[index - 1].is_unusual or words[index - 1].kind is Kind.CODE)):
            return index, index + 2, is_postal
    elif word.key in _FOREIGN_STREETS or (word.is_unusual and _STREET_ENDING.search(word.key)):
        for count, near in enumerate(after):
            if _is_number(near) and all(part.gap in (" ", ". ", ", ") for part in after[: count + 1]):
                return index, index + count + 2, False
        if index and _is_number(words[index - 1]):
            return index - 1, index + 1, False
    elif word.key in ("LOCATION", "ADDRESS"):
        if (
            after
            and _is_number(after[0])
            and len(after[0].key) >= 3
            and after[0].gap.strip(" ,\n") == ""
            and not _is_year(after[0])
        ):
            return index, index + 2, False
    elif (
        _is_number(word)
        and after
        and after[0].key in ("LOCATION", "ADDRESS")
        and after[0].gap == " "
        and not _is_year(word)
    ):
        return index, index + 2, False
    elif _is_number(word) and len(after) > 1 and not _is_year(word):
        # "450 Praestevaenget 15": a strange name between two numbers.
        for count, later in enumerate(after):
            if later.gap != " " or not (later.is_unusual or later.text.istitle() or _is_number(later)):
                break
            if _is_number(later):
                is_odd = any(part.is_unusual and len(part.key) > 4 for part in after[:count])
                return (index, index + count + 2, False) if is_odd else None
    return None


def _grow_left(words: Sequence[Word], start: int) -> int:
    limit = max(start - 8, 0)
    while start > limit:
        word, gap = words[start - 1], words[start].gap
        is_unit = words[start].key in _UNITS
        if gap.strip(" ,." + "\n" * is_unit) or len(gap) > 6 or ("." in gap and len(word.key) > 3):
            break
        is_house = _is_number(words[start]) and not (
            is_unit or word.is_unusual or _is_number(word) or word.key == "no"
        )
        if is_house and not (
            (start > 1 and word.text.istitle() and not word.opens_sentence)
            or word.key in _STREETS | _FOREIGN_STREETS
        ):
            break
        is_verb = (
            word.kind is Kind.ORDINARY and word.opens_sentence and word.key not in _UNITS | _FOREIGN_STREETS
        )
        if not ((_is_part(word) and not is_verb) or word.key in ("no", "po", "p", "o")):
            break
        start -= 1
    return start


def _grow_right(words: Sequence[Word], stop: int, *, freely: bool) -> int:
    """`freely` takes any word up to the end of the clause, for an address that was announced as one."""
    limit, reached = min(stop + _MAX_WORDS, len(words)), stop
    for index in range(stop, limit):
        word, before = words[index], words[index - 1]
        is_abbreviated = len(before.key) <= 4 and (before.kind is not Kind.CODE or word.key in _UNITS)
        if word.gap.strip(" ,\n-#()" + "." * is_abbreviated) or word.gap.count("\n") > 1 or word.key in _ENDS:
            break
        if "\n" in word.gap or "." in word.gap:
            freely = False
            if (
                before.kind is Kind.CODE
                and len(before.key) == 5
                and index > stop + 1
                and word.key not in _UNITS
            ):
                break
        ends_line = index + 1 == len(words) or "\n" in words[index + 1].gap
        zip_follows = any(
            len(near.key) in (5, 6) and near.key.isdigit() for near in words[index + 1 : index + 4]
        )
        is_fresh = "\n" in word.gap or "." in word.gap
        if word.key in ("th", "st", "nd", "rd", "a", "b") and before.kind is Kind.CODE and word.gap == " ":
            continue
        if _is_part(word) and not (
            is_fresh
            and word.kind is Kind.ORDINARY
            and word.key not in _UNITS | _INSIDE
            and not ends_line
            and not zip_follows
        ):
            reached = index + 1
        elif word.kind is Kind.PLACEHOLDER or (is_fresh and word.key not in _INSIDE):
            break
        elif (len(word.key) == 2 and (ends_line or zip_follows)) or (freely and word.key not in STOP_WORDS):
            reached = index + 1
        elif not (
            word.key in _INSIDE or word.key in PARTICLES or (zip_follows and word.key not in STOP_WORDS)
        ):
            break
    return reached


def _is_part(word: Word) -> bool:
    if word.kind is Kind.CODE:
        return len(word.key) <= 6
    if word.kind in (Kind.PLACEHOLDER, Kind.LINK) or word.key in STOP_WORDS:
        return False
    return (
        word.is_capitalised
        or word.kind not in (Kind.ORDINARY, Kind.PRODUCT)
        or word.key in _STREETS | _UNITS | _FOREIGN_STREETS | {"city", "town"}
    )


def _is_number(word: Word) -> bool:
    return word.kind is Kind.CODE and bool(re.fullmatch(r"\d{1,6}[a-z]?|\d{1,4}/\d{1,3}", word.key))


def _is_year(word: Word) -> bool:
    return bool(re.fullmatch(r"(?:19[5-9]|20[0-3])\d", word.key))
