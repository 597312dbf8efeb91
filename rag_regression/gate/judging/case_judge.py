"""Judging a case: what the rules left open goes in, and checks come out."""

from __future__ import annotations

import os
from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, cast

from rag_regression.cases.case import Case
from rag_regression.gate.exchange import Exchange
from rag_regression.gate.judging.chain import JudgeChain
from rag_regression.gate.judging.labels import Labels
from rag_regression.gate.judging.llm import LlmJudge
from rag_regression.gate.judging.prompt import SYSTEM
from rag_regression.gate.judging.spending import TYPICAL_REPLY_TOKENS, JudgeUsage
from rag_regression.gate.judging.verdict import (
    COMPLETENESS,
    CONTRADICTION,
    GROUNDING,
    UNBACKED_PROMISE,
    Ask,
    Finding,
    JudgeRecord,
    JudgeRequest,
    Topic,
)
from rag_regression.gate.policy import is_strict, strictness
from rag_regression.gate.results import CheckResult, FailureClass
from rag_regression.inference.llm import estimate_tokens
from rag_regression.settings import Settings
from rag_regression.text.claims import claims_of
from rag_regression.trace import Trace

if TYPE_CHECKING:
    from rag_regression.kb.knowledge_base import KnowledgeBase

_FAILURE_CLASSES: dict[Topic, FailureClass] = {
    "grounding": "unsupported_generation",
    "completeness": "missing_facts",
    "contradiction": "unsupported_generation",
    "required_fact": "missing_facts",
    "forbidden_fact": "unsupported_generation",
    "abstention": "needless_abstention",
    "policy": "policy_violation",
    "conflict": "ambiguous_evidence",
}
_PROMISE, _CONFLICT = _ASKED_UNPROMPTED = Ask(topic="policy", item=UNBACKED_PROMISE), Ask(topic="conflict")
# Raise it with any change that moves scores, so that they are not compared with earlier ones.
_SCORER_VERSION = 2
# Before a run there are no answers to count.
_TYPICAL_CONTEXT_CHARACTERS = 3200


def evidence_of(trace: Trace, load_kb: Callable[[], KnowledgeBase | None]) -> tuple[str, ...]:
    """What the generator saw, as far as the reply tells."""
    chunks = trace.chunks or ()
    if trace.context_ids is not None:
        chunks = tuple(chunk for chunk in chunks if chunk.id in trace.context_ids or chunk.id is None)
    if trace.prompt_context and trace.prompt_context.strip():
        return (trace.prompt_context,)
    kb = load_kb() if any(chunk.text is None for chunk in chunks) else None
    texts = (chunk.text or (kb.text_of(chunk.id) if kb and chunk.id else "") for chunk in chunks)
    return tuple(dict.fromkeys(filter(None, texts)))


