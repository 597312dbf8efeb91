"""Names, companies and places in running text, by a token classifier that reads only around doubtful words."""

from collections.abc import Iterator, Sequence
from functools import lru_cache

import numpy as np

from rag_regression.errors import UserError
from rag_regression.inference.encoders import load_encoder
from rag_regression.language.words import STOP_WORDS
from rag_regression.privacy.finders.names import MONTHS, TITLES, could_be_name, name_end
from rag_regression.privacy.identities import ROLES
from rag_regression.privacy.lexicon import Kind, is_common
from rag_regression.privacy.passage import Passage, Word, word_set
from rag_regression.privacy.spans import Span

_LABEL_STEMS = (("PER", "NAME"), ("ORG", "COMPANY"), ("LOC", "GPE", "CITY"), ("MISC", "NORP"))
_CONTEXT_WORDS, _WINDOW_WORDS, _WORD_PIECES = 10, 48, 8
# By what the dictionary says of a word: how likely the model must find it to be a person, or else a company
# or a place. The model is so confident that one chance in a hundred already marks a strange word out.
_THRESHOLDS = {
    Kind.NAME: (0.0, 0.0),
    Kind.MOSTLY_NAME: (0.01, 0.3),
    Kind.UNKNOWN: (0.01, 0.8),
    Kind.TYPO: (0.1, 0.9),
    Kind.MOSTLY_WORD: (0.3, 0.5),
    Kind.MENTIONED: (0.9, 2),
    Kind.ORDINARY: (0.3, 0.7),
}
_DETERMINERS = word_set("a an the my our your their its this that these those any some no each every")
_INFLECTED = ("ing", "ed", "ly", "ion", "ions", "ment", "ments", "able", "ive", "ous", "ful", "ness", "ity")
_SURE, _NEVER = 0.9, 2.0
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


def _is_doubtful(line: Sequence[Word], index: int) -> bool:
    word = line[index]
    if word.is_strange:
        return True
    if word.kind not in (Kind.ORDINARY, Kind.MOSTLY_WORD) or word.key in STOP_WORDS:
        return False
    if word.is_capitalised and could_be_name(word):
        return True
    # Everyday words are names too, but not after "the" or "my".
    is_rare = not (is_common(word.key) or word.key.endswith(_INFLECTED))
    is_bare = not any(before.key in _DETERMINERS for before in line[max(index - 3, 0) : index])
    return is_bare and (is_rare or word.kind is Kind.MOSTLY_WORD)


def _windows(line: Sequence[Word]) -> Iterator[tuple[int, int]]:
    start = stop = 0
    for index in range(len(line)):
        if _is_doubtful(line, index):
            if index - _CONTEXT_WORDS > stop or index + _CONTEXT_WORDS - start >= _WINDOW_WORDS:
                if stop:
                    yield start, stop
                start = max(index - _CONTEXT_WORDS, 0)
            stop = min(index + _CONTEXT_WORDS + 1, len(line))
    if stop:
        yield start, stop


def _spans(words: Sequence[Word], odds: Sequence[Odds]) -> Iterator[Span]:
    for index, (word, (person, company, place, other)) in enumerate(zip(words, odds, strict=True)):
        for_person, for_others = _thresholds(word, near=words[max(index - 2, 0) : index + 3])
        if other > 0.5 and person < 0.02:
            # A nationality, a holiday or a product.
            continue
        if company + place >= for_others and max(company, place) > max(person, 0.1):
            yield Span(word.start, word.end, "ORG" if company > place else "LOCATION", sure=False)
        elif person >= for_person:
            start = index - 1 if index and words[index - 1].key in TITLES else index
            stop = name_end(words, index + 1) if person > 0.1 else index + 1
            while stop > index + 1 and not words[stop - 1].is_strange and sum(odds[stop - 1]) < 0.01:
                stop -= 1
            if (
                stop < len(words)
                and words[stop].kind is Kind.PRODUCT
                and words[stop].gap == " "
                and odds[stop][0] > _SURE
            ):
                stop += 1
            # The model is as confident of a typing slip as of a name, so it needs a second sign.
            is_backed = word.kind is not Kind.UNKNOWN or word.text.istitle() or stop > index + 1
            is_sure = person >= _SURE and word.is_unusual and is_backed
            yield Span(words[start].start, words[stop - 1].end, "PERSON", is_sure)


def _thresholds(word: Word, near: Sequence[Word]) -> tuple[float, float]:
    is_date = word.key in MONTHS and any(other.kind is Kind.CODE for other in near)
    is_plain = word.key in ROLES or (word.key in STOP_WORDS and not word.text.istitle())
    if word.kind not in _THRESHOLDS or is_date or is_plain:
        return _NEVER, _NEVER
    for_person, for_others = _THRESHOLDS[word.kind]
    stands_out = word.text.istitle() and not word.opens_sentence
    if len(word.key) <= 2 or word.key in MONTHS or (word.kind is Kind.ORDINARY and is_common(word.key)):
        for_person = 0.7
    elif word.is_unusual and stands_out:
        for_person /= 10
    if not any(other.is_strange for other in near):
        for_others = _SURE if stands_out else _NEVER
    return for_person, for_others
