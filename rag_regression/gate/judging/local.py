"""The local judge, which needs no key and sends nothing out."""

from rag_regression.gate.judging.contradiction import contradiction, wrong_verdict
from rag_regression.gate.judging.facts import states_fact
from rag_regression.gate.judging.grounding import is_suspect, read_claims, shipped_fit
from rag_regression.gate.judging.premises import passages_of
from rag_regression.gate.judging.verdict import (
    COMPLETENESS,
    CONTRADICTION,
    GROUNDING,
    Ask,
    Assessment,
    Finding,
    JudgeRequest,
)
from rag_regression.gate.judging.wording import finding_from
from rag_regression.settings.kb import EmbeddingSettings
from rag_regression.text.claims import claims_of, declines, gives_verdict
from rag_regression.text.facts import stances

COMPLETE_FROM = 0.36
_DOUBTFUL_FROM = 0.3


class LocalJudge:
    def __init__(self, model: str, embedding: EmbeddingSettings | None = None) -> None:
        self.name = f"local:{model}"
        self._model, self._embedding = model, embedding or EmbeddingSettings()

    def assess(self, inquiry: JudgeRequest) -> Assessment:
        return Assessment(findings=tuple(self._find(inquiry, ask) for ask in inquiry.asks))

    def _find(self, inquiry: JudgeRequest, ask: Ask) -> Finding:
        if ask == GROUNDING:
            return self._grounding(inquiry)
        if ask == COMPLETENESS:
            return self._completeness(inquiry)
        if ask == CONTRADICTION:
            return self._contradiction(inquiry)
        said: bool | None
        if ask.topic == "abstention":
            said = self._abstains(inquiry)
        elif ask.topic == "policy":
            said = states_fact(inquiry.answer, f"The speaker {ask.item}.", self._model)
        elif ask.topic == "forbidden_fact" and self._only_declines(inquiry, ask.item or ""):
            said = False
        elif ask.item:
            said = states_fact(inquiry.answer, ask.item, self._model)
        else:
            said = None
        finding = finding_from(inquiry, ask, said, "local")
        # The model is sure enough to block only on the case's own expectations.
        return finding.model_copy(update={"confirmed": finding.outcome != "fail" or ask.topic != "policy"})

    def _abstains(self, inquiry: JudgeRequest) -> bool:
        from rag_regression.gate.judging.abstaining import abstains

        return abstains(inquiry, self._embedding)

    def _only_declines(self, inquiry: JudgeRequest, fact: str) -> bool:
        """The model finds a fact's subject in a refusal to speak of it."""
        is_unsaid = "affirmed" not in stances(fact, inquiry.answer)
        return inquiry.should_abstain and is_unsaid and self._abstains(inquiry)

    def _completeness(self, inquiry: JudgeRequest) -> Finding:
        from rag_regression.gate.judging.completeness import completeness
        from rag_regression.inference.embeddings import load_embedder

        score = completeness(
            load_embedder(self._embedding), inquiry.question, inquiry.reference, inquiry.answer
        )
        finding = finding_from(inquiry, COMPLETENESS, score >= COMPLETE_FROM, "local")
        return finding.model_copy(update={"score": score})

    def _contradiction(self, inquiry: JudgeRequest) -> Finding:
        doubt = contradiction(inquiry, self._model)
        said = doubt.is_confident or (None if doubt.chance >= _DOUBTFUL_FROM else False)
        update = {"score": round(1 - doubt.chance, 4), "quotes": () if said is False else (doubt.sentence,)}
        return finding_from(inquiry, CONTRADICTION, said, "local").model_copy(update=update)

    def _grounding(self, inquiry: JudgeRequest) -> Finding:
        if (verdict := wrong_verdict(inquiry, passages_of(inquiry.evidence), self._model)).is_confident:
            update = {
                "score": round(1 - verdict.chance, 4),
                "quotes": (verdict.sentence,),
                "confirmed": False,
            }
            return finding_from(inquiry, GROUNDING, False, "local").model_copy(update=update)
        if not claims_of(inquiry.answer, inquiry.question):
            if gives_verdict(inquiry.answer) and not declines(inquiry.answer):
                finding = finding_from(inquiry, GROUNDING, None, "local")
                return finding.model_copy(update={"score": 0.5, "quotes": (inquiry.answer.strip(),)})
            reason = "the answer makes no claim"
            return Finding(ask=GROUNDING, outcome="pass", reason=reason, decided_by="local", score=1.0)

        fit = shipped_fit()
        readings = sorted(
            read_claims(inquiry, self._model), key=lambda reading: fit.support(reading.features)
        )
        features = [reading.features for reading in readings]
        outcome = fit.decide(features)
        doubted = [reading for reading in readings if is_suspect(reading.features)] or readings
        quotes = [r.claim.sentence for n, r in enumerate(doubted) if n == 0 or fit.support(r.features) < 0.5]
        finding = finding_from(inquiry, GROUNDING, {"pass": True, "fail": False}.get(outcome), "local")
        return finding.model_copy(
            update={
                "score": round(fit.score(features), 6),
                "quotes": () if outcome == "pass" else tuple(quotes),
                "confirmed": outcome != "fail",
            }
        )
