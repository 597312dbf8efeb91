"""From signals to the chance that each article is the evidence: a softmax, refitted to each project."""

from collections.abc import Iterable, Mapping, Sequence

import numpy as np
from numpy.typing import NDArray

from rag_regression.kb.bm25 import Scores

Floats = NDArray[np.float64]

# Each signal's weight in a project with nothing to learn from, and how far examples may be expected to move it.
_PRIOR = {
    "passage_meaning": (8.0, 1.5),
    "article_meaning": (6.0, 1.5),
    "identifiers": (2.0, 0.5),
    "question_words": (2.2, 0.7),
    "question_phrases": (1.2, 0.7),
    "reply_words": (2.8, 0.7),
    "reply_phrases": (2.2, 0.7),
    "name_in_reply": (1.6, 0.7),
    "share_of_name_in_reply": (2.0, 0.7),
    "history": (0.8, 0.3),
}
STARTING_WEIGHTS, _LEEWAY = np.array(list(_PRIOR.values())).T
# However the examples fall, a reviewer's choice for the same question counts.
_LOWEST = np.array([0.8 if name == "history" else 0 for name in _PRIOR])
_RIVALS = 200


def as_table(signals: Mapping[str, Scores]) -> Scores:
    """A row per article, and a column per weight."""
    return np.column_stack([signals[name] for name in _PRIOR])


def chances(logits: Floats) -> Floats:
    odds = np.exp(logits - logits.max(axis=-1, keepdims=True))
    return np.asarray(odds / odds.sum(axis=-1, keepdims=True))


def fit_weights(lessons: Iterable[tuple[Scores, Sequence[int]]]) -> Floats:
    """The likeliest weights, given each example's table and the rows that were right for it."""
    from scipy.optimize import minimize

    tables, right = map(np.array, zip(*(_with_nearest_rivals(*lesson) for lesson in lessons), strict=True))

    def cost(steps: Floats) -> tuple[float, Floats]:
        chance = chances(tables @ (STARTING_WEIGHTS + steps * _LEEWAY)) + 1e-12
        found = (chance * right).sum(axis=1, keepdims=True)
        slope = np.tensordot(chance - chance * right / found, tables, axes=2)
        return -np.log(found).sum() + steps @ steps / 2, slope * _LEEWAY + steps

    bounds = [(lowest, None) for lowest in (_LOWEST - STARTING_WEIGHTS) / _LEEWAY]
    best = minimize(cost, np.zeros(len(_PRIOR)), jac=True, method="L-BFGS-B", bounds=bounds)
    return np.asarray(STARTING_WEIGHTS + best.x * _LEEWAY)


def _with_nearest_rivals(table: Scores, right_rows: Sequence[int]) -> tuple[Floats, NDArray[np.bool_]]:
    right = np.isin(np.arange(len(table)), right_rows)
    kept = np.lexsort((-(table @ STARTING_WEIGHTS), ~right))[:_RIVALS]
    return table[kept].astype(float), right[kept]
