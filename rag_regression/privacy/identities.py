"""Finding the people and organisations that a ticket is known to involve."""

import re
from collections.abc import Iterable, Iterator
from functools import lru_cache

from rag_regression.privacy.lexicon import Kind, fold, is_common
from rag_regression.privacy.passage import Passage, word_set
from rag_regression.privacy.spans import Span
from rag_regression.privacy.vocabulary import Vocabulary

_TERM = re.compile(r"(?:[^\W_]|[\u0300-\u036f])++")
_LONGEST_NAME = 8
ROLES = word_set(
    """support team customer customers agent user users admin administrator service services help helpdesk
    desk bot assistant system anonymous unknown guest visitor none null test the of and info sales billing
    contact noreply no reply office mail email all everyone there folks guys staff care success  manager owner
    n a"""
)
COMPANY_ENDINGS = word_set(
    "inc incorporated llc llp ltd limited plc gmbh corp corporation co pvt pty bv ag sarl srl"
)


class Identities:
    """Matches each name whole, in any case and with any punctuation, and optionally by its parts."""

    def __init__(self, identities: Iterable[str], vocabulary: Vocabulary, *, parts: bool = True) -> None:
        self._vocabulary = vocabulary
        self._types: dict[tuple[str, ...], str] = {}
        # Names that are everyday words too, such as Will: only the capital gives them away.
        self._capitalised: set[str] = set()
        for identity in identities:
            self._add(identity, parts)
        self._first_terms = {terms[0] for terms in self._types}

    def __call__(self, passage: Passage) -> Iterator[Span]:
        return self.find(passage.text)

    def find(self, text: str) -> Iterator[Span]:
        matches = list(_TERM.finditer(text))
        terms = [fold(match[0]) for match in matches]
        for index, (term, match) in enumerate(zip(terms, matches, strict=True)):
            if term in self._capitalised and match[0].istitle() and not _is_verb(text, match):
                yield Span(*match.span(), "PERSON")
            if term in self._first_terms:
                for stop in range(min(index + _LONGEST_NAME, len(terms)), index, -1):
                    if kind := self._types.get(tuple(terms[index:stop])):
                        yield Span(match.start(), matches[stop - 1].end(), kind)
                        break

    def _add(self, identity: str, parts: bool) -> None:
        terms = tuple(_TERM.findall(fold(identity)))[:_LONGEST_NAME]
        if "@" in identity and terms:
            self._types[terms] = "EMAIL"
            if parts:
                self._add(identity.partition("@")[0], parts)
            return
        if all(term in ROLES or term.isdigit() or self._is_product(term) for term in terms):
            return
        kind = self._type_of(terms)
        if len(terms) > 1:
            self._types.setdefault(terms, kind)
            if not is_common("".join(terms)):
                self._types.setdefault(("".join(terms),), kind)
            if kind == "PERSON":
                self._types.setdefault((*terms[1:], terms[0]), kind)
        for term in terms if parts or len(terms) == 1 else ():
            if len(term) < 2 or term.isdigit() or term in ROLES | COMPANY_ENDINGS or self._is_product(term):
                continue
            if not (is_common(term) or self._vocabulary.kind_of(term) is Kind.ORDINARY):
                self._types.setdefault((term,), kind)
            elif parts and (kind == "PERSON" or len(terms) == 1):
                self._capitalised.add(term)

    def _is_product(self, term: str) -> bool:
        return self._vocabulary.kind_of(term) is Kind.PRODUCT

    def _type_of(self, terms: tuple[str, ...]) -> str:
        last = terms[-1]
        is_trade = len(terms) > 1 and self._vocabulary.kind_of(last) in (Kind.ORDINARY, Kind.PRODUCT)
        return "ORG" if last in COMPANY_ENDINGS or is_trade else "PERSON"


@lru_cache(maxsize=1)
def whole_names(identities: tuple[str, ...], vocabulary: Vocabulary) -> Identities:
    """Among thousands of customers, some first name or surname is nearly every capitalised word."""
    return Identities(identities, vocabulary, parts=False)


def _is_verb(text: str, match: re.Match[str]) -> bool:
    """As in "Will you" and "Mark the message", at the start of a sentence."""
    before, after = text[max(match.start() - 2, 0) : match.start()], text[match.end() : match.end() + 7]
    is_first = not re.fullmatch(r"[\w,] ", before)
    return is_first and bool(re.match(r" (?:i|you|we|it|the|this|that|my|as|all)\b", after, re.I))
