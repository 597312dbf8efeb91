"""What the knowledge base and the settings show to be public."""

import re
from collections import Counter
from collections.abc import Iterable
from functools import lru_cache

from rag_regression.privacy.lexicon import Kind, fold, kind_of
from rag_regression.privacy.spans import Span

_TERM = re.compile(r"[^\W_]+")
_HOST = re.compile(r"https?://([\w.-]+)")
# A name in fewer articles than this is more likely an example or an author than a product.
_PRODUCT_ARTICLES = 3
_PERSONAL_KINDS = (Kind.NAME, Kind.MOSTLY_NAME, Kind.MOSTLY_WORD)


class Vocabulary:
    def __init__(self, articles: Iterable[str] = (), allowed_terms: Iterable[str] = ()) -> None:
        folded = list(map(fold, articles))
        self._articles_with = Counter(term for article in folded for term in set(_TERM.findall(article)))
        self._text = "\n".join(map(_plain, folded))
        self.hosts = frozenset(host.removeprefix("www.") for host in _HOST.findall(self._text))
        terms = sorted(filter(None, map(str.strip, allowed_terms)), key=len, reverse=True)
        # An allowed term is a whole word: "acme" does not reach into jo@acme.example.
        either = "|".join(map(re.escape, terms))
        self._allowed = (
            re.compile(rf"(?<![\w@])(?<!\w[./-])(?:{either})(?![\w@]|[.-]\w)", re.I) if terms else None
        )
        self.quotes = lru_cache(maxsize=4096)(self._quotes)

    def kind_of(self, word: str) -> Kind:
        kind, articles = kind_of(word), self._articles_with[word]
        if kind is Kind.ORDINARY or articles < (_PRODUCT_ARTICLES if kind in _PERSONAL_KINDS else 1):
            return kind
        return kind if kind is Kind.MOSTLY_WORD else Kind.PRODUCT

    def is_product_name(self, word: str) -> bool:
        """Public beyond doubt, so that it stays even when a requester goes by it."""
        return kind_of(word) is Kind.PRODUCT or self._articles_with[word] >= _PRODUCT_ARTICLES

    def has_word(self, word: str) -> bool:
        return word in self._articles_with

    def allowed_ranges(self, text: str) -> list[tuple[int, int]]:
        return [match.span() for match in self._allowed.finditer(text)] if self._allowed else []

    def publishes(self, span: Span, text: str) -> bool:
        """Whether the KB has the span's value. A name or a plain number counts only among the KB's own words."""
        value = text[span.start : span.end]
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
