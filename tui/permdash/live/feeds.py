"""The threads that watch history, settings and sessions, and report each change."""

import threading
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple, cast

from permdash.denials.model import Query
from permdash.live.services import Services

if TYPE_CHECKING:
    from permdash.checks.model import Finding
    from permdash.claude.sessions import Session
    from permdash.live.history import Progress
    from permdash.live.settings import Snapshot

_RECONCILE_SECONDS = 5.0
_HEAD_START_SECONDS = 0.5


class Listener(NamedTuple):
    """Called from the feeds' threads."""

    history: Callable[["Progress"], object]
    settings: Callable[["Snapshot"], object]
    findings: Callable[[Sequence["Finding"], frozenset[str]], object]
    sessions: Callable[[Mapping[str, "Session"]], object]
    failure: Callable[[Exception], object]


def start_feeds(services: Services, listener: Listener) -> None:
    # With nothing to show yet, the newest denials get the interpreter to themselves.
    denials_shown = threading.Event()

    def history(progress: "Progress") -> None:
        listener.history(progress)
        denials_shown.set()

    def guarded(feed: Callable[[Services, Listener], None]) -> None:
        try:
            if feed is not _follow_history and not services.index.rows(Query(), 1):
                denials_shown.wait(_HEAD_START_SECONDS)
            feed(services, listener._replace(history=history))
        except Exception as error:
            if not services.closed.is_set():
                listener.failure(error)

    for feed in (_follow_history, _follow_settings, _follow_sessions):
        services.threads.append(
            threading.Thread(target=guarded, args=(feed,), name=feed.__name__, daemon=True)
        )
        services.threads[-1].start()


def _follow_history(services: Services, listener: Listener) -> None:
    from permdash.live.history import follow_history

    follow_history(
        services.index,
        services.closed,
        cast("Callable[[Progress], None]", listener.history),
        services.give_way,
    )


def _follow_sessions(services: Services, listener: Listener) -> None:
    from permdash.claude.sessions import live_sessions, registry_folder
    from permdash.live.watching import CALM, watch

    known = None
    folders = [registry_folder(services.config_dir)]
    for _ in watch(
        lambda: folders, services.closed, recursive=False, reconcile_seconds=_RECONCILE_SECONDS, pace=CALM
    ):
        if (sessions := live_sessions(services.config_dir)) != known:
            listener.sessions(known := sessions)


def _follow_settings(services: Services, listener: Listener) -> None:
    from permdash.live.settings import sources_of, stamp
    from permdash.live.watching import CALM, watch

    snapshot = services.snapshot_of()
    listener.settings(snapshot)
    sources = sources_of(snapshot.setup)
    stamps, checked = None, None

    def folders() -> set[Path]:
        return {path.parent for path in sources} | {path for path in sources if path.is_dir()}

    for _ in watch(
        folders, services.closed, recursive=False, reconcile_seconds=_RECONCILE_SECONDS, pace=CALM
    ):
        current = {path: stamp(path) for path in (*sources, services.client.path)}
        if current == stamps:
            continue
        stamps = current
        for wait_for_client in (False, True):
            before, snapshot = snapshot, services.snapshot_of(wait_for_client=wait_for_client)
            if snapshot.setup != before.setup:
                listener.settings(snapshot)
        sources = sources_of(snapshot.setup)
        if snapshot.setup != checked:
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
