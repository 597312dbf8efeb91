"""Our finders as Presidio recognizers, and the engine that runs them."""

from collections.abc import Mapping, Sequence
from typing import Any, cast

from presidio_analyzer import (
    AnalyzerEngine,
    ContextAwareEnhancer,
    EntityRecognizer,
    RecognizerRegistry,
    RecognizerResult,
)
from presidio_analyzer.nlp_engine import NlpArtifacts, NoOpNlpEngine

from rag_regression.privacy.passage import Finder, Passage
from rag_regression.privacy.spans import Span

_SURE, _GUESS = 0.9, 0.4


class _PassageArtifacts(NlpArtifacts):
    """Takes the place of spaCy's document, which no recognizer here reads."""

    def __init__(self, passage: Passage) -> None:
        self.passage = passage


class _Recognizer(EntityRecognizer):
    def __init__(self, name: str, finder: Finder) -> None:
        super().__init__(supported_entities=[name], name=name)
        self._finder = finder

    def load(self) -> None:
        """A finder arrives loaded."""

    def analyze(self, text: str, entities: list[str], nlp_artifacts: NlpArtifacts) -> list[RecognizerResult]:
        return [
            RecognizerResult(span.type, span.start, span.end, _SURE if span.sure else _GUESS)
            for span in self._finder(cast(_PassageArtifacts, nlp_artifacts).passage)
        ]


class _ScoresAsGiven(ContextAwareEnhancer):
    """Each finder has already weighed the words around its findings."""

    def enhance_using_context(
        self, text: str, raw_results: list[RecognizerResult], *_: Any, **__: Any
    ) -> Any:
        return raw_results


class Analyzer:
    def __init__(self, finders: Mapping[str, Finder]) -> None:
        self._engine = AnalyzerEngine(
            registry=RecognizerRegistry([_Recognizer(name, finder) for name, finder in finders.items()]),
            # Presidio's default engine would download a spaCy model.
            nlp_engine=NoOpNlpEngine([{"lang_code": "en", "model_name": "none"}]),
            context_aware_enhancer=_ScoresAsGiven(0, 0, 0, 0),
        )

    def find(self, passage: Passage, names: Sequence[str]) -> list[Span]:
        """What the named recognizers find."""
        results = self._engine.analyze(
            passage.text, "en", entities=list(names), nlp_artifacts=_PassageArtifacts(passage)
        )
        return [Span(found.start, found.end, found.entity_type, found.score == _SURE) for found in results]
