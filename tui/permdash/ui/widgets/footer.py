"""The bottom of every screen: what just happened, and the keys that matter here."""

from collections.abc import Callable, Sequence

from textual.binding import Binding
from textual.geometry import Region, Size

from permdash.ui.widgets.canvas import Canvas, DrawnRow
from permdash.ui.widgets.keys import key_name
from permdash.ui.widgets.markup import Para, Span
from permdash.ui.widgets.typesetting import width_of, wrap


class Footer(Canvas):
    def __init__(self, hints: Callable[[], Sequence[Binding]], *, rows: int = 1) -> None:
        """Hints that do not fit in `rows` are dropped from the end, but for the last."""
        super().__init__()
        self._hints = hints
        self._most_rows = rows
        self._notice: Para | None = None

    def announce(self, notice: Para | None) -> None:
        if notice != self._notice:
            self._notice = notice
            self.redraw(layout=True)

    def _hint_rows(self, width: int) -> list[list[Binding]]:
        hints = [(hint, width_of(_spans(hint))) for hint in self._hints()]
        while True:
            rows: list[list[Binding]] = [[]]
            used = 0
            for hint, cells in hints:
                if used + cells > width + 2:
                    rows.append([])
                    used = 0
                rows[-1].append(hint)
                used += cells
            if len(rows) <= self._most_rows or len(hints) < 2:
                return rows
            del hints[-2]

    def _notice_rows(self, width: int) -> list[list[Span]]:
        return list(wrap([self._notice], width))[: self.app.size.height // 2] if self._notice else []

    def get_content_height(self, container: Size, viewport: Size, width: int) -> int:
        return len(self._notice_rows(width)) + len(self._hint_rows(width))

    def draw(self, width: int, height: int) -> Sequence[DrawnRow]:
        rows = self._notice_rows(width)
        for hints in self._hint_rows(width):
            row: list[Span] = []
            for hint in hints:
                region = Region(width_of(row), len(rows), width_of(_spans(hint)), 1)
                self.clickable(region, hint.action)
                row += _spans(hint)
            rows.append(row)
        return list(map(DrawnRow, rows))


def _spans(hint: Binding) -> list[Span]:
    return [Span(key_name(hint), "key"), Span(f" {hint.description}  ", "muted")]
