"""A row's short title. It needs no settings, since it is drawn before they load."""

from permdash.claude.decisions import Kind, Obstacle
from permdash.denials.model import Denial, Event, Ran

_OVERRIDDEN = "Blocked, then allowed by you"
_OBSTACLES = {
    Obstacle.OUTAGE: "No verdict: outage",
    Obstacle.UNPARSED: "No verdict: bad answer",
    Obstacle.OVERFLOW: "No verdict: too long",
    Obstacle.REFUSAL: "Safety check",
    Obstacle.OVERRIDDEN: _OVERRIDDEN,
    Obstacle.LAUNCH_RULE: "Deny rule at launch",
    Obstacle.REQUEST_HOOK: "Hook said no",
    Obstacle.PLAN_MODE: "Plan mode",
    Obstacle.PROMPTS_OFF: "Prompts are off",
    Obstacle.NO_PROMPTS: "Could not ask",
    Obstacle.OUTSIDE_READ: "Read outside workspace",
    Obstacle.OUTSIDE_WRITE: "Write outside workspace",
    Obstacle.WORKTREE: "Outside its worktree",
}
_KINDS = {
    Kind.NO_VERDICT: "No verdict",
    Kind.RULE: "Deny rule",
    Kind.HOOK: "Hook",
    Kind.MODE: "dontAsk mode",
    Kind.PERSON: "You said no",
    Kind.UNANSWERED: "Unanswered prompt",
    Kind.SANDBOX: "Sandbox",
    Kind.WORKSPACE: "Outside workspace",
    Kind.OTHER: "Denied, cause unknown",
}
_ALLOWED = {
    "person": "Allowed by you",
    "override": _OVERRIDDEN,
    "built-in": "Needed no approval",
    "unknown": "Ran",
}


def cause_of(event: Event) -> str | None:
    """None for a block by the classifier that names no rule."""
    if isinstance(event, Ran):
        return _ALLOWED.get(event.by, f"Allowed by {event.by}")
    if not isinstance(event, Denial):
        return None
    return _OBSTACLES[event.obstacle] if event.obstacle else _KINDS.get(event.kind, event.label)
