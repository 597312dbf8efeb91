"""How likely each claim is to be supported, from entailment, overlap, numbers and negation together."""

import math
from collections.abc import Mapping, Sequence
from functools import cache
from importlib.resources import files
from typing import NamedTuple

from pydantic import BaseModel

from rag_regression.evaluation.judging.claims import Claim, claims_of
from rag_regression.evaluation.judging.premises import Passages, in_same_units, passages_of
from rag_regression.evaluation.judging.verdict import Decision, Inquiry
from rag_regression.inference.entailment import infer
from rag_regression.kb.terms import phrases, terms
from rag_regression.language.facts import lacks_number
from rag_regression.language.quantities import quantities

Features = Mapping[str, float]


class Fit(BaseModel):
    """What `python -m benchmarks.judge_fit` writes."""

    weights: dict[str, float]
    pass_above: float
    fail_below: float

    def support(self, features: Features) -> float:
        return 1 / (1 + math.exp(-sum(weight * features[name] for name, weight in self.weights.items())))

    def score(self, claims: Sequence[Features]) -> float:
        """The chance that every claim is supported."""
        return math.prod(map(self.support, claims))

    def decide(self, claims: Sequence[Features]) -> Decision:
        score = self.score(claims)
        if score <= self.fail_below:
            return "fail"
        return "pass" if score >= self.pass_above and not any(map(is_suspect, claims)) else "unknown"


class Reading(NamedTuple):
    claim: Claim
    features: Features


@cache
def shipped_fit() -> Fit:
    return Fit.model_validate_json(files(__package__).joinpath("grounding.json").read_bytes())


def is_suspect(features: Features) -> bool:
    """Whether the claim keeps its answer from passing, however well its words overlap."""
    return features["entailment"] < 0.5 or features["new_number"] > 0


def read_claims(inquiry: Inquiry, model: str) -> list[Reading]:
    """Each claim that is not a quotation of the evidence. A quotation needs no model."""
    passages = passages_of(inquiry.evidence)
    claims = dict.fromkeys(claims_of(inquiry.answer, inquiry.question))
    return [
        Reading(claim, _features(claim, passages, inquiry.question, model))
        for claim in claims
        if not passages.quotes(claim)
    ]


def _features(claim: Claim, passages: Passages, question: str, model: str) -> Features:
    statement = claim.statement
    if claim.context and passages.quotes(claim._replace(context="")):
        # The evidence has the very sentence, so all that is in doubt is what it is said of.
        statement = f"{claim.context.rstrip('.:')}: {statement}"
    premise = passages.premise(statement)
    statement = in_same_units(statement, premise)
    inference = infer(model, premise, statement)

    said = terms(statement)
    pairs = phrases(said)
    new = set(said) - passages.terms.keys()
    coverage = 1 - len(new) / max(1, len(set(said)))
    entailment = _log_odds(inference.entailment)
    # The model has then seen all the evidence, so that its word counts for more and overlap for less.
    whole = float(passages.is_short)
    return {
        "bias": 1.0,
        "entailment": inference.entailment,
        "entailment_odds": entailment,
        "contradiction": inference.contradiction,
        "coverage": coverage,
        "pair_coverage": sum(pair in passages.phrases for pair in pairs) / len(pairs) if pairs else coverage,
        "new_words": math.log1p(len(new - set(terms(question)))),
        "new_number": float(_has_new_number(statement, passages.text)),
        "length": math.log1p(len(said)),
        "whole": whole,
        "whole_entailment": whole * inference.entailment,
        "whole_coverage": whole * coverage,
    }


def _has_new_number(statement: str, evidence: str) -> bool:
    spelled = (statement[quantity.start : quantity.end] for quantity in quantities(statement))
    return any(lacks_number(number, evidence) and f" {number} " not in f" {evidence} " for number in spelled)


def _log_odds(probability: float) -> float:
    bounded = min(max(probability, 0.001), 0.999)
    return math.log(bounded / (1 - bounded)) / 5
