"""How likely each claim is to be supported, from entailment, overlap, numbers and negation together."""

import math
import re
from collections.abc import Mapping, Sequence
from functools import cache, lru_cache
from importlib.resources import files
from typing import NamedTuple

from pydantic import BaseModel

from rag_regression.gate.judging.premises import Passages, passages_of
from rag_regression.gate.judging.verdict import Decision, JudgeRequest
from rag_regression.inference.entailment import Inference
from rag_regression.text.claims import Claim, claims_of
from rag_regression.text.facts import lacks_number
from rag_regression.text.quantities import quantities
from rag_regression.text.refusals import SOURCE
from rag_regression.text.terms import terms
from rag_regression.text.words import NAME

Features = Mapping[str, float]

_SECOND_LOOK_BELOW = 0.1
_LEAST_ENTAILMENT = 0.25
_REFUTED_ABOVE = 0.95
_REFUTED_SUPPORT = 0.3
_BRIEF_CLAIMS = 3
# Of a longer answer's claims.
_ALWAYS_READ = 2
# With so many new words, the model confirms one claim in ten.
_SELDOM_CONFIRMED_FROM = 7
# Stemming leaves "refundable" and "refunds" apart, and their first letters do not.
_ROOT_LETTERS = 5
_SOURCE = re.compile(rf"\b{SOURCE}\b", re.IGNORECASE)


class Fit(BaseModel):
    """What `python -m benchmarks.judge_fit` writes."""

    weights: dict[str, float]
    pass_above: float
    fail_below: float
    # Many slight doubts make a low score too, so a failure also needs one claim under this.
    claim_fails_below: float

    def support(self, features: Features) -> float:
        margin = sum(weight * features[name] for name, weight in self.weights.items())
        return (_REFUTED_SUPPORT if features["refuted"] else 1) / (1 + math.exp(-margin))

    def score(self, claims: Sequence[Features]) -> float:
        """The chance that every claim is supported."""
        return math.prod(map(self.support, claims))

    def decide(self, claims: Sequence[Features]) -> Decision:
        if self.score(claims) <= self.fail_below and min(map(self.support, claims)) <= self.claim_fails_below:
            return "fail"
        is_believed = sum(claim["entailment"] for claim in claims) >= len(claims) / 2
        # A true claim is often worded too freely for the model to confirm.
        is_doubted = sum(map(is_suspect, claims)) > len(claims) / 3 or any(map(_is_disputed, claims))
        return (
            "pass" if is_believed and not is_doubted and self.score(claims) >= self.pass_above else "unknown"
        )


class ScoredClaim(NamedTuple):
    claim: Claim
    features: Features


class _Wording(NamedTuple):
    """What a claim's words show. New ones are in neither the evidence nor the question."""

    terms: list[str]
    new_words: int
    new_names: int
    has_new_number: bool
    # The share of its terms that one sentence of the evidence has, and whether that sentence seems opposed.
    nearness: float
    is_opposed: bool

    @property
    def suspicion(self) -> float:
        return self.new_words + 2 * self.has_new_number + 4 * self.nearness * self.is_opposed


@cache
def shipped_fit() -> Fit:
    return Fit.model_validate_json(files(__package__).joinpath("grounding.json").read_bytes())


def is_suspect(features: Features) -> bool:
    return features["entailment"] < _LEAST_ENTAILMENT * features["read"] or _is_disputed(features)


def _is_disputed(features: Features) -> bool:
    """With no word of its own, an unconfirmed claim has rearranged the evidence's."""
    is_rearranged = (
        not features["new_words"] and features["entailment"] < _LEAST_ENTAILMENT * features["read"]
    )
    return is_rearranged or features["contradiction"] >= 0.5 or features["new_number"] > 0


