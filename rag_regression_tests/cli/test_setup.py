import json
import re
import subprocess
import sys
import tomllib

import pytest

from rag_regression.project import Project
from rag_regression.settings import Settings
from rag_regression.settings.describe import commented_settings


def test_init_makes_a_project_that_keeps_tickets_out_of_git(tmp_path, cli):
    assert cli("init", tmp_path / "new").code == 0
    assert Project.open(tmp_path / "new").settings == Settings()
    assert (tmp_path / "new/.gitignore").read_text().split() == ["inbox/", "state/", "reports/"]


def test_init_overwrites_nothing(make_project, cli):
    project = make_project('[paths]\ninbox = "exports"\n', {".gitignore": "node_modules/\nstate/"})
    assert cli("init", project.root).code == 0
    assert Project.open(project.root).settings == project.settings
    assert (project.root / ".gitignore").read_text().split() == [
        "node_modules/",
        "state/",
        "exports/",
        "reports/",
    ]


def test_each_commented_setting_is_described_and_shown_at_its_real_default():
    text = commented_settings()
    assert not re.search(r"\n\n# \w+ =", text), "a setting has no description"
    uncommented = re.sub(r"^# (\w+ = )", r"\1", text, flags=re.MULTILINE)
    assert Settings.model_validate(tomllib.loads(uncommented)) == Settings()


@pytest.mark.parametrize(
    ("settings", "told"),
    [
        ("[drift]\nwindow_day = 3", "unknown key 'drift.window_day' (did you mean 'window_days'?)"),
        ("[dirft]", "unknown key 'dirft' (did you mean 'drift'?)"),
        ("[drift]\nwindow_days = 0", "'drift.window_days': Input should be greater than or equal to 1"),
        ("[drift", "not valid TOML"),
        ('[notify]\nwebhook_url_env = "https://hooks.example/secret"', "webhook_url_env"),
    ],
)
def test_a_wrong_setting_is_named_with_its_file(tmp_path, cli, settings, told):
    (tmp_path / "rag-regression.toml").write_text(settings)
    finished = cli("sql", "SELECT 1", "--project", tmp_path)
    assert finished.code == 2
    assert told in finished.err
    assert "rag-regression.toml" in finished.err
    assert "secret" not in finished.err


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
def test_settings_saved_on_windows_read_the_same(tmp_path, encoding):
    (tmp_path / "rag-regression.toml").write_bytes('[paths]\r\ninbox = "Entrée"\r\n'.encode(encoding))
    assert Project.open(tmp_path).paths.inbox == tmp_path / "Entrée"


def test_sql_prints_rows_with_the_project_named_before_the_command(project, cli):
    finished = cli("--project", project.root, "sql", "SELECT 1 AS a, 'x' AS a;", "--json")
    assert list(json.loads(finished.out).values()) == [1, "x"]
    assert "scored_candidates" in cli("sql", "SHOW TABLES", "--project", project.root).out


@pytest.mark.parametrize(
    "query",
    [
        "DROP TABLE drift_terms",
        "FROM raw_tickets",
        "ATTACH '{state}/vault.duckdb'",
        "FROM read_text('{state}/key')",
    ],
)
def test_sql_changes_nothing_and_reaches_no_other_file(project, cli, query):
    finished = cli("sql", query.format(state=project.paths.state), "--project", project.root)
    assert (finished.code, finished.out) == (2, "")


def test_the_demo_refuses_a_folder_with_other_files(project, cli):
    finished = cli("demo", project.root)
    assert finished.code == 2
    assert [path.name for path in project.root.iterdir()] == ["rag-regression.toml"]


def test_help_loads_no_heavy_library():
    code = "import sys, rag_regression.cli; print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout
    assert not {"dagster", "duckdb", "numpy", "pydantic", "aiohttp"} & set(loaded.split())


def test_sql_says_where_tickets_are_and_shows_no_query_but_the_users(project, cli):
    finished = cli("sql", "FROM raw_tickets", "--project", project.root)
    assert ("in the vault" in finished.err, "$query" in finished.err) == (True, False)
