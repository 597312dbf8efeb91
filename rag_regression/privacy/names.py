"""Names that their place gives away: after "my name is", before "Inc", or alone on a line."""

import re
from collections.abc import Iterator, Sequence

from rag_regression.language.words import STOP_WORDS
from rag_regression.privacy.identities import COMPANY_ENDINGS, ROLES
from rag_regression.privacy.lexicon import Kind, is_common
from rag_regression.privacy.passage import Passage, Word, word_set
from rag_regression.privacy.spans import Span

TITLES = word_set("mr mrs ms miss mx dr prof")
MONTHS = word_set("jan april may june august")
PARTICLES = word_set("van von der den de del della da di du dos la le ten ter bin al el")
_TRADES = COMPANY_ENDINGS | word_set(
    "company technologies technology tech infotech solutions solution systems software softwares services "
    "consulting consultancy industries enterprises enterprise group holdings partners associates labs studio "
    "studios networks international bank traders agency foundation university"
)
_FILLERS = word_set("and its it's it is this i am im i'm yes yeah ok okay sure hi hello hey sir here my name")
_STATED = re.compile(
    r"\b(?:(?P<org>(?:company|organi[sz]ation|employer|business|firm)(?:'s)?(?: name(?: is|:)?| is called|:)"
    r"|(?:i|we)(?: used to)? work(?:ed)? (?:at|for)|employed (?:at|by))"
    r"|(?P<person>(?:my|her|his|full|first|last|maiden|middle|given|family|customer|holder) ?name(?: is|'s| was|:)?"
    r"|surname(?: is|:)?|^ {0,9}name(?: is| ?:))"
    r"|(?P<perhaps>name(?: is)?|i am|i'm|im|iam|this is|myself|calls? me|named(?: him| her)?)"
    r"|(?P<employer>company(?: is)?))(?!\w)[ :]{1,9}",
    re.I | re.M,
)
_GREETINGS = word_set("hi hello hey dear thanks regards cheers sincerely morning afternoon evening")

_NOT_NAMES = word_set(
    "not no wrong incorrect misspelled misspelt spelled spelt changed change missing correct different showing "
    "shows shown appears blank empty still now password account number email address phone company ssn name field"
)


def find_names(passage: Passage) -> Iterator[Span]:
    stated = {match.end(): match.lastgroup for match in _STATED.finditer(passage.text)}
    lines = passage.lines
    for number, line in enumerate(lines):
        for index, word in enumerate(line):
            if cue := stated.get(word.start):
                yield from _after_cue(line, index, cue)
            if word.key in TITLES and word.text != "MS":
                yield from _titled(line, index)
            elif word.key in _GREETINGS:
                yield from _greeted(line, index + 1)
            elif word.key in _TRADES:
                yield from _company(line, index, passage.text)
        yield from _alone(line, lines[number + 1] if number + 1 < len(lines) else ())


def could_be_name(word: Word) -> bool:
    if word.kind is Kind.ORDINARY:
        return word.text.istitle() and not word.opens_sentence and word.key not in STOP_WORDS | ROLES
    return word.is_strange or (word.kind is Kind.MOSTLY_WORD and word.key not in STOP_WORDS)


def name_end(line: Sequence[Word], stop: int) -> int:
    """Where a name that has reached `stop` ends: surnames, initials and particles carry it on."""
    limit = min(stop + 4, len(line))
    while stop < limit and (
        line[stop].gap in (" ", "-") or (line[stop].gap == ". " and len(line[stop - 1].key) == 1)
    ):
        word, following = line[stop], line[stop + 1 : stop + 2]
        is_initial = len(word.key) == 1 and word.key.isalpha() and (word.key not in "ai" or word.text == "A")
        if following and following[0].kind is Kind.CODE and len(word.key) <= 3 and word.kind is not Kind.NAME:
            break
        if is_initial or word.key in PARTICLES:
            if not (following and could_be_name(following[0])) and not (is_initial and word.is_capitalised):
                break
        elif not could_be_name(word) or (
            word.kind is Kind.MOSTLY_WORD
            and following
            and word.text.islower()
            and line[stop - 1].is_capitalised
        ):
            break
        stop += 1
    return stop


def _after_cue(line: Sequence[Word], index: int, cue: str) -> Iterator[Span]:
    word = line[index]
    if word.kind in (Kind.PLACEHOLDER, Kind.CODE, Kind.LINK) or word.key in _NOT_NAMES | TITLES:
        return
    if word.key in STOP_WORDS and not (word.text.istitle() and word.kind is Kind.MOSTLY_WORD):
        return
    if cue in ("perhaps", "employer"):
        if word.is_unusual:
            kind = "PERSON" if cue == "perhaps" else "ORG"
            stop = name_end(line, index + 1) if cue == "perhaps" else _phrase_end(line, index)
            yield Span(word.start, line[stop - 1].end, kind, sure=word.kind is Kind.NAME and cue == "perhaps")
        return
    stop = _phrase_end(line, index)
    is_whole_phrase = stop - index <= (4 if cue == "org" else 3)
    is_closed = (
        stop == len(line) or line[stop].key == "and" or line[stop].gap.strip() or line[stop].kind is Kind.CODE
    )
    is_stated = line[index - 1].key in ("is", "at", "for", "by") or ":" in word.gap or could_be_name(word)
    if not (is_whole_phrase and is_closed and is_stated):
        if not could_be_name(word):
            return
        stop = name_end(line, index + 1)
    is_sure = any(part.is_unusual for part in line[index:stop])
    yield Span(word.start, line[stop - 1].end, "ORG" if cue == "org" else "PERSON", is_sure)


