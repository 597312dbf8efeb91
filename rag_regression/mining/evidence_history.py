"""What agents and reviewers chose for similar tickets."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray
from sklearn.feature_extraction import FeatureHasher
from sklearn.feature_extraction.text import TfidfTransformer

from rag_regression.inference.embeddings import Vectors
from rag_regression.kb.bm25 import Scores
from rag_regression.kb.terms import negated, phrases, terms
from rag_regression.mining.evidence_examples import Example
from rag_regression.mining.evidence_signals import Thread, thread_vector

_SHARPNESS = 3
# One for each of the counts that `_count_words` gives.
_WORD_WEIGHTS = (0.5, 0.25, 0.5)
_RIDGE = 0.6
# A share below this is as good as none.
_FLOOR = 0.02
_LINKS_OF_DOUBT = 2
# The cosines between which a question goes from merely like an approved one to the same.
_LIKE, _SAME = 0.7, 0.9


class History:
    """Kernel ridge regression from a thread's meaning and words to the articles that were chosen.

    Unlike a vote of neighbours it learns what tells similar tickets apart, and one matrix inverse gives
    exactly what it would say without any one example.
    """

    def __init__(
        self, examples: Sequence[Example], article_numbers: Mapping[str, int], expected: Scores
    ) -> None:
        """`expected` is each article's share of the examples, were its text all that mattered."""
        self._expected_links = expected * len(examples)
        links = [(row, article_numbers[doc_id]) for row, it in enumerate(examples) for doc_id in it.articles]
        self._rows, self._articles = np.array(links).T
        self._shares = 1 / np.bincount(self._rows)[self._rows]
        self._vectors = np.array([thread_vector(example.vectors) for example in examples])
        self._questions = np.array([example.vectors[0] for example in examples])
        self._reviewed = np.array([example.reviewed for example in examples])
        counts = _count_words([example.thread for example in examples])
        self._rarity = [TfidfTransformer(sublinear_tf=True).fit(side) for side in counts]
        self._words = [
            rarity.transform(side).T.tocsr() for rarity, side in zip(self._rarity, counts, strict=True)
        ]
        self._inverse = np.linalg.inv(self._likeness(counts, self._vectors) + _RIDGE * np.eye(len(examples)))

    def signals(self, thread: Thread, vectors: Vectors, without: Sequence[int]) -> dict[str, Scores]:
        """By article, from every example but those in the rows `without`."""
        says = self._inverse @ self._likeness(_count_words([thread]), thread_vector(vectors)[None])[0]
        if rows := list(without):
            says -= self._inverse[:, rows] @ np.linalg.solve(self._inverse[np.ix_(rows, rows)], says[rows])
        return self._tally(says, vectors[0], rows)

    def signals_of_example(self, row: int) -> dict[str, Scores]:
        """What the other examples say of one."""
        says = -self._inverse[row] / self._inverse[row, row]
        says[row] = 0
        return self._tally(says, self._questions[row], [row])

    def _likeness(self, counts: list[Any], vectors: Vectors) -> NDArray[np.float64]:
        likeness = np.exp(_SHARPNESS * (vectors @ self._vectors.T - 1), dtype=np.float64)
        for side, rarity, known, weight in zip(counts, self._rarity, self._words, _WORD_WEIGHTS, strict=True):
            likeness += weight * (rarity.transform(side) @ known).toarray()
        return np.asarray(likeness)

    def _tally(self, says: NDArray[np.float64], question: Vectors, without: list[int]) -> dict[str, Scores]:
        size = len(self._expected_links)
        shares = np.bincount(self._articles, says[self._rows] * self._shares, size).clip(0, 1)
        links = np.bincount(self._articles, np.isin(self._rows, without, invert=True) * self._shares, size)
        sameness = np.interp(self._questions @ question, [_LIKE, _SAME], [0, 1]) * self._reviewed
        sameness[without] = 0
        approved = np.zeros(size)
        np.maximum.at(approved, self._articles, sameness[self._rows])
        signals = {
            "approved_for_same_question": approved,
            "history": np.log1p(shares / _FLOOR),
            "history_share": shares,
            # An article that fits many tickets and is never linked loses. A new subject does not.
            "favour": np.log((links + _LINKS_OF_DOUBT) / (self._expected_links + _LINKS_OF_DOUBT)),
        }
        return {name: values.astype(np.float32) for name, values in signals.items()}


def _count_words(threads: Sequence[Thread]) -> list[Any]:
    """Sparse counts of the questions' terms, of what they negate, and of the replies' words and phrases."""
    hasher = FeatureHasher(2**18, input_type="string", alternate_sign=False)
    questions = [terms(thread.question) for thread in threads]
    replies = [terms(thread.reply) for thread in threads]
    return [
        hasher.transform(questions),
        hasher.transform(map(negated, questions)),
        hasher.transform([*reply, *phrases(reply)] for reply in replies),
    ]
