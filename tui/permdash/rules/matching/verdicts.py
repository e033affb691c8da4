"""The matcher's answers."""

from dataclasses import dataclass
from typing import Literal

from permdash.rules.permissions import PermissionRule

Decision = Literal["allow", "ask", "deny", "none", "unknown"]
_DECISIONS: dict[str, Decision] = {"allow": "allow", "ask": "ask", "deny": "deny"}
_VERBS = {"allow": "Allowed by", "ask": "Asked about because of", "deny": "Denied by"}


@dataclass(frozen=True)
class PartVerdict:
    """One simple command or redirect of a shell command."""

    text: str
    decision: Decision
    rule: PermissionRule | None
    why: str


@dataclass(frozen=True)
class Verdict:
    decision: Decision
    rule: PermissionRule | None
    why: str
    parts: tuple[PartVerdict, ...] = ()
    overruled: PermissionRule | None = None
    """An allow rule that matches, but that a built-in check or auto mode sets aside."""
    runs_unasked: bool = False
    """No rule decides, and the client lets the call through by itself."""
    is_outside: bool = False
    """A setting refuses the call, whatever the mode, for a path outside the working directories."""
    consequence: str = ""
    """The end of `why`, which says what the session's mode then does with the call."""

    @property
    def cause(self) -> str:
        """`why` without the consequence."""
        return self.why.removesuffix(self.consequence).rstrip()

    def as_part(self, text: str) -> PartVerdict:
        return PartVerdict(text, self.decision, self.rule, self.why)


def rules_in(verdict: Verdict) -> list[PermissionRule]:
    """Every rule that matched the call or a part of it."""
    rules = (verdict.rule, verdict.overruled, *(part.rule for part in verdict.parts))
    return [rule for rule in rules if rule]


def by_rule(rule: PermissionRule, remark: str = "") -> Verdict:
    why = f"{_VERBS[rule.behavior]} {rule.text} in {rule.file.scope.value} settings. {remark}"
    return Verdict(_DECISIONS[rule.behavior], rule, why.rstrip())


def set_aside(rule: PermissionRule | None, cause: str) -> Verdict:
    """No rule decides, for a cause that also overrules the allow rule if there is one."""
    why = f"{rule.text} matches, but {cause}." if rule else f"No rule decides: {cause}."
    return Verdict("none", None, why, overruled=rule)


def unasked(why: str) -> Verdict:
    return Verdict("none", None, why, runs_unasked=True)


def unknown(cause: str) -> Verdict:
    return Verdict("unknown", None, f"Cannot tell: {cause}.")


NO_RULE = Verdict("none", None, "No rule matches.")
