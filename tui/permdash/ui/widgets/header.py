"""The top of a page: its tabs, and a line of status."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from rich.cells import cell_len
from textual.geometry import Region

from permdash.ui.widgets.canvas import Canvas, DrawnRow
from permdash.ui.widgets.markup import Line, Span
from permdash.ui.widgets.typesetting import fit, width_of


class TabName(NamedTuple):
    id: str
    full: str
    short: str
    badge: str = ""


class Heading(NamedTuple):
    tabs: Sequence[TabName]
    current: int
    waiting: int
    status: Line


class Header(Canvas):
    def __init__(self, heading: Callable[[], Heading]) -> None:
        super().__init__()
        self._heading = heading

    def draw(self, width: int, height: int) -> Sequence[DrawnRow]:
        tabs, current, waiting, status = self._heading()
        for short, gap in ((False, "   "), (False, "  "), (True, "  "), (True, " ")):
            labels = [_label(tab, short, index == current) for index, tab in enumerate(tabs)]
            if sum(width_of(label) + len(gap) for label in labels) - len(gap) <= width:
                break
        row: list[Span] = []
        for index, label in enumerate(labels):
            row += [Span(gap)] if index else []
            self.clickable(Region(width_of(row), 0, width_of(label), 1), f"tab({index})")
            row += label
        taken = width_of(status.right)
        self.clickable(Region(width - taken, 1, taken, 1), "app.tool('checks')")
        return [DrawnRow(fit(Line(row), width)), DrawnRow(fit(_status_line(waiting, status, width), width))]


def _status_line(waiting: int, status: Line, width: int) -> Line:
    """With the count of waiting prompts in front. It loses its word before the first fact is cut."""
    left = [span._replace(shorten=span.shorten or _whole_facts) for span in status.left]
    if waiting:
        said, first_fact = f"▲ {waiting} waiting", "".join(span.text for span in left).partition(" · ")[0]
        if cell_len(f"{said} · {first_fact} ") + width_of(status.right) > width:
            said = f"▲ {waiting}"
        left = [Span(said, "warning"), Span(" · ", "muted"), *left]
    return Line(left, status.right)


def _whole_facts(text: str, width: int) -> str:
    """Leaves out the last facts of a status, in place of cutting one."""
    while cell_len(text) > width and " · " in text:
        text = text.rpartition(" · ")[0]
    return text


def _label(tab: TabName, short: bool, current: bool) -> list[Span]:
    name = Span(tab.short if short else tab.full, "active" if current else "muted")
    return [name, Span(f" {tab.badge}", "key")] if tab.badge else [name]
