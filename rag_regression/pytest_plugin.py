"""The pytest plugin's options. Every project's test run loads this file, so it imports nothing of ours."""

from pathlib import Path

import pytest

_OPTIONS = {
    "cases": "Collect this folder or file of cases, one test each.",
    "target": "The assistant to ask, as for `rag-regression run --target`.",
    "project": "The project folder. Default: the one that holds the cases.",
    "judge": "none, local, llm or both.",
    "layers": "all or retrieval.",
    "baseline": "The run whose failures are known.",
}


def pytest_addoption(parser: pytest.Parser) -> None:
    group = parser.getgroup("rag-regression")
    choices = {"judge": ("none", "local", "llm", "both"), "layers": ("all", "retrieval")}
    for name, words in _OPTIONS.items():
        group.addoption(f"--rag-{name}", help=words, choices=choices.get(name))
    parser.addini("rag_cases", "A folder or file of cases to collect whenever no path is given.")


def pytest_configure(config: pytest.Config) -> None:
    if cases := _cases_path(config):
        from rag_regression.pytest_cases import CasePlugin

        config.pluginmanager.register(CasePlugin(config, cases), "rag-regression-cases")


def _cases_path(config: pytest.Config) -> Path | None:
    here = config.invocation_params.dir
    if given := config.getoption("rag_cases"):
        return Path(here, given).resolve()
    if configured := config.getini("rag_cases"):
        return Path(config.rootpath, configured).resolve()
    # `pytest cases`, or one of its files, in a project or with a target.
    has_target = config.getoption("rag_target") is not None
    for argument in config.args:
        path = Path(here, argument.partition("::")[0])
        for folder in (path, path.parent):
            if folder.name == "cases" and (has_target or (folder.parent / "rag-regression.toml").exists()):
                return folder.resolve()
    if any(config.getoption(f"rag_{name}") is not None for name in _OPTIONS):
        raise pytest.UsageError("The --rag options need cases. Name them with --rag-cases.")
    return None
