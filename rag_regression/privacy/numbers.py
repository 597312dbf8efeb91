"""Telling account and order numbers from the numbers that a test needs: amounts, codes, versions and ports."""

import re
from collections.abc import Iterator, Sequence

from rag_regression.language.words import STOP_WORDS
from rag_regression.privacy.lexicon import Kind
from rag_regression.privacy.passage import Passage, Word, word_set
from rag_regression.privacy.spans import Span

_OWNED = word_set(
    "account acct acc ac order invoice ticket case customer client member membership policy claim booking "
    "confirmation reservation reference ref tracking transaction subscription contract serial licence license "
    "passport ssn social card cc debit credit iban routing employee patient tax vat id workspace org tenant user "
    "digits digit ending zip postcode pnr receipt"
)
_BETWEEN = word_set("number numbers no num nr id is was are its it's it in with s of my the code security")
_FACT_BEFORE = word_set(
    "port ports version versions ver v build error errors err code status http rfc iso bug cve kb release update "
    "line page step limit amount total cost costs price fee balance usd eur gbp rs inr year since date model "
    "max maximum min minimum than about around over under approx approximately only transfer pay paid charged"
)
_UNITS = word_set(
    "second seconds sec secs ms minute minutes min mins hour hours hr hrs day days week weeks month months year "
    "years am pm dollar dollars euro euros pound pounds rupees usd eur gbp cents percent kb mb gb tb bytes bit px "
    "times error errors th st nd rd x k nos cc"
)
_FACT_SHAPE = re.compile(
    r"(?:19[5-9]|20[0-4])\d|0x[0-9a-f]+|(?:e|err|v|kb|rfc|win|x|sha|md|tls|utf|iso|cp|pop|ipv|base|oauth)\d[\d.]*"
    r"|[0-3]?\d[0-3]?\d20[1-3]\d|.*\d[.,:/]\d.*|\d+(?:[kmgt]b?|ms|s|h|d|px|p|bit|fa|st|nd|rd|th|am|pm|mins?|hrs?|days?|x\d+)"
)
_FACT_PREFIXES = word_set(
    "iso rfc cve err error e http utf sha aes rsa tls soc ora sqlstate kb windows cp pci ieee"
)
_PREFIXED = re.compile(
    r"(?<![\w-])([A-Za-z]{2,8})([-_])(?=[A-Za-z-]{0,12}\d)([A-Za-z0-9]++(?:-[A-Z0-9]++){0,4})"
)
_ID_PREFIXES = word_set("acct acc ord inv cus cust sub txn usr org ws tkt po ch pi")
_FILLERS = word_set(
    "and or is it its it's my the yes yeah ok okay sure sorry no number name i am im this thanks"
)


_NOT_DICTATED = {
    word
    for word in _OWNED | _BETWEEN | _FACT_BEFORE | _UNITS | _FILLERS | word_set("to for on at by")
    if len(word) > 1
}


def find_numbers(passage: Passage) -> Iterator[Span]:
    for match in _PREFIXED.finditer(passage.text):
        prefix, digits = match[1].lower(), sum(map(str.isdigit, match[3]))
        if prefix in _ID_PREFIXES and len(match[3]) >= 4:
            yield Span(*match.span(), "ID")
        elif match[1].isupper() and digits >= 4 and prefix not in _FACT_PREFIXES:
            before = passage.text[max(match.start() - 12, 0) : match.start()].lower()
            if not ("error" in before or "code" in before or re.match(r"20\d\d\b(?!-\d{4})", match[3])):
                yield Span(*match.span(), "ID", sure=False)
    for line in passage.lines:
        if any(word.kind is Kind.CODE for word in line):
            yield from _in_line(line, passage.text)


def _in_line(line: Sequence[Word], text: str) -> Iterator[Span]:
    runs = list(_runs(line))
    in_run = {index for start, stop in runs for index in range(start, stop)}
    # A line with no prose is the answer to a question such as "What is your booking number?".
    is_answer = all(
        index in in_run or word.key in _FILLERS or word.kind is Kind.PLACEHOLDER or word.is_unusual
        for index, word in enumerate(line)
    )
    for start, stop in runs:
        words = line[start:stop]
        value = "".join(word.key for word in words)
        digits = sum(map(str.isdigit, value))
        labelled = _label_of(line, start)
        if _is_fact(line, start, stop, text, labelled=bool(labelled)):
            continue
        after_person = start > 0 and line[start - 1].key in ("PERSON", "ORG")
        near_label = (
            digits >= 4
            and not value.endswith("00")
            and (start == 0 or any(word.key in _OWNED for word in line[max(start - 6, 0) : stop + 6]))
        )
        if labelled and digits and len(value) >= (3 if labelled == "named" else 4):
            is_sure = digits >= 4 and (len(words) == 1 or value.isdigit())
            yield Span(words[0].start, words[-1].end, "ID", is_sure)
        elif ((is_answer or after_person or near_label) and len(value) >= 4) or (
            digits >= 6 and not value.endswith("000")
        ):
            yield Span(words[0].start, words[-1].end, "ID", sure=False)


