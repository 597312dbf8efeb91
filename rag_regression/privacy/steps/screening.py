"""Keeping the personal data that someone wrote into a case by hand from the target and from reports.

Every run passes through here, so no model is loaded, and no rule either until a case calls for one.
"""

import re
from collections.abc import Sequence

from rag_regression.cases.case import Case
from rag_regression.project import Project

_MAY_BE_PERSONAL = re.compile(
    r"\w@\w|\d{3}[ ()./-]{0,2}\d{2,4}[ ./-]?\d{3}|\+\d|name is|[_-]\w{16}"
    r"|(?:pass|pwd|secret|token|\bpin\b|cvv)[^\n]{0,40}\d"
)
_NAMED_IN_A_NOTE = 5


def screen_cases(project: Project, cases: Sequence[Case]) -> tuple[list[Case], list[str]]:
    """The cases with placeholders for contact details, secrets and the names beside them, and a note."""
    doubtful = [case for case in cases if any(_MAY_BE_PERSONAL.search(t.lower()) for t in _asked(case))]
    changed = _screened(project, doubtful) if doubtful else {}
    if not changed:
        return list(cases), []
    more = f" and {len(changed) - _NAMED_IN_A_NOTE:,} more" if len(changed) > _NAMED_IN_A_NOTE else ""
    note = (
        f"Personal data in {', '.join(list(changed)[:_NAMED_IN_A_NOTE])}{more} was replaced by placeholders "
        "before it was sent. See it with `rag-regression audit --show`, and rewrite the case; "
        "`rag-regression dismiss` lets a made-up value through."
    )
    return [changed.get(case.test_id, case) for case in cases], [note]


def _asked(case: Case) -> list[str]:
    constraints = (value for value in case.context_constraints.values() if isinstance(value, str))
    return [case.query, *(turn.content for turn in case.history), *constraints]


def _screened(project: Project, cases: Sequence[Case]) -> dict[str, Case]:
    from rag_regression.privacy.placeholders import with_placeholders
    from rag_regression.privacy.sanitizer import Sanitizer
    from rag_regression.privacy.screening import personal_values
    from rag_regression.privacy.steps.dismissals import read_dismissals

    settings = project.settings.privacy
    dismissed = {dismissal.text.casefold() for dismissal in read_dismissals(project)}
    rules = Sanitizer(settings, with_models=False)
    cases = [case for case in cases if personal_values(rules, _asked(case), dismissed)]
    if not cases:
        return {}
    from rag_regression.kb.steps.releases import list_releases
    from rag_regression.privacy.steps.sanitizing import release_wording

    if project.paths.kb.is_dir() and list_releases(project):
        rules = Sanitizer(settings, *release_wording(project, None), with_models=False)
    else:
        # A mined case was sanitized with the KB at hand, which may publish an address.
        cases = [case for case in cases if not case.source_ticket_id]
    changed = {}
    for case in cases:
        if values := personal_values(rules, _asked(case), dismissed):
            worded = case.model_dump(include={"query", "history", "context_constraints", "expected_answer"})
            changed[case.test_id] = Case.model_validate(case.model_dump() | with_placeholders(worded, values))
    return changed
