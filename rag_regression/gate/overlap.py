"""Whether a chunk holds a quotation, though markup differs and a window may cut through a word."""

import html
import re
from collections.abc import Sequence
from functools import lru_cache
from math import ceil

from rag_regression.text.words import words

_NOT_A_LETTER = re.compile(r"[\W_]+")
_LINK_TARGET = re.compile(r"\]\([^()\s]*\)")
# Under both, what lies at a window's edge is the spill from a neighbouring passage.
_LEAST_PIECE = 60
_LEAST_SHARE = 0.4
_NEARLY = 0.7
# An answer may quote a passage, or two short ones. It has not chosen if it repeats most of several.
_ECHOED_SHARE = 0.8
_FEWEST_ECHOED_PASSAGES = 3
_LONGEST_QUOTATION = 2500
_PIECE_LETTERS = 40
_PROMPT_MARKS = ("context", "question")


@lru_cache(maxsize=256)
def letters(text: str) -> str:
    """The letters and digits alone, in lower case."""
    if "&" in text or "](" in text:
        text = _LINK_TARGET.sub("", html.unescape(text))
    return _NOT_A_LETTER.sub("", text.casefold())


def overlaps(quote: str, text: str, article: str = "") -> bool | None:
    """Whether the text holds the quotation, or begins or ends well inside it.

    None if the shared words come twice in the text or its article, so that they may be a look-alike's.
    """
    wanted, held = letters(quote), letters(text)
    if not wanted or not held:
        return False
    if wanted in held:
        return True
    least = min(_LEAST_PIECE, ceil(_LEAST_SHARE * len(wanted)))
    # A chunker may put the title in front of each window.
    for window in (held, letters(text.partition("\n")[2])):
        if len(window) >= least:
            shared = (
                window if window in wanted else _joint(window, wanted, least) or _joint(wanted, window, least)
            )
            if shared:
                return None if max(held.count(shared), letters(article).count(shared)) > 1 else True
    return False


def nearly_holds(quote: str, text: str) -> bool:
    """Whether the text has the quotation but for a word or two: an edit of it, or a look-alike."""
    wanted, held = _triples(quote), _triples(text)
    return bool(wanted) and len(wanted & held) >= _NEARLY * len(wanted)


def _joint(first: str, second: str, least: int) -> str:
    """The end of `first` that is the start of `second`, if it has `least` letters or more."""
    at = first.find(second[:least], max(0, len(first) - len(second)))
    while at >= 0 and not second.startswith(first[at:]):
        at = first.find(second[:least], at + 1)
    return first[at:] if at >= 0 else ""


def _triples(text: str) -> set[tuple[str, ...]]:
    found = words(text)
    return set(zip(found, found[1:], found[2:], strict=False))


def is_echo(answer: str, question: str, passages: Sequence[str], prompt: str | None = None) -> bool:
    """Whether the answer repeats the prompt, or nearly all that was retrieved."""
    if len(answer) < min(map(len, passages), default=0) / 2:
        return False
    is_long = len(answer) >= _ECHOED_SHARE**2 * _shown(passages, prompt) / 2
    is_prompt = all(map(answer.casefold().__contains__, _PROMPT_MARKS)) and letters(question) in letters(
        answer
    )
    if not is_long and not is_prompt:
        return False
    said = letters(answer)
    copied = [
        text for text in passages if len(text) <= 2 * len(answer) and _share_in(text, said) >= _ECHOED_SHARE
    ]
    size = sum(map(len, copied))
    if copied and is_prompt:
        return True
    is_many = len(copied) >= _FEWEST_ECHOED_PASSAGES or size > _LONGEST_QUOTATION
    return is_many and size >= _ECHOED_SHARE * _shown(passages, prompt)


def _shown(passages: Sequence[str], prompt: str | None) -> int:
    retrieved = sum(map(len, passages))
    return min(len(prompt), retrieved) if prompt else retrieved


def _share_in(text: str, said: str) -> float:
    held = letters(text)
    pieces = [held[at : at + _PIECE_LETTERS] for at in range(0, len(held), _PIECE_LETTERS)]
    return sum(piece in said for piece in pieces) / len(pieces) if pieces else 0.0