def _runs(line: Sequence[Word]) -> Iterator[tuple[int, int]]:
    """Each number with the fragments around it, since a dictated code arrives as "hu 78 h 7"."""
    tail = _dictated_from(line)
    start = 0
    while start < tail:
        stop = start
        while stop < tail and _is_fragment(line[stop]) and (stop == start or line[stop].gap in (" ", "-")):
            stop += 1
        if any(word.kind is Kind.CODE for word in line[start:stop]):
            yield start, stop
        start = max(stop, start + 1)
    if tail < len(line):
        yield tail, len(line)


def _dictated_from(line: Sequence[Word]) -> int:
    """Where a code starts that ends the line and has no prose before it. Its letters may spell short words."""
    start = len(line)
    while start > max(len(line) - 8, 0) and (start == len(line) or line[start].gap in (" ", "-")):
        word = line[start - 1]
        is_short = len(word.key) <= 3 and word.kind is not Kind.PLACEHOLDER and word.key not in _NOT_DICTATED
        if not (is_short or _is_fragment(word)):
            break
        start -= 1
    has_code = any(word.kind is Kind.CODE for word in line[start:])
    if has_code and (start == 0 or line[start - 1].is_unusual or line[start - 1].kind is Kind.PLACEHOLDER):
        return start
    return start if has_code and _label_of(line, start) else len(line)


def _is_fragment(word: Word) -> bool:
    if len(word.key) == 1 and word.key.isalpha():
        return word.key not in "aisvx"
    return word.kind is Kind.CODE or (
        word.is_unusual and len(word.key) <= (4 if word.kind is Kind.UNKNOWN else 3)
    )


def _label_of(line: Sequence[Word], start: int) -> str | None:
    """ "named" after "order number" or "order #", "bare" after "order" alone."""
    for index in range(start - 1, max(start - 6, -1), -1):
        word = line[index]
        if line[index + 1].gap.strip(" :#=-\"'(*") not in (
            "",
            "." if word.key in ("no", "nr", "ref") else "",
        ):
            return None
        between = {later.key for later in line[index + 1 : start]}
        if word.key in _OWNED:
            is_named = (
                "#" in line[start].gap or between & {"number", "no", "num", "id"} or word.key in ("id", "ssn")
            )
            return "named" if is_named else "bare"
        if word.key not in _BETWEEN:
            return "bare" if between & {"number", "num"} and word.key not in _FACT_BEFORE else None
    return None


def _is_fact(line: Sequence[Word], start: int, stop: int, text: str, *, labelled: bool) -> bool:
    first, last = line[start], line[stop - 1]
    value = text[first.start : last.end].lower()
    if set(first.gap[-2:]) & set("$€£¥₹") or text[last.end : last.end + 2].lstrip().startswith(tuple("%€$")):
        return True
    after = line[stop] if stop < len(line) and line[stop].gap in (" ", "-") else None
    is_counted = after and after.key.endswith("s") and after.key not in STOP_WORDS and len(value) < 6
    if after and (after.key in _UNITS or is_counted):
        return True
    if re.fullmatch(r"\d{4}-\d\d-\d\d.*|\d\d?-\d\d?-\d{2,4}", value):
        return True
    codes = [word for word in line[start:stop] if word.kind is Kind.CODE]
    if len(codes) == 1 and _FACT_SHAPE.fullmatch(codes[0].key):
        return not (
            labelled and re.fullmatch(r"[a-z]?\d+", value) and line[start - 1].key not in ("in", "of")
        )
    if labelled:
        return False
    if first.key in _FACT_PREFIXES or (
        start and line[start - 1].key in _FACT_PREFIXES | {"build", "version", "port", "ports"}
    ):
        return True
    if first.gap == ":" and len(value) <= 5 and start and line[start - 1].key in ("IP", "URL", "localhost"):
        return True
    before = [
        word
        for word in line[max(start - 3, 0) : start]
        if word.key not in ("is", "was", "of", "number", "no")
    ]
    if before and (before[-1].key in _FACT_BEFORE or before[-1].kind is Kind.PRODUCT) and len(value) < 10:
        return True
    return any(_FACT_SHAPE.fullmatch(word.key) and not word.key.isdigit() for word in codes)
