"""Run every job on the Thunderbird tickets, crash a step, then search everything for their stand-in details.

It takes about seven CPU minutes.
Exits 1 on a leak, or if the search misses one that was planted as a control.
"""

import json
import re
import shutil
import sqlite3
import sys
import tempfile
from collections.abc import Collection, Iterator
from contextlib import closing
from pathlib import Path
from unittest.mock import patch

import duckdb

from benchmarks.measure import COMMAND, data_set, measure, print_table
from rag_regression.errors import UserError
from rag_regression.orchestration.execute import run_job
from rag_regression.orchestration.jobs import JOBS
from rag_regression.privacy.sanitizer import Sanitizer
from rag_regression.project import Project


def contents(file: Path) -> Iterator[tuple[str, str]]:
    """A file's bytes, and its tables too: DuckDB compresses strings, and SQLite splits them over pages."""
    yield "bytes", file.read_bytes().decode(errors="replace")
    if file.suffix == ".duckdb":
        with duckdb.connect(file, read_only=True) as database:
            for (table,) in database.execute("SELECT table_name FROM duckdb_tables()").fetchall():
                yield f"table {table}", str(database.execute(f'FROM "{table}"').fetchall())
    elif file.suffix == ".db":
        with closing(sqlite3.connect(file)) as database:
            for (table,) in database.execute(
                "SELECT name FROM sqlite_master WHERE type = 'table'"
            ).fetchall():
                yield f"table {table}", str(database.execute(f'SELECT * FROM "{table}"').fetchall())


def plain(text: str) -> str:
    """One spelling for a value, whether JSON, Markdown or a line break has been at it."""
    text = re.sub(r"\\+u([0-9a-f]{4})", lambda escape: chr(int(escape[1], 16)), text)
    return " ".join(re.sub(r"\\+[nrt]", " ", text).replace("\\", "").replace("\u200b", "").lower().split())


def search(project: Project, values: Collection[str]) -> list[tuple[str, str, str]]:
    """Each (file, part, value) found outside the inbox and the vault."""
    wanted = {plain(value) for value in values}
    return [
        (str(file.relative_to(project.root)), part, value)
        for file in sorted(filter(Path.is_file, project.root.rglob("*")))
        if file != project.store.path("vault") and not file.is_relative_to(project.paths.inbox)
        for part, raw in contents(file)
        for text in [plain(raw)]
        for value in wanted
        if value in text
    ]


def crash_mining(project: Project, quoting: str) -> str:
    """Fail a step with an exception that quotes personal data, as a library's may. Returns the error."""
    with patch.object(Sanitizer, "redact_all", side_effect=ValueError(quoting)):
        try:
            run_job(project, "weekly_mining")
        except UserError as error:
            return str(error)
    raise AssertionError("The job did not reach the sanitizer.")


def run_everything(project: Project, personal: str) -> str:
    """Every job, around the approval of all that was mined. Returns what they said."""
    said = [crash_mining(project, personal), run_job(project, "weekly_mining")]
    said.append(run_job(project, "nightly_regression"))
    said.append(measure([*COMMAND, "approve", "--all"], cwd=project.root).out)
    said += [run_job(project, name) for name in JOBS if name != "weekly_mining"]
    return "\n".join(map(str, said))


def plant(project: Project, value: str) -> set[tuple[str, str]]:
    """Leak a value on purpose, and return where the search must find it."""
    (project.paths.reports / "planted.json").write_text(json.dumps({"answer": f"Ask\n{value}."}))
    with project.store.warehouse() as warehouse:
        warehouse.execute(
            "CREATE TABLE planted AS SELECT range % 9 || ' ' || ? AS text FROM range(5000)", [value]
        )
    return {("reports/planted.json", "bytes"), ("state/warehouse.duckdb", "table planted")}


def stand_ins() -> dict[str, set[str]]:
    """The list has first and last names apart, so a full name is two of a ticket's that stand together."""
    texts = data_set("thunderbird/tickets.jsonl").read_text(encoding="utf-8").split("\n")
    tickets = {json.loads(line)["ticket_id"]: plain(line) for line in texts if line}
    found: dict[str, set[str]] = {"emails": set(), "phones": set(), "full names": set()}
    for row in map(
        json.loads, data_set("thunderbird/stand-ins.jsonl").read_text(encoding="utf-8").splitlines()
    ):
        names = [value.lower() for value in row["values"] if value.istitle() and value.isalpha()]
        pairs = [rf"{first} (?:\w\.? )?{last}\b" for first in names for last in names if first != last]
        found["full names"].update(*(re.findall(pair, tickets[row["ticket_id"]]) for pair in pairs))
        found["emails"].update(value for value in row["values"] if "@" in value)
        found["phones"].update(
            value for value in row["values"] if re.fullmatch(r"(?!.*\.\d+\..*\.)[\d ()+.-]{7,}", value)
        )
    return found


def main(root: Path) -> bool:
    shutil.copytree(data_set("thunderbird/kb"), root / "kb" / "v1", dirs_exist_ok=True)
    (root / "inbox").mkdir()
    shutil.copy(data_set("thunderbird/tickets.jsonl"), root / "inbox")
    (root / "rag-regression.toml").write_text("[mining]\ntop = 150\n")
    project, values = Project.open(root), stand_ins()
    control = min(values["emails"])
    (root / "output.log").write_text(run_everything(project, " ".join(min(kind) for kind in values.values())))

    leaks = {kind: search(project, wanted) for kind, wanted in values.items()}
    rows = [(kind, len(values[kind]), len(found)) for kind, found in leaks.items()]
    files = sum(map(Path.is_file, root.rglob("*")))
    print_table(
        f"After a crash and every job, in {files:,} files", ("Stand-ins", "Searched for", "Found"), rows
    )
    for leak in (leak for found in leaks.values() for leak in found):
        print(*leak, sep=": ")
    print(f"\nThe audit exits {measure([*COMMAND, 'audit'], cwd=root, ok=(0, 1)).code}.")

    missed = plant(project, control) - {(file, part) for file, part, _ in search(project, [control])}
    audit = measure([*COMMAND, "audit"], cwd=root, ok=(0, 1))
    print(
        f"With a planted leak, the search misses {len(missed)} of 2 places and the audit exits {audit.code}."
    )
    return not missed and not any(leaks.values())


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        sys.exit(0 if main(Path(scratch)) else 1)
