import gc
import io
import os
import shutil
import sqlite3
import sys
from contextlib import redirect_stderr, redirect_stdout
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import pytest
import typer.main
from hypothesis import settings

from rag_regression.project import Project
from rag_regression.project.store import Store

os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")

SAMPLE = Path(__file__).parent.parent / "data"

settings.register_profile("seeded", derandomize=True, max_examples=60, deadline=None, database=None)
settings.load_profile("seeded")

# Typer would build every command anew for each one that a test gives.
_built_once = cache(typer.main.get_command)


def pytest_collection_finish():
    """Spare the garbage collector from walking through Dagster, spaCy and pandas again and again."""
    gc.freeze()
    gc.set_threshold(100_000)


@dataclass
class Finished:
    code: int
    out: str
    err: str


@pytest.fixture(autouse=True)
def _no_ambient_project(monkeypatch, tmp_path_factory):
    monkeypatch.setenv("XDG_STATE_HOME", str(tmp_path_factory.mktemp("state-home")))
    # Set, not deleted, so that a value written by `--project` is undone too.
    monkeypatch.setenv("RAG_REGRESSION_PROJECT", "")


@pytest.fixture(scope="session")
def migrated_store(tmp_path_factory):
    store = Project.open(tmp_path_factory.mktemp("migrated")).store
    with store.warehouse_with_vault():
        return store


@pytest.fixture(autouse=True)
def _migrate_once(monkeypatch, migrated_store):
    """A new database starts as a copy of a migrated one, except in the tests of `project`."""
    monkeypatch.setattr(
        Store, "_write_empty", lambda _, draft, name: shutil.copy(migrated_store.path(name), draft)
    )


@pytest.fixture(scope="session")
def quick_dagster():
    """Dagster syncs SQLite to disk for each event, and reads all its migrations twice for each run."""
    from alembic.script import ScriptDirectory
    from sqlalchemy import Engine, event

    @event.listens_for(Engine, "connect")
    def skip_syncing(connection, _record):
        if isinstance(connection, sqlite3.Connection):
            connection.execute("PRAGMA synchronous = OFF")

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(ScriptDirectory, "from_config", cache(ScriptDirectory.from_config))
        yield


@pytest.fixture
def make_project(tmp_path):
    """Make a project from settings text and `{relative path: text}`."""

    def make(settings="", files=None, name="project"):
        for relative, text in {"rag-regression.toml": settings, **(files or {})}.items():
            path = tmp_path / name / relative
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_text(text, encoding="utf-8")
        return Project.open(tmp_path / name)

    return make


@pytest.fixture
def project(make_project):
    return make_project()


@pytest.fixture
def sample_project(tmp_path):
    """A copy of the sample project, with no state."""
    ignored = shutil.ignore_patterns("state", "state.id", "reports", "baseline.json")
    return Project.open(shutil.copytree(SAMPLE, tmp_path / "sample", ignore=ignored))


@pytest.fixture
def cli(monkeypatch):
    """Run a command in this process, where models stay loaded between tests."""
    from rag_regression.cli import main

    monkeypatch.setattr(typer.main, "get_command", _built_once)

    def run(*arguments):
        monkeypatch.setattr(sys, "argv", ["rag-regression", *map(str, arguments)])
        out, err = (io.TextIOWrapper(io.BytesIO(), encoding="utf-8", write_through=True) for _ in "oe")
        with redirect_stdout(out), redirect_stderr(err), pytest.raises(SystemExit) as stop:
            main()
        return Finished(stop.value.code or 0, out.buffer.getvalue().decode(), err.buffer.getvalue().decode())

    return run
