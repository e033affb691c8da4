"""Worker processes for a long scan. They end with their parent, however it ends."""

import gc
import multiprocessing
import os
import signal
import threading
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import BrokenExecutor, ProcessPoolExecutor
from contextlib import suppress
from functools import partial
from typing import Any, TypeVar

Task = TypeVar("Task")
Result = TypeVar("Result")

_MOST_WORKERS = 8
_jobs: list[Callable[[], Any]] = []
"""In a worker, all the work there is. A forked one inherits it, so nothing large is pickled."""


def map_in_workers(work: Callable[[Task], Result], tasks: Sequence[Task]) -> Iterator[Result]:
    """Results in order. They stop short on a single core, if workers cannot start, or if one is killed."""
    workers = min(os.cpu_count() or 1, _MOST_WORKERS)
    if workers == 1:
        return
    with suppress(BrokenExecutor, OSError, NotImplementedError):
        jobs: list[Callable[[], Any]] = [partial(work, task) for task in tasks]
        pool = ProcessPoolExecutor(workers, initializer=_start_worker, initargs=(jobs,))
        try:
            yield from pool.map(_do_job, range(len(jobs)))
        finally:
            pool.shutdown(cancel_futures=True)


def _do_job(number: int) -> Any:
    return _jobs[number]()


def _start_worker(jobs: list[Callable[[], Any]]) -> None:
    _jobs[:] = jobs
    # Collecting would copy every page that a forked worker shares with its parent.
    gc.freeze()
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=_end_with_parent, daemon=True).start()


def _end_with_parent() -> None:
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(1)
