"""The few sentences of a long text that bear on a statement, since the model's time goes by length."""

import math
from collections import Counter
from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

from rag_regression.inference.entailment import Inference, infer
from rag_regression.text.claims import Claim, is_heading, leans_on_previous, plain
from rag_regression.text.idf import idf_weights
from rag_regression.text.negation import is_negator
from rag_regression.text.quantities import conflicts, in_same_units, quantities
from rag_regression.text.sentences import sentences
from rag_regression.text.terms import phrases, terms
from rag_regression.text.words import NAME, words

_PREMISE_WORDS = 60
_WIDE_PREMISE_WORDS = 100
_PIECE_WORDS = 60
_TITLE_WORDS = 14
_SHORT_SECTION_WORDS = 200


class _Line(NamedTuple):
    text: str
    terms: list[str]
    # The lines without which this one may be misread: a title, a lead-in, or what "it" refers to.
    context: tuple[int, ...]


class Passages:
    def __init__(self, passages: Sequence[str]) -> None:
        self._lines: list[_Line] = []
        self._titles: set[int] = set()
        for passage in passages:
            self._add(passage)
        self.text = " ".join(line.text for line in self._lines)
        self.is_short = len(self.text.split()) <= _PREMISE_WORDS
        self.terms = Counter(term for line in self._lines for term in set(line.terms))

    def _add(self, passage: str) -> None:
        title: tuple[int, ...] = ()
        heading: tuple[int, ...] = ()
        first = len(self._lines)
        for sentence in sentences(passage):
            spoken = plain(sentence).split()
            for start in range(0, len(spoken), _PIECE_WORDS):
                text, here = " ".join(spoken[start : start + _PIECE_WORDS]), len(self._lines)
                before = (here - 1,) if here > first and (start or leans_on_previous(text)) else ()
                self._lines.append(_Line(text, terms(text), (*title, *heading, *before)))
                if here == first and len(spoken) <= _TITLE_WORDS and text[-1] not in ".!":
                    title = (here,)
                    self._titles.add(here)
                elif is_heading(sentence):
                    heading = (here,)

    def quotes(self, claim: Claim) -> bool:
        """Whether the claim is a whole sentence of the text, and is said there of the same thing."""
        wanted = plain(claim.sentence).rstrip(".")
        for number, line in enumerate(self._lines):
            if line.text.rstrip(".") == wanted:
                nearby = {*line.context, max(0, number - 1), number}
                known = {term for place in nearby for term in self._lines[place].terms}
                if known.issuperset(terms(claim.context)):
                    return True
        return False

    def premise(self, statement: str) -> str:
        """The sentences that together cover most of the statement's rarer words, in their own order."""
        return self._join(self._covering(statement))

    def infer(self, statement: str, model: str, *, widely: bool = False) -> Inference:
        """From the sentences that cover the statement, or `widely` from their nearest neighbours too."""
        chosen = set(core := self._covering(statement))
        places = range(len(self._lines) if widely else 0)
        for number in sorted(places, key=lambda n: min(abs(n - each) for each in core)):
            if len(self._join({*chosen, number}).split()) > _WIDE_PREMISE_WORDS:
                break
            chosen.add(number)
        premise = self._join(chosen)
        return infer(model, premise, in_same_units(statement, premise))

    def about(self, text: str) -> str:
        """All of a short section, and of a long one the sentences that bear on the text."""
        if len(self.text.split()) <= _SHORT_SECTION_WORDS:
            return self.text
        return self._join({number for sentence in sentences(text)[:8] for number in self._covering(sentence)})

    def nearest(self, statement: str) -> tuple[str, float]:
        """The sentence with most of the statement's terms, and their share."""
        said = set(terms(statement))
        line = max(
            self._lines, key=lambda line: len(said.intersection(line.terms)), default=_Line("", [], ())
        )
        return line.text, len(said.intersection(line.terms)) / max(1, len(said))

    def opposes(self, statement: str) -> bool:
        """Whether just one of it and the nearest sentence is negated, or they give different amounts."""
        nearest = self.nearest(statement)[0]
        negated = {any(map(is_negator, words(text))) for text in (statement, nearest)}
        return len(negated) > 1 or conflicts(quantities(statement), quantities(nearest))

    def _covering(self, statement: str) -> set[int]:
        if self.is_short:
            return set(range(len(self._lines)))
        said = terms(statement)
        pairs = set(phrases(said))
        weight = idf_weights(filter(self.terms.__contains__, said), self.terms, len(self._lines))
        shared = [
            (set(line.terms) & weight.keys(), len(pairs.intersection(phrases(line.terms))))
            for line in self._lines
        ]
        chosen: set[int] = set()
        covered: set[str] = set()

        def gain(number: int) -> float:
            common, common_pairs = shared[number]
            fresh = math.fsum(weight[term] * (0.2 if term in covered else 1) for term in common)
            return fresh + 0.5 * common_pairs

        waiting = [number for number, (common, _) in enumerate(shared) if common] or [0]
        for _ in range(min(len(waiting), 6)):
            waiting.remove(best := max(waiting, key=gain))
            wider = {*chosen, best, *self._lines[best].context}
            # One more word is mostly shared by chance, unless it is a number or has the same neighbour.
            fresh, own_pairs = shared[best][0] - covered, pairs.intersection(phrases(self._lines[best].terms))
            is_telling = (one[0].isdecimal() or one in " ".join(own_pairs).split() for one in fresh)
            adds_little = len(fresh) < 2 and not any(is_telling)
            if chosen and (adds_little or len(self._join(wider).split()) > _PREMISE_WORDS):
                continue
            chosen = wider
            covered.update(*(self._lines[number].terms for number in wider))
            if covered.issuperset(said):
                break
        return chosen - self._idle_titles(statement, chosen)

    def _idle_titles(self, statement: str, chosen: set[int]) -> set[int]:
        """A title matters if it has a word of the statement, or may show that a name is another's."""
        titles = chosen & self._titles
        missing = set(terms(statement)).difference(*(self._lines[number].terms for number in chosen - titles))
        if titles == chosen or not missing.isdisjoint(terms(" ".join(NAME.findall(statement)))):
            return set()
        return {number for number in titles if missing.isdisjoint(self._lines[number].terms)}

    def windows(self) -> list[str]:
        """The whole text in overlapping runs of sentences."""
        found, start = [], 0
        for end in range(1, len(self._lines) + 1):
            if end == len(self._lines) or len(self._join(range(start, end + 1)).split()) > _PREMISE_WORDS:
                found.append(self._join(range(start, end)))
                start = max(start + 1, end - 1)
        return found

    def _join(self, numbers: set[int] | range) -> str:
        texts = (self._lines[number].text for number in sorted(numbers))
        return " ".join(text if text[-1] in ".!?:;," else f"{text}." for text in texts)


@lru_cache(maxsize=64)
def passages_of(passages: tuple[str, ...]) -> Passages:
    return Passages(passages)
