"""What the detail says of a denial, or of a call that ran."""

import json
import re
from collections.abc import Mapping
from datetime import datetime

from rich.cells import cell_len, chop_cells

from permdash.claude.calls import SHELL_TOOLS, Call
from permdash.denials.model import Denial
from permdash.live.services import CallDetail
from permdash.phrases import count, short_path
from permdash.text import mask, mask_json
from permdash.ui.calls.rows import CallRow
from permdash.ui.widgets.markup import GAP, Para, Role, Span, caution, field, para
from permdash.ui.widgets.typesetting import MAX_SHOWN

_EXCERPT_CELLS = 130
_PROSPECTS: dict[str, Role] = {"approval": "good", "retry": "good", "maybe": "warning", "never": "bad"}


def whole_call(call: Call) -> list[Para]:
    """Every field that decides what the call does."""
    rest = dict(call.arguments)
    main = rest.pop(call.main_field or "") if isinstance(rest.get(call.main_field or ""), str) else None
    paragraphs = [_headed(call.tool, main or "")]
    for name, value in rest.items():
        if isinstance(value, str):
            shown = Span(value, masked=mask_json(value, name) if len(value) <= MAX_SHOWN else None)
        else:
            raw = json.dumps(value, ensure_ascii=False)
            # A huge value is masked as text alone, and only as far as it is shown.
            masked = json.dumps(mask_json(value, name), ensure_ascii=False) if len(raw) < MAX_SHOWN else None
            shown = Span(raw, masked=masked)
        paragraphs.append(Para([Span(f"{name}: ", "muted"), shown]))
    return paragraphs


def _headed(tool: str, target: str) -> Para:
    return Para([Span("" if tool in SHELL_TOOLS else f"{tool} ", "strong"), Span(target, "code")])


def opening(row: CallRow, found: CallDetail | None) -> list[Para]:
    """The verdict and the whole call."""
    clipped = _headed(row.event.tool, row.event.target)
    if not found:
        return [para("…", "muted"), clipped]
    why, call = found.explanation, found.context.call
    role = _PROSPECTS[why.prospect] if isinstance(row.event, Denial) else "plain"
    headline = para(f"It {row.outcome}.", "good") if row.has_run else para(why.headline, role)
    gone = [clipped, caution("The call is no longer in its transcript.")]
    return [headline, *(whole_call(call) if call else gone)]


def detail(row: CallRow, found: CallDetail | None, session_state: str, *, whole: bool = False) -> list[Para]:
    if not found:
        return opening(row, found)
    event, context, verdict = row.event, found.context, found.explanation
    rule, permission = verdict.auto_rule, verdict.permission_rule
    shortened = str if whole else _excerpt
    source = rule.entry.file.scope if rule and rule.entry else "built-in"
    reason = context.reason if isinstance(event, Denial) and event.reason else ""
    repeats_label = isinstance(event, Denial) and reason.strip("[] .") == event.label
    explained = permission or (isinstance(event, Denial) and event.obstacle)
    causes = {
        "Retry": None if row.has_run else row.outcome,
        "Rule": rule and f"{rule.label} ({source} {rule.section})",
        **(
            {permission.behavior.title(): f"{permission.text} in {permission.file.brief_name}"}
            if permission
            else {}
        ),
        "Reason": None if repeats_label or (explained and not whole) else shortened(reason),
        "Next": None if row.has_run else verdict.remedy,
    }
    surroundings = {
        "You": context.prompt and f"“{shortened(context.prompt)}”",
        "Session": " · ".join(filter(None, (context.title, session_state))),
        "Agent": event.agent and (event.agent_name or event.agent),
        "Where": short_path(event.cwd or event.project),
        "When": f"{datetime.fromtimestamp(event.time):%a %d %b %H:%M:%S}"
        + (f", the last of {count(row.row.count, 'time')}" if row.row.count > 1 else ""),
    }
    return [
        *opening(row, found),
        GAP,
        *_fields(causes),
        *map(caution, verdict.notes),
        *_fields(surroundings),
        *([GAP, para(rule.text, "muted")] if rule else []),
    ]


def _excerpt(text: str) -> str:
    # Masked first, because a cut could part a secret from what marks it.
    words = " ".join(mask(text[:4000]).split())
    if cell_len(words) <= _EXCERPT_CELLS:
        return words
    return re.sub(r" [!-~]{0,20}$", "", chop_cells(words, _EXCERPT_CELLS)[0]) + "…"


def _fields(texts: Mapping[str, object]) -> list[Para]:
    return [field(name, str(text)) for name, text in texts.items() if text]
