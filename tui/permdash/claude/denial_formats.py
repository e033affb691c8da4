"""Tells from a result's row whether its call was denied, and by what."""

import re
from dataclasses import replace

from permdash.claude import sandbox
from permdash.claude.byte_search import find
from permdash.claude.calls import Call
from permdash.claude.decisions import Accepted, Kind, Obstacle, RecordedDecision, Rejected
from permdash.claude.denial_texts import ANY_DENIAL, LATE_DENIAL, Cause, label_in, no_verdict_in, read_text
from permdash.claude.rows import Block, TranscriptRow

MAY_BE_DENIED = re.compile(rb'\s{0,32}:\s{0,32}true|(?<=violations>","is_error")')
"""Matches right after `is_error"` in a row that may hold a denial, and looks up to 23 bytes back.

A command can exit 0 although the sandbox stopped a part of it.
"""
_BLOCK_CODE = "classifier:auto-mode"
_SIGNS_OF_DENIAL = (
    b'"toolDenialKind"',
    b'"reject"',
    _BLOCK_CODE.encode(),
    sandbox.REPORT_END.encode(),
    sandbox.READ_ONLY.encode(),
)
_RESULT = b'"tool_result"'
_ERROR_TAG = "<tool_use_error>"
_ADVICE = ". If you have other tasks"
_SAYS_NOTHING = re.compile(r"Blocked by classifier\.?|[^\[]{0,100}it gave no explanation\)?\.?")
_BLOCK_IN_NOTE = re.compile(r"Latest blocked action: (.*)")
_BY_REASON_CODE = (
    ("classifier:auto-mode:no-verdict", Kind.NO_VERDICT, Obstacle.UNPARSED),
    ("classifier:auto-mode:unavailable", Kind.NO_VERDICT, Obstacle.OUTAGE),
    ("classifier:", Kind.CLASSIFIER, None),
    ("hook:PermissionRequest", Kind.HOOK, Obstacle.REQUEST_HOOK),
    ("hook:", Kind.HOOK, None),
    ("mode:dontAsk", Kind.MODE, None),
    ("mode:plan", Kind.MODE, Obstacle.PLAN_MODE),
    ("rule:cliArg", Kind.RULE, Obstacle.LAUNCH_RULE),
    ("rule:flagSettings", Kind.RULE, Obstacle.LAUNCH_RULE),
    ("rule:", Kind.RULE, None),
    ("outsideReadsBlocked", Kind.WORKSPACE, Obstacle.OUTSIDE_READ),
    ("outsideWritesBlocked", Kind.WORKSPACE, Obstacle.OUTSIDE_WRITE),
)
_BY_DENIAL_KIND = {
    "automode-blocked": (Kind.CLASSIFIER, None),
    "automode-parsing-error": (Kind.NO_VERDICT, Obstacle.UNPARSED),
    "automode-unavailable": (Kind.NO_VERDICT, Obstacle.OUTAGE),
    # A deny rule has a fixed text. A hook and an SDK host give their own under the same mark.
    "permission-rule": (Kind.OTHER, None),
    "user-rejected": (Kind.UNANSWERED, None),
}
_NOT_DENIALS = ("interrupted", "cancelled")
_NEVER_STARTED = r"\[Request interrupted|The user doesn't want to take this action"
_ALLOWED_BY = {
    "classifier": "classifier",
    "mode": "mode",
    "hook": "hook",
    "rule": "rule",
    "subcommandResults": "rule",
}
_ASKING_TOOLS = ("AskUserQuestion", "EnterPlanMode", "ExitPlanMode")


def is_plainly_a_failed_command(line: bytes) -> bool:
    """Most errors are, and telling so from the bytes spares parsing them."""
    return (
        find(line, b'"type":"tool_result","content":"Exit code ') >= 0
        and find(line, _RESULT, find(line, _RESULT) + 1) < 0
        and all(find(line, sign) < 0 for sign in _SIGNS_OF_DENIAL)
    )


def verdict_of(row: TranscriptRow, result: Block) -> RecordedDecision | None:
    """None for a call that was neither: interrupted, cancelled or invalid."""
    if row.tool_denial_kind in _NOT_DENIALS:
        return None
    if not result.is_error:
        return _ran(row, result)
    text = result.output.lstrip()
    tagged = text.startswith(_ERROR_TAG)
    text = text.removeprefix(_ERROR_TAG).removesuffix("</tool_use_error>").strip()
    decision = row.permission_decision.decision if row.permission_decision else None
    marked = row.tool_denial_kind or decision == "reject"
    if marked and len(row.results) > 1 and text.startswith("Exit code"):
        return Accepted("unknown")
    if marked or (LATE_DENIAL if decision == "accept" else ANY_DENIAL).match(text):
        return _denied(row, text)
    if decision != "accept" and (tagged or re.match(_NEVER_STARTED, text)):
        return None
    return _ran(row, result)


