"""A program in a real pty, timed from the outside."""

import fcntl
import os
import pty
import re
import select
import statistics
import struct
import subprocess
import termios
import time

import psutil

from bench.timing import duration

_ESCAPES = re.compile(rb"\x1b(?:\[[0-?]*[ -/]*[@-~]|\].*?(?:\a|\x1b\\))")


class Console:
    def __init__(self, command, cwd, width=48, height=30):
        self._terminal, other_end = pty.openpty()
        fcntl.ioctl(other_end, termios.TIOCSWINSZ, struct.pack("4H", height, width, 0, 0))
        env = {**os.environ, "TERM": "xterm-256color", "COLORTERM": "truecolor"}
        streams = dict.fromkeys(("stdin", "stdout", "stderr"), other_end)
        self.started = time.perf_counter()
        self._child = subprocess.Popen(command, cwd=cwd, env=env, start_new_session=True, **streams)
        self.process = psutil.Process(self._child.pid)
        os.close(other_end)

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self._child.kill()
        self._child.wait()
        os.close(self._terminal)

    def _read(self, seconds):
        return (
            os.read(self._terminal, 1 << 16) if select.select([self._terminal], [], [], seconds)[0] else b""
        )

    def until(self, pattern, since=None, seconds=300):
        """Seconds from `since`, by default the start, until this is painted."""
        printed, deadline = b"", time.monotonic() + seconds
        while time.monotonic() < deadline:
            printed = printed[-50_000:] + self._read(0.05)
            arrived = time.perf_counter()
            if re.search(pattern, _ESCAPES.sub(b"", printed).decode(errors="replace")):
                return arrived - (since or self.started)
        raise TimeoutError(f"{pattern!r} was never painted")

    def rest(self, seconds):
        """Discard what is painted for this long."""
        deadline = time.monotonic() + seconds
        while (left := deadline - time.monotonic()) > 0:
            self._read(left)

    def press(self, keys):
        os.write(self._terminal, keys.encode())

    def key(self, keys, painted, pause=0.06):
        """Seconds from the keys to the paint, after a typist's pause."""
        self.rest(pause)
        pressed = time.perf_counter()
        self.press(keys)
        return self.until(painted, pressed, seconds=60)

    @property
    def megabytes(self):
        return sum(each.memory_info().rss for each in (self.process, *self.process.children(True))) / 1e6

    def cpu_percent(self, seconds):
        before = sum(self.process.cpu_times()[:4])
        self.rest(seconds)
        return 100 * (sum(self.process.cpu_times()[:4]) - before) / seconds


def p95(timings):
    return statistics.quantiles(timings, n=20, method="inclusive")[-1]


def spread(timings):
    return f"{duration(statistics.median(timings)):>9}  (p95 {duration(p95(timings))})"
