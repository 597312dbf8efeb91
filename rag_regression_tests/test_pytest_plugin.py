import json
import subprocess
import sys
from xml.etree import ElementTree

import pytest

from rag_regression import api
from rag_regression_tests.gate.test_verdict import case
from rag_regression_tests.loopback_target import LoopbackTarget, Raw, asked_id, case_data, good_reply

REPLIES = {
    "broken": good_reply(chunks=[]),
    "minor": good_reply(chunks=[]),
    "down": Raw(status=404),
    "vague": {},
}


# LangChain's own plugin, where it is installed, imports pydantic and takes seconds to load.
PYTEST = [sys.executable, "-m", "pytest", "-p", "no:cacheprovider", "-p", "no:langsmith_plugin"]


def run_pytest(folder, *arguments):
    command = [*PYTEST, "--junit-xml", "out.xml", *arguments]
    done = subprocess.run(command, cwd=folder, capture_output=True, text=True)
    tests = ElementTree.parse(folder / "out.xml").iter("testcase") if (folder / "out.xml").exists() else ()
    return done, {test.get("name"): "".join(child.tag for child in test) for test in tests}


@pytest.fixture
def target():
    with LoopbackTarget(lambda request: REPLIES.get(asked_id(request), good_reply())) as running:
        yield running


@pytest.fixture
def folder(make_project, target):
    cases = [*map(case_data, ("fine", "broken", "down", "vague")), case_data("minor", severity="low")]
    files = {f"cases/{case['test_id']}.json": json.dumps(case) for case in cases}
    return make_project(f'[target]\nurl = "{target.url}"\n[judge]\nuse = "none"', files).root


def test_each_case_is_a_test_and_nothing_undecided_is_green(folder):
    done, tests = run_pytest(folder, "cases")
    assert tests == {
        "fine": "",
        "broken": "failure",
        "down": "failure",
        "vague": "failure",
        "minor": "skipped",
    }
    assert done.returncode == 1
    assert "First place to look: Indexing" in done.stdout


def test_workers_results_are_weighed_together(make_project):
    assistant = (
        "from rag_regression_tests.gate.test_verdict import reply\n"
        "def answer(query):\n    return reply(int(query.split()[-1]), {rank})\n"
    )
    files = {f"cases/c{n}.json": json.dumps(case(n)) for n in range(12)}
    files |= {"good.py": assistant.format(rank=1), "worse.py": assistant.format(rank=4)}
    root = make_project('[judge]\nuse = "none"', files).root
    (root / "baseline.json").write_text(
        api.run(target=f"{root}/good.py:answer", project=root).model_dump_json()
    )
    done, tests = run_pytest(root, "cases", "-n", "2", "--rag-target", "worse.py:answer")
    assert (done.returncode, set(tests.values())) == (1, {""})
    assert "Gate failed. Retrieval fell" in done.stdout


def test_only_the_selected_cases_are_asked(folder, target):
    done, tests = run_pytest(folder, "--rag-cases", "cases", "-k", "fine")
    assert (done.returncode, tests, list(target.asked)) == (0, {"fine": ""}, ["fine"])


def test_another_projects_run_imports_and_collects_nothing_of_ours(folder):
    (folder / "test_other.py").write_text(
        "import sys\n"
        "def test_light():\n"
        "    ours = {m for m in sys.modules if m.startswith(('rag_regression.', 'pydantic', 'aiohttp'))}\n"
        "    assert ours == {'rag_regression.pytest_plugin'}\n"
    )
    assert run_pytest(folder)[1] == {"test_light": ""}
