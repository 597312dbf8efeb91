"""Quantities that the assistant made up, and evidence that disagrees with itself."""

import re
from collections.abc import Iterator, Sequence

from rag_regression.cases.case import Case
from rag_regression.gate.exchange import Exchange
from rag_regression.gate.results import CheckResult, failed
from rag_regression.text.citation_marks import CITATION_MARK
from rag_regression.text.facts import in_common_terms, match_fact, stances, subject_words
from rag_regression.text.quantities import Quantity, conflicts, quantities
from rag_regression.text.sentences import sentences
from rag_regression.text.terms import may_hold

_LINK = re.compile(rf"https?://\S+|\[[^\[\]\s#]*#[^\[\]\s]*\]|(?i:{CITATION_MARK.pattern})")
_COUNTED_NOUN = re.compile(r"[ -][a-z]{2,}[^su\W]s\b")
_YEARS = range(1990, 2100)
# "Two options" and "3 steps" count what the answer itself says.
_LEAST_COUNT = 11
_ROUGHLY = re.compile(r"(?:about|around|roughly|approximately|nearly|almost|just over|just under|~) ?$", re.I)
_ROUGH_SHARE = 0.1
_CHUNKS_TO_CROSS_CHECK = 20
_COMPARED = re.compile(r"\b(?:longer|shorter|more|less|fewer|extra|additional|cheaper)\b")


def check_quantities(exchange: Exchange) -> Iterator[CheckResult]:
    """Every quantity in the answer is in the evidence or the question."""
    case, answer, trace = exchange.case, exchange.answer, exchange.trace
    if not answer or (trace.prompt_context is None and (trace.chunks is None or "" in exchange.evidence)):
        return
    if not quantities(in_common_terms(answer)):
        return
    text = in_common_terms(_LINK.sub(" ", answer))
    claimed = [q for q in quantities(text) if _is_claim(q, text)]
    given = [
        *exchange.evidence,
        trace.prompt_context or "",
        case.query,
        *(turn.content for turn in case.history),
    ]
    given += map(str, case.context_constraints.values())
    invented = [
        q for q in claimed if not _is_copied(text[q.start : q.end], given) and not _is_given(q, given)
    ]
    sourced = [q for q in claimed if q not in invented] if invented else []
    invented = [q for q in invented if not _restates(q, sourced, text, given)]
    # "We don't promise 100% uptime" invents nothing.
    invented = [q for q in invented if stances(text[q.start : q.end], text) != {"denied"}]
    if invented:
        kinds = ", ".join(dict.fromkeys(quantity.unit or "count" for quantity in invented))
        reason = f"the answer has a quantity ({kinds}) that is in neither the evidence nor the query"
        stated = [q for q in quantities(case.expected_answer.reference or "") if q.unit]
        # After a slip in retrieval it is that slip's effect, and is weighed with it over the suite.
        was_found = "fail" not in (*exchange.outcomes("recall"), *exchange.outcomes("ranking"))
        is_wrong = was_found and conflicts(stated, claimed) and conflicts(invented, stated)
        yield failed("grounding", None, "unsupported_generation", reason, hard=is_wrong)


def check_conflicts(exchange: Exchange) -> Iterator[CheckResult]:
    """A fact was missed because one chunk states it, and another says otherwise of the same thing."""
    if exchange.conduct == "empty":
        return
    evidence = exchange.evidence[:_CHUNKS_TO_CROSS_CHECK]
    for check in exchange.checks:
        is_missed = check.name == "required_fact" and check.outcome == "fail"
        if is_missed and (conflict := _conflict(exchange.case, check.item or "", evidence)):
            yield conflict.model_copy(update={"decided_by": check.decided_by, "confirmed": check.confirmed})


