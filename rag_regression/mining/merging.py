"""Deciding what an export does with one item, from its hash here, there and at the last export."""

from typing import Literal

Side = Literal["ours", "theirs"]
Move = Literal[
    "added",
    "updated",
    "brought_back",
    "deleted_there",
    "deleted_here",
    "changed_on_both_sides",
    "missing_there",
    "missing_here",
    "personal_data",
]

MOVE_WORDS: dict[Move, str] = {
    "added": "added",
    "updated": "updated",
    "brought_back": "edited or added in the repository, and copied to the project",
    "deleted_there": "deleted from the repository",
    "deleted_here": "deleted from the project",
    "changed_on_both_sides": "held back: changed on both sides",
    "missing_there": "held back: someone deleted it from the repository",
    "missing_here": "held back: it is no longer in the project",
    "personal_data": "held back: the privacy scan found something; see `rag-regression audit --show`",
}
HELD_BACK: tuple[Move, ...] = ("changed_on_both_sides", "missing_there", "missing_here", "personal_data")


def move_for(ours: str | None, theirs: str | None, base: str | None, keep: Side | None) -> Move | None:
    """None if the sides agree. Nothing is overwritten or deleted that a person changed, unless by `keep`."""
    if ours == theirs:
        return None
    if ours and theirs == base:
        return "updated" if theirs else "added"
    if theirs and ours == base:
        return "brought_back"
    if keep == "ours":
        return "deleted_there" if ours is None else "updated" if theirs else "added"
    if keep == "theirs":
        return "brought_back" if theirs else "deleted_here"
    return "missing_here" if ours is None else "missing_there" if theirs is None else "changed_on_both_sides"
