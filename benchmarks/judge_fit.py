"""Fit the local judge's weights, and cross-validate them by group.

`python -m benchmarks.judge_fit` prints the figures, and `--write` also replaces the shipped grounding.json.
It runs the entailment model over every answer, which takes about ten minutes on one core.
"""

import json
import sys
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise
from pathlib import Path

import numpy as np
import yaml
from scipy.optimize import minimize
from scipy.special import expit, log_expit
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import roc_auc_score
from sklearn.model_selection import GroupKFold

from benchmarks.measure import data_set, print_table
from rag_regression.gate.judging import grounding
from rag_regression.gate.judging.chain import JudgeChain
from rag_regression.gate.judging.facts import states_fact
from rag_regression.gate.judging.grounding import Features, Fit, read_claims
from rag_regression.gate.judging.labels import Label
from rag_regression.gate.judging.local import LocalJudge
from rag_regression.settings.judge import JudgeSettings
from rag_regression.text.sentences import sentences
from rag_regression.text.words import content_words

MODEL = JudgeSettings().model
PUBLIC = ("ragtruth", "mtrag")
FOLDS = 5
UNWEIGHTED = ("read", "entailment", "contradiction", "refuted")
PENALTY = 0.1
# Chosen from a grid over the cross-validated scores, which flatters the rates a little.
THRESHOLDS = {"pass_above": 0.85, "fail_below": 0.35, "claim_fails_below": 0.6}


@dataclass
class Example:
    group: str
    row: Label
    claims: list[Features]
    # The verdict and score of an answer that never reaches the weights, such as one with no evidence.
    settled: tuple[str, float] | None

    @property
    def faithful(self) -> bool:
        return self.row.label == "faithful"

    def judged(self, fit: Fit) -> tuple[str, float]:
        return self.settled or (fit.decide(self.claims), fit.score(self.claims))


def policy_rows(name: str) -> list[dict]:
    texts = yaml.safe_load((Path(__file__).parent / "policy_facts" / f"{name}.yaml").read_text())
    return [
        {
            "id": kind,
            "group": entry["text"],
            "evidence": [entry["text"]],
            "answer": fact,
            "label": "faithful" if kind == "paraphrase" else "unfaithful",
        }
        for entry in texts
        for kind, facts in entry.items()
        if kind != "text"
        for fact in facts
    ]


def among_others(rows: Sequence[dict]) -> list[dict]:
    """The same facts, each text now one of several passages, as a retriever would return it."""
    texts = list(dict.fromkeys(row["group"] for row in rows))
    return [{**row, "evidence": (texts * 2)[texts.index(row["group"]) :][:8]} for row in rows]


def public_rows(name: str) -> list[dict]:
    with data_set(f"faithfulness/{name}.jsonl").open(encoding="utf-8") as lines:
        return list(map(json.loads, lines))


def examples(rows: Sequence[dict], is_thorough: bool) -> list[Example]:
    found = []
    for fields in rows:
        row = Label.model_validate(fields)
        request = row.inquiry().model_copy(update={"is_thorough": is_thorough})
        claims = [each.features for each in read_claims(request, MODEL)] if row.evidence else []
        verdict = None if claims else JudgeChain([LocalJudge(MODEL)]).decide(request).verdict
        found.append(Example(fields["group"], row, claims, verdict and (verdict.verdict, verdict.score)))
    return found


def fit_weights(training: Sequence[Example]) -> Fit:
    """Labels are of whole answers, so this maximizes the likelihood of the product over each one's claims."""
    training = [example for example in training if example.claims]
    names = [name for name in training[0].claims[0] if name not in UNWEIGHTED]
    x = np.array([[claim[name] for name in names] for example in training for claim in example.claims])
    owner = np.repeat(np.arange(len(training)), [len(example.claims) for example in training])
    faithful = np.array([example.faithful for example in training])

    def loss(weights):
        margin = x @ weights
        log_score = np.minimum(np.bincount(owner, log_expit(margin)), -1e-9)
        likelihood = np.where(faithful, log_score, np.log(-np.expm1(log_score)))
        slope = np.where(faithful, 1, np.exp(log_score) / np.expm1(log_score))
        gradient = x.T @ (slope[owner] * expit(-margin))
        return PENALTY * weights @ weights - likelihood.sum(), 2 * PENALTY * weights - gradient

    weights = minimize(loss, np.zeros(len(names)), jac=True, method="L-BFGS-B").x.round(3).tolist()
    return Fit(weights=dict(zip(names, weights, strict=True)), **THRESHOLDS)


def folds(sample: Sequence[Example]):
    return GroupKFold(FOLDS).split(sample, groups=[example.group for example in sample])


