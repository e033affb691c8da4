"""How a denial, or a call that ran, reads in the list and in the detail."""

import json
import time
from collections.abc import Hashable, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import datetime
from pathlib import PurePath
from typing import TYPE_CHECKING, Any

from permdash.claude.calls import SHELL_TOOLS, Call
from permdash.denials.causes import cause_of
from permdash.denials.model import Denial, Event, Row
from permdash.phrases import age, count, short_path
from permdash.text import MASK, mask, mask_json, names_a_secret
from permdash.ui import markup
from permdash.ui.markup import GAP, Line, Para, Role, Span, caution, para
from permdash.ui.widgets.rows import Item
from permdash.ui.widgets.typesetting import MAX_SHOWN

if TYPE_CHECKING:
    from permdash.claude.sessions import Session
    from permdash.denials.streaks import Streak
    from permdash.live.desk import Study

_OUTCOMES: dict[str, tuple[str, Role]] = {
    "ran on retry": ("✓", "good"),
    "ran later": ("✓", "good"),
    "denied again": ("✗", "bad"),
    "not retried": ("✗", "warning"),
    "not delivered": ("✗", "warning"),
}
_PROSPECTS: dict[str, Role] = {"APPROVAL": "good", "RETRY": "good", "MAYBE": "warning", "NEVER": "bad"}


@dataclass
class Knowledge:
    """What has been learnt of the rows since they were listed. Each is by denial or session id."""

    studies: dict[str, "Study"] = field(default_factory=dict)
    outcomes: dict[str, Any] = field(default_factory=dict)
    sessions: Mapping[str, "Session"] = field(default_factory=dict)
    streaks: dict[str, "Streak"] = field(default_factory=dict)

    def alarm(self) -> str | None:
        """Of the first live session that waits for the person, or soon will."""
        for session in self.sessions.values():
            if (
                alarm := session.state
                if session.waiting
                else streak_warning(self.streaks.get(session.session_id))
            ):
                return f"{PurePath(session.cwd).name}: {alarm}"
        return None


def project_name(event: Event) -> str:
    return PurePath(event.project).name or event.project


def streak_warning(streak: "Streak | None") -> str | None:
    if streak and streak.in_a_row >= 2:
        return f"{streak.in_a_row} of 3 blocks in a row"
    if streak and streak.total >= 17:
        return f"{streak.total} of 20 blocks"
    return None


def whole_call(call: Call) -> list[Para]:
    """Every field that decides what the call does."""
    rest = dict(call.essence)
    main = rest.pop(call.main_field or "") if isinstance(rest.get(call.main_field or ""), str) else None
    paragraphs = [_headed(call.tool, main or "")]
    for name, value in rest.items():
        if isinstance(value, str):
            shown = Span(value, masked=MASK if names_a_secret(name) else None)
        else:
            raw = json.dumps(value, ensure_ascii=False)
            # A huge value is masked as text alone, and only as far as it is shown.
            masked = json.dumps(mask_json(value, name), ensure_ascii=False) if len(raw) < MAX_SHOWN else None
            shown = Span(raw, masked=masked)
        paragraphs.append(Para([Span(f"{name}: ", "muted"), shown]))
    return paragraphs


def _headed(tool: str, target: str) -> Para:
    return Para([Span("" if tool in SHELL_TOOLS else f"{tool} ", "strong"), Span(target, "code")])


class EventRow(Item):
    def __init__(self, row: Row, known: Knowledge) -> None:
        self.row, self.event, self._known = row, row.event, known

    @property
    def key(self) -> Hashable:
        return self.row.key

    @property
    def study(self) -> "Study | None":
        return self._known.studies.get(self.event.id)

    @property
    def text(self) -> str:
        return self.study.context.call.target if self.study and self.study.context.call else self.event.target

    def lines(self) -> Sequence[Line]:
        event, outcome = self.event, self._known.outcomes.get(self.event.id)
        unseen = isinstance(event, Denial) and not self.row.seen
        mark, role = _OUTCOMES.get(outcome, ("↻", "accent")) if outcome else ("●" if unseen else " ", "key")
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

    def opening(self) -> list[Para]:
        """The verdict and the whole call."""
        if not (study := self.study):
            return [para("…", "muted"), _headed(self.event.tool, self.event.target)]
        verdict = study.explanation
        role = _PROSPECTS[verdict.prospect.name] if isinstance(self.event, Denial) else "plain"
        call = study.context.call
        gone = [
            _headed(self.event.tool, self.event.target),
            caution("The call is no longer in its transcript."),
        ]
        return [para(verdict.headline, role), *(whole_call(call) if call else gone)]

    def whole(self) -> list[Para]:
        return self.detail(whole=True)

    def detail(self, *, whole: bool = False) -> list[Para]:
        if not (study := self.study):
            return self.opening()
        event, context, verdict = self.event, study.context, study.explanation
        rule, shortened = verdict.auto_rule, str if whole else _first_words
        source = rule.entry.file.scope if rule and rule.entry else "built-in"
        permission = verdict.permission_rule
        reason = context.reason if isinstance(event, Denial) and event.reason else ""
        labelled_only = isinstance(event, Denial) and reason.strip("[] .") == event.label
        fields = {
            "Retry": self._known.outcomes.get(event.id),
            "Rule": f"{permission.text} in {permission.file.brief_name}" if permission else None,
            "Reason": None if labelled_only or permission else shortened(reason),
            "Help": verdict.remedy,
            "You": context.prompt and f"“{shortened(context.prompt)}”",
            "Session": " · ".join(filter(None, (context.title, self._session_state()))),
            "Agent": event.agent and (event.agent_name or event.agent),
            "Where": short_path(event.cwd or event.project),
            "When": f"{datetime.fromtimestamp(event.time):%a %d %b %H:%M:%S}"
            + (f", the last of {count(self.row.count, 'time')}" if self.row.count > 1 else ""),
        }
        named = [markup.field("Rule", f"{rule.label} ({source} {rule.section})")] if rule else []
        return [
            *self.opening(),
            GAP,
            *map(caution, verdict.notes),
            *named,
            *(markup.field(name, text) for name, text in fields.items() if text),
            *([GAP, para(rule.text, "muted")] if rule else []),
        ]

    def _session_state(self) -> str:
        session = self._known.sessions.get(self.event.session)
        if not session:
            return "ended"
        streak = streak_warning(self._known.streaks.get(session.session_id))
        return f"{session.state} · {streak}, at which it starts prompting" if streak else session.state


def _first_words(text: str) -> str:
    # Masked first, because a cut could part a secret from what marks it.
    words = mask(text[:4000]).split()
    return " ".join(words[:20]) + ("…" if len(words) > 20 else "")
