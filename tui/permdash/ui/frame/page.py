"""A full screen of one or more tabs, each built when it is first opened."""

import asyncio
from collections.abc import Callable, Sequence
from contextlib import suppress
from pkgutil import resolve_name
from typing import Any, NamedTuple, cast

from textual import events, getters
from textual.app import ComposeResult
from textual.binding import Binding
from textual.dom import DOMNode

from permdash.ui import messages
from permdash.ui.frame.base_app import BaseApp
from permdash.ui.frame.browser import Browser
from permdash.ui.frame.screen import PaneScreen
from permdash.ui.widgets.footer import Footer
from permdash.ui.widgets.header import Header, Heading, TabName
from permdash.ui.widgets.keys import Refusal, alias, key, key_name, own_keys, tool_key
from permdash.ui.widgets.markup import Line, Span

_FIRST_ROWS_SECONDS = 0.1


class Tab(NamedTuple):
    name: TabName
    view: Callable[[TabName], Browser[Any]] | str
    """What builds it, or that as `module:name`, to be imported on first use."""

    @property
    def builder(self) -> Callable[[TabName], Browser[Any]]:
        return resolve_name(self.view) if isinstance(self.view, str) else self.view


class Page(PaneScreen):
    app = getters.app(BaseApp)
    AUTO_FOCUS = "Rows"
    LAST_HINT = "back"
    BINDINGS = [
        key("right", "turn(1)", "tabs", "Next tab; ← for the one before, 1–6 for a tab by number"),
        alias("left", "turn(-1)"),
        *(alias(str(number + 1), f"tab({number})") for number in range(9)),
        tool_key("t", "test", "Test which rule decides a call"),
        tool_key("exclamation_mark", "checks", "Checks: findings, readiness, guards and built-in changes"),
        tool_key("u", "undo", "Undo the last change, after showing it"),
        tool_key("U", "redo", "Redo the last undone change, after showing it"),
        tool_key("i", "mod", "Set up, update or remove the mod that lets r work in any terminal"),
        tool_key("question_mark", "help", "List the keys"),
        tool_key("ctrl+p", "palette", "Open the palette: every action, and the themes"),
        key("escape", "back", "back", "Go back"),
        key("q", "app.quit", "quit", "Quit"),
    ]

    def __init__(self, *tabs: Tab) -> None:
        super().__init__()
        self.tabs = tabs
        self.current = 0
        self.built = {0: tabs[0].builder(tabs[0].name)}
        self._outdated: dict[int, messages.SettingsChanged] = {}
        self.header = Header(self._heading)
        self.footer = Footer(self._hints)

    @classmethod
    def titled(cls, title: str, build: Callable[[TabName], Browser[Any]], tab_id: str = "") -> "Page":
        return cls(Tab(TabName(tab_id, title, title), build))

    @property
    def browser(self) -> Browser[Any]:
        return self.built[self.current]

    def compose(self) -> ComposeResult:
        yield self.header
        yield self.browser
        yield self.footer

    async def on_mount(self) -> None:
        await self._load_first_rows()
        self.set_focus(self.browser.rows)

    async def _load_first_rows(self) -> None:
        """Waits a moment, so that the first paint is not of an empty list."""
        self.browser.reload()
        with suppress(TimeoutError):
            await asyncio.wait_for(self.browser.is_current.wait(), _FIRST_ROWS_SECONDS)

    async def until_ready(self) -> None:
        await self.browser.until_current()

    def key_owners(self) -> Sequence[DOMNode]:
        return [self.browser, self]

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        """A page without tabs leaves the digits to its view."""
        return action not in ("tab", "turn") or len(self.tabs) > 1

    def corner(self) -> Sequence[Span]:
        return ()

    def _heading(self) -> Heading:
        names = [self.built[i].tab_name if i in self.built else tab.name for i, tab in enumerate(self.tabs)]
        status = () if self.browser.loaded is None else self.browser.status()
        return Heading(names, self.current, len(self.app.waiting), Line(status, self.corner()))

    def _hints(self) -> list[Binding]:
        hints = () if self.browser.loaded is None else self.browser.hints()
        return self.bindings_for([*hints, self.LAST_HINT])

    def on_browser_changed(self) -> None:
        self.header.redraw()
        self.footer.redraw()

    def announced(self, news: messages.Announcement) -> None:
        for index, browser in self.built.items():
            if isinstance(news, messages.SettingsChanged) and index != self.current:
                self._outdated[index] = news
            elif browser.is_running:
                browser.announced(news)
        self.header.redraw()

    async def action_tab(self, index: int) -> None:
        if index >= len(self.tabs):
            raise Refusal("There is no such tab here.")
        if index == self.current:
            return
        with self.app.batch_update():
            self.browser.display = False
            if is_new := index not in self.built:
                self.built[index] = self.tabs[index].builder(self.tabs[index].name)
                await self.mount(self.built[index], before=self.footer)
            self.current = index
            self.browser.display = True
            if is_new:
                await self._load_first_rows()
            elif news := self._outdated.pop(index, None):
                self.browser.announced(news)
            self.set_focus(self.browser.rows)
            self.on_browser_changed()

    async def action_turn(self, by: int) -> None:
        await self.action_tab((self.current + by) % len(self.tabs))

    async def action_back(self) -> None:
        if not self.browser.step_back() and self is not home_of(self.app):
            await self.app.pop_screen()

    def on_key(self, event: events.Key) -> None:
        """Only a key that nothing here takes arrives. Says in which tabs it works, if in any."""
        if not event.is_printable:
            return
        uses: dict[str, list[str]] = {}
        for tab in home_of(self.app).tabs:
            for binding in (each for owner in cast(type, tab.builder).__mro__ for each in own_keys(owner)):
                if event.key in binding.key.split(","):
                    uses.setdefault(f"{key_name(binding)} ({binding.description})", []).append(tab.name.full)
        said = next((f"{use} works in {', '.join(tabs)}" for use, tabs in uses.items()), None)
        self.app.say(f"{said or f'{event.character} does nothing here'}. ? lists the keys.", "warning")


def home_of(app: BaseApp) -> Page:
    return cast(Page, app.screen_stack[0])


async def open_home_tab(app: BaseApp, tab_id: str) -> Browser[Any]:
    """Closes every page above the tabs, and opens this one with no search."""
    home = home_of(app)
    while app.screen is not home:
        await app.pop_screen()
    await home.action_tab([tab.name.id for tab in home.tabs].index(tab_id))
    home.browser.step_back()
    await home.until_ready()
    return home.browser
