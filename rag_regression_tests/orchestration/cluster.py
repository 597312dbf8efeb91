"""Celery workers on loopback, against the Redis and Postgres that `.ci/services` starts."""

import os
import signal
import subprocess
import sys
from contextlib import contextmanager

COMMAND = [sys.executable, "-m", "rag_regression"]
SETTINGS = '\n[dagster]\nexecutor = "celery"\nshards = 2\n'


@contextmanager
def workers(root, count=2, cores=()):
    started = [
        subprocess.Popen(
            [*COMMAND, "worker", "--project", root], start_new_session=True, stdout=subprocess.DEVNULL
        )
        for _ in range(count)
    ]
    for worker, core in zip(started, cores, strict=False):
        os.sched_setaffinity(worker.pid, {core})
    try:
        yield started
    finally:
        for worker in started:
            os.killpg(worker.pid, signal.SIGKILL)
            worker.wait()
