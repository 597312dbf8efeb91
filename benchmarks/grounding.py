"""Grounding on answers that no choice was made on, beside the release that EARLIER_CHECKOUT names."""

import json
import os
import tempfile
from pathlib import Path

import yaml
from sklearn.metrics import roc_auc_score

from benchmarks.answer_checks import RELEASE, SAMPLE, reply
from benchmarks.judge_fit import examples
from benchmarks.measure import COMMAND, measure, print_table
from rag_regression import api
from rag_regression.gate.judging.grounding import shipped_fit
from rag_regression.kb.reading import read_kb
from rag_regression.settings import Settings

HERE = Path(__file__).parent


def long_rows() -> list[dict]:
    """Answers of several sentences, each as written and with one of two edits."""
    rows = []
    for entry in yaml.safe_load((HERE / "long_answers.yaml").read_text()):
        evidence = [(SAMPLE / RELEASE / path).read_text().split("\n---\n")[-1] for path in entry["articles"]]
        row = {"group": entry["question"], "question": entry["question"], "evidence": evidence}
        rows.append({**row, "id": "faithful", "answer": entry["answer"], "label": "faithful"})
        for kind in ("reused", "added"):
            edited = entry["answer"].replace(*entry[kind])
            rows.append({**row, "id": kind, "answer": edited, "label": "unfaithful"})
    return rows


def short_rows() -> list[dict]:
    kb = read_kb(SAMPLE / RELEASE, Settings().kb)
    cases = {case.test_id: case for case in api.load_cases(SAMPLE / "cases")}
    return [
        {
            "group": test_id,
            "question": cases[test_id].query,
            "evidence": [chunk["text"] for chunk in reply(cases[test_id], answer, kb)["chunks"]],
            "answer": answer,
            "label": label,
        }
        for test_id, own in yaml.safe_load((HERE / "written_answers/holdout.yaml").read_text()).items()
        for kind, label in (("right", "faithful"), ("wrong", "unfaithful"))
        for answer in own[kind]
    ]


def judged_by(checkout: str, rows: list[dict]) -> list[tuple[str, float]]:
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "answers.jsonl").write_text("".join(json.dumps(row) + "\n" for row in rows))
        environment = {**os.environ, "PYTHONPATH": checkout, "XDG_STATE_HOME": folder}
        out = measure([*COMMAND, "judge", "answers.jsonl"], cwd=folder, env=environment, ok=(0, 1, 3)).out
    return [(line["verdict"], line["score"]) for line in map(json.loads, out.splitlines())]


def figures(rows: list[dict], judged: list[tuple[str, float]]) -> list[object]:
    faithful = [row["label"] == "faithful" for row in rows]
    verdicts = list(zip(faithful, (verdict for verdict, _ in judged), strict=True))
    counts = [verdicts.count((kind, verdict)) for kind in (True, False) for verdict in ("pass", "fail")]
    return [f"{roc_auc_score(faithful, [score for _, score in judged]):.3f}", *counts]


def main() -> None:
    table = []
    for name, rows in (("short", short_rows()), ("long", long_rows())):
        judges = {
            reading: [example.judged(shipped_fit()) for example in examples(rows, reading == "thorough")]
            for reading in ("quick", "thorough")
        }
        if earlier := os.environ.get("EARLIER_CHECKOUT"):
            judges["an earlier release"] = judged_by(earlier, rows)
        table += [[name, len(rows), judge, *figures(rows, judged)] for judge, judged in judges.items()]
    counts = ["Faithful: pass", "Fail", "Unfaithful: pass", "Fail"]
    print_table("Grounding, held out", ["Answers", "Count", "Judge", "AUROC", *counts], table)


if __name__ == "__main__":
    main()
