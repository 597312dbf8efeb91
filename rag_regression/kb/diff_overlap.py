"""How much each text of one release has in common with each text of another."""

from collections.abc import Hashable, Iterable, Sequence
from functools import cached_property

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

Scores = NDArray[np.float32]
Features = Iterable[Hashable]

_STEM_LETTERS = 6


def stems(found: Iterable[str]) -> list[str]:
    """Words cut so that "deploys" and "deploying" agree."""
    return [word.removesuffix("s")[:_STEM_LETTERS] for word in found]


def phrases(found: Sequence[str]) -> set[tuple[str, ...]]:
    """Runs of three words. Texts share them by descent, and seldom by subject alone."""
    return set(zip(found, found[1:], found[2:], strict=False)) or {(word,) for word in found}


class Overlap:
    """Two lists of texts. Each measure has a row per chosen old text, and a column per new one."""

    def __init__(self, old: Iterable[Features], new: Iterable[Features]) -> None:
        # Hashes stand in for a vocabulary, which would hold millions of phrases.
        was, now = ([np.fromiter(map(hash, text), np.int64) for text in side] for side in (old, new))
        hashes, columns = np.unique(np.concatenate([np.empty(0, np.int64), *was, *now]), return_inverse=True)
        counts = sparse.csr_array(
            (np.ones(len(columns), np.float32), columns, np.cumsum([0, *map(len, was + now)])),
            shape=(len(was) + len(now), len(hashes)),
        )
        counts.sum_duplicates()
        self._old, self._new = counts[: len(was)], counts[len(was) :]
        self._old_holders = np.bincount(self._old.indices, minlength=len(hashes))
        self._idf = np.log1p(counts.shape[0] / np.bincount(counts.indices)).astype(np.float32)

    def cosine(self, rows: Sequence[int]) -> Scores:
        """The cosine of TF-IDF vectors."""
        return _product(self._unit_vectors(self._old[rows]), self._new_vectors)

    def carried(self, rows: Sequence[int]) -> Scores:
        """The share of the old text that the new one holds. What many old texts say counts for little."""
        old = self._old[rows]
        old.data = (1 / self._old_holders[old.indices]).astype(np.float32)
        _divide_rows(old, old.sum(axis=1))
        return _product(old, self._new_holds)

    @cached_property
    def _new_vectors(self) -> sparse.csr_array:
        return self._unit_vectors(self._new).T.tocsr()

    @cached_property
    def _new_holds(self) -> sparse.csr_array:
        return self._new.sign().T.tocsr()

    def _unit_vectors(self, counts: sparse.csr_array) -> sparse.csr_array:
        vectors = counts.copy()
        vectors.data = (1 + np.log(vectors.data)) * self._idf[vectors.indices]
        _divide_rows(vectors, np.sqrt(vectors.power(2).sum(axis=1)))
        return vectors


def _product(rows: sparse.csr_array, columns: sparse.csr_array) -> Scores:
    # Rounded, because hashes, and so the order of each sum, differ from one process to the next.
    return np.asarray((rows @ columns).toarray().round(4), dtype=np.float32)


def _divide_rows(matrix: sparse.csr_array, totals: Scores) -> None:
    matrix.data /= np.repeat(totals, np.diff(matrix.indptr))
