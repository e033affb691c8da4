"""The page that the pane opens on: the tabs of /permissions, in their order."""

from collections.abc import Sequence

from permdash.phrases import count
from permdash.ui.denials.tab import Denied
from permdash.ui.frame.browser import Browser
from permdash.ui.frame.page import Page, Tab
from permdash.ui.widgets.header import TabName
from permdash.ui.widgets.markup import Span


def _permissions(name: TabName) -> Browser:
    from permdash.ui.rules.permissions import Permissions

    return Permissions(name)


def _auto_mode(name: TabName) -> Browser:
    from permdash.ui.auto_mode.tab import AutoMode

    return AutoMode(name)


def _workspace(name: TabName) -> Browser:
    from permdash.ui.rules.workspace import Workspace

    return Workspace(name)


class Home(Page):
    def __init__(self) -> None:
        self.denied = Denied(TabName("Recently denied", "Denied"))
        super().__init__(
            Tab(self.denied.tab_name, lambda _: self.denied),
            *(Tab(TabName(name, name), _permissions) for name in ("Allow", "Ask", "Deny")),
            Tab(TabName("Auto mode", "Auto"), _auto_mode),
            Tab(TabName("Workspace", "Dirs"), _workspace),
        )

    async def action_tab(self, index: int) -> None:
        if index:
            await self.pane.settings()
        await super().action_tab(index)

    def last_hint(self) -> str:
        return "help"

    def corner(self) -> Sequence[Span]:
        severities = [each.severity for each in self.pane.open_findings() if each.severity != "note"]
        if errors := severities.count("error"):
            return [Span(f"! {count(errors, 'error')}", "bad")]
        return [Span(f"! {count(len(severities), 'check')}", "warning")] if severities else ()

    async def open_tab(self, short_name: str) -> Browser:
        await self.action_tab([tab.name.short.lower() for tab in self.tabs].index(short_name))
        return self.browser
