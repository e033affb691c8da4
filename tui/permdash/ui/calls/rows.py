"""How a denial, or a call that ran, reads in the list and in the detail."""

import json
import re
import time
from collections.abc import Hashable, Mapping, Sequence
from datetime import datetime
from pathlib import PurePath
from typing import TYPE_CHECKING

from rich.cells import cell_len, chop_cells

from permdash.claude.calls import SHELL_TOOLS, Call
from permdash.denials.causes import cause_of
from permdash.denials.model import Denial, Event, Row
from permdash.phrases import age, count, short_path
from permdash.text import MASK, mask, mask_json, names_a_secret
from permdash.ui.tabs.knowledge import Knowledge
from permdash.ui.widgets.markup import GAP, Line, Para, Role, Span, caution, field, para
from permdash.ui.widgets.rows import Item
from permdash.ui.widgets.typesetting import MAX_SHOWN

if TYPE_CHECKING:
    from permdash.live.services import CallDetail
    from permdash.retry.outcome import Outcome

_OUTCOMES: dict[str, tuple[str, Role]] = {
    "ran on retry": ("✓", "good"),
    "ran later": ("✓", "good"),
    "denied again": ("✗", "bad"),
    "not retried": ("✗", "warning"),
    "not delivered": ("✗", "warning"),
}
_EXCERPT_CELLS = 130
_PROSPECTS: dict[str, Role] = {"APPROVAL": "good", "RETRY": "good", "MAYBE": "warning", "NEVER": "bad"}


def project_name(event: Event) -> str:
    return PurePath(event.project).name or event.project


def whole_call(call: Call) -> list[Para]:
    """Every field that decides what the call does."""
    rest = dict(call.arguments)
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
    def study(self) -> "CallDetail | None":
        return self._known.studies.get(self.event)

    @property
    def outcome(self) -> "Outcome | None":
        return self._known.outcomes.get(self.event.id)

    @property
    def has_run(self) -> bool:
        """Since it was denied."""
        return bool(self.outcome and self.outcome.has_run)

    @property
    def is_hopeless(self) -> bool:
        return bool(self.study and self.study.explanation.prospect.name == "NEVER")

    @property
    def names_a_rule(self) -> bool:
        verdict = self.study.explanation if self.study else None
        return bool(verdict and (verdict.auto_rule or verdict.permission_rule))

    @property
    def text(self) -> str:
        return self.study.context.call.target if self.study and self.study.context.call else self.event.target

    def lines(self) -> Sequence[Line]:
        event, outcome = self.event, self.outcome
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
        headline = para(f"It {self.outcome}.", "good") if self.has_run else para(verdict.headline, role)
        return [headline, *(whole_call(call) if call else gone)]

    def whole(self) -> list[Para]:
        return self.detail(whole=True)

    def detail(self, *, whole: bool = False) -> list[Para]:
        if not (study := self.study):
            return self.opening()
        event, context, verdict = self.event, study.context, study.explanation
        rule, permission = verdict.auto_rule, verdict.permission_rule
        shortened = str if whole else _excerpt
        source = rule.entry.file.scope if rule and rule.entry else "built-in"
        reason = context.reason if isinstance(event, Denial) and event.reason else ""
        repeats_label = isinstance(event, Denial) and reason.strip("[] .") == event.label
        explained = permission or (isinstance(event, Denial) and event.obstacle)
        causes = {
            "Retry": None if self.has_run else self.outcome,
            "Rule": rule and f"{rule.label} ({source} {rule.section})",
            **(
                {permission.behavior.title(): f"{permission.text} in {permission.file.brief_name}"}
                if permission
                else {}
            ),
            "Reason": None if repeats_label or (explained and not whole) else shortened(reason),
            "Next": None if self.has_run else verdict.remedy,
        }
        surroundings = {
            "You": context.prompt and f"“{shortened(context.prompt)}”",
            "Session": " · ".join(filter(None, (context.title, self._session_state()))),
            "Agent": event.agent and (event.agent_name or event.agent),
            "Where": short_path(event.cwd or event.project),
            "When": f"{datetime.fromtimestamp(event.time):%a %d %b %H:%M:%S}"
            + (f", the last of {count(self.row.count, 'time')}" if self.row.count > 1 else ""),
        }
        return [
            *self.opening(),
            GAP,
            *_fields(causes),
            *map(caution, verdict.notes),
            *_fields(surroundings),
            *([GAP, para(rule.text, "muted")] if rule else []),
        ]

    def _session_state(self) -> str:
        session = self._known.sessions.get(self.event.session)
        if not session:
            return "ended"
        streak = self._known.streak_warning(session)
        return f"{session.state} · {streak}, at which it starts prompting" if streak else session.state


def _excerpt(text: str) -> str:
    # Masked first, because a cut could part a secret from what marks it.
    words = " ".join(mask(text[:4000]).split())
    if cell_len(words) <= _EXCERPT_CELLS:
        return words
    return re.sub(r" [!-~]{0,20}$", "", chop_cells(words, _EXCERPT_CELLS)[0]) + "…"


def _fields(texts: Mapping[str, object]) -> list[Para]:
    return [field(name, str(text)) for name, text in texts.items() if text]
