"""The widget that all others draw on: rows of spans, in the theme's colours."""

from collections.abc import Iterable
from dataclasses import dataclass
from itertools import zip_longest

from rich.segment import Segment
from rich.style import Style
from textual import events
from textual.geometry import Region
from textual.markup import parse_style
from textual.message import Message
from textual.strip import Strip
from textual.widget import Widget

from permdash.ui.widgets.markup import Role, Span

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
    "marked": "bold $text-primary",
    "gone": "strike $muted",
    "active": "bold underline $text-primary",
}


class Canvas(Widget):
    """Draws rows of spans, and only those in view."""

    ALLOW_SELECT = False

    @dataclass
    class Clicked(Message):
        action: str

    def __init__(self, *, classes: str | None = None) -> None:
        super().__init__(classes=classes)
        self._strips: list[Strip] | None = None
        self._outdated = False
        self._drawn_for: object = None
        self._width = 0
        self._role_styles: dict[tuple[Role, bool], Style] = {}
        self._targets: list[tuple[Region, str]] = []

    def draw(self, width: int, height: int) -> Iterable[Strip]:
        raise NotImplementedError

    def redraw(self, *, layout: bool = False) -> None:
        """Once the current message is handled, repaints the rows that have changed."""
        if layout or self._strips is None:
            self._strips = None
            self.refresh(layout=layout)
        elif not self._outdated:
            self._outdated = True
            self.call_next(self._repaint_changes)

    def on_resize(self) -> None:
        # Textual keeps its cached rows if only the height has changed.
        self.refresh()

    def _repaint_changes(self) -> None:
        before, self._strips, self._outdated = self._strips or [], None, False
        if not self.size:
            # Textual would show the rows that it cached before the widget was hidden.
            self.refresh()
            return
        rows = enumerate(zip_longest(before, self._current_strips()))
        if changed := [Region(0, y, self.size.width, 1) for y, (old, new) in rows if old != new]:
            self.refresh(*changed)

    def _current_strips(self) -> list[Strip]:
        conditions = (self.size, self.visual_style, self.app.theme)
        if conditions != self._drawn_for:
            self._drawn_for, self._strips, self._role_styles = conditions, None, {}
            self._width = self.size.width
        if self._strips is None:
            self._targets = []
            self._strips = list(self.draw(*self.size)) if self._width > 3 else []
        return self._strips

    def render_lines(self, crop: Region) -> list[Strip]:
        self._current_strips()
        return super().render_lines(crop)

    def render_line(self, y: int) -> Strip:
        return self._strips[y] if self._strips and y < len(self._strips) else self.strip([])

    def strip(self, spans: Iterable[Span], *, selected: bool = False) -> Strip:
        """`spans` must come from `wrap` or `fit`, or be the pane's own words."""
        segments = [Segment(text, self._role_style(role, selected)) for text, role, _, _ in spans if text]
        return Strip(segments).adjust_cell_length(self._width, self._role_style("plain", selected))

    def _role_style(self, role: Role, selected: bool) -> Style:
        if (role, selected) not in self._role_styles:
            variables = self.app.theme_variables
            ansi = self.app.current_theme.ansi
            text = _ROLES[role].replace("$muted", "dim" if ansi else "$foreground 68%")
            style = self.visual_style
            if selected:
                style += parse_style("bold" if ansi else "on $foreground 14%", variables)
            self._role_styles[role, selected] = (style + parse_style(text, variables)).rich_style
        return self._role_styles[role, selected]

    def clickable(self, region: Region, action: str) -> None:
        """Call it while drawing."""
        self._targets.append((region, action))

    def on_click(self, event: events.Click) -> None:
        if point := event.get_content_offset(self):
            for region, action in self._targets:
                if region.contains_point(point):
                    self.app.post_message(self.Clicked(action))
