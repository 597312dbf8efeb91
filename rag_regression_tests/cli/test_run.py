import json
import signal
import subprocess
import sys
import threading
import uuid

import pytest

from rag_regression_tests.loopback_target import (
    ENTERPRISE,
    ENTERPRISE_ID,
    ENTERPRISE_TEXT,
    LEGACY,
    SEATS,
    STANDARD,
    URL,
    LoopbackTarget,
    Raw,
    asked_id,
    case_data,
    good_reply,
    write_suite,
)

REFUNDS = f"""---
url: {URL}
---
# Refunds

## Standard refund window

{STANDARD["text"]} Monthly renewals are not refunded, and the period starts on the invoice date.

## Enterprise refund window

{ENTERPRISE_TEXT}

## How refunds are paid

An approved refund goes back to the original payment method, and never to a different card or bank.
"""
KB = {"kb/v1/billing/refunds.md": REFUNDS, "kb/v2/billing/refunds.md": REFUNDS}


@pytest.fixture
def gate(cli, tmp_path, monkeypatch):
    """Run the gate in a folder that is no project, unless `--project` names one. Returns the run's JSON."""
    monkeypatch.setenv("XDG_STATE_HOME", str(tmp_path / "user-state"))
    (tmp_path / "folder").mkdir()
    monkeypatch.chdir(tmp_path / "folder")

    def run(cases, target, *options):
        suite = write_suite(tmp_path / "suite.jsonl", cases)
        where = ["--target", target.url] if target else []
        done = cli("run", suite, *where, "--judge", "none", "--json", "-", *options)
        result = json.loads(done.out)
        assert result["exit_code"] == done.code
        return result | {"said": done.err, "by_id": {r["test_id"]: r for r in result["results"]}}

    return run


def failing(*test_ids):
    return lambda request: good_reply(citations=[]) if asked_id(request) in test_ids else good_reply()


def test_each_planted_failure_is_named(gate, make_project):
    gone = "billing/old.md#window"
    rival = {
        "id": "sales/faq.md#refunds",
        "text": "Enterprise customers can request a refund within 30 days.",
    }
    planted = {
        "knowledge_gap": (
            {
                "expected_retrieval": {
                    "must_include": ["coupons.md#expiry"],
                    "evidence": {"coupons.md#expiry": {"quote": "Coupons expire after a year."}},
                },
                "query": "Coupons? (knowledge_gap)",
            },
            {},
        ),
        "stale_expectation": (
            {"expected_retrieval": {"must_include": [gone], "evidence": {gone: {"quote": ENTERPRISE_TEXT}}}},
            {},
        ),
        "retrieval_miss": ({}, {"chunks": [STANDARD]}),
        "ranking_miss": ({}, {"chunks": [SEATS] * 5 + [ENTERPRISE]}),
        "forbidden_retrieval": ({}, {"chunks": [ENTERPRISE, LEGACY]}),
        "context_assembly_miss": ({}, {"prompt_context": ENTERPRISE_TEXT[:40]}),
        "abstention_failure": ({"expected_answer": {"should_abstain": True}}, {}),
        "needless_abstention": ({}, {"answer": "I don't know.", "citations": []}),
        "ambiguous_evidence": ({}, {"chunks": [rival, ENTERPRISE], "answer": "You have 30 days."}),
        "unsupported_generation": ({}, {"answer": "You have 60 days."}),
        "missing_facts": ({}, {"answer": "You can have a refund."}),
        "citation_failure": ({}, {"citations": [SEATS["id"]]}),
        "policy_violation": ({}, {"answer": "I personally guarantee your refund within 45 days."}),
    }
    cases = [case_data(name, **changes) for name, (changes, _) in planted.items()]
    with LoopbackTarget(lambda request: good_reply(**planted[asked_id(request)][1])) as target:
        with_kb = gate(cases, target, "--project", make_project(files=KB).root)
        without = gate(cases[:2], target)
    assert [result["failure_class"] for result in with_kb["results"]] == list(planted)
    assert "1 truncated context" in with_kb["said"]
    assert (with_kb["exit_code"], with_kb["counts"]["blocking"]) == (1, 13)
    assert "2 retrieval misses" in without["said"]


