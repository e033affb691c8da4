"""The widget that all others draw on: rows of spans, in the theme's colours."""

import asyncio
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import zip_longest
from typing import ClassVar, NamedTuple

from rich.cells import cell_len
from rich.segment import Segment
from rich.style import Style
from textual import events, getters
from textual.color import Color
from textual.geometry import Region
from textual.message import Message
from textual.strip import Strip
from textual.style import Style as ThemeStyle
from textual.widget import Widget

from permdash.ui.textual_internals import InternalsApp
from permdash.ui.widgets.markup import Role, Span

# The theme's colour, and the attributes. Parsing these from markup would delay the first paint by a tenth.
_ROLES: dict[Role, tuple[str | None, ThemeStyle]] = {
    "plain": (None, ThemeStyle()),
    "strong": (None, ThemeStyle(bold=True)),
    "muted": (None, ThemeStyle()),
    "accent": ("text-primary", ThemeStyle()),
    "good": ("text-success", ThemeStyle()),
    "warning": ("text-warning", ThemeStyle()),
    "bad": ("text-error", ThemeStyle()),
    "key": ("text-accent", ThemeStyle(bold=True)),
    "code": ("text-primary", ThemeStyle()),
    "marked": ("text-primary", ThemeStyle(bold=True)),
    "gone": (None, ThemeStyle(strike=True)),
    "active": ("text-primary", ThemeStyle(bold=True, underline=True)),
}


class DrawnRow(NamedTuple):
    spans: Sequence[Span] = ()
    """From `wrap` or `fit`, or else the pane's own words."""
    selected: bool = False


class Canvas(Widget):
    """Draws rows of spans, and only those in view.

    Rows that change in place go straight to the terminal: Textual's compositor would triple a key's time.
    """

    app = getters.app(InternalsApp)
    ALLOW_SELECT = False
    _outdated: ClassVar[dict["Canvas", None]] = {}

    @dataclass(eq=False, repr=False)
    class Clicked(Message):
        screen: Widget
        action: str

    def __init__(self, *, classes: str | None = None) -> None:
        super().__init__(classes=classes)
        self._drawn: list[DrawnRow] | None = None
        self._drawn_for: object = None
        self._width = 0
        self._role_styles: dict[tuple[Role, bool], Style] = {}
        self._escapes: dict[tuple[Role, bool], str] = {}
        self._targets: list[tuple[Region, str]] = []

    def draw(self, width: int, height: int) -> Sequence[DrawnRow]:
        raise NotImplementedError

    def redraw(self, *, layout: bool = False) -> None:
        """Once the current message is handled, repaints the rows that have changed."""
        if layout or self._drawn is None:
            self._drawn = None
            self.refresh(layout=layout)
        elif self not in self._outdated:
            self._outdated[self] = None
            asyncio.get_running_loop().call_soon(self.paint_changes, self.app)

    @classmethod
    def paint_changes(cls, app: InternalsApp) -> None:
        """Paints the changed rows of every outdated canvas, in one write."""
        canvases = [each for each in cls._outdated if not each.is_attached or each.screen.app is app]
        for each in canvases:
            del cls._outdated[each]
        if changes := "".join(each._changes() for each in canvases if each.is_attached):
            app.write_to_terminal(changes)

    def on_resize(self) -> None:
        # Textual keeps its cached rows if only the height has changed.
        self.refresh()

    def _changes(self) -> str:
        """What the terminal needs to show the new rows. Where that cannot be told, Textual paints them."""
        before, self._drawn, region = self._drawn, None, self.content_region
        if before is None or not region or self.text_selection or not self.app.can_paint_directly(self):
            self.refresh()
            return ""
        self.app.forget_painted_rows(self)
        pairs = zip_longest(before, self.drawn_rows(), fillvalue=DrawnRow())
        changed = (
            (y, new)
            for y, (old, new) in zip(range(region.y, region.bottom), pairs, strict=False)
            if old != new
        )
        return "".join(f"\x1b[{y + 1};{region.x + 1}H{self._encoded(row)}" for y, row in changed)

    def _encoded(self, row: DrawnRow) -> str:
        room = self._width - cell_len("".join([span.text for span in row.spans]))
        if room < 0:
            return self._rendered(self._strip(row))
        pieces = []
        for text, role, _, _ in (*row.spans, Span(" " * room)):
            if (role, row.selected) not in self._escapes:
                sample = Strip([Segment("{}", self._role_style(role, row.selected))])
                self._escapes[role, row.selected] = self._rendered(sample)
            pieces.append(self._escapes[role, row.selected].format(text) if text else "")
        return "".join(pieces)

    def _rendered(self, strip: Strip) -> str:
        for line_filter in self.get_line_filters():
            strip = strip.apply_filter(line_filter, self.background_colors[1])
        return strip.render(self.app.console)

    def drawn_rows(self) -> list[DrawnRow]:
        conditions = (size := self.size, self.visual_style, self.app.theme)
        if conditions != self._drawn_for:
            self._drawn_for, self._drawn, self._role_styles, self._escapes = conditions, None, {}, {}
            self._width = size.width
        if self._drawn is None:
            self._targets = []
            self._drawn = list(self.draw(*size)) if self._width > 3 else []
        return self._drawn

    def render_lines(self, crop: Region) -> list[Strip]:
        self.drawn_rows()
        return super().render_lines(crop)

    def render_line(self, y: int) -> Strip:
        return self._strip(self._drawn[y] if self._drawn and y < len(self._drawn) else DrawnRow())

    def _strip(self, row: DrawnRow) -> Strip:
        segments = [Segment(span.text, self._role_style(span.role, row.selected)) for span in row.spans]
        return Strip(segments).adjust_cell_length(self._width, self._role_style("plain", row.selected))

    def _role_style(self, role: Role, selected: bool) -> Style:
        if (role, selected) not in self._role_styles:
            variables, ansi = self.app.theme_variables, self.app.current_theme.ansi
            style, (colour, attributes) = self.visual_style, _ROLES[role]
            ink = Color.parse(variables[colour or "foreground"])
            if selected:
                tint = Color.parse(variables["foreground"]).with_alpha(0.14)
                style += ThemeStyle(bold=True) if ansi else ThemeStyle(background=tint)
            if role in ("muted", "gone"):
                style += ThemeStyle(dim=True) if ansi else ThemeStyle(foreground=ink.with_alpha(0.68))
            elif colour:
                style += ThemeStyle(foreground=ink)
            self._role_styles[role, selected] = (style + attributes).rich_style
        return self._role_styles[role, selected]

    def clickable(self, region: Region, action: str) -> None:
        """Makes a click in the region run the action. Each `draw` declares its regions anew."""
        self._targets.append((region, action))

    def on_click(self, event: events.Click) -> None:
        if point := event.get_content_offset(self):
            for region, action in self._targets:
                if region.contains_point(point):
                    self.app.post_message(self.Clicked(self.screen, action))
