"""Whether an answer contradicts the section that its case rests on."""

from typing import NamedTuple

from rag_regression.gate.judging.grounding import read_claims
from rag_regression.gate.judging.premises import Passages, passages_of
from rag_regression.gate.judging.verdict import GROUNDING, JudgeRequest
from rag_regression.gate.overlap import overlaps
from rag_regression.inference.entailment import infer
from rag_regression.text.claims import Claim, claims_of, yes_or_no
from rag_regression.text.coverage import coverage
from rag_regression.text.quantities import in_same_units
from rag_regression.text.sentences import sentences
from rag_regression.text.terms import terms

_BRIEF_CLAIMS = 4
# Among many claims, a doubt is more often the model's misreading. So: for a brief answer, and a long one.
_CONFIDENT_FROM = {True: 0.45, False: 0.9}
_WORTH_A_SECOND_LOOK = 0.3
_BORNE_OUT = 0.8
_SURE_OF_A_VERDICT = 0.75
_ON_SUBJECT = 0.4
_NEAR_THE_SUBJECT = 0.2
_FEW_TERMS = 6
# How many claims of a long answer the model reads: for an ordinary case, and for a critical one.
_MOST_CLAIMS = {False: 1, True: 12}


class Doubt(NamedTuple):
    """The chance of a contradiction, and the sentence that it lies in."""

    chance: float = 0.0
    sentence: str = ""
    is_confident: bool = False


def contradiction(request: JudgeRequest, model: str) -> Doubt:
    section, claims = passages_of((request.section,)), claims_of(request.answer, request.question)
    if not section.text:
        return Doubt()
    if (verdict := wrong_verdict(request, section, model)).is_confident:
        return verdict
    is_brief = len(claims) <= _BRIEF_CLAIMS
    own = [claim for claim in dict.fromkeys(claims) if _may_contradict(claim, section, request)]
    suspects = own if is_brief else _most_suspect(request, section, own)
    if not (chosen := [claim for claim in suspects if not _is_grounded(request, section, claim, model)]):
        return Doubt()
    chance, worst = max((section.infer(claim.in_full, model).contradiction, claim) for claim in chosen)
    at = claims.index(worst)
    passage = " ".join(map(_ended, claims if is_brief else claims[max(0, at - 1) : at + 2]))
    if request.quote and chance < _CONFIDENT_FROM[True] and is_brief:
        chance = max(chance, infer(model, in_same_units(passage, request.quote), request.quote).contradiction)
    if chance < _WORTH_A_SECOND_LOOK:
        return Doubt()
    # A sentence read alone may seem wrong where its neighbours say what it is about.
    chance *= 1 - section.infer(passage, model).entailment
    if chance >= _WORTH_A_SECOND_LOOK and _is_about_something_else(request, section, worst, model):
        return Doubt()
    return Doubt(chance, worst.sentence, chance >= _CONFIDENT_FROM[is_brief])


def wrong_verdict(request: JudgeRequest, passages: Passages, model: str) -> Doubt:
    """For an answer that opens with yes or no."""
    if not (found := yes_or_no(request.answer, request.question)):
        return Doubt()
    statement, is_affirmed = found
    belief = passages.infer(statement, model)
    chance = belief.contradiction if is_affirmed else belief.entailment
    return Doubt(chance, sentences(request.answer)[0], chance >= _SURE_OF_A_VERDICT)


def _may_contradict(claim: Claim, section: Passages, request: JudgeRequest) -> bool:
    """Not if it shares no subject with the section, or only quotes a passage that does not oppose it."""
    said = set(terms(claim.in_full))
    share = section.nearest(claim.statement)[1]
    if not said or section.quotes(claim) or (len(said) > _FEW_TERMS and share < _NEAR_THE_SUBJECT):
        return False
    opposes = share >= _ON_SUBJECT and section.opposes(claim.statement)
    return opposes or not passages_of(request.evidence).quotes(claim)


def _most_suspect(request: JudgeRequest, section: Passages, claims: list[Claim]) -> list[Claim]:
    """To contradict a sentence, a claim must speak of the same thing."""
    key, suspicion = request.reference or request.quote, {}
    for claim in claims:
        share = section.nearest(claim.statement)[1]
        if share >= _ON_SUBJECT:
            suspicion[claim] = share * (1 + section.opposes(claim.statement)) + coverage(key, claim.statement)
    return sorted(suspicion, key=suspicion.__getitem__, reverse=True)[: _MOST_CLAIMS[request.is_thorough]]


def _is_grounded(request: JudgeRequest, section: Passages, claim: Claim, model: str) -> bool:
    """Whether the reading that grounding makes in any case leaves no room for a contradiction."""
    if GROUNDING not in request.asks or claim.in_full != claim.statement or section.opposes(claim.statement):
        return False
    readings = read_claims(request, model) if request.evidence else ()
    return any(one.claim == claim and one.features["entailment"] >= _BORNE_OUT for one in readings)


def _is_about_something_else(request: JudgeRequest, section: Passages, claim: Claim, model: str) -> bool:
    """Whether another retrieved passage bears the claim out, and the section's own words do not oppose it."""
    others = tuple(text for text in request.evidence if not overlaps(text, request.section))
    if not others or section.opposes(claim.statement):
        return False
    return passages_of(others).infer(claim.in_full, model).entailment >= _BORNE_OUT


def _ended(claim: Claim) -> str:
    return claim.in_full if claim.in_full.endswith((".", "!")) else f"{claim.in_full}."
