"""A list that draws only the rows in view, however many there are."""

from collections.abc import Callable, Hashable, Sequence

from textual import events

from permdash.ui.widgets.canvas import Canvas, DrawnRow
from permdash.ui.widgets.markup import Line, Para, Span
from permdash.ui.widgets.typesetting import fit, scrollbar, wrap


class Item:
    """A row, with what the detail says of it."""

    ENTER_SHOWS_IT = True
    """False where Enter does something else."""
    key: Hashable
    """What keeps it selected when the list is rebuilt."""
    text: str
    """What `/` searches and `y` copies."""

    def lines(self) -> Sequence[Line]:
        raise NotImplementedError

    def detail(self) -> list[Para]:
        raise NotImplementedError


class PlainItem(Item):
    """An item that is cheap enough to lay out in advance."""

    def __init__(self, key: Hashable, line: Line, detail: Sequence[Para] = ()) -> None:
        self.key, self._line, self._detail = key, line, detail
        self.text = "".join(span.text for span in line.left).strip()

    def lines(self) -> Sequence[Line]:
        return [self._line]

    def detail(self) -> list[Para]:
        return list(self._detail)


class Rows(Canvas, can_focus=True):
    def __init__(self, row_height: int, moved: Callable[[], None]) -> None:
        super().__init__()
        self.items: Sequence[Item] = ()
        self.cursor = 0
        self.placeholder: Sequence[Para] = ()
        self._row_height = row_height
        self._moved = moved
        self.top = 0
        self._pinned = True
        """The selection is kept in view, until the mouse scrolls away from it."""
        self._last_height = 0
        """The height when last drawn, since a hidden list's size is zero."""

    @property
    def selected(self) -> Item | None:
        return self.items[self.cursor] if self.items else None

    @property
    def page(self) -> int:
        return max(1, (self.size.height or self._last_height) // self._row_height)

    @property
    def in_view(self) -> Sequence[Item]:
        if self._pinned:
            self.top = max(min(self.top, self.cursor), self.cursor - self.page + 1)
        self.top = max(0, min(self.top, len(self.items) - self.page))
        return self.items[self.top : self.top + self.page]

    def show(self, items: Sequence[Item], keep: Hashable) -> None:
        """The item with the key `keep` is selected; if it is gone, whatever now stands in its place."""
        place = min(self.cursor, max(0, len(items) - 1))
        found = next((index for index, item in enumerate(items) if item.key == keep), place) if keep else 0
        # Rows that arrive above push nothing out of view, unless the top of the list is showing.
        self.top += found - self.cursor if self.top else 0
        self.items, self.cursor = items, found
        self._pinned |= not keep
        self.redraw()

    def show_from_top(self, keep: Hashable) -> None:
        self.top, self._pinned = 0, True
        self.show(self.items, keep)

    def select(self, index: int) -> None:
        self.cursor = max(0, min(index, len(self.items) - 1))
        self._pinned = True
        self.redraw()
        self._moved()

    def move(self, rows: int) -> None:
        self.select(self.cursor + rows)

    def draw(self, width: int, height: int) -> Sequence[DrawnRow]:
        self._last_height = height
        if not self.items:
            return [DrawnRow([Span(" "), *row]) for row in ([], *wrap(self.placeholder, width - 2))]
        drawn: list[DrawnRow] = []
        items = self.in_view
        bar = scrollbar(self.top * self._row_height, len(self.items) * self._row_height, height)
        for index, item in enumerate(items, self.top):
            selected = index == self.cursor
            for line in item.lines()[:height]:
                spans = [Span("▌" if selected else " ", "accent"), *fit(line, width - 2), bar[len(drawn)]]
                drawn.append(DrawnRow(spans, selected))
        return drawn

    def prepare_next(self) -> None:
        """Fits the row below those in view, so that the key that scrolls to it has less to do."""
        for item in self.items[self.top + self.page : self.top + self.page + 1]:
            for line in item.lines():
                fit(line, self._width - 2)

    def _set_top(self, top: int) -> None:
        self.top, self._pinned = top, False
        self.redraw()
        self._moved()

    def on_mouse_down(self, event: events.MouseDown) -> None:
        if event.x == self.size.width - 1 and len(self.items) > self.page:
            self.capture_mouse()
            self.on_mouse_move(event)
        elif (index := self.top + event.y // self._row_height) < len(self.items):
            self.select(index)

    def on_mouse_move(self, event: events.MouseEvent) -> None:
        if self.app.mouse_captured is self:
            self._set_top(round((len(self.items) - self.page) * event.y / max(1, self.size.height - 1)))

    def on_mouse_up(self) -> None:
        self.release_mouse()

    def on_mouse_scroll_down(self) -> None:
        self._set_top(self.top + 1)

    def on_mouse_scroll_up(self) -> None:
        self._set_top(self.top - 1)
