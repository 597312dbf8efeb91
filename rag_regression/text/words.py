"""Words, and which of them carry no subject."""

import re

# Inner dots, hyphens and apostrophes stay, so that "115.2", "0x800-ccc" and "don't" are one word each.
_WORD = re.compile(r"\w+(?:['.\-]\w+)*")
# A capitalised word that does not open its sentence.
NAME = re.compile(r"(?<=[\w,] )[A-Z]\w+")

STOP_WORDS = frozenset(
    """a about after again all also am an and any are as at be because been before being both but by can
    could did do does doing for from had has have having he hello her here hi him his how i i'd i'll i'm i've
    if in into is it it's its just me my of on or our ours please she should so some such than thank thanks
    that that's the their them then there these they this those to too us very was we we're we've were what
    when where which while who whom why will with would you you're your yours""".split()  # noqa: SIM905
)


def words(text: str) -> list[str]:
    """The text's words in order, case-folded."""
    return _WORD.findall(text.casefold().replace("’", "'"))


def content_words(text: str) -> list[str]:
    """The words that say what the text is about. Negations count among them."""
    return [word for word in words(text) if word not in STOP_WORDS]
