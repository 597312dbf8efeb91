"""Whether one text follows from another."""

from functools import lru_cache
from typing import NamedTuple

from rag_regression.errors import UserError

_HYPOTHESIS_TOKENS = 200


class Inference(NamedTuple):
    """Three probabilities that sum to one."""

    entailment: float
    neutral: float
    contradiction: float


@lru_cache(maxsize=8192)
def infer(model: str, premise: str, hypothesis: str) -> Inference:
    """The model loads on first use. A long premise loses its end; a long hypothesis is neutral."""
    import numpy as np

    from rag_regression.inference.encoders import load_encoder

    encoder = load_encoder(model)
    labels = [label.lower() for label in encoder.labels]
    if set(labels) != set(Inference._fields):
        raise UserError(f"'{model}' is not an entailment model. Correct `model` under [judge].")
    # A "[SEP]" in a text stays text.
    first, second = (
        encoder.tokenizer.encode(text, encode_special_tokens=True).ids for text in (premise, hypothesis)
    )
    if len(second) > _HYPOTHESIS_TOKENS:
        return Inference(0, 1, 0)
    logits = encoder.logits([*first[:-1][: encoder.max_tokens - len(second)], first[-1], *second[1:]])
    odds = np.exp(logits - logits.max())
    return Inference(**dict(zip(labels, (odds / odds.sum()).tolist(), strict=True)))
