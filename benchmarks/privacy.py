"""Redaction quality and speed beside stock Presidio, and the cost of `redact`, `audit` and `forget`.

SPACY_MODEL names the folder of spaCy's en_core_web_lg. Without it, the comparison is left out.
"""

import json
import os
import re
import shutil
import sys
import tempfile
import time
from collections.abc import Callable, Iterable
from pathlib import Path

from benchmarks.measure import COMMAND, data_set, measure, print_table, rows_of
from rag_regression.privacy.sanitizer import Sanitizer
from rag_regression.settings.privacy import PrivacySettings

SETS = ("chats", "forms", "noisy", "clean")
Detector = Callable[[str], Iterable]


def stock_presidio() -> Detector | None:
    if not (folder := os.environ.get("SPACY_MODEL")):
        return None
    from presidio_analyzer import AnalyzerEngine
    from presidio_analyzer.nlp_engine import NlpEngineProvider

    configuration = NlpEngineProvider().nlp_configuration
    configuration["models"] = [{"lang_code": "en", "model_name": folder}]
    engine = AnalyzerEngine(nlp_engine=NlpEngineProvider(nlp_configuration=configuration).create_engine())
    return lambda text: engine.analyze(text, "en")


def quality(detect: Detector, rows: list[dict], *, lower: bool = False) -> list[str]:
    """Span recall, name recall and the share of unlabelled words removed. A span needs every character."""
    spans, names, words = [], [], []
    for row in rows:
        text = "".join(c.lower()[0] for c in row["text"]) if lower else row["text"]
        removed = {index for span in detect(text) for index in range(span.start, span.end)}
        labelled = {index for span in row["spans"] for index in range(span["start"], span["end"])}
        for span in row["spans"]:
            spans.append(removed.issuperset(range(span["start"], span["end"])))
            names += spans[-1:] if span["type"] == "PERSON" else []
        places = [range(*word.span()) for word in re.finditer(r"\w+", text)]
        words += [not removed.isdisjoint(place) for place in places if labelled.isdisjoint(place)]
    return [f"{sum(found) / len(found):.1%}" if found else "" for found in (spans, names, words)]


def cpu_seconds(detect: Detector, texts: Iterable[str]) -> float:
    start = time.process_time()
    for text in texts:
        detect(text)
    return time.process_time() - start


def compare_speed(stock: Detector | None) -> None:
    chats = [row["text"] for row in rows_of("pii/chats.jsonl")]
    detectors = {"rag-regression": Sanitizer(PrivacySettings()).detect} | (
        {"stock Presidio": stock} if stock else {}
    )
    spent = dict.fromkeys(detectors, 0.0)
    for detect in detectors.values():
        detect("Warm up with Jo Neil, jo@example.com and misspeling.")
    # In turns, so that a busy machine slows both alike.
    for start in range(0, len(chats), 50):
        for name, detect in detectors.items():
            spent[name] += cpu_seconds(detect, chats[start : start + 50])
    ours = spent["rag-regression"]
    rows = [
        (name, f"{total / len(chats) * 1000:.1f}", f"{total / ours:.2f}") for name, total in spent.items()
    ]
    print_table("CPU per chat, one call per text", ("Detector", "ms", "Ratio to ours"), rows)


def compare_quality(stock: Detector | None, full: bool) -> None:
    ours, rows = Sanitizer(PrivacySettings()).detect, []
    for name in SETS:
        texts = rows_of(f"pii/{name}.jsonl")
        halves = {"unseen half": texts[1::2]} | ({"tuning half": texts[::2]} if full else {})
        for half, part in halves.items():
            rows.append((name, half, *quality(ours, part)))
            if name in ("forms", "noisy"):
                rows.append((name, f"{half}, lower-cased", *quality(ours, part, lower=True)))
        if stock:
            rows.append((name, "unseen half, stock Presidio", *quality(stock, texts[1::2])))
    print_table("Quality", ("Set", "Rows", "Spans removed", "Names removed", "Ordinary words removed"), rows)


def growth(full: bool) -> None:
    prose = "\n\n".join(row["body"] or "" for row in rows_of("thunderbird/tickets.jsonl"))
    runs = {
        "digits": "1",
        "dots": ".",
        "spaces": " ",
        "digit and dot": "1.",
        "digit and space": "1 ",
        "a@": "a@",
    }
    texts = {"forum questions": prose} | {f"run of {name}": unit * 10**6 for name, unit in runs.items()}
    small, rows = 10**5 if full else 10**4, []
    for name, text in texts.items():
        costs = [
            cpu_seconds(Sanitizer(PrivacySettings()).detect, [text[:size]]) for size in (small, small * 10)
        ]
        rows.append((name, *(f"{cost:.3f}" for cost in costs), f"{costs[1] / costs[0]:.1f}"))
    print_table("CPU seconds for one long text", ("Text", f"{small:,}", f"{small * 10:,}", "Growth"), rows)


def commands(folder: Path) -> None:
    chats, tickets, rows = rows_of("pii/chats.jsonl"), rows_of("thunderbird/tickets.jsonl"), []
    for scale in (1, 10):
        project = folder / str(scale)
        (project / "inbox").mkdir(parents=True)
        (project / "cases").mkdir()
        (project / "rag-regression.toml").touch()
        shutil.copytree(data_set("thunderbird/kb"), project / "kb" / "v1")
        (project / "inbox/tickets.jsonl").write_text("\n".join(map(json.dumps, tickets[: 330 * scale])))
        (project / "chats.jsonl").write_text("\n".join(map(json.dumps, chats[: 90 * scale])))
        for number, row in enumerate(rows_of("pii/clean.jsonl")[: 100 * scale]):
            case = {
                "test_id": f"c{number}",
                "query": row["text"],
                "expected_answer": {"should_abstain": True},
            }
            (project / f"cases/c{number}.json").write_text(json.dumps(case))
        measure([*COMMAND, "ingest"], cwd=project)
        for size, arguments in {
            f"{90 * scale} chats": ["redact", "chats.jsonl"],
            f"{100 * scale} cases": ["audit"],
            f"1 of {330 * scale} tickets": ["forget", "--ticket", tickets[0]["ticket_id"]],
        }.items():
            rows.append((arguments[0], size, *measure([*COMMAND, *arguments], cwd=project).cells()))
    print_table("Commands, whole process", ("Command", "Input", "Wall s", "CPU s", "Peak MB"), sorted(rows))


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        # First, since a child process starts with its parent's peak memory.
        commands(Path(scratch))
    peer = stock_presidio()
    compare_speed(peer)
    compare_quality(peer, "--full" in sys.argv)
    growth("--full" in sys.argv)
