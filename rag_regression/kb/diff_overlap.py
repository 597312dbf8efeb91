"""How much texts of one release have in common with texts of another, for chosen pairs.

Nothing here compares every text with every other, so the work grows with the size of the releases.
"""

from array import array
from collections import defaultdict
from collections.abc import Iterable, Sequence
from functools import cached_property
from itertools import chain, count
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from rag_regression.text.idf import idf
from rag_regression.text.terms import stem
from rag_regression.text.words import content_words

Scores = NDArray[np.float32]
Places = NDArray[np.intp]
# Those that a text has, each once and in order.
Features = NDArray[np.int32]
# A text's words, or any other features, each as a number above zero.
Text: TypeAlias = "array[int]"

_PAIRS_AT_ONCE = 8000
# Any odd number with well-mixed bits makes one number of a run of words.
_MIX = np.uint64(0x9E3779B97F4A7C15)


class Vocabulary(dict[bytes, bytes]):
    """A number for the stem of each word, stop words apart, by what stands between two spaces."""

    def __init__(self) -> None:
        self._numbers: dict[str, int] = defaultdict(count(1).__next__)
        self._texts: dict[str, Text] = {}

    def __missing__(self, written: bytes) -> bytes:
        self[written] = self.whole(map(stem, content_words(written.decode()))).tobytes()
        return self[written]

    def stems(self, text: str) -> Text:
        if text not in self._texts:
            self._texts[text] = array(
                "I", b"".join(map(self.__getitem__, text.encode(errors="replace").split()))
            )
        return self._texts[text]

    def whole(self, names: Iterable[str]) -> Text:
        return array("I", map(self._numbers.__getitem__, names))


class Overlap:
    """Two lists of texts, as their runs of so many words. `rows` are old texts, and `columns` new ones."""

    def __init__(self, old: Sequence[Text], new: Sequence[Text], *, runs: Sequence[int] = (1,)) -> None:
        lengths = np.fromiter(map(len, chain(old, new)), np.intp)
        said = np.frombuffer(b"".join(chain(old, new)), np.uintc).astype(np.uint64)
        owners = np.repeat(np.arange(len(lengths), dtype=np.uint64), lengths)
        # A run's hash and its text's number share one integer, so that one sort groups them by feature.
        shift = np.uint64(len(lengths).bit_length())
        keys = np.concatenate([_runs(said, owners, size, shift) for size in runs])
        keys.sort()
        firsts = _starts(keys)
        counts, keys = np.diff(firsts, append=len(keys)), keys[firsts]
        bounds = np.append(_starts(keys >> shift), len(keys)).astype(np.int32)
        texts = (keys & ((np.uint64(1) << shift) - np.uint64(1))).astype(np.int32)
        shape = (len(lengths), len(bounds) - 1)
        matrix = sparse.csc_array((counts.astype(np.float32), texts, bounds), shape=shape).tocsr()
        self._old, self._new = matrix[: len(old)], matrix[len(old) :]

    def keep_gains(self, predecessors: Sequence[int | None]) -> None:
        """From now on, a new text that continues an old one holds only what that one lacked."""
        pairs = [(column, row) for column, row in enumerate(predecessors) if row is not None]
        shape = (len(predecessors), self._old.shape[0])
        at = tuple(np.array(pairs, np.int32).reshape(-1, 2).T)
        before = sparse.csr_array((np.ones(len(pairs), np.float32), at), shape=shape) @ self._old
        self._new = self._new - self._new.multiply(before.sign())
        self._new.sort_indices()

    def likely(self, rows: Places, most: int, effort: int) -> tuple[Places, Places]:
        """Up to `most` new texts for each row: those with most of its rarest features.

        A row follows features to `effort` holders in all, however large the release is.
        """
        holders = self._new.T.tocsr()
        chosen = self._old[rows]
        costs = np.diff(holders.indptr)[chosen.indices].astype(np.int64)
        owners = np.repeat(np.arange(len(rows)), np.diff(chosen.indptr))
        order = np.argsort(owners << 32 | costs, kind="stable")
        spent = np.concatenate([[0], np.cumsum(costs[order])])
        is_followed = (spent[:-1] - spent[chosen.indptr[owners]] < effort) & (costs[order] <= 4 * effort)
        chosen.data[order] = is_followed / np.sqrt(costs[order].clip(1))
        chosen.eliminate_zeros()
        votes = (chosen @ holders.sign()).tocoo()
        best = ranks(votes.row, votes.data) < most
        return rows[votes.row[best]], votes.col[best].astype(np.intp)

    def nearest(self, least: float) -> list[tuple[int, int]]:
        """Each old text with the new one that is most like it, if their cosine reaches `least`."""
        rows, columns = self.likely(np.arange(self._old.shape[0]), most=30, effort=2000)
        likeness = self.cosine(rows, columns)
        best = (ranks(rows, likeness) == 0) & (likeness >= least)
        return list(zip(rows[best].tolist(), columns[best].tolist(), strict=True))

    def cosine(self, rows: Places, columns: Places) -> Scores:
        """The cosine of TF-IDF vectors."""
        return _products(*self._vectors, rows, columns)

    def carried(self, rows: Places, columns: Places) -> Scores:
        """The share of the old text that the new one holds. What many old texts say counts for little."""
        shares = self._old.sign()
        shares.data /= np.bincount(shares.indices)[shares.indices]
        return _products(_divided(shares, shares.sum(axis=1)), self._new.sign(), rows, columns)

    def of_old(self, row: int) -> Features:
        return np.asarray(self._old.indices[self._old.indptr[row] : self._old.indptr[row + 1]])

    def of_new(self, column: int) -> Features:
        return np.asarray(self._new.indices[self._new.indptr[column] : self._new.indptr[column + 1]])

    @cached_property
    def _vectors(self) -> tuple[sparse.csr_array, sparse.csr_array]:
        # Not scikit-learn's TfidfTransformer: its import takes a second, which is as long as a diff of 300
        # articles, and with its flatter IDF one restructure in benchmarks.kb_diff has twice the wrong homes.
        texts, features = self._old.shape[0] + self._new.shape[0], self._old.shape[1]
        holders = sum(np.bincount(side.indices, minlength=features) for side in (self._old, self._new))
        weights = np.array([idf(number, texts) for number in range(texts + 1)], np.float32)[holders]

        def unit(counts: sparse.csr_array) -> sparse.csr_array:
            weighted = counts.copy()
            weighted.data = (1 + np.log(counts.data)) * weights[counts.indices]
            return _divided(weighted, np.sqrt(weighted.power(2).sum(axis=1)))

        return unit(self._old), unit(self._new)


