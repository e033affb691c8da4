"""The threads that watch history, settings and sessions, and report each change."""

import itertools
import threading
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from permdash.denials.model import Query
from permdash.live.memory import return_large_blocks_to_the_system
from permdash.live.services import Services

if TYPE_CHECKING:
    from permdash.checks.model import Finding
    from permdash.live.activity import Activity, ActivityWatch
    from permdash.live.history import Progress
    from permdash.live.settings import Snapshot

_RECONCILE_SECONDS = 5.0
_REGISTRY_REST_SECONDS = 0.2
_SETTINGS_SECONDS = 0.5
_LOOKS_PER_CLIENT_LOOKUP = 10
_HEAD_START_SECONDS = 0.5


class Listener(NamedTuple):
    """Called from the feeds' threads."""

    history: Callable[["Progress"], object]
    settings: Callable[["Snapshot"], object]
    findings: Callable[[Sequence["Finding"], frozenset[str]], object]
    activity: Callable[["Activity"], object]
    failure: Callable[[Exception], object]


class Feeds:
    def __init__(self, services: Services, listener: Listener) -> None:
        self._services, self._listener = services, listener
        self._denials_shown, self._history_read = threading.Event(), threading.Event()
        self._activity: ActivityWatch | None = None

    def start(self) -> None:
        return_large_blocks_to_the_system()
        for feed in (
            self._follow_history,
            self._follow_sessions,
            partial(_follow_settings, self._services, self._listener, self._history_read),
        ):
            self._services.threads.append(threading.Thread(target=self._run, args=(feed,), daemon=True))
            self._services.threads[-1].start()

    def _run(self, feed: Callable[[], None]) -> None:
        try:
            # With nothing to show yet, the newest denials get the interpreter to themselves.
            if feed != self._follow_history and not self._services.index.rows(Query(), 1):
                self._denials_shown.wait(_HEAD_START_SECONDS)
            feed()
        except Exception as error:
            if not self._services.closed.is_set():
                self._listener.failure(error)

    def _follow_history(self) -> None:
        from permdash.live.history import follow_history

        def changed(progress: "Progress") -> None:
            self._listener.history(progress)
            self._denials_shown.set()
            if progress.fraction is None:
                self._history_read.set()
            if self._activity and (progress.sessions or progress.fraction is None):
                self._activity.transcripts_grew(progress.sessions or None)

        follow_history(self._services.index, self._services.closed, changed, self._services.give_way)

    def _follow_sessions(self) -> None:
        from permdash.claude.sessions import live_sessions, registry_folder
        from permdash.live.activity import ActivityWatch
        from permdash.live.watching import watch

        services = self._services
        self._activity = ActivityWatch(services, self._listener.activity)
        folders = [registry_folder(services.config_dir)]
        pace = {"reconcile_seconds": _RECONCILE_SECONDS, "rest": _REGISTRY_REST_SECONDS}
        for _ in watch(lambda: folders, services.closed, recursive=False, **pace):
            self._activity.registry_read(live_sessions(services.config_dir))


def _follow_settings(services: Services, listener: Listener, history_read: threading.Event) -> None:
    """Compares a dozen files by `stat`, which costs less than watching their folders, HOME among them."""
    from permdash.live.settings import sources_of, stamp

    snapshot = services.snapshot_of()
    listener.settings(snapshot)
    sources, checked = sources_of(snapshot.setup), None
    stamps: dict[Path | None, tuple[int, ...]] = {}
    for look in itertools.count():
        if services.closed.wait(_SETTINGS_SECONDS if look else 0):
            return
        if look % _LOOKS_PER_CLIENT_LOOKUP == 0:
            client = services.client.path
        earlier, stamps = stamps, {path: stamp(path) for path in (*sources, client)}
        if stamps == earlier:
            continue
        for wait_for_client in (False, True):
            before, snapshot = snapshot, services.snapshot_of(wait_for_client=wait_for_client)
            if snapshot.setup == before.setup:
                continue
            # The pane may have reread the same files while the client was judging them.
            if wait_for_client:
                renumbered = replace(snapshot, number=services.snapshot_of().number)
                if all(stamp(path) == known for path, known in stamps.items()):
                    snapshot = renumbered
            listener.settings(snapshot)
        sources = sources_of(snapshot.setup)
        if snapshot.setup != checked:
            if checked is None:
                # The checks are slow to import, and a first scan is what the person waits for.
                history_read.wait(_HEAD_START_SECONDS * 2)
            checked = snapshot.setup
            listener.findings(*_check(services, snapshot))


def _check(services: Services, snapshot: "Snapshot") -> tuple[Sequence["Finding"], frozenset[str]]:
    from permdash.checks import builtin_history
    from permdash.checks.dismissals import Dismissals
    from permdash.checks.run import run_checks
    from permdash.state import StateError

    try:
        if snapshot.setup.builtins:
            builtin_history.remember(services.state, snapshot.setup.builtins)
        known, dismissed = builtin_history.known(services.state), frozenset(Dismissals(services.state).keys())
    except StateError:
        known, dismissed = [], frozenset()
    return run_checks(snapshot.matcher, known), dismissed
