import shutil
import signal
import subprocess
import sys

import pytest

from rag_regression.errors import UserError
from rag_regression.project import Project, engine, migrate
from rag_regression.project.rows import read_rows, write_rows

DUCKDB_1_0 = 64


def storage_version(path):
    """The number after the header's checksum and "DUCK", by which DuckDB accepts or refuses a file."""
    return int.from_bytes(path.read_bytes()[12:20], "little")


def python(code, project, **options):
    opening = (
        "import sys; from rag_regression.project import Project; store = Project.open(sys.argv[1]).store\n"
    )
    return subprocess.Popen([sys.executable, "-c", opening + code, project.root], text=True, **options)


def notes(project):
    with project.store.vault() as vault:
        return sorted(row["note"] for row in read_rows(vault, "FROM notes"))


def take_notes(project):
    with project.store.vault() as vault:
        vault.execute("CREATE TABLE notes (note VARCHAR)")
        write_rows(vault, "notes", [{"note": "kept"}])
    return project


@pytest.fixture
def noted(project):
    return take_notes(project)


def test_the_vault_and_its_key_are_for_their_owner_alone(noted):
    noted.store.rewrite("vault")
    state = noted.paths.state
    modes = [path.stat().st_mode & 0o777 for path in (state, state / "vault.duckdb", state / "key")]
    assert modes == [0o700, 0o600, 0o600]


def test_writers_in_several_processes_lose_nothing(noted):
    code = "for _ in range(5):\n with store.vault() as v: v.execute(\"INSERT INTO notes VALUES ('new')\")"
    assert [writer.wait() for writer in [python(code, noted) for _ in range(3)]] == [0, 0, 0]
    assert notes(noted).count("new") == 15


def test_a_killed_transaction_changes_nothing_and_frees_the_lock(noted):
    code = "import os\nwith store.vault() as v:\n v.execute('DELETE FROM notes'); os.kill(os.getpid(), 9)"
    assert python(code, noted).wait() == -signal.SIGKILL
    assert notes(noted) == ["kept"]


def test_what_a_killed_process_spilled_is_removed(noted):
    spill = noted.paths.state / "vault.duckdb.tmp"
    spill.mkdir()
    (spill / "block").write_text("ticket text")
    notes(noted)
    assert not spill.exists()


def test_a_rewrite_removes_the_bytes_of_deleted_rows(noted):
    with noted.store.vault() as vault:
        write_rows(vault, "notes", [{"note": "needle-7731"}])
    assert b"needle-7731" in noted.store.path("vault").read_bytes()
    with noted.store.vault() as vault:
        vault.execute("DELETE FROM notes WHERE note != 'kept'")
    noted.store.rewrite("vault")
    assert not any(b"needle-7731" in file.read_bytes() for file in noted.paths.state.iterdir())
    assert notes(noted) == ["kept"]


def test_a_process_that_holds_the_warehouse_is_named(noted, monkeypatch):
    monkeypatch.setattr(engine, "_OTHER_HOLDER_PATIENCE_S", 0)
    code = "import duckdb; c = duckdb.connect(store.path('warehouse'), True); print(flush=True); input()"
    with python(code, noted, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as holder:
        holder.stdout.readline()
        with pytest.raises(engine.StoreBusyError, match=f"PID {holder.pid}"), noted.store.warehouse():
            pass
        holder.communicate("\n")


@pytest.mark.parametrize("lost", ["", "key", "vault.duckdb", "warehouse.duckdb"])
def test_lost_state_is_never_replaced_unasked(noted, lost):
    path = noted.paths.state / lost
    path.unlink() if lost else shutil.rmtree(path)
    with pytest.raises(UserError, match="had state"):
        notes(Project.open(noted.root))
    assert not (noted.paths.state / (lost or "key")).exists()


def test_fresh_state_keeps_the_database_that_survived(noted, cli):
    noted.store.path("warehouse").unlink()
    assert cli("init", noted.root, "--fresh-state").code == 0
    assert notes(Project.open(noted.root)) == ["kept"]


def test_the_state_of_another_project_is_refused(noted):
    (noted.paths.state / "key").write_text("0" * 64)
    with pytest.raises(UserError, match="another project's state"):
        notes(noted)


def test_migrations_apply_once_and_whole_and_a_newer_database_is_refused(noted, tmp_path, monkeypatch):
    newer = shutil.copytree(migrate.MIGRATIONS, tmp_path / "migrations")
    script = newer / "vault" / "900_more.sql"
    with monkeypatch.context() as patch:
        patch.setattr(migrate, "MIGRATIONS", newer)
        script.write_text("INSERT INTO notes VALUES ('half'); SELECT error('stopped')")
        with pytest.raises(Exception, match="stopped"):
            notes(Project.open(noted.root))
        script.write_text("INSERT INTO notes VALUES ('migrated')")
        assert notes(Project.open(noted.root)) == notes(Project.open(noted.root)) == ["kept", "migrated"]
    with pytest.raises(UserError, match="schema version 900"):
        notes(Project.open(noted.root))


def test_an_empty_state_folder_that_was_made_for_us_becomes_private(project):
    project.paths.state.mkdir()
    project.paths.state.chmod(0o755)
    with project.store.vault():
        assert project.paths.state.stat().st_mode & 0o777 == 0o700


def test_a_new_or_rewritten_warehouse_is_in_a_format_that_duckdb_1_reads(project):
    with project.store.warehouse() as warehouse:
        warehouse.execute("CREATE TABLE numbers AS FROM range(9)")
    assert storage_version(project.store.path("warehouse")) == DUCKDB_1_0
    project.store.rewrite("warehouse")
    assert storage_version(project.store.path("warehouse")) == DUCKDB_1_0
