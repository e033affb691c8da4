"""How a denial, or a call that ran, reads in a list."""

import time
from collections.abc import Hashable, Sequence
from pathlib import PurePath
from typing import TYPE_CHECKING

from permdash.claude.calls import SHELL_TOOLS
from permdash.denials.causes import cause_of
from permdash.denials.model import Denial, Event, Row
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


def project_name(event: Event) -> str:
    return PurePath(event.project).name or event.project


class CallRow(Item):
    def __init__(self, row: Row, tracked: "Tracked | None" = None) -> None:
        self.row, self.event = row, row.event
        self.outcome = tracked.outcome if tracked else None
        self.has_run = bool(self.outcome and self.outcome.has_run)

    @property
    def key(self) -> Hashable:
        return self.row.key

    @property
    def text(self) -> str:
        return self.event.target

    def lines(self) -> Sequence[Line]:
        event, outcome = self.event, self.outcome
        unseen = isinstance(event, Denial) and not self.row.seen
        role: Role
        mark, role = (outcome.mark, outcome.tone) if outcome else ("●" if unseen else " ", "key")
        repeats = Span(f"×{self.row.count:,} " if self.row.count > 1 else "", "warning")
        place = project_name(event) + (f" › {event.agent_name or 'agent'}" if event.agent else "")
        when = age(time.time() - event.time)
        right = [Span(outcome, role)] if outcome else [Span(place, "muted")]
        right = [repeats, *right, Span(f" · {when}", "muted")]
        title: Role = "strong" if unseen else "plain"
        target = self.headline
        if cause := cause_of(event):
            first, second = [Span(cause, title)], [Span(target, "code" if unseen else "muted")]
            return [Line([Span(f"{mark} ", role), *first], right), Line([Span("  "), *second])]
        # Without a label, the command leads and has the whole row.
        under = f"→ {event.destination}" if event.destination else "rule unknown"
        return [
            Line([Span(f"{mark} ", role), Span(target, title)]),
            Line([Span(f"  {under}", "muted")], right),
        ]

    @property
    def headline(self) -> str:
        tool, target = self.event.tool, self.event.target
        if tool in SHELL_TOOLS:
            return target
        within = self.event.project.rstrip("/") + "/"
        return f"{tool} {target.removeprefix(within)}"
