"""Tells from a result whether its call was denied, and by what. Every known format is listed here."""

import re

import stringzilla  # type: ignore[import-not-found]

from permdash.claude.calls import Call
from permdash.claude.decisions import Accepted, Kind, Obstacle, RecordedDecision, Rejected
from permdash.claude.rows import Block, TranscriptRow

_ERROR_TAG = "<tool_use_error>"
_CLASSIFIER_LEAD = (
    r"Permission for this action (?:was denied by the Claude Code auto mode classifier|has been denied)\."
    r"(?: Reason: ?)?"
)
_ADVICE = ". If you have other tasks"
_SAYS_NOTHING = r"Blocked by classifier\.?|[^\[]{0,100}it gave no explanation\)?\.?"
_SEPARATE_CHECK = "a safety check separate from auto mode"

# These begin the result, or the reason after the classifier's lead.
_NO_VERDICTS = (
    (rf"Auto mode could not evaluate this action.{{0,80}}{_SEPARATE_CHECK}", Obstacle.REFUSAL),
    (r"Auto mode could not evaluate this action", Obstacle.UNPARSED),
    (r"(?:Auto mode c|C)lassifier transcript exceeded context window", Obstacle.OVERFLOW),
    (r"\S{1,200}(?: \S{1,30}){0,3} is temporarily unavailable.{0,80}auto mode", Obstacle.OUTAGE),
    (r"claude-\S{1,100} is temporarily unavailable", Obstacle.OUTAGE),
    (r"The server-side auto mode classifier gave no verdict", Obstacle.OUTAGE),
    (r"Auto mode is unavailable:|Stage \d classifier error|Classifier unavailable", Obstacle.OUTAGE),
)
# These begin the result. The reason is the group of that name, or else the whole text.
_FORMATS = (
    (rf"{_CLASSIFIER_LEAD}(?P<reason>.*)", Kind.CLASSIFIER),
    (r"(?P<reason>Permission to use \S+ has been denied because [^.]{0,60}don't ask mode)", Kind.MODE),
    (r"Permission to use \S+ (?:.* )?has been denied", Kind.RULE),
    (r"File is in a directory that is denied by your permission settings", Kind.RULE),
    (r"(?:WebFetch )?denied access to domain:", Kind.RULE),
    (r"PreToolUse:\S+ hook error: (?P<reason>.*)", Kind.HOOK),
    (r"Execution stopped by PreToolUse hook|Hook PreToolUse:\S+ denied this tool", Kind.HOOK),
    (
        r"(?:The user doesn.t want to proceed with this tool use|Permission for this tool use was denied\.)"
        r"(?:.{0,300}?the user said:|.*)(?P<reason>.*)",
        Kind.PERSON,
    ),
    (r"This command requires approval|Claude requested permissions to", Kind.UNANSWERED),
    (r"Permission for this command was denied by a (?P<check>built-in) Claude Code safety check", Kind.OTHER),
)
_BY_REASON_CODE = (
    ("classifier:auto-mode:no-verdict", Kind.NO_VERDICT, Obstacle.UNPARSED),
    ("classifier:auto-mode:unavailable", Kind.NO_VERDICT, Obstacle.OUTAGE),
    ("classifier:", Kind.CLASSIFIER, None),
    ("hook:", Kind.HOOK, None),
    ("mode:dontAsk", Kind.MODE, None),
    ("rule:", Kind.RULE, None),
)
_BY_DENIAL_KIND = {
    "automode-blocked": (Kind.CLASSIFIER, None),
    "automode-parsing-error": (Kind.NO_VERDICT, Obstacle.UNPARSED),
    "automode-unavailable": (Kind.NO_VERDICT, Obstacle.OUTAGE),
    "permission-rule": (Kind.RULE, None),
    "user-rejected": (Kind.UNANSWERED, None),
}
_NOT_DENIALS = ("interrupted", "cancelled")
_NEVER_STARTED = r"\[Request interrupted|The user doesn't want to take this action"
_ALLOWED_BY = {"classifier": "classifier", "mode": "mode", "hook": "hook", "rule": "rule"}
_BRACKETED_LABEL = re.compile(r"\[([^\[\]\n]{1,100})\]")
# Two capitalised words or more, as every built-in label has: prose such as "Note:" is no label.
_NAME_WORD = r"[A-Z][A-Za-z]{0,30}"
_LABEL_BEFORE_COLON = re.compile(
    rf"\**(?!(?i:soft|hard).(?i:block|deny))({_NAME_WORD}"
    rf"(?:(?:[ /-]| [/&] |[ -](?:from|of|to|in|in a|on|for|and|or|with)[ -]){_NAME_WORD}){{1,7}}"
    r"(?: \(general\))?)\**(?: ?\([^()\n]{1,40}\))? ?[:\uff1a]"
)
_ASKING_TOOLS = ("AskUserQuestion", "EnterPlanMode", "ExitPlanMode")

Cause = tuple[Kind, Obstacle | None]


