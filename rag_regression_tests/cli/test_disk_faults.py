"""Full and read-only disks, kills and crashes: none may look like a verdict."""

import errno
import os
import sqlite3
import subprocess
from datetime import datetime, timedelta
from pathlib import Path

import duckdb
import pytest

from rag_regression import api
from rag_regression.cases import files as case_files
from rag_regression.cases.steps import filed_cases
from rag_regression.errors import UserError
from rag_regression.lifecycle.nightly import SUITE
from rag_regression.mining.steps.decisions import revise_cases
from rag_regression.mining.steps.proposals import add_proposals, list_decisions
from rag_regression.mining.tables import proposals as stored
from rag_regression_tests.mining_project import GAP, KB, REFUND, files
from rag_regression_tests.test_pytest_plugin import PYTEST

RUN = ("run", "--judge", "none", "--target", "rag_regression_tests.mining_project:always_answers")


class Killed(BaseException):
    pass


def raising(error):
    def fail(*_, **__):
        raise error

    return fail


@pytest.fixture
def project(make_project, monkeypatch):
    project = make_project("", KB)
    monkeypatch.setenv("RAG_REGRESSION_PROJECT", str(project.root))
    monkeypatch.setattr(case_files, "_WRITER_PATIENCE_S", 0)
    cases = [
        api.Case(
            test_id=name,
            query="Is it so?",
            severity="critical",
            expected_answer={"should_abstain": name == "c"},
        )
        for name in "abc"
    ]
    add_proposals(project, cases, "a test")
    return project


@pytest.fixture
def stop_at_b(monkeypatch):
    """Make the second case file fail to be written, until the returned patch is undone."""

    def start(error):
        patch, replace = pytest.MonkeyPatch(), Path.replace
        patch.setattr(Path, "replace", lambda a, b: (raising(error) if b.name == "b.json" else replace)(a, b))
        patches.append(patch)
        return patch

    patches = []
    yield start
    for patch in patches:
        patch.undo()


FULL = OSError(errno.ENOSPC, "No space left on device")


def test_no_way_in_passes_a_half_filed_suite(project, cli, stop_at_b):
    patch = stop_at_b(FULL)
    approved = cli("approve", "--all")
    assert approved.code == 2
    assert "decisions are recorded" in approved.err and "Nothing was changed" not in approved.err
    assert cli(*RUN).code == 2
    for way_in in (
        api.run,
        lambda: api.load_cases(project.paths.cases),
        lambda: SUITE.run(project, "kb-2026.03.01"),
    ):
        with pytest.raises(UserError, match=r"approval was cut short|decisions are recorded"):
            way_in()
    command = [*PYTEST, "--rag-cases", "cases"]
    assert b"approval was cut short" in subprocess.run(command, cwd=project.root, capture_output=True).stderr
    patch.undo()
    assert cli(*RUN).code == 1
    assert len(filed_cases(project)) == 3


def test_a_half_written_export_says_so_and_cannot_be_run(project, cli, stop_at_b, tmp_path):
    cli("approve", "--all")
    patch = stop_at_b(FULL)
    exported = cli("export", tmp_path / "repo")
    assert exported.code == 2 and "partly written" in exported.err
    patch.undo()
    assert "export was cut short" in cli(*RUN, tmp_path / "repo/cases").err
    assert cli("export", tmp_path / "repo").code == 0
    assert len(api.load_cases(tmp_path / "repo/cases")) == 3


@pytest.mark.parametrize("recorded", [True, False])
def test_a_killed_repair_has_its_decision_or_never_happened(project, cli, stop_at_b, recorded):
    cli("approve", "--all")
    patch = stop_at_b(Killed())
    if not recorded:
        patch.setattr(stored, "record_decisions", raising(Killed()))
    with pytest.raises(Killed):
        revise_cases(project, [(case, case, "moved") for case in filed_cases(project)], "ann")
    patch.undo()
    decided = {decision.test_id for decision in list_decisions(project) if decision.action == "revise"}
    assert decided == (set("abc") if recorded else set())
    cli("decisions")
    assert {case.test_id for case in filed_cases(project) if case.version == 2} == decided
    assert not project.filing_notes()


@pytest.mark.parametrize(
    ("error", "code"),
    [
        (FULL, 2),
        (duckdb.IOException("IO Error"), 2),
        (sqlite3.OperationalError("disk is full"), 2),
        (KeyError("x"), 4),
        (EOFError(), 130),
    ],
)
def test_no_crash_exits_as_a_failed_gate(project, cli, monkeypatch, error, code):
    monkeypatch.setattr("rag_regression.project.Project.open", raising(error))
    finished = cli(*RUN)
    assert finished.code == code
    assert ("Traceback" in finished.err) == (code == 4)


def test_run_and_audit_write_nothing_in_a_read_only_checkout(project, cli, monkeypatch):
    def contents():
        return {path: path.stat().st_mtime_ns for path in project.root.rglob("*")}

    cli("approve", "--all")
    before, access = contents(), os.access
    # Permissions do not bind root, so the answer is given here.
    monkeypatch.setattr(
        os,
        "access",
        lambda p, mode, **k: (
            not (mode & os.W_OK and Path(p).is_relative_to(project.root)) and access(p, mode, **k)
        ),
    )
    assert [cli(*RUN).code, cli(*RUN, "--case", "a").code, cli("report").code, cli("audit").code] == [
        1,
        0,
        0,
        0,
    ]
    refused = cli("undo", "a")
    assert refused.code == 2 and "Cannot write" in refused.err
    assert contents() == before


@pytest.mark.parametrize("command", ["ingest", "mine", "drift", "clear-inbox", "forget --ticket T-0"])
def test_every_command_that_ingests_applies_retention(make_project, cli, command):
    project = make_project("", files(REFUND, GAP))
    cli("--project", project.root, "ingest")
    with project.store.vault() as vault:
        long_ago = datetime.now() - timedelta(days=project.settings.privacy.retention_days + 2)
        vault.execute("UPDATE raw_tickets SET ingested_at = ? WHERE ticket_id = 'T-1'", [long_ago])
    cli(*command.split())
    with project.store.vault() as vault:
        assert vault.execute("SELECT ticket_id FROM raw_tickets").fetchall() == [("T-3",)]


def test_help_lists_each_command_once_with_the_everyday_ones_first(cli):
    from typer.main import get_command

    from rag_regression.cli import app

    shown = cli("--help").out.partition("Everyday:\n")[2]
    names = [line.split()[0] for line in shown.splitlines() if line.startswith("  ") and line[2] != " "]
    assert sorted(names) == sorted(get_command(app).commands)
    assert names[:5] == ["demo", "init", "mine", "review", "run"]
