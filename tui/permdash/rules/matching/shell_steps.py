"""Judges each simple command and redirect of a shell command on its own."""

from dataclasses import dataclass, replace

from permdash.rules.matching.match_context import MatchContext
from permdash.rules.matching.rulings import Objection
from permdash.rules.matching.shell_approval import Approvals
from permdash.rules.matching.shell_paths import PathCheck
from permdash.rules.matching.verdicts import NO_RULE, Verdict, by_rule, set_aside, unasked, unknown
from permdash.rules.permissions import PermissionRule
from permdash.shell.hazards import hazard
from permdash.shell.read_only import read_only
from permdash.shell.script import RUNTIME, Redirect, Script, SimpleCommand
from permdash.shell.wrappers import (
    raw_spellings,
    spellings_to_allow,
    spellings_to_restrict,
)


@dataclass(slots=True)
class Step:
    text: str
    verdict: Verdict
    objection: Objection | None = None
    beaten: PermissionRule | None = None
    """A wildcard deny rule that lost to an exact ask rule."""
    uncertain_rule: PermissionRule | None = None
    """A deny or ask rule that may or may not match."""

    @property
    def passes(self) -> bool:
        return self.verdict.decision == "allow" or self.verdict.runs_unasked


class Steps:
    def __init__(self, script: Script, at: MatchContext) -> None:
        self._script, self._at = script, at
        self.paths = PathCheck(script, at)
        self._approvals = Approvals(script, at, self.paths)
        self.obstacle = (
            f"it contains {script.opaque}, so the client cannot tell what would run"
            if script.opaque
            else next(filter(None, map(hazard, script.commands)), None)
        )
        """Why only a rule that spells out the whole command, or allows all of Bash, can approve it."""
        self.commands = [self._command(each) for each in script.commands]
        redirects = [self._redirect(each) for each in script.redirects if not script.opaque]
        self.redirects = [step for step in redirects if not step.verdict.runs_unasked]

    def lacks_a_rule(self) -> bool:
        """Whether some command has no rule, and would need one in any mode."""
        pairs = zip(self._script.commands, self.commands, strict=True)
        return any(step.verdict is NO_RULE and read_only(command) is False for command, step in pairs)

    def _command(self, command: SimpleCommand) -> Step:
        script = self._script
        spellings, raw = spellings_to_restrict(command), raw_spellings(command)
        hidden = command.is_syntax and (script.opaque or script.subshell or script.inner_pipe)
        if hidden or self.paths.stays(command):
            spellings, raw = (), spellings
        elif script.opaque:
            spellings += command.text, command.written(len(command.assignments))
        step = self._by_spellings(command, spellings)
        masked = spellings_to_restrict(command.masked(RUNTIME)) if command.expands else spellings
        untried = [each for each in raw if each not in spellings]
        for behavior, rules in (("deny", self._at.deny.commands), ("ask", self._at.ask.commands)):
            if step.verdict.decision == behavior:
                matched = rules.match(spellings) if command.expands else None
                rule = None if not matched or rules.match(masked) else matched
            else:
                rule = rules.match(untried) if untried and step.verdict.decision != "deny" else None
            if rule:
                return Step(command.text, _respelt(rule, command), uncertain_rule=rule)
        uncovered = step.verdict.decision == "none" and not (step.objection or step.passes)
        if uncovered and (rule := self._approvals.rule_as_typed(command)):
            return Step(command.text, replace(_respelt(rule, command), overruled=rule))
        return step

    def _by_spellings(self, command: SimpleCommand, spellings: tuple[str, ...]) -> Step:
        text = command.text
        deny, ask = self._at.deny.commands, self._at.ask.commands
        if rule := deny.exact(spellings):
            return Step(text, by_rule(rule))
        denied = deny.wildcard(spellings)
        if rule := ask.exact(spellings):
            if denied and not ask.exact(spellings_to_allow(command)):
                cause = f"{denied.text} and {rule.text} both match behind a wrapper, and either may win"
                return Step(text, unknown(cause), uncertain_rule=denied)
            remark = f"An exact ask rule beats the wildcard deny rule {denied.text}." if denied else ""
            return Step(text, by_rule(rule, remark), beaten=denied)
        if denied:
            return Step(text, by_rule(denied))
        ruling = self.paths.removal(command) if self._script.opaque else self.paths.command(command)
        if isinstance(ruling, PermissionRule):
            return Step(text, by_rule(ruling, "It covers a file that this command names."))
        if rule := ask.wildcard(spellings):
            return Step(text, by_rule(rule))
        rule = self._approvals.rule(command)
        if ruling:
            return Step(text, set_aside(rule, ruling.cause), ruling)
        return Step(text, by_rule(rule) if rule else self._approvals.without_rule(command))

    def _redirect(self, redirect: Redirect) -> Step:
        ruling = self.paths.redirect(redirect)
        if isinstance(ruling, Objection):
            return Step(redirect.text, set_aside(None, ruling.cause), ruling)
        return Step(redirect.text, by_rule(ruling) if ruling else unasked("It needs no rule."))


def _respelt(rule: PermissionRule, command: SimpleCommand) -> Verdict:
    return unknown(f"{rule.text} matches {command.text} in only some of the ways that the client spells it")
