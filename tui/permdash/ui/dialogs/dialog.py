"""The frame of a dialog, and the plainest three: read, confirm and pick."""

from collections.abc import Awaitable, Callable, Iterable, Sequence
from typing import ClassVar

from textual.app import ComposeResult
from textual.containers import Vertical
from textual.screen import ModalScreen
from textual.widget import Widget

from permdash.ui.keys import Refusal, alias, key
from permdash.ui.markup import Line, Para, Span, para
from permdash.ui.screen import PaneScreen
from permdash.ui.widgets.footer import Footer
from permdash.ui.widgets.prose import Prose
from permdash.ui.widgets.rows import PlainItem, Rows

Then = Callable[[], Awaitable[object]]


class Dialog(PaneScreen[None], ModalScreen[None], inherit_bindings=False):
    BINDINGS = [
        key("escape", "close", "close", "Close"),
        key("pagedown", "page(1)", "scroll", "Scroll down; pageup scrolls up"),
        alias("pageup", "page(-1)"),
    ]
    HINTS: ClassVar[tuple[str, ...]] = ("close",)

    def __init__(self, title: str, paragraphs: Sequence[Para] = ()) -> None:
        super().__init__()
        self.heading = Prose([para(title, "strong")], classes="heading")
        self.prose = Prose(paragraphs, classes="body")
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

    def action_page(self, pages: int) -> None:
        self.prose.scroll_rows(pages * max(1, self.prose.size.height - 2))

    def action_close(self) -> None:
        self.close()

    def close(self) -> None:
        if self.is_active:
            self.dismiss()


class Reader(Dialog):
    BINDINGS = [
        key("down,j", "rows(1)", "scroll", "Scroll down; ↑ or k scrolls up", shown="↑↓"),
        alias("up,k", "rows(-1)"),
        alias("home", "rows(-1000000)"),
        alias("end", "rows(1000000)"),
        key("v", "reveal", "reveal", "Reveal or mask secrets"),
        alias("q", "close"),
        alias("enter", "enter"),
    ]
    HINTS = ("rows(1)", "reveal", "close")

    def action_rows(self, rows: int) -> None:
        self.prose.scroll_rows(rows)

    def action_reveal(self) -> None:
        self.prose.toggle_secrets()

    async def action_enter(self) -> None:
        self.close()


class Confirm(Reader):
    """Takes `y`, not Enter, so that a habit does not answer it."""

    BINDINGS = [key("y", "yes", "yes", "Go ahead"), key("n", "close", "no", "Leave it")]
    HINTS = ("yes", "close", "reveal")

    def __init__(self, title: str, paragraphs: Sequence[Para], then: Then) -> None:
        super().__init__(title, paragraphs)
        self._then = then

    async def action_yes(self) -> None:
        self.close()
        await self._then()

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

    def __init__(
        self, title: str, options: Sequence[tuple[str, str, Then]], about: Sequence[Para] = ()
    ) -> None:
        """An option is its name, a few words on it, and what choosing it does."""
        super().__init__(title, about)
        self._actions = [action for _, _, action in options]
        self.rows = Rows(1, lambda: None)
        self.rows.styles.height = len(options)
        self.rows.items = [
            PlainItem(number, Line([Span(f"{number} ", "key"), Span(name)], [Span(remark, "muted")]))
            for number, (name, remark, _) in enumerate(options, 1)
        ]

    def controls(self) -> Iterable[Widget]:
        yield self.rows

    def action_move(self, rows: int) -> None:
        self.rows.select(self.rows.cursor + rows)

    async def action_pick(self, index: int | None = None) -> None:
        index = self.rows.cursor if index is None else index
        if index < len(self._actions):
            self.close()
            await self._actions[index]()
