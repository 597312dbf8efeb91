"""A text read once into lines of classified words, for every recognizer to share."""

import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass

from rag_regression.privacy.lexicon import Kind, fold, kind_of
from rag_regression.privacy.placeholders import PLACEHOLDER
from rag_regression.privacy.spans import Span
from rag_regression.privacy.vocabulary import Vocabulary

_TOP_LEVEL_DOMAINS = (
    "com|net|org|edu|gov|io|co|biz|info|example|test|local|internal|corp|lan|intranet|eu|uk|de|fr|nl|ca|au|nz|ch"
    "|es|se|dk|fi|br|za|ru|jp|cn|ie|cz|hu|xyz|cloud"
)
LINK = re.compile(
    r"(?<![\w@.-])(?:(?:[a-z]{2,10}://|www\.)[^\s<>\"'`|)\]]"
    rf"|(?:[a-z0-9-]{{1,63}}+\.){{1,6}}(?:{_TOP_LEVEL_DOMAINS})(?![\w@-]|\.\w))"
    rf"(?:{PLACEHOLDER.pattern}|[^\s<>\"'`|)\]])*+",
    re.I,
)
_LETTER = r"(?:[^\W_]|[\u0300-\u036f\u00ad\u200b-\u200d\ufeff])"
_WORD = re.compile(
    rf"(?P<placeholder>{PLACEHOLDER.pattern})|(?P<link>(?i:{LINK.pattern}))"
    rf"|[^\W_]{_LETTER}*+(?:'(?![sS]\b){_LETTER}++|(?<=\d)[.,:/]\d{_LETTER}*+)*+"
)
_PROGRAM_FILE = re.compile(r"\.(?:dll|exe|sys|drv|so|dylib|jsm?|mjs|py|cpp|jar)\b", re.I)
# One character for one, so that offsets hold.
_PLAIN = str.maketrans(
    dict.fromkeys("\t\r\u00a0\u2007\u2009\u202f\u3000", " ")
    | dict.fromkeys("‐‑‒–−", "-")
    | dict.fromkeys("’‘ʼ", "'")
    | dict.fromkeys("“”", '"')
    | {chr(wide): chr(wide - 0xFEE0) for wide in range(0xFF01, 0xFF5F) if chr(wide) not in "［］"}
)


@dataclass(slots=True)
class Word:
    start: int
    end: int
    text: str
    # The text folded; for a placeholder, its type.
    key: str
    kind: Kind
    # What lies between the word before and this one.
    gap: str

    @property
    def is_capitalised(self) -> bool:
        return self.text[0].isupper()

    @property
    def opens_sentence(self) -> bool:
        return self.start == len(self.gap) or any(mark in self.gap for mark in '\n.!?:"(>*')

    @property
    def is_unusual(self) -> bool:
        """No everyday word, so perhaps a name."""
        return self.kind in (Kind.NAME, Kind.MOSTLY_NAME, Kind.UNKNOWN)

    @property
    def is_strange(self) -> bool:
        """Unusual, or one of the misspellings and rare KB words that now and then turn out to be names."""
        return self.is_unusual or self.kind in (Kind.TYPO, Kind.MENTIONED)


class Passage:
    def __init__(self, text: str, vocabulary: Vocabulary, *, wants_guesses: bool = True) -> None:
        self.text = (
            text if text.isascii() and "\r" not in text and "\t" not in text else text.translate(_PLAIN)
        )
        self.vocabulary = vocabulary
        # False in an audit, where a dear finder may skip what could only be a guess.
        self.wants_guesses = wants_guesses
        self.words: list[Word] = []
        self.lines: list[list[Word]] = []
        end = 0
        for match in _WORD.finditer(self.text):
            word = Word(*match.span(), match[0], *self._classify(match), gap=self.text[end : match.start()])
            if not self.lines or "\n" in word.gap:
                self.lines.append([])
            self.lines[-1].append(word)
            self.words.append(word)
            end = word.end

    def _classify(self, match: re.Match[str]) -> tuple[str, Kind]:
        if match["placeholder"]:
            return match[2], Kind.PLACEHOLDER
        key = fold(match[0])
        if match["link"]:
            return key, Kind.LINK
        if not key.isalpha() and any(map(str.isdigit, key)):
            return key, Kind.CODE
        kind = self.vocabulary.kind_of(key)
        is_technical = kind in (Kind.UNKNOWN, Kind.TYPO) and (
            _is_identifier(match[0]) or _PROGRAM_FILE.match(self.text, match.end())
        )
        return key, Kind.PRODUCT if is_technical else kind


def _is_identifier(word: str) -> bool:
    """As in "OutOfMemory" and "hasSSE", which fill the logs that customers paste."""
    parts = re.findall("[A-Z]?[a-z]+|[A-Z]+(?![a-z])", word)
    return (
        word.isascii()
        and len(parts) > 1
        and all(part.isupper() or kind_of(part.lower()) is Kind.ORDINARY for part in parts)
    )


Finder = Callable[[Passage], Iterable[Span]]


def word_set(words: str) -> frozenset[str]:
    return frozenset(words.split())
