"""The cost of `kb diff`, `stale`, `mutate` and `synthesize`, and how `stale` does on a real release.

With --full, `mutate` also runs on a real knowledge base, which has to be embedded first.
"""

import json
import random
import re
import shutil
import sys
import tempfile
from collections import Counter
from pathlib import Path

from benchmarks.measure import COMMAND, data_set, measure, print_table
from benchmarks.restructure import restructure
from rag_regression.kb.ids import section_id_of
from rag_regression.kb.knowledge_base import KnowledgeBase
from rag_regression.kb.reading import read_kb
from rag_regression.settings.kb import KbSettings
from rag_regression.text.quantities import quantities
from rag_regression.text.sentences import sentences

SAMPLE = Path(__file__).parent.parent / "data"
LINE_OF_TEXT = re.compile(r"(?m)^(?!import |title:) *(?:#+ |[-*] |\d+\. )?[A-Za-z*\[].* [a-z]+(?= )")
TF_IDF = "import sys, pathlib, benchmarks.kb_diff as b; b.tf_idf(*map(pathlib.Path, sys.argv[1:]))"


def set_apart(folder: Path, copy: int) -> None:
    """A word of the copy's own in each line of text, so that no work on one copy serves another."""
    for file in folder.rglob("*.md"):
        file.write_text(LINE_OF_TEXT.sub(rf"\g<0> copy{copy}", file.read_text()))


def time_diff(scratch: Path) -> list[list[object]]:
    """Every copy of a restructure is drawn afresh, and ten copies of a page are ten look-alikes."""
    sources = [
        (data_set("kb-plausible"), "2025-06-27", "2026-07-24"),
        (data_set("kb-railway"), "2025-06-30", "2025-12-19"),
    ]
    rows = []
    for number, (copies, are_distinct) in enumerate([(1, False), (10, False), (10, True)]):
        old, new = scratch / f"old-{number}", scratch / f"new-{number}"
        for copy in range(copies):
            for source, first, later in sources:
                shutil.copytree(source / first, old / f"{source.name}-{copy}")
                restructure(source / first, source / later, new / f"{source.name}-{copy}", copy)
                for side in (old, new) if are_distinct else ():
                    set_apart(side / f"{source.name}-{copy}", copy)
        ours = measure([*COMMAND, "kb", "diff", old, new, "--json"], cwd=scratch)
        peer = measure([sys.executable, "-c", TF_IDF, old, new])
        size = f"{len(list(old.rglob('*.md')))} articles" + ", no two alike" * are_distinct
        rows.append(
            ["kb diff", size, *ours.cells(), f"{ours.cpu_s / peer.cpu_s:.1f} of TF-IDF, which skips chunks"]
        )
        project = scratch / f"project-{number}"
        for side in (old, new):
            shutil.copytree(side, project / "kb" / side.name)
        (project / "rag-regression.toml").touch()
        for _ in ("parse and keep the chunks", "measure"):
            kept = measure([*COMMAND, "kb", "diff", old.name, new.name, "--json"], cwd=project)
        rows.append(["kb diff, releases read before", size, *kept.cells(), f"{kept.cpu_s / peer.cpu_s:.1f}"])
    return rows


def real_project(folder: Path, count: int) -> tuple[dict[str, str], KnowledgeBase, KnowledgeBase]:
    """Cases drawn from one real release, in a project that holds the next too. Returns their sections."""
    for name in ("2025-12-23", "2026-07-24"):
        shutil.copytree(data_set("kb-plausible") / name, folder / "kb" / name)
    (folder / "rag-regression.toml").touch()
    (folder / "cases").mkdir()
    old, new = (read_kb(path, KbSettings()) for path in sorted((folder / "kb").iterdir()))
    said = {
        section_id_of(chunk.id): (chunk, sentence)
        for chunk in old.chunks
        for sentence in reversed(sentences(chunk.body))
        if 8 <= len(sentence.split()) <= 40 and not chunk.is_step
    }
    sections = {}
    for number, section in enumerate(random.Random(0).sample(sorted(said), count)):
        chunk, quote = said[section]
        case = {
            "test_id": f"case-{number}",
            "kb_release": "2025-12-23",
            "query": " ".join(chunk.heading_path),
            "expected_retrieval": {"must_include": [section], "evidence": {section: {"quote": quote}}},
            "expected_answer": {
                "must_include_facts": [quote[q.start : q.end] for q in quantities(quote) if q.unit]
            },
        }
        (folder / "cases" / f"{case['test_id']}.json").write_text(json.dumps(case))
        sections[case["test_id"]] = section
    return sections, old, new


def time_stale(scratch: Path) -> list[list[object]]:
    rows = []
    for count in (40, 400):
        folder = scratch / f"real-{count}"
        sections, old, new = real_project(folder, count)
        floor = measure([*COMMAND, "kb", "diff", "2025-12-23", "2026-07-24", "--json"], cwd=folder)
        cost = measure([*COMMAND, "stale", "--json"], cwd=folder)
        rows.append(["stale", f"{count} cases", *cost.cells(), f"{cost.cpu_s / floor.cpu_s:.1f} of kb diff"])
        rows.append(
            ["synthesize", f"{count} cases", *measure([*COMMAND, "synthesize"], cwd=folder).cells(), ""]
        )
    kinds = {row["test_id"]: row["kind"] for row in map(json.loads, cost.out.splitlines())}
    fates = Counter(
        (
            "untouched" if old.text_of(id_) == new.text_of(id_) else "edited" if new.find(id_) else "gone",
            kinds.get(test_id, "none"),
        )
        for test_id, id_ in sections.items()
    )
    table = [[*fate, number] for fate, number in sorted(fates.items())]
    print_table("`stale` on a real release", ["The case's section id", "Finding", "Cases"], table)
    return rows


def time_mutate(name: str, folder: Path, release: str) -> list[object]:
    """Beside the plain way: one run of the gate for each mutant."""
    options = ["--release", release, "--project", folder]
    for _ in ("warm the cache", "measure"):
        run = measure([*COMMAND, "run", *options], ok=(0, 1, 3))
    cost = measure([*COMMAND, "mutate", "--json", *options])
    outcomes = Counter(json.loads(line)["outcome"] for line in cost.out.splitlines())
    print_table(f"`mutate` on {name}", list(outcomes), [list(outcomes.values())])
    return [
        "mutate",
        f"{outcomes.total()} mutants",
        *cost.cells(),
        f"{cost.cpu_s / run.cpu_s:.1f} runs of the gate",
    ]


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as name:
        scratch = Path(name)
        rows = time_diff(scratch) + time_stale(scratch)
        sample = shutil.copytree(SAMPLE, scratch / "sample", ignore=shutil.ignore_patterns("state*"))
        rows.append(time_mutate("the sample", sample, "kb-2026.02.10"))
        if "--full" in sys.argv:
            rows.append(time_mutate("a real KB", scratch / "real-400", "2025-12-23"))
    print_table("Cost", ["Command", "Input", "Wall s", "CPU s", "Peak MB", "CPU ratio"], rows)