def cross_validate(
    sets: dict[str, list[Example]], tested: dict[str, list[Example]]
) -> dict[str, list[tuple[str, float]]]:
    """Each tested example's verdict and score, from weights fitted on the sets without its group."""
    judged = {name: [None] * len(sample) for name, sample in sets.items()}
    for split in zip(*map(folds, sets.values()), strict=True):
        parts = list(zip(sets, split, strict=True))
        fit = fit_weights([sets[name][at] for name, (train, _) in parts for at in train])
        for name, (_, test) in parts:
            for at in test:
                judged[name][at] = tested[name][at].judged(fit)
    return judged


def overlap_features(row: Label) -> list[float]:
    evidence = content_words(" ".join(row.evidence))
    known, known_pairs = set(evidence), set(pairwise(evidence))
    said = [words for sentence in sentences(row.answer) if (words := content_words(sentence))] or [[""]]
    covered = [np.mean([word in known for word in words]) for words in said]
    paired = [np.mean([pair in known_pairs for pair in pairwise(w)] or [1]) for w in said]
    new = [word for words in said for word in words if word not in known]
    counts = np.log1p([len(new), sum(word[:1].isdigit() for word in new)])
    return [min(covered), np.mean(covered), min(paired), np.mean(paired), *counts]


def overlap_baseline(sample: Sequence[Example]) -> np.ndarray:
    x, y = np.array([overlap_features(e.row) for e in sample]), np.array([e.faithful for e in sample])
    scores = np.zeros(len(sample))
    for train, test in folds(sample):
        scores[test] = LogisticRegression(C=10).fit(x[train], y[train]).predict_proba(x[test])[:, 1]
    return scores


def rates(sample: Sequence[Example], judged: Sequence[tuple[str, float]]) -> list[str]:
    faithful = np.array([example.faithful for example in sample])
    verdicts = np.array([verdict for verdict, _ in judged])
    decided, passed = verdicts != "unknown", verdicts == "pass"
    shares = (decided.mean(), (passed == faithful)[decided].mean(), passed[~faithful].mean())
    return [f"{roc_auc_score(faithful, [score for _, score in judged]):.3f}", *(f"{s:.1%}" for s in shares)]


def policy_table(sets: dict[str, list[Example]], fit: Fit) -> None:
    rows = []
    for name, sample in sets.items():
        as_claim = [{"pass": True, "fail": False}.get(example.judged(fit)[0]) for example in sample]
        roles = {"claim in an answer": as_claim}
        if len(sample[0].row.evidence) == 1:
            roles["fact of a case"] = [states_fact(e.row.evidence[0], e.row.answer) for e in sample]
        for role, said in roles.items():
            right = sum(answer == example.faithful for answer, example in zip(said, sample, strict=True))
            wrong_pass = sum(bool(answer) and not e.faithful for answer, e in zip(said, sample, strict=True))
            rows.append([name, role, len(sample), f"{right / len(sample):.1%}", said.count(None), wrong_pass])
    print_table(
        "Policy facts (unknown counts as wrong)",
        ["Set", "As a", "Rows", "Right", "Unknown", "False passes"],
        rows,
    )


def public_table(readings: dict[str, dict[str, list[Example]]]) -> None:
    rows = []
    for reading, sets in readings.items():
        judged = cross_validate(readings["thorough"], sets)
        for name in PUBLIC:
            faithful = [example.faithful for example in sets[name]]
            baselines = (overlap_baseline(sets[name]), [-len(example.row.answer) for example in sets[name]])
            aurocs = [f"{roc_auc_score(faithful, scores):.3f}" for scores in baselines]
            rows.append([name, reading, len(faithful), *aurocs, *rates(sets[name], judged[name])])
    header = ["Set", "Reading", "Answers", "Overlap AUROC", "Length AUROC", "AUROC", "Decided"]
    print_table(
        "Grounding, cross-validated by group", [*header, "Right when decided", "Unfaithful passed"], rows
    )


def main() -> None:
    rows = {name: public_rows(name) for name in PUBLIC} | {"tuning": policy_rows("tuning")}
    readings = {
        reading: {name: examples(own, reading == "thorough") for name, own in rows.items()}
        for reading in ("quick", "thorough")
    }
    public_table(readings)
    fit = fit_weights([example for sample in readings["thorough"].values() for example in sample])
    if "--write" in sys.argv:
        Path(grounding.__file__).with_suffix(".json").write_text(fit.model_dump_json(indent=2) + "\n")
    holdout = policy_rows("holdout")
    policies = {"tuning": rows["tuning"], "holdout": holdout, "holdout, among others": among_others(holdout)}
    policy_table({name: examples(own, False) for name, own in policies.items()}, fit)


if __name__ == "__main__":
    main()
