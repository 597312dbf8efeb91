"""Which sentences of a reply or a section carry its answer, written out within a number of words."""

import re
from collections.abc import Iterable, Sequence

from rag_regression.mining.statements import INSTRUCTS, Statement
from rag_regression.text.claims import leans_on_previous
from rag_regression.text.terms import terms

PROSE_WORDS = 80
# Half a procedure or half a list is no answer, so these get more room.
STEPS_WORDS = 160
_EXPLAINED_STEPS_WORDS = 110
# A count of terms that the question lacks.
LEAST_NEWS = 3

_LEAST_STEPS = 2
_HEADING_WORDS = 3
_ANNOUNCING = frozenset(
    terms("follow following steps instructions several options here take need order info below")
)
# The way to a setting matters less than the step that sets it.
_ONLY_LEADS_THERE = re.compile(r"(?:[^,]+, )?(?:click|go|open|scroll)\b", re.IGNORECASE)
_IS_ASIDE = re.compile(r"\W*(?:optional|tip|for example|for instance)\b", re.IGNORECASE)


def main_points(
    points: Iterable[Statement], question: str, explained_words: int = _EXPLAINED_STEPS_WORDS
) -> list[Statement]:
    """Prose answers first and elaborates afterwards. Steps are the answer, and what precedes them is not."""
    kept = _without_repeats(points)
    steps = [n for n, point in enumerate(kept) if point.is_step]
    if _words(kept) <= min(PROSE_WORDS, explained_words) or len(steps) < _LEAST_STEPS:
        return _within(kept, PROSE_WORDS)
    asked = frozenset(terms(question))
    openings = [p for n, p in enumerate(kept[: steps[0]]) if not (n and leans_on_previous(p.text))]
    opening = sorted(openings, key=lambda point: -len(point.terms & asked))[:1]
    body = kept[steps[0] : steps[-1] + 1]
    body += [point for point in kept[steps[-1] + 1 :][:1] if point.terms & asked]
    commands = [point for point in body if INSTRUCTS.search(f"{point.lead_in} {point.text}".strip())]
    needed = commands if len(commands) >= _LEAST_STEPS else [point for point in body if point.is_step]
    unmet = asked.difference(*(point.terms for point in (*opening, *needed)))
    # Asides go first, then what only explains a step, and then the steps within a step.
    spare = [point for point in body if _IS_ASIDE.match(point.text)]
    spare += [point for point in reversed(body) if point not in needed]
    spare = [point for point in spare if point.terms.isdisjoint(unmet) or leans_on_previous(point.text)]
    for dropped in spare:
        if _words([*opening, *body]) > explained_words:
            body = _without(body, [dropped])
    for indent in sorted({point.indent for point in needed}, reverse=True):
        has_outer_steps = sum(point.indent < indent for point in needed) >= _LEAST_STEPS
        inner = [point for point in body if point.indent == indent and has_outer_steps]
        for dropped_steps in ([point for point in inner if _ONLY_LEADS_THERE.match(point.text)], inner):
            if _words([*opening, *body]) > STEPS_WORDS:
                body = _without(body, dropped_steps)
    return _within([*opening, *body], STEPS_WORDS)


def written(points: Iterable[Statement], question: str, least_news: int = LEAST_NEWS) -> str | None:
    """A line for each point. None if they add too little to the question."""
    asked = frozenset(terms(question)) | _ANNOUNCING
    lines: list[str] = []
    for point in points:
        if point.text.endswith(":") and _only_announces(point.text, asked):
            continue
        is_needless = _only_announces(point.lead_in, asked) or any(point.lead_in in line for line in lines)
        line = point.text if is_needless else f"{point.lead_in} {point.text}"
        lines.append(" ".join(line.split()[:PROSE_WORDS]))
    while lines and lines[-1].endswith(":"):
        lines.pop()
    news = set(terms(" ".join(lines))) - asked
    return "\n".join(lines) if len(news) >= least_news or any(term[0].isdecimal() for term in news) else None


def _without(points: Iterable[Statement], dropped: Sequence[Statement]) -> list[Statement]:
    """A lead-in that says what to do outlasts the item that it introduced."""
    kept = []
    for point in points:
        if point not in dropped:
            kept.append(point)
        elif INSTRUCTS.match(point.lead_in):
            kept.append(Statement(f"{point.lead_in[:-1]}.", frozenset(terms(point.lead_in)), is_step=True))
    return kept


def _without_repeats(points: Iterable[Statement]) -> list[Statement]:
    kept: list[Statement] = []
    for point in points:
        same = [other for other in kept if other.text.casefold().endswith(point.text.casefold())]
        # Under another heading, such as another browser's, the same step starts another procedure.
        is_headed = 0 < len(point.lead_in.split()) <= _HEADING_WORDS
        if all(is_headed and point.lead_in not in f"{other.lead_in} {other.text}" for other in same):
            kept.append(point)
    return kept


def _within(points: Sequence[Statement], most_words: int) -> list[Statement]:
    return [point for n, point in enumerate(points) if not n or _words(points[: n + 1]) <= most_words]


def _words(points: Iterable[Statement]) -> int:
    return sum(point.words + len(point.lead_in.split()) for point in points)


def _only_announces(lead_in: str, asked: frozenset[str]) -> bool:
    """As "To add a form, follow these steps:" does to someone who asked how to add a form."""
    said = set(terms(lead_in))
    return 3 * len(said - asked) <= len(said)
