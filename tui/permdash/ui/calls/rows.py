"""How a denial, or a call that ran, reads in a list."""

import time
from collections.abc import Sequence
from functools import cached_property, lru_cache
from typing import TYPE_CHECKING

from rich.cells import cell_len

from permdash.claude.calls import SHELL_TOOLS, Call
from permdash.claude.decisions import Obstacle
from permdash.denials.causes import cause_of
from permdash.denials.model import Denial, Row
from permdash.denials.waiting import Waiting
from permdash.phrases import age
from permdash.ui.widgets.markup import Line, Role, Span
from permdash.ui.widgets.rows import Item

if TYPE_CHECKING:
    from permdash.retry.outcome import Tracked

DECISIONS: dict[str, tuple[str, str, Role]] = {
    "allow": ("✓", "Allowed", "good"),
    "ask": ("?", "Asks you", "warning"),
    "deny": ("✗", "Denied", "bad"),
    "none": ("·", "No rule decides", "accent"),
    "unknown": ("~", "Cannot tell", "warning"),
}


@lru_cache(maxsize=256)
def shortened(act: str, width: int) -> str:
    """Cut in the middle, so that the verb and the target stay."""
    if cell_len(act) <= width:
        return act
    from permdash.denials.act.shortening import shorten

    return shorten(act, width, cell_len)


class CallRow(Item):
    def __init__(
        self, row: Row, tracked: "Tracked | None" = None, *, before_first_paint: bool = False
    ) -> None:
        """Before the first paint a long act is cut at its end, since cutting its middle needs an import."""
        self._shorten = None if before_first_paint else shortened
        self.row, self.event, self.key, self.text = row, row.event, row.key, row.event.target
        if isinstance(row.event, Waiting):
            self.text += f" {row.event.project_name}"
        self.outcome = tracked.outcome if tracked else None
        self.difference = tracked.difference if tracked else ""
        self.was_overridden = isinstance(row.event, Denial) and row.event.obstacle is Obstacle.OVERRIDDEN
        self.has_run = bool(self.outcome and self.outcome.has_run)

    def lines(self) -> Sequence[Line]:
        cause, act, place = self._spans
        return [Line(cause, [*place, Span(f" · {age(time.time() - self.event.time)}", "muted")]), Line(act)]

    @cached_property
    def _spans(self) -> tuple[list[Span], list[Span], list[Span]]:
        event, outcome = self.event, self.outcome
        is_open = isinstance(event, Denial | Waiting) and not self.row.seen
        cause = Span(self._cause(), "strong" if is_open else "plain")
        if isinstance(event, Waiting):
            left = [Span(f"▲ {event.title}", "warning"), Span(" (probably)" if event.others else "", "muted")]
        elif self.was_overridden:
            left = [Span(f"✓ {cause.text}", "good")]
        elif outcome:
            left = [Span(f"{outcome.mark} {outcome}", outcome.tone), Span(f" · {cause.text}", "muted")]
        else:
            left = [Span("● " if is_open else "  ", "key"), cause]
        right = [
            Span(f"×{self.row.count:,} " if self.row.count > 1 else "", "warning"),
            Span(event.project_name + (f" › {event.agent_name or 'agent'}" if event.agent else ""), "muted"),
        ]
        return left, [Span("  "), self.act_span("code" if is_open else "muted")], right

    def _cause(self) -> str:
        """The label, or else the start of the reason."""
        reason = self.event.reason[:200] if isinstance(self.event, Denial) else ""
        return cause_of(self.event) or " ".join(reason.split()) or "No reason given"

    @property
    def headline(self) -> str:
        """The act, with a path given from the project."""
        event = self.event
        if event.tool in SHELL_TOOLS or not event.tool:
            return event.act or event.target
        return (event.act or f"{event.tool} {event.target}").replace(f" {event.project}/", " ", 1)

    def act_span(self, role: Role) -> Span:
        return Span(self.headline, role, shorten=self._shorten)

    def shows_whole(self, call: Call, width: int) -> bool:
        """Whether the row, drawn this wide, holds all that the call does."""
        return list(call.arguments.values()) == [self.headline] and cell_len(self.headline) <= width - 4