@lru_cache(maxsize=64)
def read_claims(inquiry: JudgeRequest, model: str) -> tuple[ScoredClaim, ...]:
    """Each claim that is not a quotation of the evidence. A quotation needs no model."""
    passages = passages_of(inquiry.evidence)
    claims = [c for c in dict.fromkeys(claims_of(inquiry.answer, inquiry.question)) if not passages.quotes(c)]
    known = {term[:_ROOT_LETTERS] for term in (*passages.terms, *terms(inquiry.question))}
    wordings = {claim: _wording(claim, passages, known, inquiry.question) for claim in claims}
    claims.sort(key=lambda claim: -wordings[claim].suspicion)

    def features(claim: Claim, belief: Inference | None) -> Features:
        return _features(wordings[claim], belief, passages, len(claims))

    # As if the model had confirmed each claim, until it is read.
    hoped = [features(claim, Inference(1, 0, 0)) for claim in claims]
    may_pass = True
    for at, claim in enumerate(claims):
        # Past the first few, the model reads on only while the answer could still pass.
        may_pass = may_pass and shipped_fit().decide(hoped) == "pass"
        is_telling = at < _ALWAYS_READ and wordings[claim].new_words < _SELDOM_CONFIRMED_FROM
        is_read = inquiry.is_thorough or len(claims) <= _BRIEF_CLAIMS or is_telling or may_pass
        hoped[at] = features(
            claim, _belief(claim, wordings[claim], passages, inquiry, model) if is_read else None
        )
    return tuple(map(ScoredClaim, claims, hoped))


def _wording(claim: Claim, passages: Passages, known: set[str], question: str) -> _Wording:
    said = _SOURCE.sub("", claim.statement)

    def count_new(text: str) -> int:
        return len({term for term in terms(text) if term[:_ROOT_LETTERS] not in known})

    return _Wording(
        terms(claim.statement),
        count_new(said),
        count_new(" ".join(NAME.findall(said))),
        _has_new_number(said, f"{passages.text} {question}"),
        passages.nearest(claim.statement)[1],
        passages.opposes(claim.statement),
    )


def _belief(
    claim: Claim, wording: _Wording, passages: Passages, inquiry: JudgeRequest, model: str
) -> Inference:
    statement = _statement(claim, passages)
    belief = passages.infer(statement, model)
    is_denied = belief.contradiction >= 0.5 and wording.new_words <= 1
    is_missed = inquiry.is_thorough and belief.entailment < _SECOND_LOOK_BELOW and wording.new_words <= 2
    if passages.is_short or not (is_denied or is_missed):
        return belief
    # Its words are all but there, so the short premise may have missed what joins them.
    return max(
        belief, passages.infer(statement, model, widely=True), key=lambda b: b.entailment - b.contradiction
    )


def _features(wording: _Wording, belief: Inference | None, passages: Passages, count: int) -> Features:
    entailment, _, contradiction = belief or (0, 1, 0)
    new_words = math.log1p(wording.new_words)
    # The model has then seen all the evidence, so that its word counts for more and overlap for less.
    whole = float(passages.is_short and belief is not None)
    coverage = sum(term in passages.terms for term in wording.terms) / max(1, len(wording.terms))
    is_reversed = count <= _BRIEF_CLAIMS and wording.new_words <= 1 and contradiction >= _REFUTED_ABOVE
    return {
        "bias": 1.0,
        "read": float(belief is not None),
        "entailment": entailment,
        "contradiction": contradiction,
        # For an unread claim, what the model says on average of one with so many new words.
        "entailment_odds": _log_odds(entailment) if belief else (1 - new_words) / 2,
        "close_contradiction": contradiction * wording.nearness / (1 + wording.new_words),
        "new_words": new_words,
        "new_names": math.log1p(wording.new_names),
        "new_number": float(wording.has_new_number),
        "length": math.log1p(len(wording.terms)),
        "claims": math.log(count),
        # The evidence's own words with the opposite meaning. Among many claims, too often a misreading.
        "refuted": float(is_reversed),
        "whole": whole,
        "whole_entailment": whole * entailment,
        "whole_coverage": whole * coverage,
    }


def _statement(claim: Claim, passages: Passages) -> str:
    """Where the evidence has the very sentence, all that is in doubt is what it is said of."""
    is_quoted = claim.context and passages.quotes(claim._replace(context=""))
    return f"{claim.context.rstrip('.:')}: {claim.statement}" if is_quoted else claim.statement


def _has_new_number(statement: str, evidence: str) -> bool:
    # "Three ways" counts what the answer itself lists, and is left to the model.
    exact = (q for q in quantities(statement) if q.unit or statement[q.start].isdecimal())
    spelled = (statement[quantity.start : quantity.end] for quantity in exact)
    return any(lacks_number(number, evidence) and f" {number} " not in f" {evidence} " for number in spelled)


def _log_odds(probability: float) -> float:
    bounded = min(max(probability, 0.001), 0.999)
    return math.log(bounded / (1 - bounded)) / 5
