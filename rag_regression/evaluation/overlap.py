"""Whether a chunk holds a quotation, though markup differs and a window may cut through a word."""

import html
import re

from rag_regression.language.words import words

_NOT_A_LETTER = re.compile(r"[\W_]+")
_LINK_TARGET = re.compile(r"\]\([^()\s]*\)")
# About eight words: fewer at a window's edge are the spill from a neighbouring passage.
_LEAST_PIECE = 40
_NEARLY = 0.7


def letters(text: str) -> str:
    """The letters and digits alone, in lower case."""
    if "&" in text or "](" in text:
        text = _LINK_TARGET.sub("", html.unescape(text))
    return _NOT_A_LETTER.sub("", text.casefold())


def overlaps(quote: str, text: str) -> bool:
    """Whether the text holds the quotation, or begins or ends well inside it."""
    wanted, held = letters(quote), letters(text)
    if not wanted or not held:
        return False
    if wanted in held:
        return True
    least = min(_LEAST_PIECE, (len(wanted) + 1) // 2)
    # A chunker may put the title in front of each window.
    for piece in (held, letters(text.partition("\n")[2])):
        if len(piece) >= least and (piece in wanted or _runs_into(piece, wanted, least)):
            return True
        if len(piece) >= least and _runs_into(wanted, piece, least):
            return True
    return False


def nearly_holds(quote: str, text: str) -> bool:
    """Whether the text has the quotation but for a word or two: an edit of it, or a look-alike."""
    wanted, held = _triples(quote), _triples(text)
    return bool(wanted) and len(wanted & held) >= _NEARLY * len(wanted)


def _runs_into(first: str, second: str, least: int) -> bool:
    """Whether the end of `first` is the start of `second`, for `least` letters or more."""
    at = first.find(second[:least], max(0, len(first) - len(second)))
    while at >= 0:
        if second.startswith(first[at:]):
            return True
        at = first.find(second[:least], at + 1)
    return False


def _triples(text: str) -> set[tuple[str, ...]]:
    found = words(text)
    return set(zip(found, found[1:], found[2:], strict=False))
