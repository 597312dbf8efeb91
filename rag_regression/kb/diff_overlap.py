"""How much each text of one release has in common with each text of another."""

from collections import Counter, defaultdict
from collections.abc import Hashable, Iterable, Sequence
from itertools import count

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
        columns: dict[Hashable, int] = defaultdict(count().__next__)
        self._old, self._new = _count(old, columns), _count(new, columns)
        for matrix in (self._old, self._new):
            matrix.resize((matrix.shape[0], len(columns)))
        self._old_holders = np.bincount(self._old.indices, minlength=len(columns))
        self._new_holders = np.bincount(self._new.indices, minlength=len(columns))

    def cosine(self, rows: Sequence[int]) -> Scores:
        """The cosine of TF-IDF vectors."""
        texts = self._old.shape[0] + self._new.shape[0]
        idf = np.log(1 + texts / (self._old_holders + self._new_holders)).astype(np.float32)
        old, new = self._old[rows], self._new.copy()
        for matrix in (old, new):
            matrix.data = (1 + np.log(matrix.data)) * idf[matrix.indices]
            _divide_rows(matrix, np.sqrt(matrix.power(2).sum(axis=1)))
        return np.asarray((old @ new.T).toarray(), dtype=np.float32)

    def carried(self, rows: Sequence[int]) -> Scores:
        """The share of the old text that the new one holds. What many old texts say counts for little."""
        old = self._old[rows]
        old.data = (1 / self._old_holders[old.indices]).astype(np.float32)
        _divide_rows(old, old.sum(axis=1))
        return np.asarray((old @ self._new.sign().T).toarray(), dtype=np.float32)


def _count(texts: Iterable[Features], columns: dict[Hashable, int]) -> sparse.csr_array:
    indices: list[int] = []
    counts: list[int] = []
    ends = [0]
    for features in texts:
        tally = Counter(features)
        indices += map(columns.__getitem__, tally)
        counts += tally.values()
        ends.append(len(indices))
    data = (np.array(counts, dtype=np.float32), np.array(indices, dtype=np.int64), ends)
    return sparse.csr_array(data, shape=(len(ends) - 1, len(columns)))


def _divide_rows(matrix: sparse.csr_array, totals: Scores) -> None:
    matrix.data /= np.repeat(totals, np.diff(matrix.indptr))
