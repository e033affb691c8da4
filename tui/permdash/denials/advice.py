"""What an explanation holds, and the ones that follow from a denial's cause alone."""

from dataclasses import dataclass, replace
from enum import StrEnum
from typing import Self

from permdash.claude.decisions import Kind, Obstacle
from permdash.claude.sandbox import Access, violation_in
from permdash.denials.model import Denial, Event
from permdash.rules.auto_mode import Rule
from permdash.rules.permissions import PermissionRule
from permdash.rules.rule_prose import consent_clause
from permdash.settings.files import SettingsFile
from permdash.settings.places import Scope

FLAGS_UNKNOWN = "The session's launch flags are unknown; they can add or leave out rules."


class Prospect(StrEnum):
    APPROVAL = "approval"
    """The person's approval can clear it."""
    MAYBE = "maybe"
    """The rule is unknown, so approval may not clear it."""
    RETRY = "retry"
    """Nothing is known to stand in the way now."""
    NEVER = "never"


@dataclass(frozen=True)
class Explanation:
    headline: str
    prospect: Prospect
    remedy: str | None = None
    auto_rule: Rule | None = None
    """The rule that the denial's label or reason names."""
    permission_rule: PermissionRule | None = None
    """The rule that decides the call now. A transcript never names it."""
    notes: tuple[str, ...] = ()

    @property
    def must_name(self) -> str | None:
        """A sentence that says what an approval has to name, where the rule states that."""
        return consent_clause(self.auto_rule.text) if self.auto_rule else None

    def noting(self, *notes: str) -> Self:
        return replace(self, notes=(*self.notes, *notes))


def _final(headline: str, remedy: str) -> Explanation:
    return Explanation(headline, Prospect.NEVER, remedy)


_NO_FAULT = "Try again. No rule is at fault."
_ADD_FOLDER = "If the folder is part of the work, add it with /add-dir, or in user or local settings."
_SEE_HOOKS = "See /hooks in the session."
_BY_OBSTACLE = {
    Obstacle.OUTAGE: Explanation("No verdict: the classifier was unavailable.", Prospect.RETRY, _NO_FAULT),
    Obstacle.UNPARSED: Explanation(
        "No verdict: the classifier's answer was unusable.", Prospect.RETRY, _NO_FAULT
    ),
    Obstacle.OVERFLOW: _final(
        "No verdict: the conversation is too long for the classifier.",
        "Run /compact in the session, then ask again.",
    ),
    Obstacle.REFUSAL: _final(
        "A safety check, separate from auto mode, refused it.",
        "No rule or retry clears it. If you want it done, do it yourself.",
    ),
    Obstacle.LAUNCH_RULE: _final(
        "A deny rule from the session's launch flags blocked it.",
        "Start the session without that rule in --disallowedTools or --settings.",
    ),
    Obstacle.REQUEST_HOOK: _final("A PermissionRequest hook answered its prompt with no.", _SEE_HOOKS),
    Obstacle.PLAN_MODE: Explanation(
        "Plan mode lets nothing be changed, and nobody was there to ask.",
        Prospect.APPROVAL,
        "Approve the plan, or use another mode.",
    ),
    Obstacle.PROMPTS_OFF: _final(
        "It needed approval, and denyInsteadOfPrompting denies instead of asking.",
        "Add an allow rule, or remove permissions.denyInsteadOfPrompting.",
    ),
    Obstacle.NO_PROMPTS: _final(
        "It needed approval, and the session had no way to ask.",
        "Add an allow rule, or run it where prompts are answered: not with --permission-prompts none.",
    ),
    Obstacle.OUTSIDE_READ: _final(
        "blockReadsOutsideWorkingDirectories stopped it: the path is outside.", _ADD_FOLDER
    ),
    Obstacle.OUTSIDE_WRITE: _final(
        "blockWritesOutsideWorkingDirectories stopped it: the path is outside.", _ADD_FOLDER
    ),
    Obstacle.WORKTREE: _final(
        "The session is confined to its worktree, and this reached outside it.",
        "No rule clears it. Have it done in the worktree, or from a session in the main checkout.",
    ),
}
_BY_KIND = {
    Kind.NO_VERDICT: Explanation("The classifier gave no verdict.", Prospect.RETRY, "Try again."),
    Kind.HOOK: _final("A PreToolUse hook blocked it.", f"No rule overrides a hook. {_SEE_HOOKS}"),
    Kind.MODE: _final(
        "dontAsk mode denies whatever no rule allows.", "Add an allow rule, or use another mode."
    ),
    Kind.PERSON: Explanation("You said no at the prompt.", Prospect.APPROVAL),
    Kind.UNANSWERED: Explanation(
        "It needed approval, and nobody was there to give it.",
        Prospect.APPROVAL,
        "For a run without you, add an allow rule.",
    ),
    Kind.WORKSPACE: _final("It reached outside the session's folders.", _ADD_FOLDER),
}
_UNKNOWN_CAUSE = Explanation(
    "The cause is unknown. The transcript holds only the refusal's text.",
    Prospect.MAYBE,
    notes=("Older releases record a hook's refusal, and a No in VS Code or another app, in this way.",),
)
# What was stopped, and the change that would let it through.
_SANDBOX = {
    Access.HOST: ("a connection to", "add the host to sandbox.network.allowedDomains"),
    Access.DENIED_HOST: ("a connection to", "remove the host from sandbox.network.deniedDomains"),
    Access.SOCKET: ("a connection to", "add the socket to sandbox.network.allowUnixSockets"),
    Access.READ: ("a read of", "remove the path from sandbox.filesystem.denyRead"),
    Access.WRITE: (
        "a write to",
        "add the path to sandbox.filesystem.allowWrite, and keep it out of denyWrite",
    ),
}


def advice_for(denial: Denial) -> Explanation:
    """For any denial but the classifier's or a saved deny rule's, whatever the settings say."""
    if denial.obstacle:
        return _BY_OBSTACLE[denial.obstacle]
    if denial.kind is Kind.SANDBOX:
        return _sandbox_advice(denial.reason)
    return _BY_KIND.get(denial.kind, _UNKNOWN_CAUSE)


def _sandbox_advice(reason: str) -> Explanation:
    violation = violation_in(reason.partition("\n")[0])
    if not violation:
        return _final("The sandbox stopped a part of it.", "See /sandbox in the session.")
    deed, change = _SANDBOX[violation.access]
    stopped = _final(
        f"The sandbox stopped {deed} {violation.target or 'a file'}.", f"To allow that, {change}."
    )
    return stopped.noting("The command started, so its other parts may have run.")


def who_can_change(file: SettingsFile, what: str) -> str:
    if file.scope is Scope.MANAGED:
        return f"Only your organisation can change this {what}."
    if file.scope is Scope.FLAG:
        return f"Start the session without this {what} in --settings."
    return f"Change or remove this {what} in {file.scope} settings."


def changed_since(file: SettingsFile, event: Event) -> bool:
    try:
        return file.path is not None and file.path.stat().st_mtime > event.time
    except OSError:
        return False
