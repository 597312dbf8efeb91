"""From signals to the chance that each article is the evidence."""

from collections.abc import Mapping

import numpy as np
from numpy.typing import NDArray

from rag_regression.kb.bm25 import Scores

Floats = NDArray[np.float64]

STARTING_WEIGHTS = {
    "question_passage_meaning": 5.0,
    "question_title_meaning": 3.0,
    "question_words": 2.0,
    "reply_passage_meaning": 4.0,
    "reply_title_meaning": 3.0,
    "reply_words": 2.0,
    "times_linked": 0.5,
    "question_votes": 1.5,
    "reply_votes": 1.0,
}


def chances(signals: Mapping[str, Scores], eligible: NDArray[np.bool_]) -> Floats:
    logits = np.asarray(sum(weight * signals[name].astype(float) for name, weight in STARTING_WEIGHTS.items()))
    odds = np.exp(logits - logits.max()) * eligible
    return np.asarray(odds / odds.sum())