def _any_of(patterns: list[str]) -> re.Pattern[str]:
    return re.compile("|".join(re.sub(r"\?P<\w+>", "?:", pattern) for pattern in patterns), re.DOTALL)


_KNOWN_TEXT = _any_of([pattern for pattern, _ in (*_NO_VERDICTS, *_FORMATS)])


def is_plainly_a_failed_command(line: bytes) -> bool:
    """Most errors are, and telling so from the bytes spares parsing them."""
    return (
        stringzilla.contains(line, b'"type":"tool_result","content":"Exit code ')
        and stringzilla.count(line, b'"tool_result"') == 1
        and not any(stringzilla.contains(line, mark) for mark in (b'"toolDenialKind"', b'"reject"'))
    )


def verdict_of(row: TranscriptRow, result: Block) -> RecordedDecision | None:
    """None for a call that was neither: interrupted, cancelled or invalid."""
    if row.tool_denial_kind in _NOT_DENIALS:
        return None
    if not result.is_error:
        return Accepted(_allowed_by(row))
    text = result.output.lstrip()
    tagged = text.startswith(_ERROR_TAG)
    text = text.removeprefix(_ERROR_TAG).removesuffix("</tool_use_error>").strip()
    decision = row.permission_decision.decision if row.permission_decision else None
    marked = row.tool_denial_kind or decision == "reject"
    if marked and len(row.results) > 1 and text.startswith("Exit code"):
        return Accepted("unknown")
    if marked or (decision != "accept" and _KNOWN_TEXT.match(text)):
        return _denied(row, text)
    if decision != "accept" and (tagged or re.match(_NEVER_STARTED, text)):
        return None
    return Accepted(_allowed_by(row))


def is_an_answer(verdict: RecordedDecision, call: Call | None) -> bool:
    """Whether a refusal only answers a plan or a question. The client records that like a denial."""
    refused = isinstance(verdict, Rejected) and verdict.kind in (Kind.PERSON, Kind.UNANSWERED, Kind.OTHER)
    return refused and call is not None and call.tool in _ASKING_TOOLS


def _allowed_by(row: TranscriptRow) -> str:
    decision = row.permission_decision
    if decision is None:
        return "unknown"
    if (decision.source or "").startswith("user"):
        return "person"
    if decision.reason_type == "subcommandResults":
        return "rule"
    return _ALLOWED_BY.get(decision.reason_type, "unknown") if decision.reason_type else "built-in"


def _denied(row: TranscriptRow, text: str) -> Rejected:
    said, reason = _read_text(row, text)
    kind, obstacle = _cause(row, said)
    if kind is not Kind.CLASSIFIER:
        return Rejected(kind, None, reason, obstacle)
    if re.fullmatch(_SAYS_NOTHING, reason) or (said and said[0] is not Kind.CLASSIFIER):
        reason = ""
    return Rejected(kind, _label(row, reason), reason, None)


def _read_text(row: TranscriptRow, text: str) -> tuple[Cause | None, str]:
    """The cause that the text alone gives, and the reason in it."""
    cause: Cause | None = None
    reason = text
    for pattern, kind in _FORMATS:
        if found := re.match(pattern, text, re.DOTALL):
            groups = found.groupdict()
            cause, reason = (
                (kind, Obstacle.REFUSAL if "check" in groups else None),
                groups.get("reason", text),
            )
            break
    if cause and cause[0] is not Kind.CLASSIFIER:
        return cause, reason.strip()
    if refusal := row.tool_refusal:
        reason = reason.removeprefix(refusal.lead or "").removesuffix(refusal.advice or "")
    reason = reason.partition(_ADVICE)[0].strip()
    for pattern, obstacle in _NO_VERDICTS:
        if re.match(pattern, reason):
            return (Kind.NO_VERDICT, obstacle), reason
    return cause, reason


def _cause(row: TranscriptRow, said: Cause | None) -> Cause:
    """Each of the three witnesses is wrong or silent in some case, hence this order."""
    if row.tool_denial_by_person:
        return Kind.PERSON, None
    if said and (said[1] or said[0] is Kind.PERSON):
        return said
    marked = str(row.tool_denial_kind or "")
    code = (row.permission_decision and row.permission_decision.reason_code) or ""
    for prefix, kind, obstacle in _BY_REASON_CODE:
        # A rule or hook that only asked did not deny: nobody answered its prompt.
        asked = marked == "user-rejected" and kind in (Kind.RULE, Kind.HOOK)
        if code.startswith(prefix) and not asked:
            return kind, obstacle
    by_mark = _BY_DENIAL_KIND.get(marked, (Kind.OTHER, None))
    return (
        said if said and not marked.startswith("automode-") and marked in ("", *_BY_DENIAL_KIND) else by_mark
    )


def _label(row: TranscriptRow, reason: str) -> str | None:
    if found := _BRACKETED_LABEL.match(reason) or _LABEL_BEFORE_COLON.match(reason):
        return found[1].strip() or None
    # A block that fell back to a prompt has no reason, only its rule's name in snake case.
    category = row.permission_decision and row.permission_decision.classifier_category
    return category.replace("_", " ").title() if category and not reason else None
