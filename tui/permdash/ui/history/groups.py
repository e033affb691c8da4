"""Patterns: denials grouped by rule, destination, project or session."""

import time
from collections.abc import Callable, Sequence
from functools import partial

from permdash.claude.decisions import Kind, Obstacle
from permdash.denials.causes import cause_of
from permdash.denials.context import session_title
from permdash.denials.model import DAYS, Denial, Group, GroupBy
from permdash.history.deny_rules import group_by_deny_rule
from permdash.phrases import age, count, short_path
from permdash.ui.frame.base_app import BaseApp
from permdash.ui.frame.browser import Browser
from permdash.ui.frame.page import Page, Tab
from permdash.ui.messages import GroupChosen, OpenGroups
from permdash.ui.widgets.header import TabName
from permdash.ui.widgets.keys import key
from permdash.ui.widgets.markup import GAP, Line, Para, Span, field, para
from permdash.ui.widgets.rows import Item

_BARS = "▁▂▃▄▅▆"
_TITLED_SESSIONS = 200
_SHORT_NAMES = {GroupBy.DESTINATION: "Target"}
_TO_INTERRUPTIONS = f"screen.tab({len(GroupBy)})"


def sparkline(days: Sequence[int], peak: int) -> str:
    return "".join(_BARS[(day * len(_BARS) - 1) // peak] if day else "·" for day in days)


def _name(by: GroupBy, group: Group, *, titled: bool) -> str:
    newest = group.newest
    if by is GroupBy.RULE:
        by_deny_rule = isinstance(newest, Denial) and newest.kind is Kind.RULE
        if by_deny_rule and group.key not in (*Kind, *Obstacle):
            return f"Deny {group.key}"
        return cause_of(newest) or "No label"
    if by is GroupBy.SESSION:
        return (titled and session_title(newest)) or f"{newest.project_name} {group.key[:8]}"
    return newest.project_name if by is GroupBy.PROJECT else group.key or "No destination"


class GroupRow(Item):
    ENTER_SHOWS_IT = False

    def __init__(self, group: Group, name: str, peak: int) -> None:
        self.group, self._peak = group, peak
        self.key, self.text = ("group", group.key), name

    def lines(self) -> Sequence[Line]:
        figures = [
            Span(f"{self.group.count:,} ", "strong"),
            Span(sparkline(self.group.days, self._peak), "accent"),
        ]
        return [Line([Span(self.text)], figures)]

    def detail(self) -> list[Para]:
        group, newest = self.group, self.group.newest
        return [
            para(self.text, "strong"),
            para(
                f"{count(group.count, 'call')}; {sum(group.days):,} in the last {DAYS} days, "
                f"{group.days[-1]:,} today."
            ),
            GAP,
            field("Latest", newest.act or newest.target, "code"),
            field("Where", f"{short_path(newest.main_project)}, {age(time.time() - newest.time)} ago"),
        ]


class Groups(Browser[Sequence[Item]]):
    BINDINGS = [
        key("enter", "open", "list them", "List the group's calls"),
        key("a", _TO_INTERRUPTIONS, "interruptions", "Rank the acts that were blocked or that prompted"),
    ]
    HINTS = ("open", _TO_INTERRUPTIONS, "turn(1)", "find")
    STATUS = f"by count · with {DAYS} days of bars"
    PLACEHOLDER = (para("There is nothing to group yet.", "muted"),)

    def __init__(self, groups: Callable[[GroupBy], list[Group]], name: TabName) -> None:
        super().__init__(name)
        self._by, self._groups = GroupBy(name.id), groups

    def load(self) -> Sequence[Item]:
        if self._by is GroupBy.RULE:
            group_by_deny_rule(self.services.index, self.services.matcher_for)
        groups = self._groups(self._by)
        peak = max((max(group.days) for group in groups), default=1)
        return [
            GroupRow(group, _name(self._by, group, titled=rank < _TITLED_SESSIONS), peak)
            for rank, group in enumerate(groups)
        ]

    async def action_open(self) -> None:
        row = self.chosen(GroupRow)
        await self.app.pop_screen()
        self.app.announce(GroupChosen(self._by, row.group.key, row.text))


async def open_groups(app: BaseApp, request: OpenGroups) -> None:
    view = partial(Groups, request.groups)
    tabs = [Tab(TabName(by, f"By {by}", _SHORT_NAMES.get(by, by.title())), view) for by in GroupBy]
    top = Tab(TabName("top", "Interruptions", "Top"), "permdash.ui.history.interruptions:Interruptions")
    await app.push_screen(Page(*tabs, top))
