"""Reads the last seven days' calls that were let through, for as long as they are looked at."""

import asyncio
import threading
import time
from collections.abc import Callable
from pathlib import Path

from permdash.history.ran import RanCalls
from permdash.live.services import WEEK


async def read_what_ran(ran: RanCalls, config_dir: Path, advanced: Callable[[float | None], None]) -> None:
    """`advanced` is told the fraction read, and None at the end. Cancelling this stops the reading."""
    loop, cancelled = asyncio.get_running_loop(), threading.Event()

    def report(fraction: float) -> None:
        if not cancelled.is_set():
            advanced(fraction)

    def progress(fraction: float) -> None:
        if not cancelled.is_set():
            loop.call_soon_threadsafe(report, fraction)

    try:
        await asyncio.to_thread(ran.read, config_dir, time.time() - WEEK, progress, cancelled)
    finally:
        cancelled.set()
    advanced(None)
