"""Finding personal data in a text, and replacing it."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import lru_cache, partial

from rag_regression.privacy.finders.addresses import find_addresses
from rag_regression.privacy.finders.contacts import CONTACT_RULES
from rag_regression.privacy.finders.credentials import CREDENTIAL_RULES
from rag_regression.privacy.finders.links import find_links
from rag_regression.privacy.finders.names import MONTHS, find_names
from rag_regression.privacy.finders.numbers import find_numbers
from rag_regression.privacy.finders.patterns import PatternFinder, Rule
from rag_regression.privacy.finders.signatures import find_signatures
from rag_regression.privacy.identities import Identities
from rag_regression.privacy.lexicon import Kind
from rag_regression.privacy.passage import Finder, Passage
from rag_regression.privacy.placeholders import PLACEHOLDER, Masked, Placeholders, outside
from rag_regression.privacy.spans import Span, merge
from rag_regression.privacy.vocabulary import Vocabulary
from rag_regression.settings.privacy import PrivacySettings

# Real text settles in two or three. The limit keeps time linear on any text.
_MAX_ROUNDS = 8
_LONGEST_ABBREVIATION = 5


@dataclass(frozen=True)
class Redaction:
    text: str
    # Offsets are those of the original text.
    spans: list[Span]


class Sanitizer:
    """Safe to share between threads."""

    def __init__(
        self, settings: PrivacySettings, articles: Iterable[str] = (), headings: Iterable[str] = ()
    ) -> None:
        from rag_regression.privacy.finders.tagger import Tagger
        from rag_regression.privacy.recognizers import Analyzer

        self.vocabulary = Vocabulary(articles, headings, settings.allowed_terms)
        own_rules = [Rule(kind, pattern) for kind, pattern in settings.patterns.items()]
        # Each stage reads the text with the earlier stages' findings replaced. The model, by far the
        # dearest, comes last and so reads only what the rules leave in doubt.
        stages: list[dict[str, Finder]] = [
            {
                "patterns": PatternFinder([*own_rules, *CONTACT_RULES, *CREDENTIAL_RULES]),
                "links": find_links,
                "addresses": find_addresses,
            },
            {"numbers": find_numbers},
            {"names": find_names, "signatures": find_signatures},
            {"model": Tagger(settings.model)},
        ]
        self._stages = [list(stage) for stage in stages]
        self._analyzer = Analyzer({name: finder for stage in stages for name, finder in stage.items()})
        # The same few tags and plans are on every ticket.
        self._looks_personal = lru_cache(maxsize=2**12)(self._read_label)
        self._index = lru_cache(maxsize=32)(partial(Identities, vocabulary=self.vocabulary))

    def detect(self, text: str, identities: Iterable[str] = ()) -> list[Span]:
        return self.redact(text, identities).spans

    def redact(self, text: str, identities: Iterable[str] = ()) -> Redaction:
        return self.redact_all([text], identities)[0]

    def redact_all(self, texts: Sequence[str], identities: Iterable[str] = ()) -> list[Redaction]:
        """Redact the texts of one ticket. A name found in one of them is removed from all of them."""
        known = list(identities)
        found = [self._search(text, self._known(text, known)) for text in texts]
        names = {name for text, spans in zip(texts, found, strict=True) for name in self._names(text, spans)}
        for index, text in enumerate(texts if names else ()):
            spans = merge([*found[index], *self._known(text, sorted(names))], text)
            if spans != found[index]:
                found[index] = self._search(text, spans)
        placeholders = Placeholders(texts)
        return [
            Redaction(Masked(text, spans, placeholders).text, spans)
            for text, spans in zip(texts, found, strict=True)
        ]

    def detect_surely(self, text: str) -> list[Span]:
        """Only what is personal beyond reasonable doubt: the findings that fail an audit."""
        return self._search(text, [], guess=False)

    def is_personal_label(self, label: str, identities: Iterable[str] = ()) -> bool:
        """Whether a tag or a plan is personal."""
        return bool(self._known(label, list(identities))) or self._looks_personal(label)

    def _read_label(self, label: str) -> bool:
        """A short unknown word is an abbreviation. A long one that the KB lacks may be a customer's name."""
        spaced = label.replace("_", " ")
        return bool(
            any(
                word.kind is Kind.NAME
                or (word.kind is Kind.UNKNOWN and len(word.key) > _LONGEST_ABBREVIATION)
                for word in Passage(label, self.vocabulary).words
            )
            or self.detect_surely(label)
            or (spaced != label and self.detect_surely(spaced))
        )

    def _search(self, text: str, known: Sequence[Span], *, guess: bool = True) -> list[Span]:
        """Go round the stages until none finds more, so that sanitized text is left as it is."""
        spans: list[Span] = []
        masked, passage = self._mask(text, spans, guess)
        for _ in range(_MAX_ROUNDS):
            settled = True
            for stage in self._stages:
                found = [
                    span
                    for span in self._analyzer.find(passage, stage)
                    if (guess or span.sure) and not self.vocabulary.publishes(span, passage.text)
                ]
                # Known names wait for the first stage, or they would break up an email or a link.
                new, known = [*known, *map(masked.in_original, self.not_kept(found, passage.text))], ()
                if new:
                    spans = merge([*spans, *new], text)
                    masked, passage = self._mask(text, spans, guess)
                    settled = False
            if settled:
                break
        return spans

    def _mask(self, text: str, spans: list[Span], guess: bool) -> tuple[Masked, Passage]:
        masked = Masked(text, spans, Placeholders(()))
        return masked, Passage(masked.text, self.vocabulary, wants_guesses=guess)

    def not_kept(self, spans: list[Span], text: str) -> list[Span]:
        if spans:
            spans = list(outside(spans, [match.span() for match in PLACEHOLDER.finditer(text)], text))
            spans = list(outside(spans, self.vocabulary.allowed_ranges(text), text))
        return spans

    def _known(self, text: str, identities: Sequence[str]) -> list[Span]:
        if not identities:
            return []
        return merge(self.not_kept(list(self._index(tuple(identities)).find(text)), text), text)

    def _names(self, text: str, spans: Iterable[Span]) -> Iterable[str]:
        for span in spans:
            if span.type == "PERSON":
                for word in Passage(text[span.start : span.end], self.vocabulary).words:
                    if word.is_strange and len(word.key) > 2 and word.key not in MONTHS:
                        yield word.text
