"""The manual's examples and links hold for the product as it is."""

import re
import shlex
import tomllib
from pathlib import Path

import pytest

from docs.generate import commands, pages
from rag_regression.settings import Settings

ROOT = Path(__file__).parent.parent
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
every_page = pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)


def blocks(language):
    fence = re.compile(rf"^```{language}\n(.*?)^```", re.MULTILINE | re.DOTALL)
    return [
        pytest.param(block, id=f"{page.name}-{number}")
        for page in PAGES
        for number, block in enumerate(fence.findall(page.read_text(encoding="utf-8")))
    ]


def command_lines():
    lines = [line for block in blocks("sh") for line in block.values[0].replace("\\\n", " ").splitlines()]
    return sorted(
        {found[1] for line in lines if (found := re.search(r"(?:^|[ /])rag-regression (.*)", line))}
    )


@pytest.mark.parametrize("name", ["settings.md", "commands.md"])
def test_the_reference_is_up_to_date(name):
    assert (ROOT / "docs" / name).read_text(encoding="utf-8") == pages()[name], "run `make docs`"


@pytest.mark.parametrize("block", blocks("toml"))
def test_settings_examples_are_valid(block):
    tables = tomllib.loads(block)
    assert Settings.model_validate(tables).model_fields_set == tables.keys()


@pytest.mark.parametrize("line", command_lines())
def test_command_examples_use_real_commands_and_flags(line):
    words = shlex.split(re.split(r" [|>&]", line)[0], comments=True)
    [command] = [command for path, command in commands() if tuple(words[: len(path)]) == path]
    known = {flag for parameter in command.params for flag in (*parameter.opts, *parameter.secondary_opts)}
    assert {word for word in words if word.startswith("--")} <= known | {"--help"}


@every_page
def test_links_lead_to_files_and_headings(page):
    prose = re.sub(r"```.*?```|`[^`\n]*`", "", page.read_text(encoding="utf-8"), flags=re.DOTALL)
    for link in re.findall(r"\]\((?!https?://)([^)]+)\)", prose):
        path, _, anchor = link.partition("#")
        target = page.parent / path if path else page
        assert target.exists(), link
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text(encoding="utf-8"), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w\- ]", "", h.lower()).replace(" ", "-") for h in headings], link
