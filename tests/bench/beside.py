"""This checkout and another release, in turns. `--beside PYTHON` names the interpreter that has the other."""

import statistics
import sys
import time
from collections import defaultdict

from bench.console import Console
from bench.pane import CAUGHT_UP, HOME, scratch_session
from bench.timing import duration, show

SILENCE_SECONDS = 16
ESCAPE = "\x1b[27u"


def measure(bench):
    if not bench.other_python:
        return
    bench.world.install_fake_client()
    commands = [_command(bench, *each) for each in enumerate((sys.executable, bench.other_python))]
    for trial in TRIALS:
        timings = defaultdict(lambda: ([], []))
        for _ in range(bench.repeats):
            bench.forget_index()
            for side, command in enumerate(commands):
                for name, seconds in trial(bench, command):
                    timings[name][side].append(seconds)
        for name, sides in timings.items():
            ours, theirs = map(statistics.median, sides)
            show(name, f"{duration(ours):>9}", f"{ours / theirs:.2f}× the other's {duration(theirs)}")
    bench.forget_index()


def _command(bench, side, python):
    """Each has an index of its own."""
    return ["/usr/bin/env", f"XDG_CACHE_HOME={bench.world.storage.cache}/{side}", python, "-m", "permdash"]


def _report(bench, command):
    for name in ("denials, no index", "denials, index warm"):
        yield name, bench.time(lambda: bench.run([*command, "denials", "--json"]), repeats=1).seconds


def _starts(bench, command):
    with Console(command, bench.world.project) as pane:
        yield "newest denials, no index", pane.until("●")
        yield "the whole history is read", pane.until(CAUGHT_UP)
        pane.rest(1)
    for _ in range(3):
        with Console(command, bench.world.project) as pane:
            yield "first paint, index warm", pane.until("●")


def _views(bench, command):
    with Console(command, bench.world.project) as pane:
        pane.until(CAUGHT_UP)
        pane.rest(2)
        for key in ("j" * 10 + "k" * 10) * 2:
            yield "key to paint", pane.key(key, r"\S")
        yield "open the fixes", pane.key("f", "Why it", pause=0.5)
        pane.key(ESCAPE, r"\S")
        pane.rest(0.5)
        pressed = time.perf_counter()
        yield "what ran: first rows", pane.key("w", "Allowed by", pause=0)
        yield "what ran: all seven days", pane.until(CAUGHT_UP, pressed)


def _replays(bench, command):
    for rule in ("Bash(git push *)", "Bash(git *)"):
        with Console(command, bench.world.project) as pane:
            pane.until(CAUGHT_UP)
            pane.key(f"4a{rule}\x0f\x0f", "git", pause=1.5)
            yield f"replay {rule}", pane.key("\x12", r"7 days, \d", pause=0.5)


def _arrivals(bench, command):
    with scratch_session(bench) as session, Console(command, bench.world.project) as pane:
        pane.until(CAUGHT_UP)
        for number in range(10):
            # Rests of many lengths, so that no row keeps step with a watcher.
            pane.rest((0.2 if number else SILENCE_SECONDS) + time.time() % 0.1)
            with session.in_one_write():
                session.denied(f"echo arrival-{number}-")
            name = "row on disk to row on screen" if number else "the same after a silence"
            yield name, pane.until(f"arrival-{number}-", time.perf_counter(), seconds=30)
            pane.press(HOME)


TRIALS = (_report, _starts, _views, _replays, _arrivals)
