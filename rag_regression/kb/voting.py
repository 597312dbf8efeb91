"""What was linked on similar tickets, as votes for articles."""

from collections import defaultdict
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

_VOTERS = 30
# A ticket that is this much less similar than another has 1/e of its say.
_FALL_OFF = 0.07
# The similarity of a voter for no article, who outweighs neighbours that are not really near.
_ABSTAINER = 0.5


def vote(similarities: NDArray[np.float32], linked: Sequence[Sequence[str]]) -> dict[str, float]:
    """Each article's share of the vote, given every past ticket's cosine and the articles that it linked.

    The shares add up to almost 1 when there are near tickets, and to almost 0 when there are none.
    A ticket that must not vote, such as the case's own, is given a cosine of -1.
    """
    nearest = np.argsort(-similarities, kind="stable")[:_VOTERS]
    voters = [row for row in nearest if linked[row] and similarities[row] > 0]
    says = np.exp((similarities[voters].astype(float) - _ABSTAINER) / _FALL_OFF)
    shares: dict[str, float] = defaultdict(float)
    for row, say in zip(voters, says / (says.sum() + 1), strict=True):
        for doc_id in linked[row]:
            shares[doc_id] += float(say) / len(linked[row])
    return dict(shares)
