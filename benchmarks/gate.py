"""The gate against Ragas, at scale, and behind a slow target: `python -m benchmarks.gate [--full]`.

RAGAS_PYTHON names the interpreter of an environment with ragas==0.4.3 and langchain-community==0.4.1.
"""

import json
import os
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from benchmarks.gate_target import write_suite
from benchmarks.gate_windows import print_window_agreement
from benchmarks.measure import COMMAND, Cost, measure, print_table

LATENCY_S, CONCURRENCY = 0.2, 8
API = "import sys; from rag_regression import api; api.run(sys.argv[1], target=sys.argv[2], judge='none')"


@contextmanager
def target(delay_s: float) -> Iterator[str]:
    command = [sys.executable, "-m", "benchmarks.gate_target", str(delay_s)]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
        try:
            yield f"http://127.0.0.1:{server.stdout.readline().strip()}/"
        finally:
            server.terminate()


def median(command: list[object], folder: Path, times: int, **options) -> Cost:
    environment = {**os.environ, "XDG_STATE_HOME": str(folder / "user-state"), "RAGAS_DO_NOT_TRACK": "true"}
    # Both sides run from compiled bytecode, as after `pip install`: the first, slow run is not the median.
    environment.pop("PYTHONDONTWRITEBYTECODE", None)
    environment.setdefault("PYTHONPYCACHEPREFIX", str(Path(tempfile.gettempdir(), "gate-benchmark-bytecode")))
    costs = [measure(command, cwd=folder, env=environment, **options) for _ in range(times)]
    return sorted(costs, key=lambda cost: cost.cpu_s)[times // 2]


def gate(folder: Path, suite: Path, url: str, times: int, *options: object) -> Cost:
    command = [
        *COMMAND,
        "run",
        suite,
        "--target",
        url,
        "--judge",
        "none",
        "--json",
        folder / "run.json",
        *options,
    ]
    cost = median(command, folder, times, ok=(0, 1))
    counts = json.loads((folder / "run.json").read_text())["counts"]
    assert (counts["fail"] * 10, counts["pass"] * 10) == (counts["cases"], 9 * counts["cases"]), counts
    return cost


def costs_at(count: int, folder: Path, url: str, *, full: bool) -> dict[str, Cost]:
    suite, times = write_suite(folder / f"suite-{count}.jsonl", count), 3 if count <= 1000 else 1
    project = folder / f"project-{count}"
    project.mkdir()
    (project / "rag-regression.toml").touch()
    costs = {"run --json": gate(folder, suite, url, times)}
    baseline = (folder / "run.json").rename(folder / "baseline-run.json")
    costs["run --json, with a baseline"] = gate(folder, suite, url, times, "--baseline", baseline)
    (project / "cases").mkdir()
    for number, line in enumerate(suite.read_text().splitlines()):
        (project / "cases" / f"{number}.json").write_text(line)
    costs["run --json, in a project: a file a case, fills DuckDB"] = gate(
        project, project / "cases", url, times
    )
    costs["Python API"] = median([sys.executable, "-c", API, suite, url], folder, times)
    plugin = ["-q", "--tb=line", "--rag-cases", suite, "--rag-target", url, "--rag-judge", "none", suite]
    costs["pytest plugin"] = median([sys.executable, "-m", "pytest", *plugin], folder, times, ok=(1,))
    if full:
        costs["run --html (sanitizes autopsies)"] = gate(folder, suite, url, 1, "--html", folder / "run.html")
    if (ragas := os.environ.get("RAGAS_PYTHON")) and (full or count <= 1000):
        script = Path(__file__).with_name("gate_ragas.py")
        costs["Ragas"] = median([ragas, script, suite, url, folder / "ragas.json"], folder, times)
        assert int(costs["Ragas"].out) * 10 == count
    return costs


def main(*, full: bool) -> None:
    with tempfile.TemporaryDirectory() as name:
        folder, rows = Path(name), []
        with target(0) as url:
            for count in (1000, 10_000):
                costs = costs_at(count, folder, url, full=full)
                for label, cost in costs.items():
                    ratio = f"{cost.cpu_s / costs['Ragas'].cpu_s:.2f}" if "Ragas" in costs else ""
                    rows.append([f"{count:,}", label, *cost.cells(), ratio])
        header = ["Cases", "Through", "Wall s", "CPU s", "Peak MB", "CPU over Ragas's"]
        print_table("An instant target, a tenth of the cases failing", header, rows)

        with target(LATENCY_S) as url:
            slow = gate(folder, folder / "suite-1000.jsonl", url, 1, "--concurrency", CONCURRENCY)
        ideal = 1000 * LATENCY_S / CONCURRENCY
        row = [f"{slow.wall_s:.2f}", f"{ideal:.2f}", f"{slow.wall_s / ideal:.3f}"]
        print_table("1,000 cases, 200 ms a reply, 8 at once", ["Wall s", "Least possible", "Ratio"], [row])
        print_table(
            "--help", ["Wall s", "CPU s", "Peak MB"], [median([*COMMAND, "--help"], folder, 5).cells()]
        )
    if os.environ.get("BENCH_DATA"):
        print_window_agreement()


if __name__ == "__main__":
    main(full="--full" in sys.argv)
