"""A full screen of one or more tabs, each built when it is first opened."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from textual import events
from textual.app import ComposeResult
from textual.binding import Binding
from textual.dom import DOMNode

from permdash.ui.frame.browser import Browser
from permdash.ui.frame.screen import PaneScreen
from permdash.ui.widgets.footer import Footer
from permdash.ui.widgets.header import Header, Heading, TabName
from permdash.ui.widgets.keys import Refusal, alias, key
from permdash.ui.widgets.markup import Line, Span


class Tab(NamedTuple):
    name: TabName
    build: Callable[[TabName], Browser]


class Page(PaneScreen[None]):
    AUTO_FOCUS = "Rows"
    BINDINGS = [
        key("right", "turn(1)", "tabs", "Next tab; ← for the one before, 1–6 for a tab by number"),
        alias("left", "turn(-1)"),
        *(alias(str(number + 1), f"tab({number})") for number in range(6)),
        key("t", "test", "test", "Test which rule decides a call"),
        key(
            "exclamation_mark", "checks", "checks", "Checks: findings, readiness, guards and built-in changes"
        ),
        key("u", "take_back('undo')", "undo", "Undo the last change, after showing it"),
        key("U", "take_back('redo')", "redo", "Redo the last undone change, after showing it"),
        key("question_mark", "help", "help", "List the keys"),
        key("ctrl+p", "palette", "palette", "Open the palette: every action, and the themes"),
        key("escape", "back", "back", "Go back"),
        key("q", "app.quit", "quit", "Quit"),
    ]

    def __init__(self, *tabs: Tab) -> None:
        super().__init__()
        self.tabs = tabs
        self.current = 0
        self.built = {0: tabs[0].build(tabs[0].name)}
        self._outdated: set[int] = set()
        self.header = Header(self._heading, self.action_tab)
        self.footer = Footer(self._hints)

    @classmethod
    def titled(cls, title: str, build: Callable[[TabName], Browser]) -> "Page":
        return cls(Tab(TabName(title, title), build))

    @property
    def browser(self) -> Browser:
        return self.built[self.current]

    def compose(self) -> ComposeResult:
        yield self.header
        yield self.browser
        yield self.footer

    async def on_mount(self) -> None:
        self.browser.settings_changed()
        await self.browser.opened()
        self.set_focus(self.browser.rows)

    def key_owners(self) -> Sequence[DOMNode]:
        return [self.browser, self]

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        """A page without tabs leaves the digits to its view."""
        return action not in ("tab", "turn") or len(self.tabs) > 1

    def corner(self) -> Sequence[Span]:
        return ()

    def last_hint(self) -> str:
        return "back"

    def _heading(self) -> Heading:
        names = [self.built[i].tab_name if i in self.built else tab.name for i, tab in enumerate(self.tabs)]
        return Heading(names, self.current, Line(self.browser.status(), self.corner()))

    def _hints(self) -> list[Binding]:
        return self.bindings_for([*self.browser.hints(), self.last_hint()])

    def on_browser_changed(self) -> None:
        self.header.redraw()
        self.footer.redraw()

    def settings_changed(self) -> None:
        self._outdated = set(self.built) - {self.current}
        self.browser.settings_changed()

    def findings_changed(self) -> None:
        self.header.redraw()

    async def action_tab(self, index: int) -> None:
        if index >= len(self.tabs):
            raise Refusal("There is no such tab here.")
        if index == self.current:
            return
        with self.app.batch_update():
            self.browser.display = False
            if index not in self.built:
                self.built[index] = self.tabs[index].build(self.tabs[index].name)
                self._outdated.add(index)
                await self.mount(self.built[index], before=self.footer)
            self.current = index
            self.browser.display = True
            if index in self._outdated:
                self._outdated.remove(index)
                self.browser.settings_changed()
                await self.browser.opened()
            self.set_focus(self.browser.rows)
            self.on_browser_changed()

    async def action_turn(self, by: int) -> None:
        await self.action_tab((self.current + by) % len(self.tabs))

    async def action_back(self) -> None:
        if not self.browser.step_back() and self is not self.pane.home:
            await self.pane.pop_screen()

    async def action_help(self) -> None:
        from permdash.ui.help.keys import help_for

        await self.pane.push_screen(help_for(self.browser, self))

    async def action_palette(self) -> None:
        from permdash.ui.help.palette import Palette

        await self.pane.push_screen(Palette(self))

    async def action_test(self) -> None:
        from permdash.ui.rules.tester import Tester

        await self.pane.push_screen(Tester(await self.pane.settings()))

    async def action_checks(self) -> None:
        from permdash.ui.checks.page import ChecksPage

        if isinstance(self, ChecksPage):
            raise Refusal("These are the checks.")
        await self.pane.settings()
        await self.pane.push_screen(ChecksPage())

    async def action_take_back(self, stack: str) -> None:
        from permdash.ui.editing.review import take_back

        await take_back(self.pane, "undo" if stack == "undo" else "redo")

    def on_key(self, event: events.Key) -> None:
        """Only a key that nothing here takes arrives."""
        if event.is_printable:
            from permdash.ui.help.keys import where_it_works

            self.pane.say(where_it_works(event.key, str(event.character)), "warning")
