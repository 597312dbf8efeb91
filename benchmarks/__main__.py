"""Every benchmark in turn, or those named: `python -m benchmarks [NAME ...] [--full]`."""

import subprocess
import sys

AREAS = [
    *("tickets", "kb", "privacy", "mining", "answers", "answer_checks", "evidence"),
    *("gate", "judge", "assistant", "assistant_quality"),
    *("kb_diff", "maintenance", "drift", "review", "jobs", "imports", "sync", "long_tickets"),
]
# Quality alone, with no larger size to try.
WITHOUT_FULL = {"answers", "answer_checks", "kb_diff", "review"}
ONLY_WITH_FULL = ["pull_requests", "judge_fit", "grounding", "leaks"]

full = "--full" in sys.argv
named = [argument for argument in sys.argv[1:] if argument != "--full"]
failed = []
for area in named or AREAS + ONLY_WITH_FULL * full:
    print(f"\n## {area}", flush=True)
    flags = ["--full"] if full and area not in WITHOUT_FULL else []
    if subprocess.run([sys.executable, "-m", f"benchmarks.{area}", *flags]).returncode:
        failed.append(area)
sys.exit(f"Failed: {', '.join(failed)}" if failed else 0)
