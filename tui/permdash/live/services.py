"""Everything that the pane works with, and no widget. Heavy modules load on first use, after first paint."""

import itertools
import threading
import time
from collections.abc import Callable
from dataclasses import replace
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

from permdash.claude.client import Client
from permdash.history.index import Index
from permdash.settings.managed import find_config_dir
from permdash.settings.places import Places
from permdash.state import Preferences, State
from permdash.storage import Storage

if TYPE_CHECKING:
    from permdash.denials.model import Event
    from permdash.editing.history import History
    from permdash.editing.preview import Preview
    from permdash.live.call_detail import CallDetail
    from permdash.live.settings import Snapshot
    from permdash.retry.service import Retries
    from permdash.rules.matcher import Matcher
    from permdash.settings.edits import Edit

WEEK = 7 * 86400
_PROJECTS_KEPT = 4
_KEY_SECONDS = 0.015


class Services:
    def __init__(self, places: Places, storage: Storage, client: Client, *, demo: bool = False) -> None:
        self.places = places
        self.demo = demo
        self.client = client
        self.closed = client.closed
        self.threads: list[threading.Thread] = []
        self.config_dir = find_config_dir(places)
        self.state = State(storage.state)
        self.preferences = Preferences(self.state)
        self.copy_in_terminal: Callable[[str], object] = len
        self.index = Index(storage, self.state, self.config_dir)
        self._key_until = 0.0
        self._numbers = itertools.count()
        self._snapshots: dict[Path, Snapshot] = {}

    def note_key(self) -> None:
        """A key is being handled, so background work should stand back."""
        self._key_until = time.monotonic() + _KEY_SECONDS

    def give_way(self) -> None:
        time.sleep(max(0, self._key_until - time.monotonic()))

    def close(self) -> None:
        self.closed.set()
        deadline = time.monotonic() + 1
        for thread in self.threads:
            thread.join(max(0, deadline - time.monotonic()))

    @cached_property
    def history(self) -> "History":
        from permdash.editing.history import History

        return History(self.state, self.config_dir)

    @cached_property
    def retries(self) -> "Retries":
        from permdash.retry.mod.installing import Mod
        from permdash.retry.service import Retries

        return Retries(self.state, Mod(self.places, self.client), self.matcher_for, self.copy_in_terminal)

    def snapshot_of(self, project: Path | str | None = None, *, wait_for_client: bool = False) -> "Snapshot":
        """Rereads the files. Unless `wait_for_client`, it does not wait for the client to judge new ones."""
        from permdash.live.settings import Snapshot
        from permdash.settings.setup import load_setup
        from permdash.settings.verification import verified

        number = next(self._numbers)
        places = self.places.for_project(project or self.places.project)
        setup = verified(load_setup(places), self.client, wait_for_client=wait_for_client)
        known = self._snapshots.get(places.project)
        if known and known.setup == setup:
            snapshot = replace(known, number=number)
        else:
            snapshot = Snapshot.of(setup, number)
        # Replaced, not changed, since several threads come here.
        recent = dict([*self._snapshots.items()][-_PROJECTS_KEPT:])
        recent.pop(places.project, None)
        self._snapshots = recent | {places.project: snapshot}
        return snapshot

    def matcher_for(self, project: str | None = None) -> "Matcher":
        return self.snapshot_of(project).matcher

    def inspect(self, event: "Event", *, wait_for_client: bool = False) -> "CallDetail":
        from permdash.live.call_detail import CallDetail

        snapshot = self.snapshot_of(event.project, wait_for_client=wait_for_client)
        return CallDetail.of(event, snapshot, [self.places.project])

    def preview(self, edit: "Edit") -> "Preview":
        from permdash.editing.preview import preview

        return preview(self.snapshot_of(edit.project).setup, edit)
