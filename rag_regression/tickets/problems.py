"""What could not be read, and why. A reason never quotes the file: it may reach Dagster's log."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Literal

Kind = Literal["file", "row", "note"]

MAX_LISTED_ROWS = 1000


class UnreadableError(Exception):
    """The rest of a file cannot be read. The message gives the cause and the remedy."""


@dataclass(frozen=True)
class Problem:
    """A refused file, the rows of a file set aside for one reason, or a note on rows that were kept."""

    file: str
    kind: Kind
    reason: str
    rows: tuple[int, ...] = ()
    count: int = 0

    @property
    def needs_the_file(self) -> bool:
        """Whether something is unread that mending the file, or a setting that it names, would bring in."""
        return self.kind != "note" or "[tickets." in self.reason

    def places(self, at_most: int = 12) -> str:
        """The rows as ranges, such as "2-5, 9 and 40 more"."""
        ranges: list[list[int]] = []
        for row in self.rows:
            if ranges and row == ranges[-1][1] + 1:
                ranges[-1][1] = row
            else:
                ranges.append([row, row])
        shown = ranges[:at_most]
        more = self.count - sum(last - first + 1 for first, last in shown)
        listed = ", ".join(str(first) if first == last else f"{first}-{last}" for first, last in shown)
        return f"{listed} and {more:,} more" if more > 0 else listed

    def __str__(self) -> str:
        where = f", row{'s' * (self.count > 1)} {self.places()}" if self.rows else ""
        return f"{self.file}{where}{' set aside' * (self.kind == 'row')}: {self.reason}."


class ProblemLog:
    """One file's problems, grouped by reason so that a million bad rows make one entry."""

    def __init__(self, file: str) -> None:
        self._file = file
        self._rows: dict[tuple[Kind, str], list[int]] = {}
        self._counts: dict[tuple[Kind, str], int] = {}

    def add(self, kind: Kind, reason: str, rows: Iterable[int] = ()) -> None:
        listed, new = self._rows.setdefault((kind, reason), []), list(rows)
        listed += new[: MAX_LISTED_ROWS - len(listed)]
        self._counts[kind, reason] = self._counts.get((kind, reason), 0) + len(new)

    def problems(self) -> list[Problem]:
        return [
            Problem(self._file, kind, reason, tuple(sorted(set(rows))), self._counts[kind, reason])
            for (kind, reason), rows in self._rows.items()
        ]
