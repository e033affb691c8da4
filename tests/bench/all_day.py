"""The pane over a long day: many live sessions, waiting prompts, and dialogs opened again and again."""

import shutil
import sys
import time
from contextlib import contextmanager

from bench.console import Console, spread
from bench.timing import duration, show
from permdash.demo.session import register
from support.transcripts import Transcript

PANE = [sys.executable, "-m", "permdash"]
ROWS = 100
OPENINGS = 1000
# The keys that open each, and a text that it paints.
SCREENS = {
    "t": "Test a call",
    "a": "Add a permission",
    "?": "Keys",
    "\x10": "Commands and themes",
    "!": "Findings",
}
CALL_SCREENS = {"f": "Why it", "g": "by count", "\r": "esc close"}


def measure(bench):
    bench.world.install_fake_client()
    for count in (5, 200):
        with _live_sessions(bench.world, count) as sessions, Console(PANE, bench.world.project) as pane:
            pane.until(f"{count} live")
            pane.rest(3)
            _appended_rows(pane, sessions)
            _waiting_prompts(pane, bench.world, sessions)
    with _live_sessions(bench.world, 1), Console(PANE, bench.world.project) as pane:
        pane.until("1 live")
        pane.rest(2)
        _openings(pane)


@contextmanager
def _live_sessions(world, count):
    sessions = [Transcript(world.config, "/home/dev/live") for _ in range(count)]
    try:
        for session in sessions:
            session.denied("deploy")
            register(world.config, session)
        yield sessions
    finally:
        shutil.rmtree(sessions[0].path.parent)
        shutil.rmtree(world.config / "sessions")


def _appended_rows(pane, sessions):
    before = sum(pane.process.cpu_times()[:2])
    for number in range(ROWS):
        sessions[-1 - number % 5].ran(f"ls {number}")
        pane.rest(0.1)
    used = (sum(pane.process.cpu_times()[:2]) - before) / ROWS
    show(f"CPU for a call, {len(sessions)} live sessions", f"{duration(used):>9}")


def _waiting_prompts(pane, world, sessions):
    timings = []
    for number in range(10):
        pane.rest(0.5)
        sessions[0].request(f"helm uninstall app{number}")
        register(world.config, sessions[0], status="waiting", waitingFor="permission prompt")
        timings.append(pane.until(f"uninstall app{number}", time.perf_counter()))
        register(world.config, sessions[0], status="busy")
        sessions[0].ran("ls")
    show("a waiting prompt, to the screen", spread(timings))


def _openings(pane):
    sizes = []
    for _ in range(OPENINGS):
        for tab, screens in (("1", CALL_SCREENS), ("4", SCREENS)):
            pane.press(tab)
            for keys, painted in screens.items():
                pane.key(keys, painted, pause=0)
                # In the kitty protocol's spelling, which needs no pause to be told from a sequence.
                pane.key("\x1b[27u", "help", pause=0)
        sizes.append(pane.megabytes)
    quarters = ", ".join(f"{sizes[OPENINGS * part // 4 - 1]:.0f}" for part in (1, 2, 3, 4))
    show(f"memory over {OPENINGS:,} openings of each", f"{quarters} MB", "by quarter")
