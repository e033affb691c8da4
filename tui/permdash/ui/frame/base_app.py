"""What every feature can count on: the services, the latest news, notices, and keys taken in turn."""

import asyncio
import threading
import time
from collections import deque
from collections.abc import Awaitable, Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from functools import partial
from pkgutil import resolve_name
from typing import TYPE_CHECKING, Any, ClassVar, TypeVar

from textual import events, on, work
from textual.timer import Timer

from permdash.live.services import Services
from permdash.state import StateError
from permdash.ui import messages
from permdash.ui.frame.screen import PaneScreen
from permdash.ui.frame.terminal import Terminal
from permdash.ui.textual_internals import InternalsApp
from permdash.ui.widgets.canvas import Canvas
from permdash.ui.widgets.keys import Refusal
from permdash.ui.widgets.markup import Para, Role, bullet

if TYPE_CHECKING:
    from permdash.claude.sessions import Session
    from permdash.denials.waiting import Waiting
    from permdash.history.streaks import Streak
    from permdash.live.settings import Snapshot

NOTICE_SECONDS = 12
SILENT_WAIT_SECONDS = 0.3

_INPUTS = (events.Key, events.Paste, events.MouseDown, events.MouseScrollDown, events.MouseScrollUp)
T = TypeVar("T")


class BaseApp(InternalsApp, inherit_bindings=False):
    HANDLERS: ClassVar[Mapping[type[messages.FeatureRequest], str]] = {}
    """Each request's handler as `module:name`, so that a feature is imported when it is first used."""

    def __init__(self, services: Services, *, ansi_color: bool | None) -> None:
        super().__init__(ansi_color=ansi_color)
        self.services = services
        self.terminal = Terminal(self.write_to_terminal, services.preferences)
        services.copy_in_terminal = partial(self.call_later, self.copy_to_clipboard)
        self.snapshot: Snapshot | None = None
        self.checked: messages.FindingsChanged | None = None
        self.sessions: Mapping[str, Session] = {}
        self.waiting: Sequence[Waiting] = ()
        self.streaks: Mapping[str, Streak] = {}
        self.last_input = float("-inf")
        """When the person last used the pane, unless they have left it since."""
        self.has_painted = False
        self.notice: Para | None = None
        self._notice_timer: Timer | None = None
        self._activity: Para | None = None
        self.delivering = asyncio.Lock()
        """Held until a delivery's report shows, so that news of its outcome is said after it."""
        self._inputs: deque[Callable[[], Awaitable[object]]] = deque()
        self._input_came = asyncio.Event()
        self.is_busy = False
        """A key, click or request is being handled, and later ones wait their turn."""
        self._cancel_wait: Callable[[], object] | None = None

    @property
    def screens(self) -> list[PaneScreen]:
        return [each for each in self.screen_stack if isinstance(each, PaneScreen)]

    @on(messages.Announcement)
    def announce(self, news: messages.Announcement) -> None:
        if isinstance(news, messages.SettingsChanged):
            if self.snapshot and news.snapshot.number <= self.snapshot.number:
                return
            self.snapshot = news.snapshot
        elif isinstance(news, messages.FindingsChanged):
            self.checked = news
        elif isinstance(news, messages.SessionsChanged):
            known = {each.id for each in self.waiting}
            self.sessions, self.waiting, self.streaks = news.activity
            self.terminal.show_counts(waiting=len(self.waiting))
            for each in self.waiting:
                if each.id not in known:
                    self.terminal.alert(f"{each.project_name}: a session waits for you")
        for screen in self.screens:
            if screen.is_running:
                screen.announced(news)

    def request(self, request: messages.FeatureRequest) -> None:
        self._enqueue(partial(resolve_name(self.HANDLERS[type(request)]), self, request), first=True)

    def on_canvas_clicked(self, click: Canvas.Clicked) -> None:
        if isinstance(click.screen, PaneScreen):
            self._enqueue(partial(click.screen.run_clicked, click.action))

    async def on_event(self, event: events.Event) -> None:
        if isinstance(event, _INPUTS) and not event.is_forwarded:
            self.last_input = time.monotonic()
        if not isinstance(event, events.Key | events.Paste) or event.is_forwarded:
            await super().on_event(event)
            return
        key = event.key if isinstance(event, events.Key) else None
        self.services.note_key()
        if key == "ctrl+c" and self.is_busy:
            self.exit()
        elif key == "escape" and self._cancel_wait:
            self._cancel_wait()
        else:
            self._enqueue(partial(self._take_key, event))

    def on_app_blur(self) -> None:
        self.last_input = float("-inf")

    def _enqueue(self, step: Callable[[], Awaitable[object]], *, first: bool = False) -> None:
        self._inputs.insert(0 if first else len(self._inputs), step)
        self.is_busy = True
        self._input_came.set()

    @on(events.Load)
    @work(group="input")
    async def _take_inputs(self) -> None:
        """Each ends before the next begins, so keys typed ahead reach the dialog that the last key opened."""
        while await self._input_came.wait():
            while self._inputs:
                with self.explaining_refusals():
                    await self._inputs.popleft()()
            Canvas.paint_changes(self)
            self.is_busy = False
            self._input_came.clear()

    async def _take_key(self, event: events.Key | events.Paste) -> None:
        receiver = self.focused
        character = event.character if isinstance(event, events.Key) else "a"
        if not (receiver and receiver.check_consume_key("", character)):
            await self.screens[-1].until_ready()
        if self.notice:
            self.say(None)
        await super().on_event(event)
        # A field deals with this key before the next one can act on its text.
        done = asyncio.Event()
        if receiver and receiver.check_consume_key("a", "a") and receiver.call_later(done.set):
            with suppress(TimeoutError):
                await asyncio.wait_for(done.wait(), 1)

    async def wait(
        self, what: str | Callable[[], str], job: Awaitable[T], cancelled: threading.Event | None = None
    ) -> T:
        """Awaits a job for a key. If it is slow, says `what` it waits for and lets esc cancel it.

        A job that is given `cancelled` is told to stop through it; any other is abandoned.
        """
        task = asyncio.ensure_future(job)
        try:
            if not (await asyncio.wait([task], timeout=SILENT_WAIT_SECONDS))[0]:
                self.show_activity(f"{what() if callable(what) else what}… esc cancels.")
                self._cancel_wait = partial(self._cancel, cancelled.set if cancelled else task.cancel)
                await asyncio.wait([task])
        finally:
            self.show_activity(None)
            self._cancel_wait = None
            if cancelled:
                cancelled.set()
        if task.cancelled():
            raise Refusal("Cancelled.")
        return task.result()

    def _cancel(self, stop: Callable[[], object]) -> None:
        # Keys typed ahead were meant for what is now not going to open.
        self._inputs.clear()
        stop()

    async def in_thread(self, what: str, function: Callable[..., T], *arguments: Any) -> T:
        """Runs blocking work for a key, as `wait` does."""
        return await self.wait(what, asyncio.to_thread(function, *arguments))

    async def reread_settings(self) -> "Snapshot":
        snapshot = await asyncio.to_thread(self.services.snapshot_of)
        self.announce(messages.SettingsChanged(snapshot))
        return snapshot

    async def settings(self) -> "Snapshot":
        return self.snapshot or await self.wait("Reading the settings", self.reread_settings())

    async def copy(self, text: str) -> str:
        """Copies to every clipboard, and says how sure it is that the text arrived."""
        return await self.in_thread("Copying", lambda: self.services.retries.copy(text))

    def say(self, text: str | None, role: Role = "plain") -> None:
        """Shows a notice above the hints, until the next key."""
        self.notice = bullet({"good": "✓", "plain": "›"}.get(role, "!"), text, role) if text else None
        self._update_footers()
        if self._notice_timer:
            self._notice_timer.stop()
        self._notice_timer = self.set_timer(NOTICE_SECONDS, partial(self.say, None)) if text else None

    def show_activity(self, text: str | None) -> None:
        """Says what a key waits for. That covers the notice, which shows again afterwards."""
        if text or self._activity:
            self._activity = bullet("›", text) if text else None
            self._update_footers()

    def _update_footers(self) -> None:
        for screen in self.screens:
            screen.footer.announce(self._activity or self.notice)

    @contextmanager
    def explaining_refusals(self) -> Iterator[None]:
        try:
            yield
        except Exception as error:
            from permdash.settings.edits import CannotEdit

            if not isinstance(error, Refusal | CannotEdit | StateError):
                raise
            self.say(str(error), "warning")
