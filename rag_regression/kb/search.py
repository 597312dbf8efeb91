"""Hybrid search: a passage's words and meaning, together with those of the article around it."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from itertools import chain
from types import MappingProxyType

import numpy as np
from numpy.typing import NDArray

from rag_regression.inference.embeddings import Vectors
from rag_regression.kb.bm25 import Bm25, Scores, share_of_best
from rag_regression.kb.chunk import Chunk
from rag_regression.kb.filters import Filter, scope_of
from rag_regression.kb.ids import doc_id_of, section_id_of
from rag_regression.kb.knowledge_base import KnowledgeBase
from rag_regression.kb.terms import identifiers, terms, with_synonyms
from rag_regression.kb.vectors import VectorCache

MAX_QUERY_CHARACTERS = 5000

PASSAGE_WEIGHTS = {"meaning": 0.45, "words": 0.15}
ARTICLE_WEIGHTS = {"title_meaning": 0.15, "meaning": 0.1, "title_words": 0.05, "words": 0.1, "incoming_links": 0.0}
_IDENTIFIER_BONUS = 0.5
# A code that more articles than this hold is a product's name, not a fault's.
_IDENTIFIER_MAX_ARTICLES = 5
_STEP_PENALTY = 0.03
# Taken off a passage for each better one from its article, and again from its section.
_SAME_ARTICLE_PENALTY = 0.05
_SAME_SECTION_PENALTY = 0.1
_NOTHING: Mapping[str, float] = MappingProxyType({})


@dataclass(frozen=True)
class Hit:
    chunk: Chunk
    # About 0 to 1 before boosts and identifiers.
    score: float
    # The cosine between query and chunk.
    similarity: float
    # The share of the query's terms that the chunk holds, weighted by rarity.
    coverage: float


@dataclass(frozen=True)
class Match:
    """How one text matches each chunk and each article, signal by signal."""

    terms: Sequence[str]
    passages: Mapping[str, Scores]
    articles: Mapping[str, Scores]
    identifiers: Scores

    @property
    def passage_scores(self) -> Scores:
        return _weigh(self.passages, PASSAGE_WEIGHTS) + np.float32(_IDENTIFIER_BONUS) * self.identifiers


def texts_to_embed(kb: KnowledgeBase) -> list[str]:
    return [*(chunk.text for chunk in kb.chunks), *_titles(kb)]


class SearchIndex:
    def __init__(self, kb: KnowledgeBase, cache: VectorCache, synonyms: Sequence[Sequence[str]] = ()) -> None:
        self.kb, self.embedder = kb, cache.embedder
        self._cache, self._synonyms = cache, synonyms
        self.article_numbers = {doc_id: number for number, doc_id in enumerate(kb.doc_ids)}
        self.article_of = np.array([self.article_numbers[chunk.doc_id] for chunk in kb.chunks], dtype=np.intp)
        self._is_step = np.array([chunk.is_step for chunk in kb.chunks], dtype=bool)
        self._has_body = np.array([bool(chunk.body) for chunk in kb.chunks], dtype=bool)
        scopes: dict[object, tuple[int, Chunk]] = {}
        numbers = [scopes.setdefault(scope_of(chunk), (len(scopes), chunk))[0] for chunk in kb.chunks]
        self._scope_of, self._scopes = np.array(numbers, dtype=np.intp), [c for _, c in scopes.values()]
        self._index_meaning(cache.vectors(texts_to_embed(kb)))
        self._index_words()
        self._incoming_links = self._count_incoming_links()

    def with_chunks(self, chunks: Iterable[Chunk]) -> SearchIndex:
        """A changed copy. Only new text is embedded, and its vectors are not kept."""
        changed = KnowledgeBase(tuple(chunks), self.kb.redirects)
        return SearchIndex(changed, self._cache.in_memory(), self._synonyms)

    def embed_query(self, query: str) -> Vectors:
        vector: Vectors = self.embedder.embed([with_synonyms(query, self._synonyms)])[0]
        return vector

    def search(
        self,
        query: str,
        top_k: int = 10,
        *,
        constraints: Mapping[str, object] = _NOTHING,
        boosts: Mapping[str, float] = _NOTHING,
        include_superseded: bool = False,
        vector: Vectors | None = None,
    ) -> list[Hit]:
        """The best chunks among those that apply.

        `boosts` are added to the scores of an article's chunks: 0.05 settles a near tie, 0.3 lifts a weak
        match to the top, and 1 lifts any. `vector` saves embedding the query again.
        """
        rows = np.flatnonzero(self.admitted(Filter.of(constraints, include_superseded=include_superseded)))
        if top_k < 1 or not len(rows) or not query.strip():
            return []
        match = self.match(query, vector)
        by_article = _weigh(match.articles, ARTICLE_WEIGHTS)
        for doc_id, boost in boosts.items():
            if (number := self.article_numbers.get(doc_id_of(doc_id))) is not None:
                by_article[number] += boost
        scores = match.passage_scores + by_article[self.article_of] - np.float32(_STEP_PENALTY) * self._is_step
        chosen = self._spread(rows, scores, top_k)
        coverage = self._passage_words.coverage(match.terms, np.array([row for row, _ in chosen]))
        return [
            Hit(self.kb.chunks[row], score, float(match.passages["meaning"][row]), float(covered))
            for (row, score), covered in zip(chosen, coverage, strict=True)
        ]

    def admitted(self, wanted: Filter) -> NDArray[np.bool_]:
        """Which chunks have text and pass the filter."""
        admitted: NDArray[np.bool_] = np.array([wanted.admits(c) for c in self._scopes], bool)[self._scope_of]
        return admitted & self._has_body

    def match(self, text: str, vector: Vectors | None = None) -> Match:
        vector = self.embed_query(text) if vector is None else vector
        text = text[:MAX_QUERY_CHARACTERS]
        said = terms(text)
        weights = {term: n**0.5 for term, n in Counter(terms(with_synonyms(text, self._synonyms))).items()}
        passages = {"meaning": self.vectors @ vector, "words": share_of_best(self._passage_words.scores(weights))}
        articles = {
            "title_meaning": self._title_vectors @ vector,
            "meaning": self._article_vectors @ vector,
            "title_words": share_of_best(self._title_words.scores(weights)),
            "words": share_of_best(self._article_words.scores(weights)),
            "incoming_links": self._incoming_links,
        }
        return Match(said, passages, articles, self._identifiers_held(text))

    def best_by_article(self, scores: Scores) -> Scores:
        """The highest score among each article's chunks."""
        best = np.full(len(self.article_numbers), -1, dtype=np.float32)
        np.maximum.at(best, self.article_of, scores)
        return best

    def _identifiers_held(self, text: str) -> Scores:
        """The share of the text's rare identifiers that each chunk holds."""
        held = np.zeros(len(self.vectors), dtype=np.float32)
        for code in identifiers(text):
            if len(self._article_words.rows_with(code)) <= _IDENTIFIER_MAX_ARTICLES:
                held[self._passage_words.rows_with(code)] += 1
        return share_of_best(held)

    def _spread(self, rows: NDArray[np.intp], scores: Scores, top_k: int) -> list[tuple[int, float]]:
        """The best rows, kept from being all of one long article."""
        considered = max(300, top_k * 3)
        if len(rows) > considered:
            rows = np.sort(rows[np.argpartition(-scores[rows], considered)[:considered]])
        seen: Counter[str] = Counter()
        ranked = []
        for row in rows[np.argsort(-scores[rows], kind="stable")].tolist():
            chunk = self.kb.chunks[row]
            section = section_id_of(chunk.id)
            penalty = _SAME_ARTICLE_PENALTY * seen[chunk.doc_id] + _SAME_SECTION_PENALTY * seen[section]
            ranked.append((row, float(scores[row]) - penalty))
            seen[chunk.doc_id] += 1
            seen[section] += 1
        return sorted(ranked, key=lambda entry: -entry[1])[:top_k]

    def _index_meaning(self, vectors: Vectors) -> None:
        self.vectors, self._title_vectors = vectors[: len(self.kb.chunks)], vectors[len(self.kb.chunks) :]
        sums = np.zeros_like(self._title_vectors)
        for row in np.flatnonzero(~self._is_step):
            sums[self.article_of[row]] += self.vectors[row]
        self._article_vectors = sums / np.maximum(np.linalg.norm(sums, axis=-1, keepdims=True), np.float32(1e-9))

    def _index_words(self) -> None:
        passages = [terms(chunk.text) for chunk in self.kb.chunks]
        articles: list[list[list[str]]] = [[] for _ in self.article_numbers]
        for row in np.flatnonzero(~self._is_step):
            articles[self.article_of[row]].append(passages[row])
        self._passage_words = Bm25(passages)
        self._article_words = Bm25(list(chain.from_iterable(article)) for article in articles)
        self._title_words = Bm25(map(terms, _titles(self.kb)))

    def _count_incoming_links(self) -> Scores:
        """An article that many others point to is one that many customers need."""
        counts = np.zeros(len(self.article_numbers), dtype=np.float32)
        for doc_id, links in self.kb.links.items():
            targets = {doc_id_of(self.kb.resolve_link(href, doc_id) or doc_id) for _, href in links}
            counts[[self.article_numbers[target] for target in targets - {doc_id}]] += 1
        return share_of_best(np.log1p(counts))


def _titles(kb: KnowledgeBase) -> list[str]:
    titles = {chunk.doc_id: "".join(chunk.heading_path[:1]) or chunk.doc_id for chunk in kb.chunks}
    return list(titles.values())


def _weigh(signals: Mapping[str, Scores], weights: Mapping[str, float]) -> Scores:
    return np.asarray(sum(signals[name] * np.float32(weight) for name, weight in weights.items()))
