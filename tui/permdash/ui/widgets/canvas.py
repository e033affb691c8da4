"""The one place where text reaches the screen: masked, made visible, cut or wrapped."""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import lru_cache
from typing import Self

from rich.cells import cell_len, chop_cells
from rich.segment import Segment
from rich.style import Style
from textual import events
from textual.geometry import Region
from textual.markup import parse_style
from textual.strip import Strip
from textual.widget import Widget

from permdash.text import safe
from permdash.ui.markup import Line, Para, Role, Span

MAX_SHOWN = 100_000
_ROLES: dict[Role, str] = {
    "plain": "",
    "strong": "bold",
    "muted": "$muted",
    "accent": "$text-primary",
    "good": "$text-success",
    "warning": "$text-warning",
    "bad": "$text-error",
    "key": "bold $text-accent",
    "code": "$text-primary",
    "gone": "strike $muted",
    "active": "bold underline $text-primary",
}


@lru_cache(maxsize=512)
def _shown(text: str, reveal: bool) -> str:
    return safe(text, reveal=reveal)


def _clipped(text: str, limit: int) -> str:
    """Cut between words, because half a secret would not be recognised and masked."""
    if len(text) <= limit:
        return text
    return text[:limit].rstrip("abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-")


def wrap(paragraphs: Iterable[Para], width: int, reveal: bool = False) -> Iterator[list[Span]]:
    """Screen rows of safe spans, made as they are asked for."""
    for paragraph in paragraphs:
        label = paragraph.label or Span("")
        indent = Span(" " * cell_len(label.text))
        for number, row in enumerate(_rows(paragraph.spans, max(2, width - len(indent.text)), reveal)):
            yield [indent if number else Span(safe(label.text), label.role), *row]


def _rows(spans: Sequence[Span], width: int, reveal: bool) -> Iterator[list[Span]]:
    row: list[Span] = []
    used = 0
    for raw, role, masked in spans:
        text = raw if reveal or masked is None else masked
        kept = _clipped(text, MAX_SHOWN)
        rest = f" … {len(text) - len(kept):,} more characters" if len(kept) < len(text) else ""
        for found in re.finditer(r"\n|[!-~]+ ?|[^\n]", _shown(kept, reveal) + rest):
            word = found[0]
            # A word too long for any row, such as a URL, fills the rows that it crosses.
            for piece in word if cell_len(word) > width + 1 else (word,):
                if piece == "\n" or used + cell_len(piece.rstrip(" ") or piece) > width:
                    yield row
                    row, used = [], 0
                if piece != "\n":
                    used += cell_len(piece)
                    if row and row[-1].role == role:
                        piece = row.pop().text + piece
                    row.append(Span(piece, role))
    yield row


def fit(line: Line, width: int) -> list[Span]:
    """Safe spans exactly `width` cells wide."""
    right = _cut(line.right, width * 3 // 5 if line.left else width)
    room = width - width_of(right)
    left = _cut(line.left, room - bool(right))
    return [*left, Span(" " * (room - width_of(left))), *right]


def width_of(spans: Iterable[Span]) -> int:
    return sum(cell_len(span.text) for span in spans)


def _cut(spans: Sequence[Span], width: int) -> list[Span]:
    shown = [Span(_shown(_clipped(text, 2000), False).replace("\n", "↵"), role) for text, role, _ in spans]
    if width_of(shown) <= width:
        return shown
    kept: list[Span] = []
    for text, role, _ in shown:
        if cell_len(text) >= width:
            head = chop_cells(text[: width + 1], width - 1)[0] if width > 2 else ""
            return [*kept, Span(head + "…", role)] if width > 0 else kept
        kept.append(Span(text, role))
        width -= cell_len(text)
    return kept


class Canvas(Widget):
    """Draws rows of spans, and only those in view."""

    ALLOW_SELECT = False

    def __init__(self, *, classes: str | None = None) -> None:
        super().__init__(classes=classes)
        self._strips: list[Strip] | None = None
        self._drawn_for: object = None
        self._role_styles: dict[tuple[Role, bool], Style] = {}
        self._targets: list[tuple[Region, Callable[[], object]]] = []

    def draw(self, width: int, height: int) -> Iterable[Strip]:
        raise NotImplementedError

    def redraw(self, *, layout: bool = False) -> Self:
        self._strips = None
        return self.refresh(layout=layout)

    def render_lines(self, crop: Region) -> list[Strip]:
        conditions = (self.size, self.visual_style, self.app.theme)
        if conditions != self._drawn_for:
            self._drawn_for, self._strips, self._role_styles = conditions, None, {}
        if self._strips is None:
            self._targets = []
            self._strips = list(self.draw(*self.size)) if self.size.width > 3 else []
        return super().render_lines(crop)

    def render_line(self, y: int) -> Strip:
        return self._strips[y] if self._strips and y < len(self._strips) else self.strip([])

    def strip(self, spans: Iterable[Span], *, selected: bool = False) -> Strip:
        """`spans` must come from `wrap` or `fit`, or be the pane's own words."""
        segments = [Segment(text, self._role_style(role, selected)) for text, role, _ in spans if text]
        return Strip(segments).adjust_cell_length(self.size.width, self._role_style("plain", selected))

    def _role_style(self, role: Role, selected: bool) -> Style:
        if (role, selected) not in self._role_styles:
            variables = self.app.theme_variables
            ansi = self.app.current_theme.ansi
            text = _ROLES[role].replace("$muted", "dim" if ansi else "$foreground 68%")
            style = self.visual_style
            if selected:
                style += parse_style("bold" if ansi else "on $primary 18%", variables)
            self._role_styles[role, selected] = (style + parse_style(text, variables)).rich_style
        return self._role_styles[role, selected]

    def clickable(self, region: Region, action: Callable[[], object]) -> None:
        """Call it while drawing."""
        self._targets.append((region, action))

    def on_click(self, event: events.Click) -> None:
        if point := event.get_content_offset(self):
            for region, action in self._targets:
                if region.contains_point(point):
                    self.app.call_later(action)


def scrollbar(top: int, total: int, height: int) -> list[Span]:
    """A cell for each row; blank when everything is in view."""
    if total <= height:
        return [Span(" ")] * height
    length = max(1, height * height // total)
    start = round((height - length) * top / (total - height))
    return [Span("▐" if start <= row < start + length else " ", "muted") for row in range(height)]
