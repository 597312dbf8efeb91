"""The files inside gzip and zip files, unpacked as they are read and never to disk."""

import gzip
import io
import lzma
import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager
from dataclasses import dataclass
from pathlib import PurePosixPath
from typing import IO, Any

from rag_regression.tickets.limits import (
    MAX_ARCHIVE_DEPTH,
    MAX_ARCHIVE_MEMBERS,
    MAX_PACKING_RATIO,
    MAX_UNPACKED_BYTES,
    MB,
    RATIO_EXEMPT_BYTES,
)
from rag_regression.tickets.problems import UnreadableError

Opener = Callable[[], AbstractContextManager[IO[bytes]]]

# RuntimeError is zipfile's word for a password, and for a method that it lacks.
DAMAGE = (EOFError, RuntimeError, gzip.BadGzipFile, lzma.LZMAError, zipfile.BadZipFile, zlib.error)
DAMAGED = "the archive is damaged, cut short or has a password; download or pack it again"
_TOO_LARGE = (
    f"it unpacks to over the limit of {MAX_PACKING_RATIO} times its size or "
    f"{MAX_UNPACKED_BYTES // MB // 1024} GB; if it is a real export, unpack it yourself"
)


@dataclass(frozen=True)
class Member:
    """A file that can be opened any number of times. `limit` is how large it may unpack."""

    name: str
    open: Opener
    limit: int
    depth: int = 0


def unpacked_limit(packed_bytes: int) -> int:
    return min(max(packed_bytes * MAX_PACKING_RATIO, RATIO_EXEMPT_BYTES), MAX_UNPACKED_BYTES)


def is_clutter(name: str) -> bool:
    """Hidden files, Office's lock files, and what macOS and Windows leave in folders."""
    parts = PurePosixPath(name).parts
    return any(
        part.startswith((".", "~$", "__MACOSX")) or part in ("Thumbs.db", "desktop.ini") for part in parts
    )


def gunzipped(member: Member) -> Member:
    @contextmanager
    def open_inner() -> Iterator[IO[bytes]]:
        with member.open() as packed, gzip.open(packed) as stream:
            yield io.BufferedReader(_Bounded(stream, member.limit))

    return Member(member.name, open_inner, member.limit, _deeper(member))


def zip_members(member: Member, archive: zipfile.ZipFile) -> list[Member]:
    """The archive's files, which share its limit. zipfile never yields more than an entry declares."""
    entries = [entry for entry in archive.infolist() if not entry.is_dir() and not is_clutter(entry.filename)]
    if len(entries) > MAX_ARCHIVE_MEMBERS:
        raise UnreadableError(f"it holds over the limit of {MAX_ARCHIVE_MEMBERS:,} files; split it")
    total = sum(entry.file_size for entry in entries)
    if total > member.limit:
        raise UnreadableError(_TOO_LARGE)

    def inner(entry: zipfile.ZipInfo) -> Member:
        share = member.limit * entry.file_size // max(total, 1)
        return Member(f"{member.name}/{entry.filename}", lambda: archive.open(entry), share, _deeper(member))

    return [inner(entry) for entry in sorted(entries, key=lambda entry: entry.filename)]


def _deeper(member: Member) -> int:
    if member.depth == MAX_ARCHIVE_DEPTH:
        raise UnreadableError(f"archives are nested deeper than the limit of {MAX_ARCHIVE_DEPTH}; unpack it")
    return member.depth + 1


class _Bounded(io.RawIOBase):
    def __init__(self, stream: gzip.GzipFile, limit: int) -> None:
        self._stream = stream
        self._limit = limit

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        count = self._stream.readinto1(buffer)
        self._limit -= count
        if self._limit < 0:
            raise UnreadableError(_TOO_LARGE)
        return count
