"""Which chunks apply to a customer, on a day."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from datetime import UTC, date, datetime

from rag_regression.errors import UserError
from rag_regression.kb.chunk import Chunk

_DIMENSION_OF = {"locale": "language", "country": "region", "customer_tier": "tier"}
_EU = frozenset(
    "at be bg cy cz de dk ee es fi fr gr hr hu ie it lt lu lv mt nl pl pt ro se si sk".split()  # noqa: SIM905
)
_REGION_OF = {
    "usa": "us",
    "u.s.": "us",
    "united states": "us",
    "european union": "eu",
    "gb": "uk",
    "united kingdom": "uk",
}


@dataclass(frozen=True)
class Filter:
    """A case's constraints. What they leave out or leave empty filters nothing."""

    wanted: Mapping[str, frozenset[str]]
    day: date
    # Only a question about a stated day may be answered from what has since been replaced.
    is_dated: bool = False
    include_superseded: bool = False

    @classmethod
    def of(cls, constraints: Mapping[str, object], *, include_superseded: bool = False) -> "Filter":
        wanted: dict[str, frozenset[str]] = {}
        for key, value in constraints.items():
            name = _DIMENSION_OF.get(key.lower(), key.lower())
            values = value if isinstance(value, list | tuple) else [value]
            said = {_canonical(name, str(v)) for v in values if v is not None} - {""}
            if name == "region" and said & _EU:
                said.add("eu")
            if said:
                wanted[name] = wanted.get(name, frozenset()) | said
        stated = min(wanted.pop("date", None) or wanted.pop("as_of", None) or [""])
        day = _parse_day(stated) if stated else datetime.now(UTC).date()
        return cls(wanted, day, bool(stated), include_superseded)

    def admits(self, chunk: Chunk) -> bool:
        for name, values in chunk.applies_to.items():
            if name in self.wanted and self.wanted[name].isdisjoint(_canonical(name, v) for v in values):
                return False
        if chunk.effective_from and self.day < chunk.effective_from:
            return False
        if self.include_superseded:
            return True
        if chunk.effective_to and self.day > chunk.effective_to:
            return False
        return not chunk.superseded_by or (self.is_dated and chunk.effective_to is not None)


def applies(chunk: Chunk, constraints: Mapping[str, object]) -> bool:
    """Whether search may return this chunk under these constraints."""
    return Filter.of(constraints).admits(chunk)


def scope_of(chunk: Chunk) -> object:
    """Equal for any two chunks that every filter treats alike."""
    return (
        tuple(chunk.applies_to.items()),
        chunk.effective_from,
        chunk.effective_to,
        bool(chunk.superseded_by),
    )


def _canonical(dimension: str, value: str) -> str:
    value = value.strip().casefold()
    if dimension == "language":
        return re.split("[-_]", value)[0]
    return _REGION_OF.get(value, value) if dimension == "region" else value


def _parse_day(text: str) -> date:
    try:
        return date.fromisoformat(text[:10])
    except ValueError:
        raise UserError("The `date` in context_constraints is not a date. Write it as YYYY-MM-DD.") from None
