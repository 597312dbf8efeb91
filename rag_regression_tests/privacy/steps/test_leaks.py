"""benchmarks/leaks.py in small, on the synthetic sample's tickets."""

import json
import re
import shutil

from benchmarks.leaks import plant, run_everything, search
from rag_regression.privacy.steps.audit import audit_project


def test_no_job_and_no_crash_leaves_personal_data_outside_the_vault(sample_project, quick_dagster):
    project, inbox = sample_project, sample_project.paths.inbox
    lines = (inbox / "tickets.jsonl").read_text(encoding="utf-8").splitlines()
    tickets = [ticket for ticket in map(json.loads, lines) if re.search(r"@|555.01", ticket.get("body", ""))][
        :12
    ]
    for folder in (inbox, project.paths.cases, project.paths.kb / "kb-2026.02.10"):
        shutil.rmtree(folder)
    inbox.mkdir()
    (inbox / "tickets.jsonl").write_text("\n".join(map(json.dumps, tickets)))
    known = ("requester_name", "requester_email", "organization")
    values = {ticket[key] for ticket in tickets for key in known if ticket.get(key)}
    values.update(re.findall(r"[\w.]+@\w+\.example|555.01\d\d", " ".join(t["body"] for t in tickets)))

    (project.root / "output.log").write_text(run_everything(project, " ".join(values)))
    assert list(project.paths.cases.glob("*.json"))
    assert search(project, values) == []
    assert audit_project(project).leaks == ()

    name = tickets[0]["requester_name"]
    assert plant(project, name) <= {(file, part) for file, part, _ in search(project, values)}
    assert {leak.source for leak in audit_project(project).leaks} == {
        "reports/planted.json",
        "warehouse: planted",
    }
