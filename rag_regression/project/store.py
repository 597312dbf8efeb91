"""The one way in to the vault and the warehouse."""

from __future__ import annotations

import hashlib
import os
import re
import shutil
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager
from functools import cached_property
from pathlib import Path
from typing import Literal

import duckdb
from filelock import FileLock, Timeout

from rag_regression.errors import UserError
from rag_regression.files import write_file
from rag_regression.project.engine import Connection as Connection
from rag_regression.project.engine import StoreBusyError, engine_of, sql_literal
from rag_regression.project.folders import can_write, make_private_folder
from rag_regression.project.migrate import migrate
from rag_regression.project.state import absent_files, state_of

Database = Literal["vault", "warehouse"]
DATABASES: tuple[Database, ...] = ("vault", "warehouse")

_OUR_WRITER_PATIENCE_S = 900
# An analyst's tools may embed DuckDB 1.x, which cannot read the format that 2.0 writes by default.
_STORAGE_VERSIONS: dict[Database, str] = {"vault": "v2.0.0", "warehouse": "v1.0.0"}


class Store:
    """Hands out one short transaction at a time, across processes.

    DuckDB allows one writing process, so hold no transaction during a model or network call.
    """

    def __init__(self, folder: Path, marker: Path) -> None:
        self.folder = folder
        # Outside `folder` and committed, so that it outlives a lost volume.
        self._marker = marker
        self._migrated: set[Database] = set()
        self._engine = engine_of(folder)

    def path(self, database: Database) -> Path:
        return self.folder / f"{database}.duckdb"

    @cached_property
    def key(self) -> bytes:
        """The secret behind every ticket reference."""
        with self.locked():
            self._ensure_state()
            return (self.folder / "key").read_bytes().strip()

    def vault(self) -> AbstractContextManager[Connection]:
        """A transaction on the text that no person has approved."""
        return self.transaction("vault")

    def warehouse(self) -> AbstractContextManager[Connection]:
        """A transaction on what can be handed to an analyst."""
        return self.transaction("warehouse")

    @contextmanager
    def transaction(self, database: Database) -> Iterator[Connection]:
        """One that changes a global setting of DuckDB resets it before it ends."""
        with self.keeping_open():
            self._prepare(database)
            with self._connect(database) as connection:
                connection.begin()
                yield connection
                connection.commit()

    @contextmanager
    def warehouse_with_vault(self) -> Iterator[Connection]:
        """A transaction on the warehouse that can also read the vault, as in `vault.raw_tickets`."""
        with self.vault(), self.warehouse() as connection:
            yield connection

    @contextmanager
    def keeping_open(self) -> Iterator[None]:
        """Let a few quick transactions share one opening of each file, and one checkpoint."""
        with self.locked(), self._engine.holding():
            yield

    @contextmanager
    def read_only_warehouse(self) -> Iterator[Connection]:
        """For a user's own query: it can change nothing, and reach neither the vault nor any other file."""
        with self.keeping_open():
            self._prepare("warehouse")
            with self._engine.sealed(self.path("warehouse")) as connection:
                yield connection

    def rewrite(self, database: Database) -> None:
        """Copy the live rows to a new file. DELETE, CHECKPOINT and VACUUM all leave the bytes in place."""
        with self.keeping_open():
            self._prepare(database)
            self._copy_anew(database)

    def start_afresh(self) -> None:
        """Accept that lost state is lost. Whatever survives is kept."""
        with self.locked():
            if self.path("vault").exists() and not (self.folder / "key").exists():
                raise UserError(
                    f"{self.path('vault')} is of no use without its key. Restore {self.folder / 'key'}, "
                    "or move the vault away and try again."
                )
            self._marker.unlink(missing_ok=True)
            self._ensure_state()

    @contextmanager
    def locked(self) -> Iterator[None]:
        """Keep other processes and threads out across several transactions. Re-entrant."""
        if self.folder.exists() and not can_write(self.folder):
            # The databases are then opened read-only, and DuckDB's own lock keeps writers out.
            with self._disk_errors():
                yield
            return
        lock = FileLock(make_private_folder(self.folder) / "lock", is_singleton=True)
        try:
            lock.acquire(timeout=_OUR_WRITER_PATIENCE_S, poll_interval=0.01)
        except Timeout:
            raise StoreBusyError(
                f"Another rag-regression process has held {lock.lock_file} for "
                f"{_OUR_WRITER_PATIENCE_S // 60} minutes. Let it finish or stop it, then try again."
            ) from None
        try:
            if lock.lock_counter == 1:
                # What a killed process had spilled to disk may be ticket text.
                shutil.rmtree(self._engine.spill, ignore_errors=True)
            with self._disk_errors():
                yield
        finally:
            lock.release()

    @contextmanager
    def _disk_errors(self) -> Iterator[None]:
        try:
            yield
        except duckdb.Error as error:
            # A failed commit or checkpoint wraps the I/O error in a class of its own.
            if cause := re.search(
                r"(IO Error|Could not write).*|Cannot execute .*read-only mode", str(error)
            ):
                raise UserError(f"Cannot write to {self.folder}: {cause[0]}. Check the disk.") from None
            raise

    def _connect(self, database: Database) -> AbstractContextManager[Connection]:
        return self._engine.connect(self.path(database), read_only=not can_write(self.folder))

    def _prepare(self, database: Database) -> None:
        self._ensure_state()
        if database in self._migrated:
            return
        with self._connect(database) as connection:
            migrate(connection, database, self.path(database))
            is_too_new = database == "warehouse" and not _opens_in_duckdb_1(connection)
        self._migrated.add(database)
        if is_too_new and can_write(self.folder):
            self._copy_anew(database)

    def _copy_anew(self, database: Database) -> None:
        with self._new_file(database) as draft:
            with self._connect(database) as connection:
                connection.execute(f"CHECKPOINT; {_attach_fresh(draft, database)}")
                connection.execute(f"COPY FROM DATABASE {database} TO fresh; DETACH fresh")
            # Left open, it would go on writing to the file that is replaced.
            self._engine.let_go(self.path(database))

    def _ensure_state(self) -> None:
        afresh = f"`rag-regression init {self._marker.parent} --fresh-state`"
        if state_of(self.folder, self._marker) == "lost":
            raise UserError(
                f"This project had state, but {absent_files(self.folder)[0]} is missing. Restore it, "
                f"or run {afresh} to go on without it: erased tickets may then be read again. "
                "A git clone never has it, and needs none for `run` or `stale`."
            )
        key = self.folder / "key"
        if not key.exists():
            write_file(key, os.urandom(32).hex(), private=True)
        for database in DATABASES:
            if not self.path(database).exists():
                with self._new_file(database) as draft:
                    self._write_empty(draft, database)
        fingerprint = hashlib.sha256(b"state.id:" + key.read_bytes().strip()).hexdigest()[:16]
        if not self._marker.exists():
            write_file(self._marker, fingerprint + "\n")
        elif self._marker.read_text(errors="replace").strip() != fingerprint:
            raise UserError(
                f"{key} is not the key that {self._marker} records, so this is another project's state. "
                f"Restore the right one, or run {afresh} to adopt it."
            )

    def _write_empty(self, draft: Path, database: Database) -> None:
        with self._engine.connect() as connection:
            connection.execute(f"{_attach_fresh(draft, database)}; DETACH fresh")

    @contextmanager
    def _new_file(self, database: Database) -> Iterator[Path]:
        # One fixed name: a copy left by a killed process may hold erased rows, and the next one removes it.
        draft = self.folder / f"{database}_draft.duckdb"
        for leftover in self.folder.glob(f"{draft.name}*"):
            if leftover.is_file():
                leftover.unlink()
        yield draft
        draft.chmod(0o600 if database == "vault" else 0o644)
        draft.replace(self.path(database))


def _attach_fresh(draft: Path, database: Database) -> str:
    return f"ATTACH {sql_literal(draft)} AS fresh (STORAGE_VERSION '{_STORAGE_VERSIONS[database]}')"


def _opens_in_duckdb_1(warehouse: Connection) -> bool:
    query = "SELECT tags['storage_version'] FROM duckdb_databases() WHERE database_name = 'warehouse'"
    return warehouse.execute(query).fetchall() == [(f"{_STORAGE_VERSIONS['warehouse']}+",)]
