"""Opening and letting go of database files. Starting DuckDB costs far more, so it is left running."""

import os
import re
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from threading import RLock

import duckdb

from rag_regression.errors import UserError

Connection = duckdb.DuckDBPyConnection

_OTHER_HOLDER_PATIENCE_S = 3
# Only closing an instance gives its memory back, and after long work a new start hardly counts.
_LONG_WORK_S = 0.3
_CONFIG: dict[str, str | bool | int | float | list[str]] = {
    "autoinstall_known_extensions": False,
    "memory_limit": "1GB",
}

# Instances of DuckDB that hold no file, and have neither failed nor spilled.
_idle: list[Connection] = []
_engines: dict[Path, "Engine"] = {}


class StoreBusyError(UserError):
    """Another process holds a database open."""


class Engine:
    """What this process has open in one folder. It serves one thread at a time, and is re-entrant."""

    def __init__(self, folder: Path) -> None:
        self.spill = folder / "vault.duckdb.tmp"
        self._turn = RLock()
        self._depth = 0
        self._instance: Connection | None = None
        self._attached: set[str] = set()
        self._has_failed = False

    @contextmanager
    def holding(self) -> Iterator[None]:
        """A file that is opened stays open until the outermost of these ends."""
        with self._turn:
            self._depth += 1
            began = time.monotonic()
            try:
                yield
            except BaseException:
                self._has_failed = True
                raise
            finally:
                self._depth -= 1
                if not self._depth:
                    self._release(was_brief=time.monotonic() - began < _LONG_WORK_S)

    @contextmanager
    def connect(self, path: Path | None = None, *, read_only: bool = False) -> Iterator[Connection]:
        """A new connection, with temporary tables and variables of its own.

        It can name any other file that is open, as in `vault.raw_tickets`.
        """
        with self.holding(), self._running().cursor() as connection:
            if path and path.stem not in self._attached:
                attach = f'ATTACH {sql_literal(path)} AS "{path.stem}"{" (READ_ONLY)" * read_only}'
                _patiently(path, lambda: connection.execute(attach))
                self._attached.add(path.stem)
            if path:
                connection.execute(f'USE "{path.stem}"')
            yield connection

    @contextmanager
    def sealed(self, path: Path) -> Iterator[Connection]:
        """An instance of its own, which can only read this one file."""
        self.let_go(path)
        with _patiently(path, lambda: _start(path, read_only=True)) as connection:
            connection.execute("SET enable_external_access = false; SET lock_configuration = true")
            yield connection

    def let_go(self, path: Path) -> None:
        """Close a file now, though it is being held."""
        with self._turn:
            if self._instance and path.stem in self._attached:
                self._attached.remove(path.stem)
                self._instance.execute(f'DETACH "{path.stem}"')

    def _running(self) -> Connection:
        if self._instance is None:
            try:
                self._instance = _idle.pop()
            except IndexError:
                self._instance = _start()
            self._instance.execute(f"SET temp_directory = {sql_literal(self.spill)}")
        return self._instance

    def _release(self, *, was_brief: bool) -> None:
        instance, attached, has_failed = self._instance, self._attached, self._has_failed
        self._instance, self._attached, self._has_failed = None, set(), False
        if instance is None:
            return
        # A failure may have left a setting or a draft behind, and only closing removes the spill folder.
        if was_brief and not has_failed and not self.spill.exists():
            # What was committed is in the log, even if the disk has no room for a checkpoint.
            with suppress(duckdb.Error):
                for name in attached:
                    instance.execute(f'DETACH "{name}"')
                _idle.append(instance)
                return
        instance.close()


def engine_of(folder: Path) -> Engine:
    """One for each folder, since a process can open a file only once."""
    folder = folder.resolve()
    return _engines.setdefault(folder, Engine(folder))


def sql_literal(path: Path) -> str:
    return "'" + str(path).replace("'", "''") + "'"


def _start(path: Path | str = ":memory:", *, read_only: bool = False) -> Connection:
    instance = duckdb.connect(path, read_only=read_only, config=_CONFIG)
    return instance.execute("SET enable_progress_bar = false; SET GLOBAL TimeZone = 'UTC'")


def _patiently(path: Path, open_file: Callable[[], Connection]) -> Connection:
    deadline = time.monotonic() + _OTHER_HOLDER_PATIENCE_S
    while True:
        try:
            return open_file()
        except duckdb.IOException as error:
            if "Could not set lock" not in str(error):
                raise UserError(
                    f"Cannot open {path}: {error} If the disk is in order, restore it from a backup."
                ) from None
            if time.monotonic() > deadline:
                holder = re.search(r"held in (.*?\(PID \d+\))", str(error))
                raise StoreBusyError(
                    f"{path} is open in {holder[1] if holder else 'another process'}. "
                    "Close it there, then try again."
                ) from None
            time.sleep(0.1)


def _close_idle() -> None:
    with suppress(IndexError):
        while True:
            _idle.pop().close()


# A forked worker would inherit the instances without their threads.
if hasattr(os, "register_at_fork"):
    os.register_at_fork(before=_close_idle)
