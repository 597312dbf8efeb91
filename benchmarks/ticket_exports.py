"""Synthetic exports of any size, in each format. A row of the CSV averages 500 bytes."""

import csv
import gzip
import json
import random
import shutil
import sys
from collections.abc import Callable, Iterator
from datetime import datetime, timedelta
from itertools import islice
from pathlib import Path

import duckdb

START = datetime(2026, 1, 1)


def tickets(count: int) -> Iterator[dict]:
    """Random words from a large vocabulary, so that no text repeats and none compresses unduly well."""
    rng = random.Random(1)
    vocabulary = ["".join(rng.choices("etaoinshrdlucmfw", k=rng.randint(2, 9))) for _ in range(20_000)]
    prose = " ".join(rng.choices(vocabulary, [1 / rank for rank in range(1, 20_001)], k=2_000_000))

    def text(length: int) -> str:
        start = rng.randrange(len(prose) - length)
        return prose[start : start + length].strip()

    for number in range(1, count + 1):
        created = START + timedelta(seconds=rng.randrange(300 * 86_400))
        is_solved = number % 5 > 0
        yield {
            "ticket_id": str(number),
            "subject": text(32),
            "body": f'Hi,\n{text(153)}, "{text(60)}"' + (" Error: E4012" if number % 9 == 0 else ""),
            "resolution": text(150) if is_solved else None,
            "status": "solved" if is_solved else "open",
            "csat": rng.choice([None, 1, 2, 4, 5]),
            "tags": rng.choice(["billing,refunds", "security", "exports", "api,limits"]),
            "reopened": number % 11 == 0,
            "assistant_involved": number % 3 == 0,
            "requester_name": text(14),
            "requester_email": f"user{number}@example.com",
            "created_at": f"{created.isoformat()}Z",
            "updated_at": f"{(created + timedelta(hours=5)).isoformat()}Z",
        }


def write_csv(path: Path, rows: Iterator[dict]) -> None:
    with path.open("w", newline="") as file:
        first = next(rows)
        writer = csv.writer(file)
        writer.writerows([first.keys(), first.values()])
        writer.writerows(row.values() for row in rows)


def write_lines(path: Path, rows: Iterator[dict]) -> None:
    with path.open("w") as file:
        file.writelines(json.dumps(row) + "\n" for row in rows)


def write_array(path: Path, rows: Iterator[dict]) -> None:
    with path.open("w") as file:
        file.write("[" + json.dumps(next(rows)))
        file.writelines("," + json.dumps(row) for row in rows)
        file.write("]")


def write_gzip(path: Path, rows: Iterator[dict]) -> None:
    write_csv(plain := path.with_suffix(""), rows)
    with plain.open("rb") as source, gzip.open(path, "wb", compresslevel=1) as packed:
        shutil.copyfileobj(source, packed)
    plain.unlink()


def write_parquet(path: Path, rows: Iterator[dict]) -> None:
    write_csv(plain := path.with_suffix(".csv"), rows)
    duckdb.connect().read_csv(str(plain)).write_parquet(str(path))
    plain.unlink()


def write_workbook(path: Path, rows: Iterator[dict]) -> None:
    import openpyxl

    workbook = openpyxl.Workbook(write_only=True)
    sheet = workbook.create_sheet()
    for row in islice(rows, 1):
        sheet.append(list(row))
        sheet.append(list(row.values()))
    for row in rows:
        sheet.append(list(row.values()))
    workbook.save(path)


def with_local_dates(row: dict) -> dict:
    times = {key: datetime.fromisoformat(row[key]) for key in ("created_at", "updated_at")}
    return row | {key: f"{time:%m/%d/%Y %I:%M %p}" for key, time in times.items()}


def _thread(row: dict) -> list[tuple[bool, str]]:
    """Each message after the first, and whether it is public."""
    return [(False, "Checked the account."), (True, row["resolution"] or "Looking into it."), (True, "Bye!")]


def as_zendesk(row: dict) -> dict:
    number = int(row["ticket_id"])
    said = [(number, True, row["body"]), *((0, public, body) for public, body in _thread(row))]
    return {
        **{key: row[key] for key in ("subject", "status", "created_at", "updated_at")},
        "id": number,
        "description": row["body"],
        "requester": {"id": number, "name": row["requester_name"], "email": row["requester_email"]},
        "metric_set": {"reopens": int(row["reopened"])},
        "comments": [
            {
                "id": number * 10 + n,
                "author_id": by,
                "public": public,
                "body": body,
                "created_at": row["created_at"],
            }
            for n, (by, public, body) in enumerate(said)
        ],
    }


def as_freshdesk(row: dict) -> dict:
    return {
        **{key: row[key] for key in ("subject", "created_at", "updated_at")},
        "id": int(row["ticket_id"]),
        "status": 4,
        "requester_id": int(row["ticket_id"]),
        "description": f"<div>{row['body']}</div>",
        "conversations": [
            {"id": n, "incoming": False, "private": not public, "body": f"<div>{body}</div>"}
            for n, (public, body) in enumerate(_thread(row))
        ],
    }


def as_intercom(row: dict) -> dict:
    parts = [
        {"id": n, "part_type": "comment" if public else "note", "body": body, "author": {"type": "admin"}}
        for n, (public, body) in enumerate(_thread(row))
    ]
    return {
        "type": "conversation",
        "id": row["ticket_id"],
        "state": "closed",
        "created_at": int(datetime.fromisoformat(row["created_at"]).timestamp()),
        "source": {"body": row["body"], "author": {"type": "user", "name": row["requester_name"]}},
        "conversation_parts": {"conversation_parts": parts},
    }


def as_jira(row: dict) -> dict:
    created = f"{datetime.fromisoformat(row['created_at']):%d/%b/%y %I:%M %p}"
    return {
        "Summary": row["subject"],
        "Issue key": f"HELP-{row['ticket_id']}",
        "Status": "Done",
        "Created": created,
        "Description": row["body"],
        "Comment": f"{created};agent;{row['resolution']}",
    }


FORMATS: dict[str, tuple[str, Callable, Callable]] = {
    "CSV": ("tickets.csv", write_csv, dict),
    "CSV, US dates": ("tickets.csv", write_csv, with_local_dates),
    "CSV, gzipped": ("tickets.csv.gz", write_gzip, dict),
    "JSON Lines": ("tickets.jsonl", write_lines, dict),
    "JSON array": ("tickets.json", write_array, dict),
    "Parquet": ("tickets.parquet", write_parquet, dict),
    "XLSX": ("tickets.xlsx", write_workbook, dict),
    "Zendesk, 4 comments each": ("zendesk.json", write_lines, as_zendesk),
    "Freshdesk, 3 replies each": ("freshdesk.json", write_array, as_freshdesk),
    "Intercom, 3 parts each": ("intercom.jsonl", write_lines, as_intercom),
    "Jira CSV, 1 comment each": ("jira.csv", write_csv, as_jira),
}


def write_export(folder: Path, format_name: str, count: int) -> Path:
    name, write, shape = FORMATS[format_name]
    folder.mkdir(parents=True, exist_ok=True)
    write(folder / name, map(shape, tickets(count)))
    return folder / name


if __name__ == "__main__":
    write_export(Path(sys.argv[1]), sys.argv[2], int(sys.argv[3]))
