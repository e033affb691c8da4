"""Calls that were denied or ran, and the questions asked about them."""

from dataclasses import dataclass, field
from enum import StrEnum
from pathlib import PurePath

from permdash.claude.decisions import Accepted, Kind, Obstacle, Rejected

DAYS = 14


@dataclass(frozen=True, slots=True)
class Location:
    """A transcript, and the byte offsets in it of a result's row and of its call's row."""

    path: str = ""
    start: int = 0
    end: int = 0
    call_start: int | None = None


@dataclass(frozen=True, slots=True)
class Event:
    id: str
    time: float
    tool: str
    target: str
    """The command, path or URL: masked, then clipped."""
    destination: str | None
    session: str
    agent: str | None
    agent_name: str | None
    project: str
    """The session's first working folder."""
    cwd: str
    location: Location = field(default=Location(), kw_only=True)
    act: str = field(default="", kw_only=True)
    """The part of the call that most likely drew the block: masked, then clipped."""
    checkout: str = field(default="", kw_only=True)
    """For a project in a worktree, its repository's folder. Empty otherwise."""

    @property
    def main_project(self) -> str:
        """The project, with a worktree counted as its repository."""
        return self.checkout or self.project

    @property
    def project_name(self) -> str:
        return PurePath(self.main_project).name or self.main_project


@dataclass(frozen=True, slots=True)
class Denial(Event):
    kind: Kind
    label: str | None = None
    reason: str = ""
    """Masked, then clipped. Empty where the client's text says nothing."""
    obstacle: Obstacle | None = None
    upheld: bool = False
    """As in `Rejected`."""

    @property
    def decision(self) -> Rejected:
        return Rejected(self.kind, self.label, self.reason, self.obstacle, self.upheld)


@dataclass(frozen=True, slots=True)
class Ran(Event):
    by: str
    """As in `Accepted`."""

    @property
    def decision(self) -> Accepted:
        return Accepted(self.by)


class GroupBy(StrEnum):
    RULE = "rule"
    """The label or the deny rule; without one, the obstacle or kind. For a call that ran, who let it."""
    DESTINATION = "destination"
    """The key is empty for calls without one."""
    PROJECT = "project"
    SESSION = "session"


@dataclass(frozen=True, slots=True)
class Query:
    kinds: frozenset[Kind] | None = None
    project: str | None = None
    """That folder, those below it, and the worktrees of the repositories among them."""
    text: str = ""
    """Every word must occur, in any case, in the call, its cause, place, date or prompt, or the title."""
    group: tuple[GroupBy, str] | None = None


@dataclass(frozen=True, slots=True)
class Row:
    """The repeats of one call, with one cause, in one session."""

    event: Event
    """The newest of them."""
    count: int
    seen: bool
    key: str = ""
    """Stays the same as repeats arrive, and across restarts."""


@dataclass(frozen=True, slots=True)
class Group:
    key: str
    count: int
    days: tuple[int, ...]
    """Counts for the last `DAYS` local days, oldest first."""
    newest: Event
