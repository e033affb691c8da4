"""The frame of a dialog, and the plainest three: read, confirm and pick."""

import asyncio
from collections.abc import Awaitable, Callable, Iterable, Sequence
from functools import cached_property
from typing import ClassVar, NamedTuple

from textual import events, getters
from textual.app import ComposeResult
from textual.containers import Vertical
from textual.screen import ModalScreen
from textual.widget import Widget

from permdash.ui.frame.base_app import BaseApp
from permdash.ui.frame.screen import PaneScreen
from permdash.ui.widgets.footer import Footer
from permdash.ui.widgets.keys import Refusal, alias, key
from permdash.ui.widgets.markup import Line, Para, Span, para
from permdash.ui.widgets.prose import Prose
from permdash.ui.widgets.rows import PlainItem, Rows
from permdash.ui.widgets.typesetting import holds_secrets, is_too_long_to_show

Then = Callable[[], Awaitable[object]]


class Option(NamedTuple):
    name: str
    then: Then
    remark: str = ""


class Dialog(PaneScreen, ModalScreen[None], inherit_bindings=False):
    app = getters.app(BaseApp)
    BINDINGS = [
        key("escape", "close", "close", "Close"),
        key("pagedown", "page(1)", "scroll", "Scroll down; pageup scrolls up"),
        alias("pageup", "page(-1)"),
    ]
    HINTS: ClassVar[tuple[str, ...]] = ("close",)
    MORE: ClassVar[str] = "pagedown for more"

    def __init__(self, title: str, paragraphs: Sequence[Para] = ()) -> None:
        super().__init__()
        self.services = self.app.services
        self.heading = Prose([para(title, "strong")], classes="heading")
        self.prose = Prose(paragraphs, more=self.MORE, classes="body")
        self.footer = Footer(lambda: self.bindings_for(self.hints()), rows=3)

    def hints(self) -> Sequence[str]:
        return self.HINTS

    def controls(self) -> Iterable[Widget]:
        return ()

    def compose(self) -> ComposeResult:
        with Vertical():
            yield self.heading
            yield from self.controls()
            yield self.prose
            yield self.footer

    async def until_ready(self) -> None:
        if not self.prose.size.width:
            painted = asyncio.Event()
            self.call_after_refresh(painted.set)
            await self.app.wait("Drawing", painted.wait())

    def action_page(self, pages: int) -> None:
        self.prose.scroll_pages(pages)

    def action_close(self) -> None:
        self.close()

    def on_key(self, event: events.Key) -> None:
        """Only a key that nothing here takes arrives."""
        if event.is_printable:
            self.app.say(f"{event.character} does nothing here. esc goes back.", "warning")

    def close(self) -> None:
        if self.is_active:
            self.dismiss()

    async def finish(self, then: Then | None) -> None:
        """Closes, and goes on with what the dialog was opened for."""
        self.close()
        if then:
            await then()


class TextDialog(Dialog):
    BINDINGS = [
        key("down,j", "rows(1)", "scroll", "Scroll down; ↑ or k scrolls up", shown="↑↓"),
        alias("up,k", "rows(-1)"),
        alias("home", "rows(-1000000)"),
        alias("end", "rows(1000000)"),
        key("v", "reveal", "reveal", "Reveal or mask secrets"),
        alias("q", "close"),
        alias("enter", "enter"),
    ]
    HINTS: ClassVar[tuple[str, ...]] = ("rows(1)", "reveal", "close")
    MORE = "↓ for more"

    def hints(self) -> Sequence[str]:
        return [action for action in self.HINTS if action != "reveal" or self._holds_secrets]

    @cached_property
    def _holds_secrets(self) -> bool:
        return holds_secrets(self.prose.paragraphs)

    def has_been_read(self) -> bool:
        """Whether all of it has been in view. If not, the next part is brought into view."""
        if is_too_long_to_show(self.prose.paragraphs):
            raise Refusal("It is too long to show whole, so it cannot be confirmed here.")
        return not self.prose.show_unread()

    def action_rows(self, rows: int) -> None:
        self.prose.scroll_rows(rows)

    def action_reveal(self) -> None:
        self.prose.toggle_secrets()

    async def action_enter(self) -> None:
        self.close()


class Question(TextDialog):
    """Takes `y`, not Enter, so that a habit does not answer it."""

    BINDINGS = [
        key("y", "yes", "yes", "Go ahead, once all of it has been in view; until then, show more"),
        key("n", "close", "no", "Leave it"),
    ]
    HINTS = ("yes", "close", "reveal")
    MORE = "read on: y or ↓"

    def __init__(self, title: str, paragraphs: Sequence[Para], then: Then) -> None:
        super().__init__(title, paragraphs)
        self._then = then

    async def action_yes(self) -> None:
        if self.has_been_read():
            await self.finish(self._then)

    async def action_enter(self) -> None:
        raise Refusal("Press y to go ahead, or n to leave it.")


class Picker(Dialog):
    BINDINGS = [
        key("enter", "pick", "choose", "Choose; a digit chooses at once"),
        alias("down,j", "move(1)"),
        alias("up,k", "move(-1)"),
        *(alias(str(number + 1), f"pick({number})") for number in range(9)),
    ]
    HINTS = ("pick", "close")

    def __init__(self, title: str, options: Sequence[Option], about: Sequence[Para] = ()) -> None:
        super().__init__(title, about)
        self._options = options
        self.rows = Rows(1, lambda: None)
        self.rows.styles.height = len(options)
        self.rows.items = [
            PlainItem(number, Line([Span(f"{number} ", "key"), Span(name)], [Span(remark, "muted")]))
            for number, (name, _, remark) in enumerate(options, 1)
        ]

    def controls(self) -> Iterable[Widget]:
        yield self.rows

    def action_move(self, rows: int) -> None:
        self.rows.move(rows)

    async def action_pick(self, index: int | None = None) -> None:
        index = self.rows.cursor if index is None else index
        if index >= len(self._options):
            raise Refusal("There is no choice with that number.")
        await self.finish(self._options[index].then)
