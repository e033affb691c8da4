"""The fixed texts with which Claude Code begins the result of a denied call."""

import re

from permdash.claude.decisions import Kind, Obstacle

Cause = tuple[Kind, Obstacle | None]

_CLASSIFIER_LEAD = (
    r"Permission for this action (?:was denied by the Claude Code auto mode classifier|has been denied)\."
    r"(?: Reason: ?)?"
)
_SEPARATE_CHECK = "a safety check separate from auto mode"
_NO_PROMPT = r"Permission for this tool use was denied\. It requires approval"
_OUTSIDE = (
    r"(?:[^\n]{{1,9000}}[;,] the permissions\.{0} setting blocks|{1} outside the working directories are)"
)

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
# In both tables, the reason is the group of that name, or else the whole text.
# The tool itself refuses with these, after the row has recorded that the call was accepted.
_LATE_FORMATS = (
    (r"Agent type '[^\n]{1,200}' has been denied by permission rule", Kind.RULE, None),
    (r"This (?:session|agent) is isolated in the worktree", Kind.WORKSPACE, Obstacle.WORKTREE),
)
_FORMATS = (
    (rf"{_CLASSIFIER_LEAD}(?P<reason>.*)", Kind.CLASSIFIER, None),
    (r"(?P<reason>Permission to use \S+ has been denied because [^.]{0,60}don't ask mode)", Kind.MODE, None),
    (r"Cannot write to [^\n]{1,4200} while in plan mode", Kind.MODE, Obstacle.PLAN_MODE),
    (r"Permission to (?:use|read|edit) \S+ (?:.* )?has been denied", Kind.RULE, None),
    (r"File is (?:in a directory that is denied by|covered by an? \w+ deny rule)", Kind.RULE, None),
    (r"(?:WebFetch )?denied access to domain:|Skill execution blocked by permission rules", Kind.RULE, None),
    (r"PreToolUse:\S+ hook error: (?P<reason>.*)", Kind.HOOK, None),
    (r"Execution stopped by PreToolUse hook|Hook PreToolUse:\S+ denied this tool", Kind.HOOK, None),
    (rf"(?P<reason>){_NO_PROMPT}.{{0,100}}denyInsteadOfPrompting", Kind.UNANSWERED, Obstacle.PROMPTS_OFF),
    (rf"(?P<reason>){_NO_PROMPT}", Kind.UNANSWERED, Obstacle.NO_PROMPTS),
    (
        r"(?:The user doesn.t want to proceed with this tool use|Permission for this tool use was denied\.)"
        r"(?:.{0,300}?the user said:|.*)(?P<reason>.*)",
        Kind.PERSON,
        None,
    ),
    (r"This command requires approval|Claude requested permissions to", Kind.UNANSWERED, None),
    (
        r"Permission for this command was denied by a built-in Claude Code safety check",
        Kind.OTHER,
        Obstacle.REFUSAL,
    ),
    (_OUTSIDE.format("blockReadsOutsideWorkingDirectories", "Reads"), Kind.WORKSPACE, Obstacle.OUTSIDE_READ),
    (
        _OUTSIDE.format("blockWritesOutsideWorkingDirectories", "Writes"),
        Kind.WORKSPACE,
        Obstacle.OUTSIDE_WRITE,
    ),
    *_LATE_FORMATS,
)
_COMPILED = [(re.compile(pattern, re.DOTALL), (kind, obstacle)) for pattern, kind, obstacle in _FORMATS]

_BRACKETED_LABEL = re.compile(r"\[([^\[\]\n]{1,100})\]")
# Two capitalised words or more, as every built-in label has: prose such as "Note:" is no label.
_NAME_WORD = r"[A-Z][A-Za-z]{0,30}"
_LABEL_BEFORE_COLON = re.compile(
    rf"\**(?!(?i:soft|hard).(?i:block|deny))({_NAME_WORD}"
    rf"(?:(?:[ /-]| [/&] |[ -](?:from|of|to|in|in a|on|for|and|or|with)[ -]){_NAME_WORD}){{1,7}}"
    r"(?: \(general\))?)\**(?: ?\([^()\n]{1,40}\))? ?[:\uff1a]"
)


def _any_of(patterns: list[str]) -> re.Pattern[str]:
    return re.compile("|".join(re.sub(r"\?P<\w+>", "?:", pattern) for pattern in patterns), re.DOTALL)


ANY_DENIAL = _any_of([each[0] for each in (*_NO_VERDICTS, *_FORMATS)])
LATE_DENIAL = _any_of([each[0] for each in _LATE_FORMATS])
_NO_VERDICT = _any_of([each[0] for each in _NO_VERDICTS])


def read_text(text: str) -> tuple[Cause | None, str]:
    """The cause that a result's text alone gives, and the reason in it."""
    for pattern, cause in _COMPILED:
        if found := pattern.match(text):
            return cause, found.groupdict().get("reason", text)
    return None, text


def no_verdict_in(reason: str) -> Obstacle | None:
    """Why the classifier did not judge the call, if the reason says so."""
    if not _NO_VERDICT.match(reason):
        return None
    return next(obstacle for pattern, obstacle in _NO_VERDICTS if re.match(pattern, reason, re.DOTALL))


def label_in(reason: str) -> str | None:
    """The rule's name that a classifier's reason begins with."""
    found = _BRACKETED_LABEL.match(reason) or _LABEL_BEFORE_COLON.match(reason)
    return found[1].strip() or None if found else None
