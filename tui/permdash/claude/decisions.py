"""What became of a call, in permdash's terms."""

from dataclasses import dataclass
from enum import StrEnum


class Kind(StrEnum):
    CLASSIFIER = "classifier"
    NO_VERDICT = "no-verdict"
    RULE = "rule"
    HOOK = "hook"
    MODE = "mode"
    PERSON = "person"
    UNANSWERED = "unanswered"
    SANDBOX = "sandbox"
    WORKSPACE = "workspace"
    """The call reached outside the folders that the session is confined to."""
    OTHER = "other"


class Obstacle(StrEnum):
    """The exact cause, where a kind of denial has several."""

    OUTAGE = "outage"
    UNPARSED = "unparsed"
    REFUSAL = "refusal"
    """A safety check that is separate from auto mode."""
    OVERFLOW = "overflow"
    OVERRIDDEN = "overridden"
    """The classifier's block became a prompt, and the person said yes: the call ran."""
    LAUNCH_RULE = "launch-rule"
    """A deny rule from `--disallowedTools` or `--settings`."""
    REQUEST_HOOK = "request-hook"
    """A PermissionRequest hook answered the prompt."""
    PLAN_MODE = "plan-mode"
    PROMPTS_OFF = "prompts-off"
    """The setting `denyInsteadOfPrompting`."""
    NO_PROMPTS = "no-prompts"
    """The session has no way to ask, as with `--permission-prompts none`."""
    OUTSIDE_READ = "outside-read"
    OUTSIDE_WRITE = "outside-write"
    WORKTREE = "worktree"


@dataclass(frozen=True, slots=True)
class Rejected:
    kind: Kind
    label: str | None
    reason: str
    """Whole and raw."""
    obstacle: Obstacle | None
    upheld: bool = False
    """The classifier's block became a prompt, and the person said no."""


@dataclass(frozen=True, slots=True)
class Accepted:
    by: str
    """classifier, rule, hook, mode, sandbox or person; override for the person's Yes to a block that became
    a prompt; built-in or unknown where the row does not say."""


RecordedDecision = Rejected | Accepted


def acceptance_in(decision: RecordedDecision) -> Accepted | None:
    """Who let the call run, if it did. An overridden block is both a denial and a call that ran."""
    if isinstance(decision, Accepted):
        return decision
    return Accepted("override") if decision.obstacle is Obstacle.OVERRIDDEN else None
