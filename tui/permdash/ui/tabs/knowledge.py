"""What has been learnt of the listed calls since they were listed."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import PurePath
from typing import TYPE_CHECKING

from permdash.denials.model import Event

if TYPE_CHECKING:
    from permdash.claude.sessions import Session
    from permdash.history.streaks import Streak
    from permdash.live.services import CallDetail
    from permdash.retry.outcome import Outcome


@dataclass
class Knowledge:
    studies: dict[Event, "CallDetail"] = field(default_factory=dict)
    outcomes: dict[str, "Outcome | None"] = field(default_factory=dict)
    """By denial id."""
    sessions: Mapping[str, "Session"] = field(default_factory=dict)
    streaks: dict[str, "Streak"] = field(default_factory=dict)
    """By session id."""

    def streak_warning(self, session: "Session") -> str | None:
        streak = self.streaks.get(session.session_id)
        return streak.warning if streak else None

    def alarm(self) -> str | None:
        """Of the first live session that waits for the person, or soon will."""
        for session in self.sessions.values():
            if alarm := session.state if session.waiting else self.streak_warning(session):
                return f"{PurePath(session.cwd).name}: {alarm}"
        return None
