"""Intake: `ingest` and `tickets` on each format, beside DuckDB's bare copy of the CSV to Parquet.

`--full` adds a million tickets (500 MB of CSV), and needs about 2 GB of disk.
"""

import argparse
import os
import sys
import tempfile
from pathlib import Path

from benchmarks.measure import COMMAND, Cost, measure, print_table
from benchmarks.ticket_exports import FORMATS

_COPY = "import sys, duckdb; duckdb.read_csv(sys.argv[1]).write_parquet(sys.argv[2])"
_COSTS = ["Wall s", "CPU s", "Peak MB"]


def make_export(project: Path, format_name: str, count: int) -> Path:
    """In a process of its own: a child's peak memory starts from its parent's."""
    measure([sys.executable, "-m", "benchmarks.ticket_exports", project / "inbox", format_name, count])
    return project / "inbox" / FORMATS[format_name][0]


def ingest(project: Path, expected: str) -> Cost:
    cost = measure([*COMMAND, "ingest", "--json", "--project", project])
    if expected not in cost.out:
        sys.exit(f"Expected {expected} in {cost.out}")
    return cost


def against_duckdb(count: int) -> list[list[object]]:
    with tempfile.TemporaryDirectory() as folder:
        project = Path(folder)
        export = make_export(project, "CSV", count)
        costs = {"DuckDB, CSV to Parquet": measure([sys.executable, "-c", _COPY, export, project / "copy"])}
        costs["ingest, with scoring"] = ingest(project, f'"new":{count},')
        costs["ingest, nothing new"] = ingest(project, '"read":0,')
        os.utime(export)
        costs["ingest, the same tickets exported again"] = ingest(
            project, f'"read":{count},"new":0,"updated":0'
        )
        size, baseline = export.stat().st_size / 1e6, costs["DuckDB, CSV to Parquet"].cpu_s
    return [
        [f"{count:,} ({size:.0f} MB)", name, *cost.cells(), f"{cost.cpu_s / baseline:.1f}"]
        for name, cost in costs.items()
    ]


def one_format(format_name: str, count: int) -> list[object]:
    costs = []
    for tickets in (count // 10, count):
        with tempfile.TemporaryDirectory() as folder:
            make_export(Path(folder), format_name, tickets)
            costs.append(ingest(Path(folder), f'"new":{tickets},'))
    small, large = costs
    return [format_name, *small.cells(), *large.cells(), f"{large.cpu_s / small.cpu_s:.1f}"]


def printing(count: int) -> list[object]:
    with tempfile.TemporaryDirectory() as folder:
        cost = measure([*COMMAND, "tickets", make_export(Path(folder), "CSV", count)])
    return [f"{len(cost.out.splitlines()):,}", *cost.cells()]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--full", action="store_true", help="a million tickets, and 200,000 in each format")
    full = parser.parse_args().full
    sizes = (100_000, 1_000_000) if full else (10_000, 100_000)
    rows = [row for count in sizes for row in against_duckdb(count)]
    print_table("CSV", ["Tickets", "Command", *_COSTS, "CPU over DuckDB's"], rows)
    count = 200_000 if full else 20_000
    header = [f"{cost}, {tickets:,}" for tickets in (count // 10, count) for cost in _COSTS]
    rows = [one_format(name, count) for name in FORMATS]
    print_table("ingest, by format", ["Format", *header, "CPU growth"], rows)
    print_table("tickets FILE", ["Tickets", *_COSTS], [printing(count) for count in (10_000, 100_000)])


if __name__ == "__main__":
    main()
