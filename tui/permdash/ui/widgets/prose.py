"""Wrapped paragraphs that scroll, and can be selected with the mouse."""

from collections.abc import Iterator, Sequence
from itertools import islice

from rich.cells import cell_len
from rich.style import Style
from textual.geometry import Size
from textual.selection import Selection
from textual.strip import Strip

from permdash.ui.widgets.canvas import Canvas, DrawnRow
from permdash.ui.widgets.markup import Line, Para, Span
from permdash.ui.widgets.typesetting import fit, is_too_long_to_show, wrap


class Prose(Canvas):
    ALLOW_SELECT = True

    def __init__(self, paragraphs: Sequence[Para] = (), *, more: str = "…", classes: str = "") -> None:
        super().__init__(classes=classes)
        self.paragraphs = paragraphs
        self.revealed = False
        self.more = more
        self._top = 0
        self._read_to: int | None = 0
        """The rows before this one have all been in view. None once every row has."""
        self._wrapped_at = 0
        self._rows: list[list[Span]] = []
        self._unwrapped: Iterator[list[Span]] = iter(())

    def show(self, paragraphs: Sequence[Para], *, anew: bool = True) -> None:
        """`anew` means another subject, shown from the top and masked."""
        if anew:
            self._top, self.revealed = 0, False
        elif paragraphs == self.paragraphs:
            return
        if self.is_attached and self.text_selection:
            self.screen.clear_selection()
        self.paragraphs, self._wrapped_at, self._read_to = paragraphs, 0, 0
        self.redraw(layout=self.styles.is_auto_height)

    def toggle_secrets(self) -> None:
        self.revealed, self._wrapped_at = not self.revealed, 0
        self.redraw(layout=self.styles.is_auto_height)

    def has_in_view(self, paragraphs: Sequence[Para]) -> bool:
        """Whether these, as the first paragraphs, are on screen to their last row."""
        width, height = self.size
        if self._top or is_too_long_to_show(paragraphs):
            return False
        return len(list(islice(wrap(paragraphs, width), height))) < height

    def prepare(self, paragraphs: Sequence[Para]) -> None:
        """Wraps what may be shown next, so that the key for it has less to do."""
        width, height = self.size
        list(islice(wrap(paragraphs, width), height + 1))

    def show_unread(self) -> bool:
        """Scrolls to the first row that has not been in view. False if there is none."""
        self.drawn_rows()
        if self._read_to is None:
            return False
        self._top = self._read_to
        self.redraw()
        return True

    def scroll_rows(self, rows: int) -> None:
        self._top = max(0, self._top + rows)
        self.redraw()

    def scroll_pages(self, pages: int) -> None:
        self.scroll_rows(pages * max(1, self.size.height - 2))

    def _first_rows(self, wanted: int, width: int) -> list[list[Span]]:
        if width != self._wrapped_at:
            self._wrapped_at, self._rows = width, []
            self._read_to = self._read_to and 0
            self._unwrapped = wrap(self.paragraphs, width, self.revealed)
        self._rows += islice(self._unwrapped, max(0, wanted - len(self._rows)))
        return self._rows

    def get_content_height(self, container: Size, viewport: Size, width: int) -> int:
        return len(self._first_rows(viewport.height, width))

    def draw(self, width: int, height: int) -> Sequence[DrawnRow]:
        rows = self._first_rows(self._top + height + 1, width)
        self._top = max(0, min(self._top, len(rows) - height))
        shown = rows[self._top : self._top + height]
        has_more = len(rows) > self._top + height
        if self._read_to is not None and self._top <= self._read_to and height:
            self._read_to = max(self._read_to, self._top + max(1, height - 1)) if has_more else None
        if has_more and height > 1:
            shown[-1] = fit(Line((), [Span(self.more, "muted")]), width)
        return list(map(DrawnRow, shown))

    def render_line(self, y: int) -> Strip:
        strip = super().render_line(y)
        if self.text_selection and (span := self.text_selection.get_span(y)):
            start, end = (cell_len(strip.text if at < 0 else strip.text[:at]) for at in span)
            marked = strip.crop(start, end).apply_style(Style(reverse=True))
            strip = Strip.join([strip.crop(0, start), marked, strip.crop(end)])
        return strip.apply_offsets(0, y)

    def get_selection(self, selection: Selection) -> tuple[str, str]:
        text = selection.extract(
            "\n".join("".join(span.text for span in row.spans) for row in self.drawn_rows())
        )
        return "\n".join(line.rstrip() for line in text.split("\n")), "\n"

    def on_mouse_scroll_down(self) -> None:
        self.scroll_rows(2)

    def on_mouse_scroll_up(self) -> None:
        self.scroll_rows(-2)
