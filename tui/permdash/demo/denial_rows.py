"""What an invented transcript records for each cause of denial."""

from permdash.claude.decisions import Kind, Obstacle

_BLOCKED = (
    "Permission for this action was denied by the Claude Code auto mode classifier. Reason: {reason}. "
    "If you have other tasks, carry on with them."
)
_NOT_EVALUATED = "Auto mode could not evaluate this action"
# By cause: the result's text, its `toolDenialKind` and its `reasonCode`.
DENIAL_ROWS: dict[Kind | Obstacle, tuple[str, str | None, str | None]] = {
    Kind.CLASSIFIER: (_BLOCKED, "automode-blocked", "classifier:auto-mode"),
    Kind.RULE: ("Permission to use {tool} has been denied.", "permission-rule", "rule:userSettings"),
    Kind.HOOK: ("PreToolUse:{tool} hook error: {reason}", "permission-rule", "hook:PreToolUse"),
    Kind.MODE: (
        "Permission to use {tool} has been denied because Claude Code is running in don't ask mode.",
        "permission-rule",
        "mode:dontAsk",
    ),
    Kind.PERSON: ("The user doesn't want to proceed with this tool use.", "user-rejected", None),
    Kind.UNANSWERED: ("This command requires approval", "user-rejected", "bashMiss:no-rule-match"),
    Kind.SANDBOX: (
        "Exit code 56\n<sandbox_violations>\ndeny network-outbound files.example.test:443\n"
        "</sandbox_violations>",
        None,
        None,
    ),
    Kind.WORKSPACE: ("This session is isolated in the worktree. {reason}", None, None),
    Kind.OTHER: ("{reason}", "something-new", None),
    Obstacle.OUTAGE: (
        "The server-side auto mode classifier gave no verdict (error).",
        "automode-unavailable",
        "classifier:auto-mode:unavailable",
    ),
    Obstacle.UNPARSED: (f"{_NOT_EVALUATED}.", "automode-parsing-error", "classifier:auto-mode:no-verdict"),
    Obstacle.REFUSAL: (
        f"{_NOT_EVALUATED}: a safety check separate from auto mode stopped it.",
        "automode-parsing-error",
        "classifier:auto-mode:no-verdict",
    ),
    Obstacle.OVERFLOW: (
        "Auto mode classifier transcript exceeded context window",
        "automode-unavailable",
        None,
    ),
}
