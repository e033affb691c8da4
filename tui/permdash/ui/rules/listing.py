"""A list of permission rules: of one project or of all, with their use, in the chosen order."""

from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass, field
from typing import cast
from weakref import WeakKeyDictionary

from textual import work
from textual.worker import get_current_worker

from permdash.history.group_use import GroupUse, group_uses
from permdash.live.settings import Snapshot
from permdash.phrases import count
from permdash.rules.groups import group_rules, single_rules
from permdash.rules.permissions import PermissionRule
from permdash.settings.projects import verified_projects
from permdash.settings.setup import NOT_ASKED, Setup
from permdash.settings.verification import verified
from permdash.ui.editing.settings_tab import SettingsRows, SettingsTab
from permdash.ui.frame.base_app import BaseApp
from permdash.ui.messages import Announcement, HistoryChanged, SettingsChanged
from permdash.ui.rules.rows import PermissionRow
from permdash.ui.rules.use import UseCounted, UseCounter, UseProgressed
from permdash.ui.widgets.header import TabName
from permdash.ui.widgets.keys import key
from permdash.ui.widgets.markup import GAP, Para, para
from permdash.ui.widgets.rows import Item

_PURPOSES = {
    "allow": "Calls that match an allow rule run without a prompt, and without auto mode's review.",
    "ask": "Calls that match an ask rule always prompt you, in auto mode too.",
    "deny": "Calls that match a deny rule are blocked, in every mode.",
}
_ORDERS: tuple[tuple[str, Callable[[GroupUse], float]], ...] = (
    ("", lambda _: 0),
    ("most used", lambda use: -use.count),
    ("longest unused", lambda use: use.last_used or 0),
)


@dataclass
class _Shared:
    """What the three tabs have in common."""

    counter: UseCounter = field(default_factory=UseCounter)
    all_projects: bool = False
    order: int = 0


_SHARED: WeakKeyDictionary[BaseApp, _Shared] = WeakKeyDictionary()


class RuleBrowser(SettingsTab):
    BINDINGS = [
        key("P", "projects", "projects", "Show the rules of all projects, or of this one"),
        key("s", "sort", "sort", "Sort by use in the last 30 days, by last use, or as written"),
    ]

    def __init__(self, name: TabName, project: str | None = None) -> None:
        super().__init__(name, project)
        self.behavior = name.id
        self._marked: set[Hashable] = set()
        common = _SHARED.setdefault(self.app, _Shared())
        self._shared = _Shared(common.counter) if project else common
        self._all_projects, self._order = self._shared.all_projects, self._shared.order
        self._listed_usage = self._shared.counter.usage

    def on_mount(self) -> None:
        self._shared.counter.refresh(self.app)

    def on_descendant_focus(self) -> None:
        self._shared.counter.refresh(self.app)
        self._follow_other_tabs()
        if self._all_projects or self._listed_usage is not self._shared.counter.usage:
            self.reload_quietly()

    async def until_current(self) -> None:
        # A key typed ahead can come before the focus does.
        self._follow_other_tabs()
        await super().until_current()

    def _follow_other_tabs(self) -> None:
        if self._order != self._shared.order:
            self._order = self._shared.order
            self.show_items(from_top=True)
        if self._all_projects != self._shared.all_projects:
            self._all_projects = self._shared.all_projects
            self._marked.clear()
            self.reload(from_top=True)

    def announced(self, news: Announcement) -> None:
        if self.display and isinstance(news, SettingsChanged | HistoryChanged):
            self._shared.counter.refresh(self.app)
        if self.display and isinstance(news, UseCounted):
            self.reload_quietly()
        if self.display and isinstance(news, UseProgressed):
            self.post_message(self.Changed())
        super().announced(news)

    def setups(self, snapshot: Snapshot) -> Sequence[Setup]:
        if not self._all_projects:
            return [snapshot.setup]
        setups = verified_projects(snapshot.setup, self.services.client, wait_for_client=False)
        if unasked := [each for each in setups[1:] if each.unverified == NOT_ASKED]:
            self.call_later(self._ask_client, unasked)
        return setups

    @work(thread=True, exclusive=True, group="verify")
    def _ask_client(self, setups: Sequence[Setup]) -> None:
        """Only the client knows every value that makes it discard a file."""
        for setup in setups:
            if (
                not get_current_worker().is_cancelled
                and verified(setup, self.services.client).files != setup.files
            ):
                self.call_later(self.reload_quietly)

    def entries(self, snapshot: Snapshot, setups: Sequence[Setup]) -> Sequence[Item]:
        counter, across = self._shared.counter, self._all_projects
        groups = group_rules(setups) if across else single_rules(snapshot.setup, snapshot.matcher.rules)
        groups = [group for group in groups if group.behavior == self.behavior]
        is_counting, usage = counter.fraction is not None, counter.usage
        self._listed_usage = usage
        uses: Sequence[GroupUse | None] = group_uses(usage, groups) if usage else [None] * len(groups)
        # An earlier count knows nothing of a new rule, which must not read as unused.
        uses = [None if use and is_counting and not use.count else use for use in uses]
        return [
            PermissionRow(group, use, self._marked, names_project=across)
            for group, use in zip(groups, uses, strict=True)
        ]

    def items(self, loaded: SettingsRows) -> Sequence[Item]:
        if self._marked:
            self._marked &= {row.key for row in loaded.entries}
        rows, rank = self._all, _ORDERS[self._order][1]
        if self._order:
            rows = sorted(rows, key=lambda row: rank(row.use) if row.use else 0)
        return self.matching([*loaded.warnings, *rows])

    @property
    def _all(self) -> Sequence[PermissionRow]:
        return cast(Sequence[PermissionRow], self.loaded.entries if self.loaded else ())

    @property
    def _listed(self) -> list[PermissionRow]:
        return [row for row in self.rows.items if isinstance(row, PermissionRow)]

    def summary(self) -> str:
        parts = ["all projects" if self._all_projects else self.setup.places.project.name]
        if self._marked:
            parts.append(f"{len(self._marked):,} of {len(self._all):,} marked")
        else:
            parts.append(count(len(self._all), "rule"))
        if (fraction := self._shared.counter.fraction) is not None and self._all:
            parts.append(f"counting {fraction:.0%}")
        elif self._order:
            parts.append(_ORDERS[self._order][0])
        return " · ".join(parts)

    def placeholder(self) -> list[Para]:
        return [
            para(f"No {self.behavior} rules{' in any project' if self._all_projects else ''}.", "strong"),
            para(_PURPOSES[self.behavior]),
            GAP,
            para(
                "Press a to add one." if self._all_projects else "Press a to add one, or P for all projects."
            ),
        ]

    def select_rule(self, rule: PermissionRule) -> None:
        self.show_items(select=next((row.key for row in self._all if row.group.holds(rule)), None))

    def action_projects(self) -> None:
        self._shared.all_projects = not self._all_projects
        self._follow_other_tabs()

    def action_sort(self) -> None:
        self._shared.order = (self._order + 1) % len(_ORDERS)
        self._follow_other_tabs()
