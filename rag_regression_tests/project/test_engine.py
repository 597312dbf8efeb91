"""DuckDB keeps running between transactions. Nothing of one may reach the next, or stay on the disk."""

import math
import multiprocessing
import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

import duckdb
import pytest

from rag_regression.errors import UserError
from rag_regression.project import Project, engine
from rag_regression.project.inspection import query_warehouse
from rag_regression_tests.project.test_store import notes, take_notes

SPILLS = "CREATE TEMP TABLE large AS SELECT 'needle-7731' || md5(range::VARCHAR) FROM range(600_000)"


def note(project, text):
    with project.store.vault() as vault:
        vault.execute("INSERT INTO notes VALUES (?)", [text])


def open_files(project):
    links = (os.path.realpath(f"/proc/self/fd/{number}") for number in os.listdir("/proc/self/fd"))
    return [link for link in links if link.startswith(str(project.paths.state)) and "duckdb" in link]


@pytest.fixture
def noted(project, monkeypatch):
    monkeypatch.setattr(engine, "_LONG_WORK_S", math.inf)
    return take_notes(project)


def test_duckdb_is_not_started_again_for_a_transaction_or_a_project(noted, make_project, monkeypatch):
    monkeypatch.delattr(duckdb, "connect")
    assert notes(noted) == notes(take_notes(make_project(name="other"))) == ["kept"]


def test_duckdb_is_closed_after_long_work_so_that_its_memory_is_freed(noted, monkeypatch):
    instance = engine._idle[-1]
    monkeypatch.setattr(engine, "_LONG_WORK_S", 0)
    note(noted, "long")
    with pytest.raises(duckdb.ConnectionException, match="closed"):
        instance.execute("SELECT 1")
    assert notes(noted) == ["kept", "long"]


@pytest.mark.parametrize("fails", [False, True])
def test_the_files_are_whole_and_free_after_a_transaction(noted, fails):
    with suppress(KeyError), noted.store.warehouse_with_vault() as connection:
        connection.execute("CREATE TABLE copied AS FROM vault.notes")
        unread = connection.execute("FROM copied, range(100_000)")
        assert open_files(noted) and unread.fetchone()
        if fails:
            raise KeyError
    assert open_files(noted) == list(noted.paths.state.glob("*.wal")) == []
    with duckdb.connect(noted.store.path("warehouse")) as analysts:
        assert (("copied",) in analysts.execute("SHOW TABLES").fetchall()) != fails


def test_what_another_process_wrote_meanwhile_is_read(noted):
    assert notes(noted) == ["kept"]
    code = (
        "import duckdb, sys; duckdb.connect(sys.argv[1]).execute(\"UPDATE notes SET note = 'new'\").close()"
    )
    subprocess.run([sys.executable, "-c", code, noted.store.path("vault")], check=True)
    assert notes(noted) == ["new"]


@pytest.mark.parametrize("query", ["FROM passing", "SELECT passing()", "FROM vault.raw_tickets"])
def test_a_transaction_leaves_nothing_for_the_next(noted, query):
    with noted.store.warehouse_with_vault() as connection:
        connection.execute("CREATE TEMP TABLE passing AS FROM vault.notes; CREATE TEMP MACRO passing() AS 1")
        connection.execute(f"SET VARIABLE passing = 1; SET TimeZone = 'Asia/Tokyo'; {query}")
    with noted.store.warehouse() as warehouse:
        left = "SELECT getvariable('passing'), current_setting('TimeZone')"
        assert warehouse.execute(left).fetchall() == [(None, "UTC")]
        with pytest.raises((duckdb.CatalogException, duckdb.BinderException)):
            warehouse.execute(query)


def test_a_setting_that_a_failure_left_is_gone(noted):
    with pytest.raises(duckdb.Error), noted.store.vault() as vault:
        vault.execute("SET disabled_optimizers = 'join_order'; SELECT error('stopped')")
    with noted.store.vault() as vault:
        assert vault.execute("SELECT current_setting('disabled_optimizers')").fetchall() == [("",)]


def test_each_project_spills_into_its_own_state_and_leaves_nothing_there(noted, make_project):
    for project in (noted, make_project(name="other")):
        with project.store.warehouse_with_vault() as connection:
            connection.execute(f"SET threads = 1; SET memory_limit = '16MB'; {SPILLS}")
            assert list(project.paths.state.glob("*.tmp/*"))
        assert open_files(project) == list(project.paths.state.glob("*.tmp")) == []


def test_two_projects_and_two_openings_of_one_can_be_in_use_at_once(noted, make_project):
    other = take_notes(make_project(name="other"))
    with noted.store.vault() as vault:
        note(other, "theirs")
        note(Project.open(noted.root), "again")
        vault.execute("INSERT INTO notes VALUES ('ours')")
    assert (notes(noted), notes(other)) == (["again", "kept", "ours"], ["kept", "theirs"])


def test_threads_lose_nothing_and_keep_to_their_projects(noted, make_project):
    projects = [noted, take_notes(make_project(name="other"))]
    with ThreadPoolExecutor(4) as threads:
        list(threads.map(lambda project: note(project, project.root.name), projects * 6))
    assert [notes(project) for project in projects] == [["kept", *[p.root.name] * 6] for p in projects]


def write_in_a_worker(project):
    assert not engine._idle
    note(project, "worker")


@pytest.mark.filterwarnings("ignore:.*multi-threaded:DeprecationWarning")
def test_a_forked_worker_starts_duckdb_for_itself(noted):
    worker = multiprocessing.get_context("fork").Process(target=write_in_a_worker, args=[noted], daemon=True)
    worker.start()
    worker.join(60)
    assert (worker.exitcode, notes(noted)) == (0, ["kept", "worker"])


def test_a_rewrite_of_a_file_that_is_kept_open_loses_no_row_and_leaves_no_bytes(noted):
    with noted.store.keeping_open():
        note(noted, "needle-7731")
        with noted.store.vault() as vault:
            vault.execute("DELETE FROM notes WHERE note != 'kept'")
        Project.open(noted.root).store.rewrite("vault")
        assert open_files(noted) == []
        assert not any(b"needle-7731" in file.read_bytes() for file in noted.paths.state.iterdir())
        note(noted, "later")
    assert notes(noted) == ["kept", "later"]


def test_a_users_query_cannot_reach_a_vault_that_is_kept_open(noted):
    with noted.store.keeping_open():
        with noted.store.warehouse_with_vault():
            pass
        assert query_warehouse(noted.store, "FROM runs") == []
        with pytest.raises(UserError, match="read-only query"):
            query_warehouse(noted.store, "FROM vault.notes")


def test_a_damaged_file_is_named_and_spoils_no_other_project(noted, make_project):
    noted.store.path("vault").write_bytes(b"not a database" * 1000)
    with pytest.raises(UserError, match=r"Cannot open .*vault\.duckdb"):
        notes(noted)
    assert notes(take_notes(make_project(name="other"))) == ["kept"]
