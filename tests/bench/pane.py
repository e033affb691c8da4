"""The pane on a history, in a real pty, beside a bare Textual app and the client's own dialog."""

import re
import shutil
import statistics
import sys
import time
from contextlib import contextmanager

from bench.console import Console, p95, spread
from bench.native import native_dialog
from bench.timing import duration, show
from support.transcripts import Transcript

PANE = [sys.executable, "-m", "permdash"]
BARE_APP = """
from textual.app import App
from textual.widgets import Footer, Label, TabbedContent

class Bare(App):
    def compose(self):
        with TabbedContent("One", "Two", "Three", "Four", "Five", "Six"):
            yield from (Label("painted") for _ in range(6))
        yield Footer()

Bare().run()
"""
CAUGHT_UP = r"\d live"
ANYTHING = r"\S"
HOME = "\x1b[H"
END = "\x1b[F"
SOAK = 50_000
IDLE_SECONDS = 90


def measure(bench):
    project = bench.world.project
    bench.world.install_fake_client()
    _cold_start(bench)
    starts = [
        (_first_paint([sys.executable, "-c", BARE_APP], project, "painted"), _first_paint(PANE, project, "●"))
        for _ in range(bench.repeats * 2)
    ]
    bare, ours = map(statistics.median, zip(*starts, strict=True))
    show(
        "first paint, index warm", f"{duration(ours):>9}", f"{ours / bare:.2f}× a bare app's {duration(bare)}"
    )
    with scratch_session(bench) as session, Console(PANE, project) as pane:
        pane.until(CAUGHT_UP)
        pane.rest(2)
        _keys(pane, bench.shape.denials)
        _arrivals(pane, session)
        show("memory", f"{pane.megabytes:6.0f} MB")
        # The watcher stays brisk for a while after a change.
        pane.rest(17)
        show("idle CPU", f"{pane.cpu_percent(IDLE_SECONDS if bench.shape.files > 10_000 else 30):7.2f} %")
        _views(pane)
    with scratch_session(bench) as session, Console(PANE, project) as pane:
        pane.until(CAUGHT_UP)
        _soak(pane, session)
    bench.forget_index()


def _first_paint(command, project, painted):
    with Console(command, project) as console:
        return console.until(painted)


@contextmanager
def scratch_session(bench):
    session = Transcript(bench.world.config, "/home/dev/live")
    session.prompt("go")
    try:
        yield session
    finally:
        shutil.rmtree(session.path.parent)


def _cold_start(bench):
    bench.forget_index()
    with Console(PANE, bench.world.project) as pane:
        show("newest denials, no index", f"{duration(pane.until('●')):>9}")
        pane.key("j", "▌")
        during = [pane.key(key, ANYTHING, pause=0.02) for key in "jjjkkk" * 10]
        show("key to paint, from then on", spread(during))
    bench.forget_index()
    with Console(PANE, bench.world.project) as pane:
        show("the whole history is read", f"{duration(pane.until(CAUGHT_UP)):>9}")


def _keys(pane, denials):
    walk = "j" * 150 if denials > 1000 else ("j" * 10 + "k" * 10) * 8
    timings = [pane.key(key, ANYTHING) for key in walk]
    native = native_dialog()
    ratio = native and f"{p95(timings) / p95(native['keys']):.1f}× the native dialog's time, at p95"
    show("key to paint", spread(timings), ratio or "")
    if native:
        show("  the native dialog", spread(native["keys"]), f"{native['megabytes']:.0f} MB")
    finds = []
    for text in ("terraform", "stock-1234", "zqnowhere"):
        pane.key("/", "Find")
        # The list is filtered before the letter is painted.
        finds += [pane.key(letter, re.escape(letter)) for letter in text]
        pane.key("\x1b", "▌")
    show("find, per keystroke", spread(finds))
    if denials > 1000:
        ends = [pane.key(key, "▌", pause=0.2) for key in (END, HOME) * 10]
        show("end and home", spread(ends))
    pane.press(HOME)


def _arrivals(pane, session):
    timings = []
    for number in range(30):
        pane.rest(0.2)
        with session.in_one_write():
            session.denied(f"echo arrival-{number}-")
        timings.append(pane.until(f"arrival-{number}-", time.perf_counter()))
        pane.press(HOME)
    show("row on disk to row on screen", spread(timings))


def _views(pane):
    views = {
        "open the fixes": ("f", "Why it"),
        "group by rule": ("g", r"\d+ [·▁-▆]{14}"),
        "what ran": ("w", "Allowed by"),
        "replay a rule: first rows": ("4aBash(git push *)\x0f\x0f\x12", "✗ blocked"),
        "replay a rule": ("\x12", r"7 days, \d"),
    }
    for name, (keys, painted) in views.items():
        show(name, f"{duration(pane.key(keys, painted, pause=0.5)):>9}")
        pane.key("\x1b", ANYTHING)


def _soak(pane, session):
    sizes = []
    for batch in range(SOAK // 250):
        with session.in_one_write():
            for number in range(250):
                session.denied(f"echo soak-{batch}-{number}-")
        pane.until(r"Denied [\d,]+", time.perf_counter(), seconds=30)
        sizes.append(pane.megabytes)
    quarters = ", ".join(f"{sizes[len(sizes) * part // 4 - 1]:.0f}" for part in (1, 2, 3, 4))
    show(f"memory over {SOAK:,} more denials", f"{quarters} MB", "by quarter")
