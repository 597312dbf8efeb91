"""Progress bars on standard error, shown only on a terminal."""

import sys
from collections.abc import Callable, Iterable, Iterator, Sized
from contextlib import contextmanager
from typing import TypeVar

Item = TypeVar("Item")
Result = TypeVar("Result")


@contextmanager
def progress_bar(description: str, total: int | None) -> Iterator[Callable[[int], None]]:
    """Yield a function that moves the bar on by so many steps."""
    if not sys.stderr.isatty():
        yield lambda steps: None
        return

    from rich.console import Console
    from rich.progress import MofNCompleteColumn, Progress

    columns = (*Progress.get_default_columns(), MofNCompleteColumn())
    with Progress(*columns, console=Console(stderr=True), transient=True, redirect_stdout=False) as bar:
        task = bar.add_task(description, total=total)
        yield lambda steps: bar.advance(task, steps)


def track(items: Iterable[Item], description: str) -> Iterator[Item]:
    with progress_bar(description, len(items) if isinstance(items, Sized) else None) as advance:
        for item in items:
            yield item
            advance(1)


def track_in_threads(
    function: Callable[[Item], Result], items: Iterable[Item], description: str, threads: int | None
) -> Iterator[Result]:
    """Each item's result, in order. After an error or Ctrl-C, no further item is begun."""
    from concurrent.futures import ThreadPoolExecutor

    pool = ThreadPoolExecutor(threads)
    try:
        for future in track([pool.submit(function, item) for item in items], description):
            yield future.result()
    finally:
        pool.shutdown(wait=False, cancel_futures=True)
