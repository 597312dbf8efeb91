"""A query from outside, and the limits on it."""

from pydantic import Field, JsonValue, ValidationError, field_validator

from rag_regression.assistant.log import MAX_TEXT_CHARS, NullIsAbsent
from rag_regression.errors import UserError, explain_invalid
from rag_regression.kb.filters import Filter
from rag_regression.trace import Query, Turn

_MAX_TURNS = 100


class Request(NullIsAbsent, Query):
    query: str = Field(max_length=MAX_TEXT_CHARS)
    top_k: int = Field(default=10, ge=1, le=200)
    history: tuple[Turn, ...] = Field(default=(), max_length=_MAX_TURNS)
    # Kept in the log alone, so that `forget` can find this person's questions.
    requester_email: str | None = Field(default=None, max_length=320)

    @field_validator("query")
    @classmethod
    def _is_not_blank(cls, query: str) -> str:
        if not query.strip():
            raise ValueError("the question is empty")
        return query

    @field_validator("context_constraints")
    @classmethod
    def _can_filter(cls, constraints: dict[str, JsonValue]) -> dict[str, JsonValue]:
        try:
            Filter.of(constraints)
        except UserError as error:
            raise ValueError(str(error).rstrip(".")) from None
        return constraints


def make_request(**fields: object) -> Request:
    try:
        return Request.model_validate(fields)
    except ValidationError as error:
        raise UserError(f"Cannot ask that: {explain_invalid(error, Request)}.") from None
