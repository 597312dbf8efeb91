"""`kb diff` against git's rename detection and TF-IDF, on restructures of real documentation."""

import json
import subprocess
import tempfile
from collections import Counter
from pathlib import Path

from sklearn.feature_extraction.text import TfidfVectorizer

from benchmarks.measure import data_set, print_table
from benchmarks.restructure import restructure
from rag_regression.kb.diff import diff_releases
from rag_regression.kb.reading import read_kb
from rag_regression.settings.kb import KbSettings

# The weights were chosen on the first two pairs, with seeds 0 to 2.
PAIRS = [
    ("kb-plausible", "2025-06-27", "2026-07-24"),
    ("kb-railway", "2025-06-30", "2025-12-19"),
    ("kb-plausible", "2025-12-23", "2026-07-24"),
]
UNSEEN_SEEDS = (101, 102)


def ours(old: Path, new: Path) -> dict[str, str | None]:
    diff = diff_releases(read_kb(old, KbSettings()), read_kb(new, KbSettings()))
    return {change.old: change.new for change in diff.documents}


def git(old: Path, new: Path) -> dict[str, str | None]:
    command = ["git", "diff", "--no-index", "--find-renames", "--name-status", old, new]
    lines = subprocess.run(command, capture_output=True, text=True).stdout.splitlines()
    renames = [line.split("\t")[1:] for line in lines if line.startswith("R")]
    return {Path(a).relative_to(old).as_posix(): Path(b).relative_to(new).as_posix() for a, b in renames}


def tf_idf(old: Path, new: Path) -> dict[str, str | None]:
    was, now = ({p.relative_to(f).as_posix(): p.read_text() for p in f.rglob("*.md")} for f in (old, new))
    vectors = TfidfVectorizer(sublinear_tf=True).fit_transform([*was.values(), *now.values()])
    nearest = (vectors[: len(was)] @ vectors[len(was) :].T).toarray().argmax(axis=1)
    return {name: list(now)[column] for name, column in zip(was, nearest, strict=True)}


def print_homes(folder: Path) -> None:
    rows = []
    for name, first, later in PAIRS:
        old, tallies = data_set(name) / first, {method: Counter() for method in (ours, tf_idf, git)}
        for seed in UNSEEN_SEEDS:
            new = folder / f"{name}-{first}-{seed}"
            homes = restructure(old, data_set(name) / later, new, seed)
            for method, tally in tallies.items():
                found = method(old, new)
                for page, home in homes.items():
                    verdict = "right" if found.get(page) == home else "wrong" if found.get(page) else "lost"
                    tally.update([verdict, "moved"] if home else ["removed", f"removed {verdict}"])
        for method, t in tallies.items():
            shares = [f"{t[verdict] / t['moved']:.1%}" for verdict in ("right", "wrong")]
            rows.append([f"{name} {first}", method.__name__, t["moved"], *shares, _of(t, "removed")])
    print_table("New homes", ["From", "Method", "Moved", "Found", "Wrong", "Removed, and said so"], rows)


def print_headings() -> None:
    rows = []
    for path in sorted(data_set("kb-plausible").parent.glob("kb-*/heading_renames_*.jsonl")):
        old, new = (read_kb(path.parent / name, KbSettings()) for name in path.stem.split("_")[2:])
        homes = {change.old: change.new for change in diff_releases(old, new).chunks}
        renames = [json.loads(line) for line in path.read_text().splitlines()]
        tally = Counter()
        for rename in renames:
            was = [c for c in old.find(rename["old_path"]) if c.heading_path[-1] == rename["old"]]
            now = [c.id for c in new.find(rename["new_path"]) if c.heading_path[-1] == rename["new"]]
            if was and now:
                tally.update(["headings", "headings right" if homes[was[0].id] in now else "other"])
        rows.append([path.parent.name, path.stem.split("_", 2)[2], _of(tally, "headings")])
    print_table("Real heading renames", ["KB", "Releases", "Followed"], rows)


def _of(tally: Counter, name: str) -> str:
    return f"{tally[f'{name} right']} of {tally[name]}"


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        print_homes(Path(scratch))
    print_headings()
