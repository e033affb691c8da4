"""`!`: the findings, readiness for auto mode, preset guards, and how the built-ins changed."""

from collections.abc import Sequence
from typing import Any

from permdash.checks.readiness import readiness
from permdash.ui.checks.findings import Findings
from permdash.ui.checks.guards import Guards
from permdash.ui.checks.upgrades import Upgrades
from permdash.ui.frame.base_app import BaseApp
from permdash.ui.frame.browser import Browser
from permdash.ui.frame.page import Page, Tab
from permdash.ui.widgets.header import TabName
from permdash.ui.widgets.keys import Refusal
from permdash.ui.widgets.markup import Line, Span, para
from permdash.ui.widgets.rows import Item, PlainItem

_READINESS: dict[bool | None, Span] = {
    True: Span("✓ ", "good"),
    False: Span("✗ ", "bad"),
    None: Span("? ", "warning"),
}


class Readiness(Browser[Sequence[Item]]):
    HINTS = ("open", "turn(1)")
    STATUS = "ready for auto mode?"

    def load(self) -> Sequence[Item]:
        return [
            PlainItem(each.title, Line([_READINESS[each.ok], Span(each.title)]), [para(each.detail)])
            for each in readiness(self.services.matcher_for())
        ]


class ChecksPage(Page):
    """A class of its own, so that `!` can tell that it is open."""


async def open_checks(app: BaseApp) -> None:
    if isinstance(app.screen, ChecksPage):
        raise Refusal("These are the checks.")
    await app.settings()
    views: dict[str, type[Browser[Any]]]
    views = {"Findings": Findings, "Ready": Readiness, "Guards": Guards, "Built-ins": Upgrades}
    await app.push_screen(ChecksPage(*(Tab(TabName(name, name, name), view) for name, view in views.items())))
