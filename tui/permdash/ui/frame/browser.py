"""A list with a detail beside or below it: the shape of every tab and page."""

import asyncio
from collections.abc import Hashable, Sequence
from typing import TYPE_CHECKING, ClassVar, Generic, TypeVar, cast

from textual import getters, work
from textual.app import ComposeResult
from textual.containers import Horizontal
from textual.message import Message
from textual.widget import Widget

from permdash.ui.frame.base_app import BaseApp
from permdash.ui.frame.dialogs import TextDialog
from permdash.ui.frame.screen import PaneScreen
from permdash.ui.messages import Announcement, SettingsChanged
from permdash.ui.widgets.header import TabName
from permdash.ui.widgets.keys import Refusal, alias, key
from permdash.ui.widgets.markup import GAP, Para, Span, para
from permdash.ui.widgets.prose import Prose
from permdash.ui.widgets.rows import Item, Rows

if TYPE_CHECKING:
    from permdash.ui.widgets.field import Field

TALL = 22
"""From this many rows on, a screen has room for blank ones."""
Loaded = TypeVar("Loaded")
SomeItem = TypeVar("SomeItem", bound=Item)


class Browser(Widget, Generic[Loaded]):
    """`load` reads in a thread, and `items` turns what it read into the rows that match the search."""

    app = getters.app(BaseApp)
    BINDINGS = [
        key("down,j", "move(1)", "move", "Next row; ↑ or k for the one before", shown="↓ j"),
        alias("up,k", "move(-1)"),
        key("pagedown", "page(1)", "page", "Next page; also pgup, home and end", shown="pgdn"),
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
    STATUS: ClassVar[str] = ""
    PLACEHOLDER: ClassVar[Sequence[Para]] = ()
    RELOADS_ON: ClassVar[type[Announcement]] = SettingsChanged

    class Changed(Message):
        """The status or the hints may be different now."""

    def __init__(self, name: TabName) -> None:
        super().__init__()
        self.services = self.app.services
        self.tab_name = name
        self.rows = Rows(self.ROW_HEIGHT, self.moved_by_user)
        self.rows.placeholder = [para("Looking…", "muted")]
        self.prose = Prose(classes="detail")
        self.search = ""
        self.loaded: Loaded | None = None
        self.is_current = asyncio.Event()
        """Clear while the rows are known to be outdated; keys then wait."""
        self._loading = self._load_again = self._from_top = False
        self._finder: Field | None = None
        self._detailed: Hashable = None
        self._hinted: Sequence[str] = ()

    def compose(self) -> ComposeResult:
        yield self.rows
        yield self.prose

    def load(self) -> Loaded:
        raise NotImplementedError

    def items(self, loaded: Loaded) -> Sequence[Item]:
        return self.matching(cast(Sequence[Item], loaded))

    def detail_of(self, item: Item) -> list[Para]:
        return item.detail()

    def placeholder(self) -> Sequence[Para]:
        """What will appear in the empty list, and how."""
        return self.PLACEHOLDER

    def nothing_found(self) -> list[Para]:
        return [para(f"Nothing matches “{self.search}”."), para("esc clears the search.", "muted")]

    def status(self) -> Sequence[Span]:
        return [Span(self.STATUS, "muted")]

    def hints(self) -> Sequence[str]:
        """The actions for the footer that apply to the selection, the most useful first."""
        return [each for each in self.HINTS if self.rows.selected or each not in ("open", "copy", "find")]

    def matching(self, items: Sequence[SomeItem]) -> Sequence[SomeItem]:
        """The items that hold every word of the search."""
        for word in self.search.casefold().split():
            items = [item for item in items if word in item.text.casefold()]
        return items

    def announced(self, news: Announcement) -> None:
        if isinstance(news, self.RELOADS_ON):
            self.reload()

    def reload(self, *, from_top: bool = False) -> None:
        """Loads anew, and holds keys back until the new rows show."""
        self.is_current.clear()
        self._from_top |= from_top
        self._loading = True
        self._load()

    def reload_quietly(self, *, from_top: bool = False) -> None:
        """For news from outside: keys go on, and a load under way may finish first."""
        self._from_top |= from_top
        self._load_again = self._loading
        if not self._loading:
            self._loading = True
            self._load()

    @work(exclusive=True, group="load")
    async def _load(self) -> None:
        self._load_again = False
        with self.app.explaining_refusals():
            self.loaded = await asyncio.to_thread(self.load)
            self.show_items(from_top=self._from_top)
        self._loading = self._from_top = False
        self.is_current.set()
        if self._load_again:
            self.reload_quietly()

    async def until_current(self) -> None:
        if not self.is_current.is_set():
            try:
                await self.app.wait("Reading the list", self.is_current.wait())
            finally:
                self.is_current.set()

    def show_items(self, *, select: Hashable = None, from_top: bool = False) -> None:
        if self.loaded is None or not self.is_attached:
            return
        current, items = self.rows.selected, self.items(self.loaded)
        if not items:
            self.rows.placeholder = self.nothing_found() if self.search else self.placeholder()
        self.prose.display = bool(items)
        # A short list leaves its room to the detail.
        height = len(items) * self.ROW_HEIGHT
        self.rows.styles.max_height = height if 0 < height < self.app.size.height else None
        self.rows.show(items, select or (current.key if current and not from_top else None))
        self.show_detail()
        self.post_message(self.Changed())

    def moved_by_user(self) -> None:
        """The person has moved the selection or scrolled."""
        self.show_detail()

    def show_detail(self) -> None:
        item = self.rows.selected
        subject = item.key if item else None
        self.prose.more = "enter for more" if item and item.ENTER_SHOWS_IT else "] for more"
        detail = self.detail_of(item) if item else []
        if self.app.size.height < TALL:
            detail = [paragraph for paragraph in detail if paragraph is not GAP]
        self.prose.show(detail, anew=subject != self._detailed)
        self._detailed = subject
        if self.loaded is not None and (hints := self.hints()) != self._hinted:
            self._hinted = hints
            cast(PaneScreen, self.screen).footer.redraw()

    def chosen(self, kind: type[SomeItem], otherwise: str = "That does not apply to this row.") -> SomeItem:
        if not isinstance(self.rows.selected, kind):
            raise Refusal(otherwise if self.rows.selected else "The list is empty.")
        return self.rows.selected

    def action_move(self, rows: int) -> None:
        self.rows.move(rows)

    def action_page(self, pages: int) -> None:
        self.action_move(pages * self.rows.page)

    async def action_jump(self, index: int) -> None:
        self.rows.select(index % max(1, len(self.rows.items)))

    def action_scroll_detail(self, pages: int) -> None:
        self.prose.scroll_pages(pages)

    async def action_open(self) -> None:
        await self.app.push_screen(TextDialog(self.tab_name.full, self.detail_of(self.chosen(Item))))

    async def action_copy(self) -> None:
        self.app.say(await self.app.copy(self.chosen(Item).text))

    def action_reveal(self) -> None:
        self.prose.toggle_secrets()
        self.app.say("Secrets are shown until the selection moves." if self.prose.revealed else "Masked.")

    async def action_find(self) -> None:
        from permdash.ui.widgets.field import Field

        if not self._finder:
            self._finder = Field("", self._find, entered=lambda: self.screen.set_focus(self.rows))
            await self.mount(Horizontal(Prose([para("Find", "key")]), self._finder, classes="finder"))
        self.query_one(".finder").display = True
        self.screen.set_focus(self._finder)

    def _find(self) -> None:
        if self._finder:
            self.search = self._finder.value
            self.search_changed(from_top=True)

    def search_changed(self, *, from_top: bool) -> None:
        self.show_items(from_top=from_top)

    def step_back(self) -> bool:
        """Esc: closes the search, or whatever else narrows the list. False if nothing does."""
        if not self._finder or not self.query_one(".finder").display:
            return False
        # Hidden, not removed: Textual crashes if it draws a removed field behind a dialog.
        self.query_one(".finder").display = False
        self.search = ""
        self._finder.clear_quietly()
        self.screen.set_focus(self.rows)
        self.search_changed(from_top=False)
        return True
