"""The application: it holds the latest snapshots and passes them to the screens."""

import asyncio
import gc
import os
import traceback
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from functools import partial
from typing import TYPE_CHECKING, Any

from textual import events
from textual.actions import ActionParseResult
from textual.app import App
from textual.binding import Binding
from textual.dom import DOMNode
from textual.screen import Screen
from textual.timer import Timer

from permdash.live.services import Services
from permdash.settings.edits import CannotEdit
from permdash.state import StateError
from permdash.text import safe_line, visible
from permdash.ui.frame.screen import PaneScreen
from permdash.ui.frame.terminal import Terminal
from permdash.ui.frame.themes import DARK, LIGHT, first_theme
from permdash.ui.home import Home
from permdash.ui.part import Part
from permdash.ui.widgets.keys import Refusal
from permdash.ui.widgets.markup import Para, Role, bullet

if TYPE_CHECKING:
    from permdash.checks.model import Finding
    from permdash.claude.sessions import Session
    from permdash.live.settings import Snapshot

NOTICE_SECONDS = 12


class Pane(App[None], Part, inherit_bindings=False):
    TITLE = "permdash"
    ENABLE_COMMAND_PALETTE = False
    CSS_PATH = "pane.tcss"
    BINDINGS = [Binding("ctrl+c", "quit", show=False)]
    VERTICAL_BREAKPOINTS = [(0, "-short"), (22, "-tall")]
    HORIZONTAL_BREAKPOINTS = [(0, "-narrow"), (70, "-medium"), (100, "-wide")]

    def __init__(self, services: Services) -> None:
        # Otherwise Textual turns the terminal's default colours into black on black under NO_COLOR.
        super().__init__(ansi_color=True if "NO_COLOR" in os.environ else None)
        self.own_services = services
        self.snapshot: Snapshot | None = None
        self.findings: Sequence[Finding] | None = None
        self.dismissed: frozenset[str] = frozenset()
        self.sessions: Mapping[str, Session] = {}
        self.terminal = Terminal(self._write_raw, services.state.preferences)
        self.notice: Para | None = None
        self.failure: str | None = None
        self._notice_timer: Timer | None = None
        self.animation_level = "none"
        self.register_theme(DARK)
        self.register_theme(LIGHT)
        remembered = services.state.preferences.get("theme")
        self.theme = first_theme(
            remembered if remembered in self.available_themes else None, no_color=self.no_color
        )

    def get_default_screen(self) -> Screen[None]:
        self.home = Home()
        return self.home

    def on_ready(self) -> None:
        from permdash.live.feeds import Listener, start_feeds

        gc.freeze()
        gc.enable()
        if aside := self.services.state.set_aside:
            self.say(f"permdash's state was corrupt. It is kept as {aside}.", "warning")
        listener = Listener(
            history=self.from_thread(self.home.denied.history_changed),
            settings=self.from_thread(self._take),
            findings=self.from_thread(self.take_findings),
            sessions=self.from_thread(self._take_sessions),
            failure=self.from_thread(self._fail),
        )
        start_feeds(self.services, listener)

    async def choose_theme(self, name: str) -> None:
        self.theme = name
        self.services.state.preferences.put("theme", name)

    def exit(self, *arguments: Any, **options: Any) -> None:
        self.terminal.restore_title()
        super().exit(*arguments, **options)

    def on_unmount(self) -> None:
        self.services.closed.set()

    def _write_raw(self, text: str) -> None:
        if self._driver:
            self._driver.write(text)

    def _take(self, snapshot: "Snapshot") -> None:
        if not self.snapshot or snapshot.number > self.snapshot.number:
            self.snapshot = snapshot
            for screen in self._screens():
                screen.settings_changed()

    def take_findings(self, findings: Sequence["Finding"], dismissed: frozenset[str]) -> None:
        self.findings, self.dismissed = findings, dismissed
        for screen in self._screens():
            screen.findings_changed()

    def _take_sessions(self, sessions: Mapping[str, "Session"]) -> None:
        self.sessions = sessions
        self.home.denied.sessions_changed()

    def _fail(self, error: Exception) -> None:
        raise error

    def _screens(self) -> list[PaneScreen[Any]]:
        return [each for each in self.screen_stack if isinstance(each, PaneScreen) and each.is_mounted]

    async def reread_settings(self) -> None:
        self._take(await asyncio.to_thread(self.services.snapshot_of))

    async def settings(self) -> "Snapshot":
        """Waits for the first snapshot, if a key beats it."""
        while not self.snapshot:
            await self.reread_settings()
        return self.snapshot

    def open_findings(self) -> list["Finding"]:
        if not self.findings:
            return []
        from permdash.checks.dismissals import is_hidden

        return [finding for finding in self.findings if not is_hidden(finding, self.dismissed)]

    def say(self, text: str | None, role: Role = "plain") -> None:
        """Above the hints, until the next key."""
        self.notice = bullet({"good": "✓", "plain": "›"}.get(role, "!"), text, role) if text else None
        for screen in self.screen_stack:
            if isinstance(screen, PaneScreen):
                screen.footer.announce(self.notice)
        if self._notice_timer:
            self._notice_timer.stop()
        self._notice_timer = self.set_timer(NOTICE_SECONDS, partial(self.say, None)) if text else None

    async def on_event(self, event: events.Event) -> None:
        typed = isinstance(event, events.Key | events.Paste) and not event.is_forwarded
        if typed:
            self.services.hurry()
        if typed and self.notice:
            self.say(None)
        receiver = self.focused if typed else None
        await super().on_event(event)
        if receiver and receiver.check_consume_key("a", "a"):
            # A text field deals with this key before the next one can act on its text.
            done = asyncio.Event()
            if receiver.call_later(done.set):
                with suppress(TimeoutError):
                    await asyncio.wait_for(done.wait(), 1)

    @contextmanager
    def explaining_refusals(self) -> Iterator[None]:
        try:
            yield
        except (Refusal, CannotEdit, StateError) as refusal:
            self.say(str(refusal), "warning")

    async def run_action(
        self,
        action: "str | ActionParseResult",
        default_namespace: DOMNode | None = None,
        namespaces: Mapping[str, DOMNode] | None = None,
    ) -> bool:
        with self.explaining_refusals():
            return await super().run_action(action, default_namespace, namespaces)
        return True

    async def copy(self, text: str) -> str:
        """Says how sure it is that the text arrived."""
        from permdash.retry.clipboard import copy

        self.copy_to_clipboard(visible(text))
        return await asyncio.to_thread(copy, visible(text))

    def _handle_exception(self, error: Exception) -> None:
        """Textual's own report prints local variables and messages, which here can hold secrets."""
        cause = getattr(error, "error", error)
        frames = traceback.extract_tb(cause.__traceback__)
        ours = [frame for frame in frames if f"{os.sep}permdash{os.sep}" in frame.filename] or frames
        where = f" in {os.path.basename(ours[-1].filename)}:{ours[-1].lineno}" if ours else ""
        self.failure = safe_line(f"stopped by an internal error: {type(cause).__name__}{where}")
        self._return_code, self._exception = 1, self._exception or error
        self._exception_event.set()
        self.panic()


def run(services: Services) -> None:
    pane = Pane(services)
    try:
        pane.run()
    finally:
        services.close()
    if pane.failure:
        raise RuntimeError(pane.failure)