def _phrase_end(line: Sequence[Word], start: int) -> int:
    stop = start + 1
    while stop < min(start + 5, len(line)) and line[stop].gap in (" ", "-", " & "):
        word = line[stop]
        is_trade = word.key in _TRADES or (
            word.key == "it" and any(w.key in _TRADES for w in line[stop + 1 : stop + 2])
        )
        if word.kind in (Kind.CODE, Kind.PLACEHOLDER) or (
            not is_trade and (word.key in STOP_WORDS or word.key in _NOT_NAMES)
        ):
            break
        stop += 1
    return stop


def _titled(line: Sequence[Word], index: int) -> Iterator[Span]:
    title = line[index]
    for word in line[index + 1 : index + 2]:
        if word.gap in (" ", ". ", ".") and (index == 0 or line[index - 1].kind is not Kind.CODE):
            is_capitalised = title.is_capitalised and word.text.istitle() and word.kind is not Kind.PRODUCT
            if word.is_unusual or (is_capitalised and word.key not in STOP_WORDS):
                yield Span(title.start, line[name_end(line, index + 2) - 1].end, "PERSON")


def _greeted(line: Sequence[Word], index: int) -> Iterator[Span]:
    for word in line[index : index + 1]:
        stop = name_end(line, index + 1)
        is_closed = stop == len(line) or line[stop].gap.strip()
        is_name = word.is_unusual or (word.is_capitalised and could_be_name(word))
        if word.gap in (" ", ", ") and is_closed and is_name and word.is_capitalised:
            yield Span(word.start, line[stop - 1].end, "PERSON", sure=word.kind is not Kind.ORDINARY)


def _company(line: Sequence[Word], index: int, text: str) -> Iterator[Span]:
    """The words that lead up to "Ltd" or "Technologies"."""
    ending = line[index]
    is_legal = ending.key in COMPANY_ENDINGS and ending.key not in ("limited", "co", "ag")
    is_alone = len(line) <= 5 and all(word.kind is Kind.PLACEHOLDER for word in line[index + 1 :])
    start = index
    while start > max(index - 4, 0) and line[start].gap in (
        " ",
        "-",
        " & ",
        ", " if start == index and is_legal else " ",
    ):
        word = line[start - 1]
        if word.kind in (Kind.CODE, Kind.PLACEHOLDER) or (
            word.key in STOP_WORDS and not (is_alone and word.key == "it")
        ):
            break
        if not (is_alone or could_be_name(word) or (is_legal and (start == index or word.is_capitalised))):
            break
        start -= 1
    words = line[start:index]
    is_named = any(word.is_strange for word in words) and (
        ending.is_capitalised or not words[0].is_capitalised
    )
    if (
        words
        and not (ending.key == "company" and index + 1 < len(line) and line[index + 1].key in ("name", "is"))
        and (is_legal or is_named or (is_alone and start == 0 and ending.text.islower() and len(line) <= 3))
    ):
        has_dot = is_legal and len(ending.key) <= 4 and text.startswith(".", ending.end)
        yield Span(
            words[0].start, ending.end + has_dot, "ORG", sure=is_legal and any(w.is_unusual for w in words)
        )


def _alone(line: Sequence[Word], following: Sequence[Word]) -> Iterator[Span]:
    """A line that holds little but a name: the answer to "Who am I speaking to?"."""
    rest = [w for w in line if w.key not in _FILLERS and w.kind not in (Kind.PLACEHOLDER, Kind.CODE)]
    if not 0 < len(rest) <= 4 or any(
        word.kind in (Kind.LINK, Kind.PRODUCT) or word.key in STOP_WORDS for word in rest
    ):
        return
    plain = [word for word in rest if word.kind is Kind.ORDINARY and len(word.key) > 1]
    has_name = any(word.is_unusual and len(word.key) > 2 for word in rest)
    # A name is usually asked for together with an account number, and that vouches for an everyday word.
    with_number = any(word.key == "ID" for word in (line[-1], *following[:1]))
    if has_name and len(plain) <= 1:
        is_name = not any(is_common(word.key) for word in plain) or (with_number and len(rest) == 2)
    else:
        is_name = with_number and len(rest) <= 2 and not any(is_common(word.key) for word in plain)
    if is_name:
        yield from (Span(word.start, word.end, "PERSON", sure=False) for word in rest)
