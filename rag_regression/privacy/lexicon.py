"""What a dictionary says of a word: ordinary, a proper name, both or neither."""

import gzip
import re
import unicodedata
from collections.abc import Iterable
from enum import Enum, auto
from functools import cache, lru_cache
from itertools import chain
from pathlib import Path

_FOLDER = Path(__file__).with_name("words")
# SCOWL sizes: about 4,000, 12,000 and 50,000 words.
_COMMONEST, _COMMON, _FAMILIAR = 10, 20, 35
# What people in a hurry run into the next word or the last.
_CHATTER = re.compile(
    r"^(?:thanks?|okay|ok|yes|yeah|sure|hii?|hai|hello|good|nothing|please|no(?=th)|my)|(?:thanks?|bye|please)$"
)
_ALSO_SURNAMES = frozenset(
    {"dell", "cox", "juno", "frontier", "virgin", "ford", "lotus", "trojan", "mercedes", "jenkins"}
)
_DRAWN_OUT = re.compile(r"(.)\1{2,}")


class Kind(Enum):
    ORDINARY = auto()  # refund
    MOSTLY_WORD = auto()  # mark, rose
    MOSTLY_NAME = auto()  # robin, peter
    NAME = auto()  # kevin, texas
    TYPO = auto()  # refnud, thanksbye
    UNKNOWN = auto()
    PRODUCT = auto()  # gmail, or a word that the KB uses often or in a heading
    MENTIONED = auto()  # in an article or two: a feature, or the person in an example
    CODE = auto()  # has a digit
    LINK = auto()
    PLACEHOLDER = auto()


class NearWords:
    """Everything one slip from these words: a letter lost, added, changed or swapped."""

    def __init__(self, words: Iterable[str]) -> None:
        self._spellings = frozenset(chain.from_iterable(map(self._less_a_letter, words)))

    def has(self, word: str) -> bool:
        return not self._spellings.isdisjoint(self._less_a_letter(word))

    @staticmethod
    def _less_a_letter(word: str) -> list[str]:
        return [word[:cut] + word[cut + 1 :] for cut in range(len(word) + 1)] if len(word) <= 24 else []


class Slips:
    """The slips of a fast typist, which seldom turn a word into a name: a letter lost, doubled or swapped."""

    def __init__(self, words: Iterable[str]) -> None:
        self._spellings = frozenset(
            spelling
            for word in words
            for at in range(1, len(word))
            for spelling in (
                word[:at] + word[at + 1 :],
                word[:at] + word[at - 1 :],
                word[:at] + word[at + 1 : at + 2] + word[at] + word[at + 2 :],
            )
        )

    def has(self, word: str) -> bool:
        return word in self._spellings


def fold(text: str) -> str:
    """Without case, accents or invisible characters."""
    if text.isascii():
        return text.lower()
    letters = unicodedata.normalize("NFKD", text.casefold())
    return "".join(c for c in letters if unicodedata.category(c) not in ("Mn", "Cf"))


@lru_cache(maxsize=2**16)
def kind_of(word: str) -> Kind:
    """The kind of a folded word without digits."""
    sizes, names, support = _dictionary()
    size = sizes.get(word)
    if word in _ALSO_SURNAMES:
        return Kind.MENTIONED
    if word in products() or (word.endswith("s") and len(word) > 4 and word[:-1] in products() and not size):
        return Kind.PRODUCT
    if word in support or (len(word) == 1 and word.isascii()):
        return Kind.PRODUCT if size is None and len(word) > 2 else Kind.ORDINARY
    if word in names:
        return Kind.NAME if size is None else Kind.MOSTLY_WORD if size <= _COMMON else Kind.MOSTLY_NAME
    if size is not None or _is_slang(word):
        return Kind.ORDINARY
    return Kind.TYPO if _is_misspelt(word) or _is_run_together(word) else Kind.UNKNOWN


def is_common(word: str) -> bool:
    sizes, _, support = _dictionary()
    return word in support or word in products() or sizes.get(word, 99) <= _COMMON


def is_familiar(word: str) -> bool:
    return is_common(word) or _dictionary()[0].get(word, 99) <= _FAMILIAR


def is_commonest(word: str) -> bool:
    return _dictionary()[0].get(word) == _COMMONEST


def is_rare(word: str) -> bool:
    return word in _dictionary()[0] and not is_common(word)


def starts_a_word(word: str) -> bool:
    """As "intro" and "calc" do, which people clip."""
    return word in _word_starts()


@cache
def _word_starts() -> frozenset[str]:
    common = (word for word, size in _dictionary()[0].items() if size <= _COMMON)
    return frozenset(word[:cut] for word in common for cut in range(4, len(word) - 2))


def _is_slang(word: str) -> bool:
    """As in "okthanks", "sooo" and "nothin"."""
    spellings = [_DRAWN_OUT.sub(letters, word) for letters in (r"\1", r"\1\1")]
    rest = _CHATTER.sub("", word, count=1)
    if is_commonest(rest) or (is_common(rest) and rest not in _dictionary()[1]):
        return True
    return any(is_familiar(spelling) for spelling in spellings) or (
        len(word) > 5 and word.endswith("in") and is_familiar(word + "g")
    )


def _is_misspelt(word: str) -> bool:
    """Nearly every short name is one slip from some word, so short words do not count."""
    if len(word) == 5:
        swaps = (word[:at] + word[at + 1] + word[at] + word[at + 2 :] for at in range(1, 4))
        return any(map(is_common, swaps)) or _slips_of_commonest().has(word)
    return len(word) > 5 and _near_common_words().has(word)


def _is_run_together(word: str) -> bool:
    return 5 <= len(word) <= 24 and any(
        is_common(word[:cut]) and is_common(word[cut:]) and word[cut:] not in _dictionary()[1]
        for cut in range(2, len(word) - 2)
    )


@cache
def _slips_of_commonest() -> Slips:
    return Slips(word for word, size in _dictionary()[0].items() if size == _COMMONEST and len(word) < 7)


@cache
def _near_common_words() -> NearWords:
    return NearWords(word for word, size in _dictionary()[0].items() if size <= _COMMON and len(word) > 4)


@cache
def _dictionary() -> tuple[dict[str, int], frozenset[str], frozenset[str]]:
    sizes: dict[str, int] = {}
    *lines, names = gzip.decompress((_FOLDER / "english.txt.gz").read_bytes()).decode().splitlines()
    for size, *words in map(str.split, lines):
        sizes |= dict.fromkeys(words, int(size))
    return sizes, frozenset(names.split()), _word_list("support.txt")


@cache
def products() -> frozenset[str]:
    return _word_list("products.txt")


def _word_list(name: str) -> frozenset[str]:
    lines = (_FOLDER / name).read_text(encoding="utf-8").splitlines()
    return frozenset(word for line in lines if not line.startswith("#") for word in line.split())
