"""A list with a detail beside or below it: the shape of every tab and page."""

from collections.abc import Hashable, Sequence
from typing import TYPE_CHECKING, ClassVar, cast

from textual.app import ComposeResult
from textual.containers import Horizontal
from textual.message import Message
from textual.widget import Widget

from permdash.ui.frame.screen import PaneScreen
from permdash.ui.part import Part
from permdash.ui.widgets.header import TabName
from permdash.ui.widgets.keys import Refusal, alias, key
from permdash.ui.widgets.markup import Para, Span, para
from permdash.ui.widgets.prose import Prose
from permdash.ui.widgets.rows import Item, Rows, SomeItem, containing

if TYPE_CHECKING:
    from permdash.ui.widgets.field import Field


class Browser(Widget, Part):
    BINDINGS = [
        key("down,j", "move(1)", "move", "Next row; ↑ or k for the one before", shown="↓ j"),
        alias("up,k", "move(-1)"),
        key("pagedown", "page(1)", "page", "Next page; also pageup, home and end"),
        alias("pageup", "page(-1)"),
        alias("home", "jump(0)"),
        alias("end", "jump(-1)"),
        key("enter", "open", "open", "Show the whole item"),
        key("right_square_bracket", "scroll_detail(1)", "scroll", "Scroll the detail down; [ scrolls it up"),
        alias("left_square_bracket", "scroll_detail(-1)"),
        key("slash", "find", "find", "Find; esc clears it"),
        key("y", "copy", "copy", "Copy the item"),
        key("v", "reveal", "reveal", "Reveal or mask the item's secrets"),
    ]
    ROW_HEIGHT: ClassVar[int] = 1
    HINTS: ClassVar[tuple[str, ...]] = ("open", "find", "copy")

    class Changed(Message):
        """The status or the hints may be different now."""

    def __init__(self, name: TabName) -> None:
        super().__init__()
        self.tab_name = name
        self.rows = Rows(self.ROW_HEIGHT, self.steered)
        self.prose = Prose(classes="detail")
        self.wanted = ""
        self._finder: Field | None = None
        self._detailed: Hashable = None
        self._hinted: Sequence[str] = ()

    def compose(self) -> ComposeResult:
        yield self.rows
        yield self.prose

    def items(self) -> Sequence[Item]:
        """The rows that match `wanted`."""
        raise NotImplementedError

    def placeholder(self) -> list[Para]:
        """What will appear in the empty list, and how."""
        return []

    def nothing_found(self) -> list[Para]:
        return [para(f"Nothing matches “{self.wanted}”."), para("esc clears the search.", "muted")]

    def status(self) -> Sequence[Span]:
        return ()

    def hints(self) -> Sequence[str]:
        """The actions for the footer that apply to the selection, the most useful first."""
        return self.HINTS

    def matching(self, items: Sequence[SomeItem]) -> Sequence[SomeItem]:
        return containing(items, self.wanted)

    def reload(self, *, select: Hashable = None, from_top: bool = False) -> None:
        current = self.rows.selected
        items = self.items()
        if not items:
            self.rows.placeholder = self.nothing_found() if self.wanted else self.placeholder()
        self.prose.display = bool(items)
        self.rows.show(items, select or (current.key if current and not from_top else None))
        self.selection_moved()
        self.post_message(self.Changed())

    def settings_changed(self) -> None:
        self.reload()

    async def opened(self) -> None:
        """Awaited before the next key is read."""

    def steered(self) -> None:
        """The person has moved the selection."""
        self.selection_moved()

    def selection_moved(self) -> None:
        item = self.rows.selected
        subject = item.key if item else None
        self.prose.more = "enter for more" if item and item.ENTER_SHOWS_IT else "] for more"
        self.prose.show(item.detail() if item else [], anew=subject != self._detailed)
        self._detailed = subject
        if (hints := self.hints()) != self._hinted:
            self._hinted = hints
            cast("PaneScreen[None]", self.screen).footer.redraw()

    def chosen(self, kind: type[SomeItem], otherwise: str = "That does not apply to this row.") -> SomeItem:
        if not isinstance(self.rows.selected, kind):
            raise Refusal(otherwise if self.rows.selected else "The list is empty.")
        return self.rows.selected

    def action_move(self, rows: int) -> None:
        self.rows.move(rows)

    def action_page(self, pages: int) -> None:
        self.action_move(pages * self.rows.page)

    def action_jump(self, index: int) -> None:
        self.rows.select(index % max(1, len(self.rows.items)))

    def action_scroll_detail(self, pages: int) -> None:
        self.prose.scroll_pages(pages)

    async def action_open(self) -> None:
        from permdash.ui.frame.dialogs import Reader

        await self.pane.push_screen(Reader(self.tab_name.full, self.chosen(Item).whole()))

    async def action_copy(self) -> None:
        self.pane.say(await self.pane.copy(self.chosen(Item).text))

    def action_reveal(self) -> None:
        self.prose.toggle_secrets()
        self.pane.say("Secrets are shown until the selection moves." if self.prose.revealed else "Masked.")

    async def action_find(self) -> None:
        from permdash.ui.widgets.field import Field

        if not self._finder:
            self._finder = Field("", self._find, entered=self._leave_finder)
            await self.mount(Horizontal(Prose([para("Find", "key")]), self._finder, classes="finder"))
        self.query_one(".finder").display = True
        self.screen.set_focus(self._finder)

    def _find(self) -> None:
        if self._finder:
            self.wanted = self._finder.value
            self.reload(from_top=True)

    def _leave_finder(self) -> None:
        self.screen.set_focus(self.rows)

    def step_back(self) -> bool:
        """What Esc does here; False if there is nothing to take back."""
        if not self._finder or not self.query_one(".finder").display:
            return False
        # Hidden, not removed: Textual crashes if it draws a removed field behind a dialog.
        self.query_one(".finder").display = False
        self.wanted = ""
        self._finder.clear_quietly()
        self.screen.set_focus(self.rows)
        self.reload()
        return True
