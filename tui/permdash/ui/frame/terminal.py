"""Reaching the person outside the pane: its title, the bell and desktop notifications."""

import io
import os
import sys
import time
from collections.abc import Callable
from typing import Any

from permdash.state import Preferences
from permdash.text import safe_line

ALERTS = {"bell": "rings the bell", "notification": "raises a terminal notification", "off": "is silent"}
QUIET_SECONDS = 10.0


class _LossyOutput(io.FileIO):
    def write(self, data: Any) -> int:
        try:
            return super().write(data)
        except OSError:
            return len(data)


def survive_a_closed_terminal() -> None:
    """A failed write would end Textual's writer thread, and the pane would then wait for it for good."""
    if sys.platform != "win32":
        output = io.BufferedWriter(_LossyOutput(2, "w", closefd=False))
        sys.__stderr__ = io.TextIOWrapper(output, "utf-8", "backslashreplace")  # type: ignore[misc]


class Terminal:
    def __init__(self, write: Callable[[str], None], preferences: Preferences) -> None:
        self._write = write
        self._preferences = preferences
        self._quiet_until = 0.0
        self._title = ""
        self._unseen = self._waiting = 0

    def show_counts(self, *, unseen: int | None = None, waiting: int | None = None) -> None:
        """Puts the counts in the title. One that is not given stays as it is."""
        self._unseen = self._unseen if unseen is None else unseen
        self._waiting = self._waiting if waiting is None else waiting
        title = f"({self._unseen}) permdash" if self._unseen else "permdash"
        if self._waiting:
            title = f"▲ {self._waiting} waiting · {title}"
        if title != self._title:
            push = "" if self._title else "\x1b[22;2t"
            self._write(f"{push}\x1b]2;{title}\x1b\\")
            self._title = title

    def restore_title(self) -> None:
        self._write("\x1b[23;2t" if self._title else "")
        self._title = ""

    def alert(self, text: str) -> None:
        way = self._preferences.get("alerts", "bell")
        if way == "off" or time.monotonic() < self._quiet_until:
            return
        self._quiet_until = time.monotonic() + QUIET_SECONDS
        notification = f"\x1b]9;permdash: {safe_line(text)[:200]}\a"
        if "TMUX" in os.environ:
            # tmux passes it on only with allow-passthrough, so the bell rings as well.
            notification = f"\x1bPtmux;\x1b{notification}\x1b\\\a"
        self._write("\a" if way == "bell" else notification)

    def cycle_alerts(self) -> str:
        ways = list(ALERTS)
        way = ways[(ways.index(self._preferences.get("alerts", "bell")) + 1) % len(ways)]
        self._preferences.put("alerts", way)
        return f"A new block or prompt now {ALERTS[way]}."
