"""What following the history costs, without the pane: at rest, and for a row with few and many sessions."""

import shutil
import threading
import time

from bench.timing import duration, show
from permdash.history.index import Index
from permdash.history.scan import scan_everything
from permdash.live.history import follow_history
from support.transcripts import Transcript

SESSIONS = (5, 200)
ROWS = 100
REST_SECONDS = 10


def measure(bench):
    world = bench.world
    for count in SESSIONS:
        sessions = [Transcript(world.config, "/home/dev/live") for _ in range(count)]
        try:
            for session in sessions:
                session.denied("deploy")
                session.subagent().ran("ls")
            _follow(world, sessions)
        finally:
            shutil.rmtree(sessions[0].path.parent)


def _follow(world, sessions):
    index, stop, reported = (
        Index(world.storage, world.state, world.config),
        threading.Event(),
        threading.Event(),
    )
    scan_everything(index)
    follower = threading.Thread(target=follow_history, args=(index, stop, lambda _: reported.set()))
    follower.start()
    try:
        while index.read_topics(10):
            pass
        time.sleep(3)
        at_rest = _cpu_of_other_threads(lambda: time.sleep(REST_SECONDS)) / REST_SECONDS
        show(f"{len(sessions)} sessions: at rest", f"{at_rest:>9.2%}")

        def append_rows():
            for number in range(ROWS):
                reported.clear()
                sessions[number * 7 % len(sessions)].request("ls")
                reported.wait(10)

        show("  CPU for one appended row", f"{duration(_cpu_of_other_threads(append_rows) / ROWS):>9}")
    finally:
        stop.set()
        follower.join()


def _cpu_of_other_threads(action):
    before = time.process_time() - time.thread_time()
    action()
    return time.process_time() - time.thread_time() - before
