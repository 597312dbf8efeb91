"""What a check is given, and what a check is."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from functools import cached_property
from typing import TYPE_CHECKING

from rag_regression.cases.case import Case
from rag_regression.gate.matching import Matcher
from rag_regression.gate.results import CheckName, CheckResult, unknown
from rag_regression.settings import Settings
from rag_regression.text.conduct import Conduct, conduct_of, is_empty
from rag_regression.text.visible import visible
from rag_regression.trace import Trace

if TYPE_CHECKING:
    from rag_regression.gate.judging.verdict import JudgeRecord
    from rag_regression.kb.knowledge_base import KnowledgeBase


@dataclass
class Exchange:
    """One case and one reply to it, with what the checks have found so far."""

    case: Case
    trace: Trace
    settings: Settings
    kb: KnowledgeBase | None = None
    # Whether the baseline shows that this assistant cites its sources.
    is_known_to_cite: bool = False
    checks: list[CheckResult] = field(default_factory=list)
    # Each required chunk's rank, or None if it was missed.
    ranks: dict[str, int | None] = field(default_factory=dict)
    # The baseline has every failure that the rules found, so they decide nothing.
    is_known: bool = False
    # The judge's whole record. It holds the target's text.
    judgement: JudgeRecord | None = None

    @cached_property
    def matcher(self) -> Matcher:
        return Matcher(self.trace.chunks or (), self.case.expected_retrieval, self.kb)

    @cached_property
    def answer(self) -> str | None:
        """As a reader sees it. The question may well hold the fact, and repeating it answers nothing."""
        answer, query = self.trace.answer, self.case.query
        return answer and visible(answer.replace(query, " ") if "?" in query else answer)

    @cached_property
    def evidence(self) -> list[str]:
        """The text of each retrieved chunk, empty where the reply does not show it."""
        return [self.matcher.text_of(chunk) or "" for chunk in self.matcher.chunks]

    @cached_property
    def worded_conduct(self) -> Conduct | None:
        """What the answer's own words do."""
        phrases = self.settings.target.abstention_phrases
        return None if self.answer is None else conduct_of(self.answer, phrases)

    @cached_property
    def conduct(self) -> Conduct | None:
        """What the assistant did. Its words outrank a flag that says it declined, if they are English."""
        flag, phrases = self.trace.abstained, self.settings.target.abstention_phrases
        if flag is False and self.answer is not None:
            return "empty" if is_empty(self.answer, phrases) else "answered"
        words = self.worded_conduct
        if words is None or (flag and not (self.answer or "").strip()):
            return None if flag is None else "declined" if flag else "answered"
        if flag and words == "answered" and _is_foreign(self.answer or ""):
            return "declined"
        return "mixed" if flag and words == "referred" else words

    @cached_property
    def section(self) -> str:
        """What the case rests on: the KB's text, else the chunks' and its quotation, else its reference."""
        matcher, wanted = self.matcher, self.case.expected_retrieval.wanted
        texts: list[str | None] = [
            chunk.text for one in wanted for chunk in (self.kb.find(one) if self.kb else ())
        ]
        found = zip(self.evidence, matcher.matches_any(wanted) if wanted else (), strict=False)
        texts = texts or [
            *(text for text, is_it in found if is_it),
            *(matcher.evidence(i).quote for i in wanted),
        ]
        joined = "\n\n".join(text for text in dict.fromkeys(texts) if text)
        return joined or self.case.expected_answer.reference or ""

    def outcomes(self, name: CheckName) -> list[str]:
        return [check.outcome for check in self.checks if check.name == name]

    def unseen(self, name: CheckName, item: str | None, part: str) -> CheckResult:
        """For an expectation about a part of the reply that the target did not show."""
        if part in self.settings.target.never_exposes:
            return CheckResult(name=name, item=item, outcome="waived", reason=f"this target has no {part}")
        reason = f'the reply has no {part}; if it never does, add "{part}" to never_exposes in [target]'
        return unknown(name, item, reason)


# A rule or a judge. A later result on the same name and item replaces an earlier one, unless that failed.
Check = Callable[[Exchange], Iterable[CheckResult]]


def _is_foreign(answer: str) -> bool:
    from rag_regression.privacy.languages import foreign_parts

    return 2 * sum(part.end - part.start for part in foreign_parts([answer])[0]) > len(answer)