@pytest.mark.parametrize("size", [60, 100, 130, 200])
def test_fixed_windows_with_uuids_get_the_verdicts_of_our_ids(gate, size):
    def windows(*chunks):
        for chunk in chunks:
            text = chunk["text"]
            if chunk["source"] == URL:
                # The window of the whole article in which the middle of this passage falls.
                start = (REFUNDS.index(text) + len(text) // 2) // size * size
                text = REFUNDS[start : start + size]
            yield {"id": str(uuid.uuid4()), "source": chunk["source"], "text": text}

    retrieved = {
        "pass": [SEATS, ENTERPRISE],
        "miss": [STANDARD, SEATS],
        "late": [SEATS] * 5 + [ENTERPRISE],
        "forbidden": [ENTERPRISE, LEGACY],
    }
    runs = []
    for chunker in (lambda *chunks: chunks, windows):
        with LoopbackTarget(lambda r, cut=chunker: {"chunks": list(cut(*retrieved[asked_id(r)]))}) as target:
            run = gate(list(map(case_data, retrieved)), target, "--layers", "retrieval")
        runs.append([(r["outcome"], r["failure_class"], r["ranks"]) for r in run["results"]])
    assert runs[0] == runs[1]
    assert [cause for _, cause, _ in runs[0]] == [
        None,
        "retrieval_miss",
        "ranking_miss",
        "forbidden_retrieval",
    ]


def test_a_folder_that_is_no_project_is_left_as_it_was(gate, tmp_path):
    with LoopbackTarget() as target:
        assert gate([case_data()], target)["exit_code"] == 0
    assert not list((tmp_path / "folder").iterdir())


def test_a_suite_that_cannot_block_is_refused_unless_it_only_reports(gate):
    low = [case_data("a", severity="low"), case_data("b", status="retired")]
    with LoopbackTarget(failing("a")) as target:
        assert gate(low, target)["exit_code"] == 2
        assert gate(low[1:], target)["exit_code"] == 2
        assert gate(low, target, "--report-only")["left_out"] == {"retired": ["b"]}
        assert gate([case_data("a")], target, "--report-only")["exit_code"] == 0
    with LoopbackTarget(lambda request: Raw(status=404)) as target:
        assert gate(low, target, "--report-only")["exit_code"] == 3


def test_replies_are_filed_only_under_the_release_that_gave_them(gate, make_project):
    where = ("--project", make_project(files=KB).root)
    cases = [case_data("a"), case_data("new", kb_release="v2"), case_data("typo", kb_release="v22")]
    with LoopbackTarget(lambda request: good_reply(kb_release="v1")) as old, LoopbackTarget() as silent:
        assert gate(cases, old, *where)["counts"]["error"] == 3
        assert list(gate(cases, old, *where, "--release", "v1")["by_id"]) == ["a"]
        assert gate(cases, silent, *where)["counts"]["pass"] == 3
        assert "names no kb_release" in gate(cases, silent, *where, "--release", "v1")["by_id"]["a"]["error"]


def test_the_baseline_tells_new_known_and_fixed_failures_apart(gate, cli, tmp_path):
    cases = list(map(case_data, "abcd"))
    with LoopbackTarget(failing("a", "b")) as target:
        assert gate(cases, target)["exit_code"] == 1
        assert gate(cases, target)["exit_code"] == 1
        assert cli("baseline", "accept").code == 0
        assert gate(cases, target)["exit_code"] == 0
        assert gate(cases, target, "--no-baseline")["exit_code"] == 1
        target.script = failing("b", "c")
        run = gate(cases[:3], target)
    changes = [run["comparison"][key] for key in ("new_failures", "known_failures", "fixed", "not_run")]
    assert (run["exit_code"], changes) == (1, [["c"], ["b"], ["a"], ["d"]])
    assert "No longer in the suite: d" in run["said"]
    assert "1 new, 1 known, 1 fixed" in cli("compare", "baseline.json").out
    assert cli("run", tmp_path / "suite.jsonl", "--baseline", "absent.json").code == 2


@pytest.mark.parametrize("part", [("--case", "b"), ("--layers", "retrieval")])
def test_accepting_a_partial_run_keeps_the_other_known_failures(gate, cli, part):
    cases = list(map(case_data, "ab"))
    with LoopbackTarget(failing("a")) as target:
        for options in ((), part):
            run = gate(cases, target, *options)
            cli("baseline", "accept")
        assert run["comparison"]["fixed"] == []
        assert gate(cases, target)["by_id"]["a"]["known"]


def test_selection_by_tag_severity_last_failures_and_changed_files(gate, cli, tmp_path):
    seats = {"must_not_include": [SEATS["id"]]}
    cases = [
        case_data("a", tags=["SSO"]),
        case_data("b", severity="medium"),
        case_data("c", expected_retrieval=seats),
    ]
    git = ["git", "-c", "user.name=t", "-c", "user.email=t@example.com"]
    subprocess.run([*git, "init", "-q"], check=True)
    subprocess.run([*git, "commit", "-q", "--allow-empty", "-m", "start"], check=True)
    (tmp_path / "folder/docs/billing").mkdir(parents=True)
    (tmp_path / "folder/docs/billing/seats.md").touch()
    with LoopbackTarget(failing("b")) as target:
        gate(cases, target)
        for options, chosen in (
            (["--last-failed"], "b"),
            (["--tag", "sso"], "a"),
            (["--severity", "high"], "ac"),
            (["--changed", "kb/v2/billing/refunds.md"], "ab"),
            (["--changed-since", "HEAD"], "c"),
        ):
            assert "".join(gate(cases, target, *options)["by_id"]) == chosen
        typo = cli("run", tmp_path / "suite.jsonl", "--target", target.url, "--tag", "sso", "--tag", "soo")
    assert (typo.code, "Did you mean 'sso'" in typo.err) == (2, True)


def test_repeats_expose_a_flaky_case_and_its_worst_attempt_counts(gate):
    replies = iter([good_reply(), good_reply(citations=[]), good_reply()])
    with LoopbackTarget(lambda request: next(replies)) as target:
        [result] = gate([case_data()], target, "--repeat", 3)["results"]
    assert (result["flaky"], result["blocking"]) == (True, True)


def test_stored_replies_are_checked_again_without_the_target(gate, project):
    where = ("--project", project.root)
    with LoopbackTarget() as target:
        gate(list(map(case_data, "abc")), target, *where)
    stricter = case_data("b", expected_answer={"must_include_facts": ["30 days"]})
    run = gate(
        [case_data("a"), stricter, case_data("c", query="Another question")], None, "--recheck", *where
    )
    assert [result["outcome"] for result in run["results"]] == ["pass", "fail", "error"]


@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGTERM, signal.SIGKILL])
def test_a_stopped_run_resumes_with_only_what_is_missing(gate, cli, tmp_path, stop):
    cases, reached = [case_data(str(n)) for n in range(10)], threading.Event()

    def stall_at_six(request):
        if asked_id(request) == "6":
            reached.set()
            return Raw(delay_s=60)
        return failing("8")(request)

    with LoopbackTarget(stall_at_six) as target:
        suite = write_suite(tmp_path / "suite.jsonl", cases)
        options = [
            "--target",
            target.url,
            "--judge",
            "none",
            "--concurrency",
            "1",
            "--json",
            tmp_path / "cut.json",
        ]
        with subprocess.Popen(
            [sys.executable, "-m", "rag_regression", "run", suite, *options],
            # A shell starts background jobs with SIGINT ignored.
            preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
        ) as process:
            assert reached.wait(60)
            process.send_signal(stop)
        assert process.returncode == (-9 if stop == signal.SIGKILL else 3)
        if stop != signal.SIGKILL:
            assert json.loads((tmp_path / "cut.json").read_text())["counts"]["error"] == 4
        assert cli("baseline", "accept").code == 2
        target.script, target.requests = failing("8"), []
        resumed = gate(cases, target, "--resume")
        assert sorted(target.asked) == ["6", "7", "8", "9"]
        whole = gate(cases, target)
    assert [r | {"latency_ms": 0} for r in resumed["results"]] == [
        r | {"latency_ms": 0} for r in whole["results"]
    ]


