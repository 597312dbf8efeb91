"""Reading the small files that people save, and writing files that survive a crash."""

from __future__ import annotations

import json
import os
import re
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import TYPE_CHECKING, TypeVar

from rag_regression.errors import UserError, explain_invalid

if TYPE_CHECKING:
    from pydantic import BaseModel

Row = TypeVar("Row", bound="BaseModel")

MAX_FILE_BYTES = 512 * 2**20
# In order of preference: nearly all valid UTF-8 is also valid, and wrong, as Windows-1252.
_ENCODINGS = ["utf_8", "utf_16", "cp1252"]
_NOT_SPACE = re.compile(r"[^\s\ufeff]")


def read_bytes(path: Path, limit: int = MAX_FILE_BYTES) -> bytes:
    try:
        with path.open("rb") as file:
            if os.fstat(file.fileno()).st_size > limit:
                raise UserError(f"{path} is over the limit of {limit // 2**20} MB. Split it.")
            return file.read()
    except OSError as error:
        raise UserError(f"Cannot read {path}: {error.strerror}. Check the path.") from None


def encoding_of(data: bytes, source: object) -> str:
    """Which of UTF-8, UTF-16 and Windows-1252 the bytes are in."""
    # Most files are plainly UTF-8, and the detector takes a hundred times as long to say so.
    with suppress(UnicodeDecodeError):
        if "\0" not in data.decode():
            return "utf_8"
    from charset_normalizer import from_bytes

    # No threshold: odd text is still text. No hints: an article may well say "charset=latin-1".
    matches = from_bytes(data, cp_isolation=_ENCODINGS, threshold=100, preemptive_behaviour=False)
    if not matches:
        raise UserError(f"{source} is not UTF-8, UTF-16 or Windows-1252 text. Save it as UTF-8.")
    return min((match.encoding for match in matches), key=_ENCODINGS.index)


def read_text(path: Path, limit: int = MAX_FILE_BYTES) -> str:
    return decode_text(read_bytes(path, limit), path)


def decode_text(data: bytes, source: object) -> str:
    """With plain newlines and no byte-order mark."""
    return re.sub(r"\r\n?", "\n", data.decode(encoding_of(data, source)).removeprefix("\ufeff"))


def read_json(path: Path, model: type[Row], remedy: str) -> Row:
    """A JSON file, validated. `remedy` tells the user what to do if it is not valid."""
    from pydantic import ValidationError

    try:
        return model.model_validate_json(read_text(path))
    except ValidationError as error:
        raise UserError(f"{path}: {explain_invalid(error, model)}. {remedy}") from None


def read_json_lines(path: Path, model: type[Row]) -> list[Row]:
    """Every line of a JSON Lines file, validated. One bad line refuses the file."""
    return [row for _, row in numbered_json_lines(path, model)]


def numbered_json_lines(path: Path, model: type[Row]) -> Iterator[tuple[int, Row]]:
    """One at a time: as models, all of a long file's rows would take ten times its size."""
    from pydantic import ValidationError

    for number, line in enumerate(read_text(path).split("\n"), start=1):
        if line.strip():
            try:
                yield number, model.model_validate_json(line)
            except ValidationError as error:
                raise UserError(f"{path}, line {number}: {explain_invalid(error, model)}.") from None


def json_values(text: str, decoder: json.JSONDecoder) -> Iterator[tuple[int, object]]:
    """One value, or one after another as in JSON Lines and joined pages, each with its first line.

    Raises JSONDecodeError, also for deep nesting and for what the decoder's hooks refuse.
    """
    line, counted, end = 1, 0, 0
    while found := _NOT_SPACE.search(text, end):
        line, counted = line + text.count("\n", counted, found.start()), found.start()
        try:
            value, end = decoder.raw_decode(text, counted)
        except json.JSONDecodeError:
            raise
        except (ValueError, RecursionError) as error:
            cause = "nested too deeply" if isinstance(error, RecursionError) else str(error)
            raise json.JSONDecodeError(cause, text, counted) from None
        yield line, value


@contextmanager
def replacing(path: Path, *, private: bool = False) -> Iterator[Path]:
    """Yield an empty file that takes the place of `path`, whole, when the block ends without an error."""
    draft = path.with_name(f".{path.name}.{os.urandom(4).hex()}.tmp")
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        draft.touch(mode=0o600 if private else 0o666)
    except OSError as error:
        raise UserError(f"Cannot write {path}: {error.strerror}. Choose another path.") from None
    try:
        yield draft
        with draft.open("rb+") as file:
            os.fsync(file.fileno())
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)


def write_file(path: Path, content: str | bytes, *, private: bool = False) -> None:
    """Write all of `content` or nothing. A private file is readable by its owner alone."""
    if path.is_dir():
        raise UserError(f"Cannot write {path}: it is a folder. Name a file.")
    try:
        with replacing(path, private=private) as draft:
            draft.write_bytes(content.encode() if isinstance(content, str) else content)
    except OSError as error:
        raise UserError(f"Cannot write {path}: {error.strerror}. Put that right, then try again.") from None
