"""What agents and reviewers chose for similar tickets."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray
from sklearn.feature_extraction import FeatureHasher
from sklearn.feature_extraction.text import TfidfTransformer

from rag_regression.inference.embeddings import Vectors
from rag_regression.kb.bm25 import Scores
from rag_regression.kb.ids import doc_id_of
from rag_regression.kb.terms import phrases, terms
from rag_regression.mining.evidence_signals import Thread

_SHARPNESS = 3
_RIDGE = 0.6
# A share below this is as good as none.
_FLOOR = 0.02


@dataclass(frozen=True)
class Example:
    """A ticket whose evidence is known, from an agent's link or a reviewer's approval."""

    thread: Thread
    vector: Vectors
    evidence: tuple[str, ...]
    ticket_ref: str | None = None
    ticket_id: str | None = None

    @property
    def articles(self) -> tuple[str, ...]:
        return tuple(dict.fromkeys(map(doc_id_of, self.evidence)))


class History:
    """Kernel ridge regression from a thread's meaning and words to the articles that were chosen.

    Unlike a vote of neighbours it learns what tells similar tickets apart, and one matrix inverse gives
    exactly what it would say without any one example.
    """

    def __init__(self, examples: Sequence[Example], article_numbers: Mapping[str, int]) -> None:
        self._size = len(article_numbers)
        links = [(row, article_numbers[doc_id]) for row, it in enumerate(examples) for doc_id in it.articles]
        self._rows, self._articles = np.array(links).T
        self._shares = 1 / np.bincount(self._rows)[self._rows]
        self._vectors = np.array([example.vector for example in examples])
        counts = _count_words([example.thread for example in examples])
        self._rarity = [TfidfTransformer(sublinear_tf=True).fit(side) for side in counts]
        self._words = [rarity.transform(side).T.tocsr() for rarity, side in zip(self._rarity, counts, strict=True)]
        self._inverse = np.linalg.inv(self._likeness(counts, self._vectors) + _RIDGE * np.eye(len(examples)))

    def signal(self, thread: Thread, vector: Vectors, without: Sequence[int] = ()) -> Scores:
        """By article, from every example but those in the rows `without`."""
        says = self._inverse @ self._likeness(_count_words([thread]), vector[None])[0]
        if rows := list(without):
            says -= self._inverse[:, rows] @ np.linalg.solve(self._inverse[np.ix_(rows, rows)], says[rows])
        return self._tally(says)

    def signal_of_example(self, row: int) -> Scores:
        """What the other examples say of one."""
        says = -self._inverse[row] / self._inverse[row, row]
        says[row] = 0
        return self._tally(says)

    def _likeness(self, counts: list[Any], vectors: Vectors) -> NDArray[np.float64]:
        likeness = np.exp(_SHARPNESS * (vectors @ self._vectors.T - 1), dtype=np.float64)
        for side, rarity, known in zip(counts, self._rarity, self._words, strict=True):
            likeness += (rarity.transform(side) @ known).toarray() / 2
        return np.asarray(likeness)

    def _tally(self, says: NDArray[np.float64]) -> Scores:
        shares = np.bincount(self._articles, says[self._rows] * self._shares, self._size)
        return np.log1p(np.maximum(shares, 0) / _FLOOR).astype(np.float32)


def _count_words(threads: Sequence[Thread]) -> list[Any]:
    """Sparse counts for the questions, and for the replies, in which agents reuse whole phrases."""
    hasher = FeatureHasher(2**18, input_type="string", alternate_sign=False)
    replies = [terms(thread.reply) for thread in threads]
    return [
        hasher.transform(terms(thread.question) for thread in threads),
        hasher.transform([*reply, *phrases(reply)] for reply in replies),
    ]