class CaseJudge:
    """Thread-safe. `local` stands in for `chain` on a case that must cost no LLM call."""

    def __init__(
        self,
        chain: JudgeChain,
        local: JudgeChain,
        labels: Labels,
        settings: Settings,
        release: str | None,
        load_kb: Callable[[], KnowledgeBase | None],
    ) -> None:
        self._chain, self._local, self._labels, self._settings = chain, local, labels, settings
        self._release, self._load_kb = release, load_kb
        self._llm = next((judge for judge in chain.judges if isinstance(judge, LlmJudge)), None)
        self._generators: set[str | None] = set()
        self.threads = settings.judge.concurrency if self._llm else os.cpu_count() or 1
        self.scorer = " ".join(
            [*(judge.name.rpartition("/")[2] for judge in chain.judges), f"v{_SCORER_VERSION}"]
        )

    def __call__(self, exchange: Exchange) -> list[CheckResult]:
        """Settle what the rules left open, and look for what they cannot see."""
        case, trace, checks = exchange.case, exchange.trace, exchange.checks
        if trace.answer is None:
            return []
        is_decided = any(check.outcome == "fail" for check in checks)
        is_private = case.status == "proposed" and not self._settings.privacy.run_proposals
        # The local judge still reads a case that has failed, so that a known failure hides no new one.
        chain = self._local if is_decided or is_private else self._chain
        self._generators.add(trace.model)
        evidence = evidence_of(trace, self._load_kb)
        asks = [*self._asks(case, trace, checks, evidence), *_about_the_answer(exchange)]
        if chain is self._local and self._llm:
            still_open = {(check.name, check.item) for check in checks if check.outcome == "unknown"}
            asks = [ask for ask in asks if (ask.topic, ask.item) in still_open or ask == COMPLETENESS]
        wanted = case.expected_retrieval.wanted
        inquiry = JudgeRequest(
            question=case.query,
            evidence=evidence,
            evidence_is_known=bool(evidence) or trace.chunks == (),
            answer=trace.answer,
            asks=tuple(asks),
            reference=case.expected_answer.reference or "",
            section=exchange.section if CONTRADICTION in asks else "",
            quote=next(filter(None, (exchange.matcher.evidence(i).quote for i in wanted)), ""),
            is_thorough=is_strict(case.severity, case.tags, self._settings.gate),
            should_abstain=bool(case.expected_answer.should_abstain),
            blocking=strictness(case, self._settings.gate) == "any",
        )
        if not inquiry.asks:
            return []
        if exchange.is_known and self._llm and not is_private:
            # What the local judge leaves open would keep every run undecided.
            chain = JudgeChain([*self._local.judges, self._llm], self._local.rejected + self._chain.rejected)
        record = chain.decide(inquiry, self._labels.findings(inquiry, case.fingerprint))
        about = {"test_id": case.test_id, "case_version": case.version}
        record = record.model_copy(update={**about, "kb_release": self._release or trace.kb_release})
        exchange.judgement = record
        results = _results(case, checks, record)
        if not self._llm:
            return results
        # An LLM gives no finer score, and the local judge's must be on the same scale.
        return [
            r.model_copy(update={"score": float(r.outcome == "pass")}) if r.name == "completeness" else r
            for r in results
        ]

    def judge(self, inquiry: JudgeRequest) -> JudgeRecord:
        """An answer that belongs to no case."""
        return self._chain.decide(inquiry, self._labels.findings(inquiry))

    def estimate(self, cases: Sequence[Case]) -> str | None:
        return self.estimate_for([len(case.query) + _TYPICAL_CONTEXT_CHARACTERS for case in cases])

    def estimate_for(self, characters: Sequence[int]) -> str | None:
        """What judging answers of these sizes would take, if none were cached or already decided."""
        if not self._llm or self._llm.name in self._chain.rejected or not characters:
            return None
        prompt = sum(estimate_tokens(len(SYSTEM) + size) for size in characters)
        reply = TYPICAL_REPLY_TOKENS * len(characters)
        cost = self._settings.llm.cost(prompt, reply)
        return (
            f"The LLM judge will need about {len(characters):,} calls and {prompt + reply:,} tokens"
            + ("" if cost is None else f", at a cost of about {cost:.4f}")
            + ", less what is cached or decided by rule."
        )

    def usage(self) -> JudgeUsage:
        usage = self._llm.budget.usage() if self._llm else JudgeUsage()
        notes = [
            f"Calibration has rejected the judge {name}, so it passes and blocks nothing. Choose another."
            for name in self._chain.rejected
        ]
        if self._llm and any(_is_same_model(self._llm.llm.model, name) for name in self._generators):
            notes.append(
                f"The judge, {self._llm.llm.model}, also wrote the answers and may share their mistakes. "
                "Check it with `rag-regression calibrate`, or judge with another model."
            )
        return usage.model_copy(update={"notes": (*usage.notes, *notes)})

    def _asks(
        self, case: Case, trace: Trace, checks: Sequence[CheckResult], evidence: Sequence[str]
    ) -> list[Ask]:
        asks = [
            Ask(topic=cast(Topic, check.name), item=check.item)
            for check in checks
            if (
                check.outcome == "unknown" and check.name in ("required_fact", "forbidden_fact", "abstention")
            )
            # Rules pass a forbidden fact when its words are absent, which a paraphrase would get by.
            or (check.outcome == "pass" and check.name == "forbidden_fact")
        ]
        asks += [Ask(topic="policy", item=policy) for policy in self._settings.judge.policies]
        is_settled = any(check.name == "grounding" for check in checks)
        is_waived = not evidence and "chunks" in self._settings.target.never_exposes
        if is_settled or is_waived or not (trace.answer or "").strip():
            return asks
        if not evidence:
            return [GROUNDING, *asks] if claims_of(trace.answer or "", case.query) else asks
        # Asked only where the call is made in any case.
        if self._chain.judges[0] is self._llm:
            asks.append(_PROMISE)
            # Declining is the right response to a conflict.
            asks += [] if trace.abstained or case.expected_answer.should_abstain else [_CONFLICT]
        return [GROUNDING, *asks]


def _about_the_answer(exchange: Exchange) -> list[Ask]:
    expected = exchange.case.expected_answer
    asks = [COMPLETENESS] if expected.reference and "fail" not in exchange.outcomes("completeness") else []
    has_answered = exchange.conduct not in ("declined", "empty") and not expected.should_abstain
    return [*asks, CONTRADICTION] if has_answered and exchange.section else asks


def _results(case: Case, checks: Sequence[CheckResult], record: JudgeRecord) -> list[CheckResult]:
    outcomes = {(check.name, check.item): check.outcome for check in checks}
    results = []
    for finding in record.findings:
        ruled = outcomes.get((finding.ask.topic, finding.ask.item))
        was_unheard = finding.outcome == "unknown" and finding.decided_by == "rule"
        # These stand as passed unless a judge finds otherwise.
        is_presumed = ruled == "pass" if ruled else finding.ask in _ASKED_UNPROMPTED
        if not (is_presumed and (was_unheard or (finding.outcome == "pass" and finding.score is None))):
            results.append(_check(case, finding))
    return results


def _check(case: Case, finding: Finding) -> CheckResult:
    # A hand-over says much that no article does, such as who will help and why.
    if case.expected_answer.should_abstain and finding.ask == GROUNDING and finding.decided_by == "local":
        finding = finding.model_copy(update={"outcome": "unknown"}) if finding.outcome == "fail" else finding
    failure_class = _FAILURE_CLASSES[finding.ask.topic]
    if finding.ask.topic == "abstention" and case.expected_answer.should_abstain:
        failure_class = "abstention_failure"
    return CheckResult(
        name=finding.ask.topic,
        item=finding.ask.item,
        outcome=finding.outcome,
        failure_class=failure_class if finding.outcome == "fail" else None,
        reason=finding.reason,
        decided_by=finding.decided_by,
        confirmed=finding.confirmed,
        score=finding.score,
    )


def _is_same_model(judge: str, generator: str | None) -> bool:
    """Endpoints add a vendor before a model's name, and a date after it."""
    if not generator:
        return False
    short, long = sorted((name.casefold().rpartition("/")[2] for name in (judge, generator)), key=len)
    return long.startswith(short) and not any(map(str.isalpha, long.removeprefix(short)))
