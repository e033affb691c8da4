"""What one feature asks of another, and what the watchers announce to all of them."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING

from textual.message import Message

if TYPE_CHECKING:
    from permdash.checks.model import Finding
    from permdash.claude.calls import Call
    from permdash.denials.model import Event, Group, GroupBy, Row
    from permdash.live.activity import Activity
    from permdash.live.history import Progress
    from permdash.live.settings import Snapshot
    from permdash.rules.auto_mode import Rule
    from permdash.rules.permissions import PermissionRule


class Announcement(Message):
    """News for every open screen. Any thread may post one to the app."""


@dataclass(eq=False, repr=False)
class SettingsChanged(Announcement):
    snapshot: Snapshot


@dataclass(eq=False, repr=False)
class FindingsChanged(Announcement):
    findings: Sequence[Finding]
    dismissed: frozenset[str]

    @cached_property
    def open(self) -> list[Finding]:
        from permdash.checks.dismissals import sort_out

        return sort_out(self.findings, self.dismissed)[0]


@dataclass(eq=False, repr=False)
class HistoryChanged(Announcement):
    progress: Progress


@dataclass(eq=False, repr=False)
class SessionsChanged(Announcement):
    activity: Activity


class MarksChanged(Announcement):
    """A denial was marked seen or retried."""


@dataclass(eq=False, repr=False)
class GroupChosen(Announcement):
    by: GroupBy
    group: str
    title: str


class FeatureRequest:
    """Given to `app.request`, which runs its handler in `app.HANDLERS` before the next key."""


@dataclass(eq=False, repr=False)
class OpenFixes(FeatureRequest):
    row: Row


@dataclass(eq=False, repr=False)
class OpenGroups(FeatureRequest):
    groups: Callable[[GroupBy], list[Group]]


@dataclass(eq=False, repr=False)
class RetryCalls(FeatureRequest):
    rows: Sequence[Row]
    in_view: Sequence[Call] = ()
    """The calls that were wholly on screen."""
    unattended: bool = False
    """It follows a save, and no key has asked for it."""


@dataclass(eq=False, repr=False)
class GoToSession(FeatureRequest):
    event: Event


@dataclass(eq=False, repr=False)
class ShowPermissionRule(FeatureRequest):
    rule: PermissionRule
    project: str


@dataclass(eq=False, repr=False)
class ShowAutoRule(FeatureRequest):
    rule: Rule


@dataclass(eq=False, repr=False)
class ReplayRule(FeatureRequest):
    rule: PermissionRule
    companions: Sequence[PermissionRule] = ()
    """New rules that would be saved with it."""


@dataclass(eq=False, repr=False)
class ShowLabelled(FeatureRequest):
    section: str
    rule_text: str
