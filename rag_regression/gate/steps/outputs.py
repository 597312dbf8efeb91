"""Keeping a report from being written over anything that a run reads."""

from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from rag_regression.cases.files import load_cases
from rag_regression.errors import UserError
from rag_regression.project import Project
from rag_regression.settings import SETTINGS_FILE


def refuse_overwriting(
    project: Project, reports: Iterable[Path | None], named: Iterable[str | Path | None]
) -> None:
    """`named` are the inputs on the command line: cases, a baseline, a run or a target."""
    paths, target = project.paths, project.settings.target
    own = [SETTINGS_FILE, "state.id", target.traces, (target.python or "").rpartition(":")[0]]
    inputs = [
        paths.cases,
        paths.kb,
        paths.inbox,
        paths.state,
        paths.baseline,
        paths.labels,
        paths.calibration,
    ]
    inputs += [project.root / name for name in own if name]
    inputs += [Path(part) for name in named if name for part in (name, str(name).rpartition(":")[0]) if part]
    written: list[Path] = []
    for report in filter(None, reports):
        path = report.resolve()
        if str(report) in ("-", "/dev/stdout") or path.is_char_device():
            continue
        if path in written:
            raise UserError(f"Two reports would go to {report}. Name a file for each.")
        # A target named as a module may be any Python file, and may import any other.
        is_code = path.suffix == ".py" and path.exists()
        if is_code or any(_would_spoil(path, one.resolve()) for one in inputs) or _holds_cases(path):
            raise UserError(
                f"{report} is an input of the gate, or among them, and a report would spoil it. Name another "
                "file. The baseline moves by `rag-regression baseline accept`."
            )
        written.append(path)


def _would_spoil(report: Path, source: Path) -> bool:
    if report == source or (report.exists() and source.exists() and report.samefile(source)):
        return True
    return report.is_relative_to(source)


def _holds_cases(path: Path) -> bool:
    if not path.is_file():
        return False
    with suppress(OSError, UserError), path.open("rb") as file:
        # Most often it is the last run's report, which is long.
        return not file.read(20).startswith(b'{"run_id":') and bool(load_cases(path))
    return False
