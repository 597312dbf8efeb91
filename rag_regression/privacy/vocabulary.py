"""What the knowledge base and the settings show to be public."""

import re
from collections import Counter
from collections.abc import Iterable
from functools import lru_cache

from rag_regression.privacy.lexicon import Kind, NearWords, fold, kind_of
from rag_regression.privacy.spans import Span

_TERM = re.compile(r"[^\W_]+")
_HOST = re.compile(r"https?://([\w.-]+)")
# A name in fewer articles than this is more likely an example or an author than a product.
_PRODUCT_ARTICLES = 3
_PERSONAL_KINDS = (Kind.NAME, Kind.MOSTLY_NAME, Kind.MOSTLY_WORD)


class Vocabulary:
    def __init__(
        self, articles: Iterable[str] = (), headings: Iterable[str] = (), allowed_terms: Iterable[str] = ()
    ) -> None:
        folded = list(map(fold, articles))
        self._articles_with = Counter(term for article in folded for term in set(_TERM.findall(article)))
        self._products = {term for term, count in self._articles_with.items() if count >= _PRODUCT_ARTICLES}
        self._products.update(_TERM.findall(fold(" ".join(set(headings)))))
        self._near_products = NearWords(
            term for term in self._products if kind_of(term) not in _PERSONAL_KINDS
        )
        self._text = "\n".join(map(_plain, folded))
        self.hosts = frozenset(host.removeprefix("www.") for host in _HOST.findall(self._text))
        terms = sorted(filter(None, map(str.strip, allowed_terms)), key=len, reverse=True)
        # An allowed term is a whole word: "acme" does not reach into jo@acme.example.
        either = "|".join(map(re.escape, terms))
        self._allowed = (
            re.compile(rf"(?<![\w@])(?<!\w[./-])(?:{either})(?![\w@]|[.-]\w)", re.I) if terms else None
        )
        self.kind_of = lru_cache(maxsize=2**16)(self._kind_of)
        self.quotes = lru_cache(maxsize=4096)(self._quotes)

    def _kind_of(self, word: str) -> Kind:
        kind = kind_of(word)
        if kind in (Kind.ORDINARY, Kind.MOSTLY_WORD, Kind.PRODUCT):
            return kind
        if word in self._products:
            # Claude may be the product, and Peter the author of three articles.
            return Kind.MENTIONED if kind in _PERSONAL_KINDS else Kind.PRODUCT
        if kind in _PERSONAL_KINDS:
            return kind
        if len(word) >= 7 and self._near_products.has(word):
            return Kind.PRODUCT
        return Kind.MENTIONED if self.has_word(word) else kind

    def is_wording(self, word: str) -> bool:
        return self.has_word(word) or self.kind_of(word) in (Kind.ORDINARY, Kind.MOSTLY_WORD, Kind.PRODUCT)

    def has_word(self, word: str) -> bool:
        return word in self._articles_with

    def allowed_ranges(self, text: str) -> list[tuple[int, int]]:
        return [match.span() for match in self._allowed.finditer(text)] if self._allowed else []

    def publishes(self, span: Span, text: str) -> bool:
        """Whether the KB has the span's value. A name or a plain number must be among its words too."""
        value = text[span.start : span.end]
        if self.kind_of(fold(value).removeprefix("@")) is Kind.PRODUCT and value.startswith("@"):
            return True
        if not self.quotes(value):
            return False
        if span.type not in ("PERSON", "USERNAME", "SECRET") and not (span.sure and value.isdigit()):
            return True
        before = re.search(r"(?:\b\w++[^\w\n]++){0,2}\Z", text[max(span.start - 40, 0) : span.start])
        after = re.match(r"(?:[^\w\n]++\w++){0,2}", text[span.end : span.end + 40])
        sides = (before[0] if before else "", after[0] if after else "")
        return any(sides) and self.quotes(value.join(sides))

    def _quotes(self, fragment: str) -> bool:
        """Whether the KB has these very words, and not as part of longer ones."""
        wanted = _plain(fold(fragment))
        terms = _TERM.findall(wanted)
        if not terms or not all(map(self.has_word, terms)):
            return False
        start = self._text.find(wanted)
        while start >= 0:
            end = start + len(wanted)
            if not (self._text[start - 1 : start].isalnum() or self._text[end : end + 1].isalnum()):
                return True
            start = self._text.find(wanted, start + 1)
        return False


def _plain(text: str) -> str:
    """Without the emphasis and line breaks that a quotation of Markdown loses."""
    return " ".join(text.replace("*", "").replace("`", "").replace("’", "'").split())