def without(features: Features, others: Features) -> Features:
    if not len(others):
        return features
    return np.asarray(features[others.take(others.searchsorted(features), mode="clip") != features])


def distinct(pairs: Iterable[tuple[Places, Places]]) -> tuple[Places, Places]:
    """Each pair once, in order of row and then of column."""
    keys = np.concatenate([rows.astype(np.int64) << 32 | columns for rows, columns in pairs])
    keys.sort()
    keys = keys[_starts(keys)]
    return keys >> 32, keys & 0xFFFFFFFF


def ranks(groups: Places, scores: Scores) -> Places:
    """Each score's place in its group, from zero for the highest. `groups` are in order."""
    # A float32 above zero sorts as its bits do.
    falling = 0x7FFFFFFF - scores.clip(0).astype(np.float32).view(np.int32)
    order = np.argsort(groups.astype(np.int64) << 32 | falling, kind="stable")
    starts = _starts(groups)
    places = np.empty(len(groups), np.intp)
    places[order] = np.arange(len(groups)) - np.repeat(starts, np.diff(starts, append=len(groups)))
    return places


def _starts(values: NDArray[np.integer]) -> Places:
    """Where each run of equal values starts."""
    return np.flatnonzero(np.concatenate([np.ones(min(len(values), 1), bool), values[1:] != values[:-1]]))


def _runs(
    said: NDArray[np.uint64], owners: NDArray[np.uint64], size: int, shift: np.uint64
) -> NDArray[np.uint64]:
    starts = max(len(said) - size + 1, 0)
    keys = said[:starts] * _MIX
    for offset in range(1, size):
        keys += said[offset : offset + starts]
        keys *= _MIX
    keys >>= shift
    keys <<= shift
    keys |= owners[:starts]
    return keys if size == 1 else keys[owners[:starts] == owners[size - 1 :]]


def _divided(matrix: sparse.csr_array, by_row: Scores) -> sparse.csr_array:
    matrix.data /= np.repeat(by_row, np.diff(matrix.indptr))
    return matrix


def _products(old: sparse.csr_array, new: sparse.csr_array, rows: Places, columns: Places) -> Scores:
    batches = (slice(start, start + _PAIRS_AT_ONCE) for start in range(0, len(rows), _PAIRS_AT_ONCE))
    old.sort_indices()
    new.sort_indices()
    products = [old[rows[batch]].multiply(new[columns[batch]]).sum(axis=1) for batch in batches]
    return np.concatenate([np.empty(0), *products]).round(4).astype(np.float32)