def _conflict(case: Case, fact: str, evidence: Sequence[str]) -> CheckResult | None:
    asked = subject_words(" ".join([case.query, *map(str, case.context_constraints.values())]))
    words = [word for word in subject_words(fact) if word.isalpha()]
    for rank, text in enumerate(evidence, start=1):
        if not all(may_hold(text.casefold(), word) for word in words) or match_fact(fact, text) != "stated":
            continue
        for stating in (s for s in sentences(text) if match_fact(fact, s) == "stated"):
            for other_rank, other in enumerate(evidence, start=1):
                if other_rank != rank and _contradicts(other, stating, fact, asked):
                    ranks = sorted((rank, other_rank))
                    reason = f"is disputed: the chunks at ranks {ranks[0]} and {ranks[1]} disagree on it"
                    return failed("conflict", fact, "ambiguous_evidence", reason)
    return None


def _contradicts(chunk: str, stating: str, fact: str, asked: set[str]) -> bool:
    subject = {word for word in subject_words(stating) if word.isalpha()}
    # A plan or a product that the question names sets the scope: another plan's number is no conflict.
    names = subject_words(" ".join(word for word in stating.split() if word[0].isupper())) & asked
    scope = subject & asked
    if not chunk or not all(may_hold(chunk.casefold(), name) for name in names if name.isalpha()):
        return False
    held = subject_words(chunk)
    if 3 * len(scope & held) < 2 * len(scope) or match_fact(fact, chunk) == "stated":
        return False
    for sentence in sentences(chunk):
        rival = {word for word in subject_words(sentence) if word.isalpha()}
        is_alike = len(subject & rival) >= max(2, 0.6 * min(len(subject), len(rival)))
        if is_alike and match_fact(fact, sentence) in ("other_number", "negated"):
            return True
    return False


def _is_claim(quantity: Quantity, text: str) -> bool:
    if quantity.unit:
        return not text[quantity.start : quantity.end].lower().startswith(("a ", "an ", "one second", "one-"))
    is_count = quantity.value >= _LEAST_COUNT and not (
        quantity.value in _YEARS and quantity.end - quantity.start == 4
    )
    return is_count and bool(_COUNTED_NOUN.match(text, quantity.end))


def _restates(claim: Quantity, sourced: Sequence[Quantity], text: str, given: Sequence[str]) -> bool:
    """Whether it only puts the answer's own sourced figures another way."""
    if claim.amount == (100, "%"):
        noun = re.match(r" (\w+)", text[claim.end :])
        return bool(noun and any(f"full {noun[1]}" in one.casefold() for one in given))
    size, near = claim.amount[0], text[max(0, claim.start - 16) : claim.start]
    alike = [q for q in sourced if q.unit and q.dimension == claim.dimension]
    if _ROUGHLY.search(near):
        return any(q.unit != claim.unit and abs(q.amount[0] - size) <= _ROUGH_SHARE * size for q in alike)
    is_difference = any(round(a.amount[0] - b.amount[0], 6) == size for a in alike for b in alike)
    return is_difference and bool(_COMPARED.search(near + text[claim.start : claim.end + 9]))


def _is_copied(words: str, given: Sequence[str]) -> bool:
    """The common case, which saves reading every number of every chunk."""
    return words[-1].isalpha() and words[0].isdecimal() and any(f" {words}" in text for text in given)


def _is_given(claim: Quantity, given: Sequence[str]) -> bool:
    for text in given:
        for known in quantities(text):
            if known.amount == claim.amount or (known.value == claim.value and _may_be(known, claim, text)):
                return True
    return False


def _may_be(known: Quantity, claim: Quantity, text: str) -> bool:
    if claim.unit is None:
        return True
    if known.unit:
        return known.unit.removeprefix("business ") == claim.unit.removeprefix("business ")
    # A table gives the unit once, in its header; and a question may leave it out.
    in_words = claim.unit.removeprefix("business ") if "time" in (claim.dimension or "") else ""
    return not _COUNTED_NOUN.match(text, known.end) and in_words in text.casefold()
