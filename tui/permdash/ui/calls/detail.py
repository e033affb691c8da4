"""What the detail says of a denial, or of a call that ran."""

import json
import re
from collections.abc import Mapping
from datetime import datetime
from typing import TYPE_CHECKING

from rich.cells import cell_len, chop_cells

from permdash.claude.calls import SHELL_TOOLS, Call
from permdash.claude.decisions import Kind
from permdash.denials.model import Denial
from permdash.denials.waiting import Waiting
from permdash.phrases import count, short_path
from permdash.text import clip_json, mask, mask_json
from permdash.ui.calls.rows import CallRow, shortened
from permdash.ui.widgets.markup import GAP, Para, Role, Span, caution, field, para
from permdash.ui.widgets.typesetting import MAX_SHOWN

if TYPE_CHECKING:
    from permdash.live.call_detail import CallDetail

_EXCERPT_CELLS = 130
_PROSPECTS: dict[str, Role] = {"approval": "good", "retry": "good", "maybe": "warning", "never": "bad"}


def whole_call(call: Call) -> list[Para]:
    """Every field that decides what the call does."""
    rest = dict(call.arguments)
    main = rest.pop(call.main_field or "") if isinstance(rest.get(call.main_field or ""), str) else None
    tool = Span("" if call.tool in SHELL_TOOLS else f"{call.tool} ", "strong")
    paragraphs = [Para([tool, Span(main or "", "code")])]
    # Masked as one object, since what marks a secret may be a field beside it.
    masked = mask_json(clip_json(rest, 2 * MAX_SHOWN))
    for name, value in rest.items():
        shown = Span(_as_text(value), masked=_as_text(masked.get(name, "…")))
        paragraphs.append(Para([Span(f"{name}: ", "muted"), shown]))
    return paragraphs


def _as_text(value: object) -> str:
    return value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)


def _marked_call(found: "CallDetail", call: Call, *, whole: bool) -> list[Para]:
    """The call with its act marked; unless `whole`, with long messages and here-documents folded."""
    if not (found.command and found.masked_command) or (whole and not found.command.is_whole):
        return whole_call(call)
    roles: tuple[Role, ...] = ("muted", "marked", "muted") if found.command.pieces[1] else ("code",) * 3
    marked = Para(list(map(Span, found.command.pieces, roles, found.masked_command.pieces)))
    return [marked, *whole_call(call)[1:]]


def _verdict(row: CallRow, found: "CallDetail") -> list[Para]:
    """Whether approval can clear it, or what has come of it."""
    event, why = row.event, found.explanation
    if row.has_run and not row.was_overridden:
        return [para(f"It {row.outcome}{': ' + row.difference if row.difference else ''}.", "good")]
    headline = para(why.headline, _PROSPECTS[why.prospect] if isinstance(event, Denial) else "plain")
    return [headline, caution(event.caveat)] if isinstance(event, Waiting) and event.caveat else [headline]


def _reason(row: CallRow, found: "CallDetail", *, whole: bool) -> list[Para]:
    event, reason = row.event, found.context.reason
    if not isinstance(event, Denial) or not event.reason or reason.strip("[] .") == event.label:
        return []
    if whole:
        return [para(reason)]
    in_headline = event.kind is Kind.SANDBOX or (event.obstacle and event.kind is not Kind.HOOK)
    return [] if found.explanation.permission_rule or in_headline else [para(_excerpt(reason))]


def detail_head(row: CallRow, found: "CallDetail | None", *, whole: bool = False) -> list[Para]:
    """The act, the reason, the verdict and what the person asked for; then the call, if it holds more."""
    if not found or not row.event.tool:
        return [para(row.headline, "marked")]
    act = para(shortened(row.headline, _EXCERPT_CELLS), "marked")
    call, prompt = found.context.call, found.context.prompt
    asked = _fields({"You": prompt and f"“{prompt if whole else _excerpt(prompt)}”"})
    summary = [*_reason(row, found, whole=whole), *_verdict(row, found), *asked]
    if not call:
        return [act, *summary, caution("The call is no longer in its transcript.")]
    shown = _marked_call(found, call, whole=whole)
    before, _, after = found.command.pieces if found.command else ("", "", "")
    if len(shown) == 1 and len(call.target) <= _EXCERPT_CELLS and not (before + after).strip():
        return [*shown, *summary]
    is_a_guess = before + after and isinstance(row.event, Denial)
    return [Para(act.spans, Span("Likely  ", "muted")) if is_a_guess else act, *summary, GAP, *shown]


def detail(
    row: CallRow, found: "CallDetail | None", session_state: str, *, whole: bool = False
) -> list[Para]:
    if not found:
        return detail_head(row, found)
    event, why = row.event, found.explanation
    rule, permission = why.auto_rule, why.permission_rule
    source = rule.entry.file.scope if rule and rule.entry else "built-in"
    causes = {
        "Retry": None if row.has_run else row.outcome,
        "Next": None if row.has_run else why.remedy,
        "Note": None if row.has_run else why.must_name,
        "Rule": rule and f"{rule.label} ({source} {rule.section})",
    }
    if permission:
        causes[permission.behavior.title()] = f"{permission.text} in {permission.file.brief_name}"
    others = event.others[:5] if isinstance(event, Waiting) else ()
    surroundings = {
        "Session": " · ".join(filter(None, (found.context.title, session_state))),
        "Agent": event.agent and (event.agent_name or event.agent),
        "Where": short_path(event.cwd or event.project),
        "When": f"{datetime.fromtimestamp(event.time):%a %d %b %H:%M:%S}"
        + (f", the last of {count(row.row.count, 'time')}" if row.row.count > 1 else ""),
    }
    top = detail_head(row, found, whole=whole)
    return [
        *top,
        GAP,
        *(field("Or", other.act or other.target, "code") for other in others),
        *_fields(causes),
        *(note for note in map(caution, why.notes) if note not in top),
        *_fields(surroundings),
        *([GAP, para(found.rule_text, "muted")] if rule else []),
    ]


def _excerpt(text: str) -> str:
    # Masked first, because a cut could part a secret from what marks it.
    words = " ".join(mask(text[:4000]).split())
    if cell_len(words) <= _EXCERPT_CELLS:
        return words
    return re.sub(r" [!-~]{0,20}$", "", chop_cells(words, _EXCERPT_CELLS)[0]) + "…"


def _fields(texts: Mapping[str, object]) -> list[Para]:
    return [field(name, str(text)) for name, text in texts.items() if text]
