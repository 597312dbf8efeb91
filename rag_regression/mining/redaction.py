"""Showing a proposal's redactions, and making one that the sanitizer missed."""

import re
from collections.abc import Iterable
from contextlib import suppress
from functools import reduce
from typing import Any

from rag_regression.errors import UserError
from rag_regression.mining.proposal import Proposal
from rag_regression.privacy.placeholders import PLACEHOLDER
from rag_regression.tickets.ticket import Ticket

# Names of things, which a redaction would break. A person's name is never among them.
_KEPT = frozenset(
    {"test_id", "ticket_id", "source_ticket_id", "status", "outcome", "severity", "role", "kb_release"}
    | {"created_from", "expected_retrieval", "created_at", "updated_at", "reviewed_on", "until"}
)


def marked(text: str) -> list[tuple[str, bool]]:
    """`text` in pieces, each with whether it is a placeholder."""
    pieces, position = [], 0
    for match in PLACEHOLDER.finditer(text):
        pieces += [(text[position : match.start()], False), (match[0], True)]
        position = match.end()
    return [piece for piece in (*pieces, (text[position:], False)) if piece[0]]


def redact_selection(proposal: Proposal, selection: str, kind: str) -> tuple[Proposal, str]:
    """Replace the selected words all through the case and its ticket. Also returns their placeholder."""
    if not re.fullmatch(r"[A-Z]+(?:_[A-Z]+)*", kind) or not PLACEHOLDER.fullmatch(f"[{kind}_1]"):
        raise UserError("A placeholder's type is in capitals, such as PERSON. Choose another.")
    parts = [piece.split() for piece, is_placeholder in marked(selection) if not is_placeholder]
    phrases = [r"\s+".join(map(re.escape, part)) for part in parts if any(map(str.isalnum, "".join(part)))]
    if not phrases:
        raise UserError("The selection holds nothing to redact. Select the words to remove.")
    taken = re.findall(rf"\[{kind}_(\d+)\]", proposal.model_dump_json())
    placeholder = f"[{kind}_{max(map(int, taken), default=0) + 1}]"

    # Whole words first, so that "Ann" spares "annual". Failing that, the word that holds the selection goes.
    for before, after in ((r"(?<![^\W_])", r"(?![^\W_])"), (r"(?<!\w)\w*?", r"\w*")):
        pattern = re.compile(f"{before}(?:{'|'.join(phrases)}){after}", re.IGNORECASE)
        case = proposal.case.model_validate(_replace(proposal.case.model_dump(), pattern, placeholder))
        ticket = proposal.ticket and Ticket(**_replace(proposal.ticket.model_dump(), pattern, placeholder))
        if (case, ticket) != (proposal.case, proposal.ticket):
            return proposal.model_copy(update={"case": case, "ticket": ticket}), placeholder
    raise UserError(f"The selection is not in the text of {proposal.test_id}. Select it again.")


def without_personal(proposal: Proposal, findings: Iterable[tuple[str, int, int, str]]) -> Proposal:
    """Redact each finding (field, start, end, type), and drop any fact, tag or constraint that held one."""
    found = proposal.case.model_dump(mode="json")
    for field, start, end, kind in findings:
        text = reduce(lambda at, key: at[int(key) if isinstance(at, list) else key], field.split("."), found)
        # An earlier finding may already have taken the same words.
        with suppress(UserError):
            proposal, _ = redact_selection(proposal, str(text)[start:end], kind)
    case, answer = proposal.case, proposal.case.expected_answer
    facts = {name: _whole(getattr(answer, name)) for name in ("must_include_facts", "must_not_include_facts")}
    kept = {
        "expected_answer": answer.model_copy(update=facts),
        "tags": _whole(case.tags),
        "context_constraints": {k: v for k, v in case.context_constraints.items() if _whole([str(v)])},
    }
    return proposal.model_copy(update={"case": case.model_copy(update=kept)})


def _whole(texts: Iterable[str]) -> tuple[str, ...]:
    return tuple(text for text in texts if not PLACEHOLDER.search(text))


def _replace(value: Any, pattern: re.Pattern[str], placeholder: str) -> Any:
    if isinstance(value, str):
        return "".join(piece if kept else pattern.sub(placeholder, piece) for piece, kept in marked(value))
    if isinstance(value, dict):
        return {k: v if k in _KEPT else _replace(v, pattern, placeholder) for k, v in value.items()}
    if isinstance(value, list | tuple):
        return [_replace(item, pattern, placeholder) for item in value]
    return value