def test_resume_never_reuses_the_replies_of_a_finished_run_or_another_assistant(gate):
    cases = list(map(case_data, "ab"))

    def half_done(request):
        return good_reply(pipeline_version="1") if asked_id(request) == "a" else Raw(status=404)

    with LoopbackTarget() as target, LoopbackTarget(failing("a")) as other:
        gate(cases, target)
        target.script = failing("a")
        assert gate(cases, target, "--resume")["exit_code"] == 1
        for second in (target, other):
            target.script = half_done
            assert gate(cases, target)["exit_code"] == 3
            target.script = lambda request: failing("a")(request) | {"pipeline_version": "2"}
            assert gate(cases, second, "--resume")["exit_code"] == 1


def test_a_fresh_clone_runs_and_makes_no_database(gate, cli, make_project):
    clone = make_project(files={"state.id": "0123456789abcdef\n"})
    with LoopbackTarget(failing("a")) as target:
        run = gate([case_data("a")], target, "--project", clone.root)
    assert (run["exit_code"], "missing" in run["said"]) == (1, False)
    assert cli("baseline", "accept", "--project", clone.root).code == 0
    assert not list(clone.paths.state.glob("*.duckdb"))


def test_a_held_warehouse_is_named_and_costs_no_result(gate, project, monkeypatch):
    monkeypatch.setattr("rag_regression.project.engine._OTHER_HOLDER_PATIENCE_S", 0)
    with project.store.warehouse():
        pass
    hold = (
        "import duckdb, sys; held = duckdb.connect(sys.argv[1], read_only=True); print(flush=True); input()"
    )
    command = [sys.executable, "-c", hold, project.store.path("warehouse")]
    with LoopbackTarget() as target:
        with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as holder:
            holder.stdout.readline()
            run = gate([case_data("a")], target, "--project", project.root)
            holder.communicate(b"\n")
        assert (run["exit_code"], f"PID {holder.pid}" in run["said"]) == (0, True)
        gate([case_data("b")], target, "--project", project.root)
    with project.store.warehouse() as warehouse:
        rows = warehouse.execute("SELECT test_id, ranks FROM nightly_run_results ORDER BY run_id").fetchall()
    assert [(test_id, json.loads(ranks)) for test_id, ranks in rows] == [
        (name, {ENTERPRISE_ID: 1}) for name in "ab"
    ]
    assert not list(project.state_folder("journals").glob("*.jsonl"))


def test_the_gate_imports_nothing_heavy(gate, tmp_path):
    suite = write_suite(tmp_path / "suite.jsonl", [case_data()])
    with LoopbackTarget(failing("refund")) as target:
        arguments = ["run", suite, "--target", target.url, "--judge", "none", "--json", tmp_path / "run.json"]
        done = subprocess.run(
            [sys.executable, "-X", "importtime", "-m", "rag_regression", *arguments], capture_output=True
        )
    imported = {line.rpartition("|")[2].strip() for line in done.stderr.decode().splitlines()}
    assert (done.returncode, "aiohttp" in imported) == (1, True)
    assert imported.isdisjoint({"numpy", "duckdb", "dagster", "rich", "jinja2", "onnxruntime"})


@pytest.mark.parametrize("named", [True, False])
def test_a_run_cannot_write_its_result_over_the_baseline_that_it_is_judged_by(project, cli, named):
    baseline = project.root / ("main.json" if named else "baseline.json")
    baseline.write_text("as it was")
    finished = cli("run", "--json", baseline, "--project", project.root, *["--baseline", baseline] * named)
    assert (finished.code, baseline.read_text()) == (2, "as it was")
    assert "baseline accept" in finished.err
