"""Names, companies and places in running text, by a token classifier that reads only around doubtful words."""

from collections.abc import Iterator, Sequence
from functools import lru_cache

import numpy as np

from rag_regression.errors import UserError
from rag_regression.inference.encoders import load_encoder
from rag_regression.language.words import STOP_WORDS
from rag_regression.privacy.lexicon import Kind
from rag_regression.privacy.names import TITLES, could_be_name, name_end
from rag_regression.privacy.passage import Passage, Word
from rag_regression.privacy.spans import Span

_TYPES = ("PERSON", "ORG", "LOCATION")
_LABEL_STEMS = (("PER", "NAME"), ("ORG", "COMPANY"), ("LOC", "GPE", "CITY"))
_CONTEXT_WORDS, _WINDOW_WORDS, _WORD_PIECES = 6, 48, 8
# How likely the model must find it that a word names something, by what the dictionary says of the word.
_THRESHOLDS = {
    Kind.NAME: 0.02,
    Kind.UNKNOWN: 0.05,
    Kind.MOSTLY_NAME: 0.1,
    Kind.TYPO: 0.3,
    Kind.MOSTLY_WORD: 0.3,
    Kind.ORDINARY: 0.5,
}
_SURE = 0.9
_STAND_INS = {"PERSON": "John", "ORG": "Acme", "LOCATION": "London", "ADDRESS": "London"}

Odds = tuple[float, ...]


class Tagger:
    def __init__(self, model: str) -> None:
        self._encoder = load_encoder(model)
        labels = [label.upper() for label in self._encoder.labels]
        self._label_types = np.array(
            [[any(stem in label for stem in stems) for stems in _LABEL_STEMS] for label in labels], np.float32
        )
        if not self._label_types[:, 0].any():
            raise UserError(
                f"The model '{model}' has no label for people, such as B-PER. "
                "Name a token classifier for named entities in [privacy] model."
            )
        self._opening, self._closing = self._encoder.tokenizer.encode("").ids
        self._pieces = lru_cache(maxsize=2**15)(self._encode)
        self._odds = lru_cache(maxsize=2**12)(self._classify)

    def __call__(self, passage: Passage) -> Iterator[Span]:
        for line in passage.lines:
            for start, stop in _windows(line):
                words = line[start:stop]
                odds = self._odds(tuple((word.gap.strip()[-2:], _as_read(word)) for word in words))
                yield from _spans(words, odds)

    def _encode(self, text: str) -> list[int]:
        return list(self._encoder.tokenizer.encode(text[:60]).ids[1:-1][:_WORD_PIECES]) if text else []

    def _classify(self, words: tuple[tuple[str, str], ...]) -> list[Odds]:
        ids, places = [self._opening], []
        for gap, word in words:
            ids += self._pieces(gap)
            places.append(len(ids))
            ids += self._pieces(word)
        logits = self._encoder.logits([*ids, self._closing])[places]
        odds = np.exp(logits - logits.max(axis=1, keepdims=True))
        return list(map(tuple, (odds / odds.sum(axis=1, keepdims=True) @ self._label_types).tolist()))


def _as_read(word: Word) -> str:
    if word.kind is Kind.PLACEHOLDER:
        return _STAND_INS.get(word.key, "it")
    return "link" if word.kind is Kind.LINK else word.text


def _is_doubtful(word: Word) -> bool:
    if word.kind is Kind.ORDINARY:
        return could_be_name(word)
    if word.kind is Kind.TYPO:
        return True
    if word.kind is Kind.MOSTLY_WORD:
        return word.key not in STOP_WORDS and word.is_capitalised
    return word.is_unusual


def _windows(line: Sequence[Word]) -> Iterator[tuple[int, int]]:
    start = stop = 0
    for index, word in enumerate(line):
        if _is_doubtful(word):
            if index - _CONTEXT_WORDS > stop or index + _CONTEXT_WORDS - start >= _WINDOW_WORDS:
                if stop:
                    yield start, stop
                start = max(index - _CONTEXT_WORDS, 0)
            stop = min(index + _CONTEXT_WORDS + 1, len(line))
    if stop:
        yield start, stop


def _spans(words: Sequence[Word], odds: Sequence[Odds]) -> Iterator[Span]:
    for index, (word, by_type) in enumerate(zip(words, odds, strict=True)):
        if (word.key in STOP_WORDS and not word.text.istitle()) or sum(by_type) < _THRESHOLDS.get(word.kind, 2):
            continue
        kind = _TYPES[by_type.index(max(by_type))]
        if word.kind in (Kind.ORDINARY, Kind.MOSTLY_WORD) and kind != "PERSON":
            near = words[max(index - 2, 0) : index + 3]
            if not any(other.is_unusual for other in near):
                continue
        start = index - 1 if index and words[index - 1].key in TITLES else index
        stop = name_end(words, index + 1) if kind == "PERSON" else index + 1
        is_sure = by_type[0] >= _SURE and word.is_unusual
        yield Span(words[start].start, words[stop - 1].end, kind, is_sure)
