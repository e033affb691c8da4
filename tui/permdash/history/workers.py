"""Worker processes for a long scan. They end with their parent, however it ends."""

import gc
import multiprocessing
import os
import signal
import threading
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import BrokenExecutor, ProcessPoolExecutor
from contextlib import suppress
from typing import TypeVar

Task = TypeVar("Task")
Result = TypeVar("Result")

_MOST_WORKERS = 8


def map_in_workers(work: Callable[[Task], Result], tasks: Iterable[Task]) -> Iterator[Result]:
    """Results in order. They stop short on a single core, if workers cannot start, or if one is killed."""
    workers = min(os.cpu_count() or 1, _MOST_WORKERS)
    if workers == 1:
        return
    with suppress(BrokenExecutor, OSError, NotImplementedError):
        pool = ProcessPoolExecutor(workers, initializer=_start_worker)
        try:
            yield from pool.map(work, tasks)
        finally:
            pool.shutdown(cancel_futures=True)


def _start_worker() -> None:
    # Collecting would copy every page that a forked worker shares with its parent.
    gc.freeze()
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=_end_with_parent, daemon=True).start()


def _end_with_parent() -> None:
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(1)