def is_an_answer(verdict: RecordedDecision, call: Call | None) -> bool:
    """Whether a refusal only answers a plan or a question. The client records that like a denial."""
    refused = isinstance(verdict, Rejected) and verdict.kind in (Kind.PERSON, Kind.UNANSWERED, Kind.OTHER)
    return refused and call is not None and call.tool in _ASKING_TOOLS


def _ran(row: TranscriptRow, result: Block) -> RecordedDecision:
    decision = row.permission_decision
    if decision and decision.reason_code == _BLOCK_CODE and (decision.source or "").startswith("user"):
        return replace(_blocked(row, ""), obstacle=Obstacle.OVERRIDDEN)
    stopped = sandbox.stopped_by_sandbox(result.output, failed=bool(result.is_error), sandboxed=row.sandboxed)
    return Rejected(Kind.SANDBOX, None, stopped, None) if stopped else Accepted(_allowed_by(row))


def _allowed_by(row: TranscriptRow) -> str:
    decision = row.permission_decision
    if decision is None:
        return "unknown"
    # The source is `user_permanent` also for a rule in the person's settings, though nobody was asked.
    if decision.reason_type in _ALLOWED_BY:
        return _ALLOWED_BY[decision.reason_type]
    if (decision.source or "").startswith("user"):
        return "person"
    if decision.reason_type:
        return "sandbox" if row.sandboxed else "unknown"
    return "built-in"


def _denied(row: TranscriptRow, text: str) -> Rejected:
    said, reason = _read_reason(row, text)
    kind, obstacle = _cause(row, said)
    if (shown := _block_behind_prompt(row)) is not None:
        return replace(_blocked(row, shown), upheld=kind is Kind.PERSON)
    if kind is Kind.CLASSIFIER:
        return _blocked(row, "" if said and said[0] is not Kind.CLASSIFIER else reason)
    return Rejected(kind, None, reason, obstacle)


def _blocked(row: TranscriptRow, reason: str) -> Rejected:
    if _SAYS_NOTHING.fullmatch(reason):
        reason = ""
    category = row.permission_decision and row.permission_decision.classifier_category
    # Without a reason, there may still be the rule's name in snake case.
    label = category.replace("_", " ").title() if category and not reason else label_in(reason)
    return Rejected(Kind.CLASSIFIER, label, reason, None)


def _block_behind_prompt(row: TranscriptRow) -> str | None:
    """The classifier's reason, perhaps empty, if a block became a prompt and the person said no."""
    if row.tool_denial_note and (found := _BLOCK_IN_NOTE.search(row.tool_denial_note.text)):
        return None if no_verdict_in(found[1]) else found[1]
    decision = row.permission_decision
    if decision and decision.source == "user_reject" and decision.reason_code == _BLOCK_CODE:
        return ""
    return None


def _read_reason(row: TranscriptRow, text: str) -> tuple[Cause | None, str]:
    cause, reason = read_text(text)
    if cause and cause[0] is not Kind.CLASSIFIER:
        return cause, reason.strip()
    if refusal := row.tool_refusal:
        reason = reason.removeprefix(refusal.lead or "").removesuffix(refusal.advice or "")
    reason = reason.partition(_ADVICE)[0].strip()
    if obstacle := no_verdict_in(reason):
        return (Kind.NO_VERDICT, obstacle), reason
    return cause, reason


def _cause(row: TranscriptRow, said: Cause | None) -> Cause:
    """The text, the reason code and the mark are each wrong or silent in some case, hence this order."""
    decision = row.permission_decision
    code = (decision and decision.reason_code) or ""
    # Some deny rules are recorded as `user_reject` too, but with a type of reason.
    refused_in_host = decision and decision.source == "user_reject" and not decision.reason_type
    if row.tool_denial_by_person or refused_in_host or said == (Kind.PERSON, None):
        return Kind.PERSON, None
    if said and said[1] and not (said[0] is Kind.UNANSWERED and code == _BLOCK_CODE):
        return said
    marked = str(row.tool_denial_kind or "")
    for prefix, kind, obstacle in _BY_REASON_CODE:
        # A rule or hook that only asked did not deny: nobody answered its prompt.
        asked = marked == "user-rejected" and kind in (Kind.RULE, Kind.HOOK)
        if code.startswith(prefix) and not asked:
            return kind, obstacle
    if said and marked in ("", "permission-rule", "user-rejected"):
        return said
    return _BY_DENIAL_KIND.get(marked, (Kind.OTHER, None))
