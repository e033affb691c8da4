"""Judges each simple command and redirect of a shell command on its own."""

import re
from dataclasses import dataclass

from permdash.rules.matching.shell_paths import Objection, PathCheck
from permdash.rules.matching.situation import Situation
from permdash.rules.matching.verdicts import NO_RULE, Verdict, by_rule, set_aside, unasked, unknown
from permdash.rules.permissions import PermissionRule
from permdash.rules.shell.hazards import effective_words, hazard
from permdash.rules.shell.operands import operands
from permdash.rules.shell.read_only import read_only
from permdash.rules.shell.script import Redirect, Script, SimpleCommand
from permdash.rules.shell.wrappers import raw_spellings, spellings_to_allow, spellings_to_restrict, unwrapped

_ACCEPTED_EDITS = ("mkdir", "touch", "rm", "rmdir", "cp")


@dataclass(frozen=True)
class Step:
    text: str
    verdict: Verdict
    objection: Objection | None = None
    beaten: PermissionRule | None = None
    """A wildcard deny rule that lost to an exact ask rule."""
    doubtful: PermissionRule | None = None
    """A deny or ask rule that may or may not match."""
    writes: bool = False

    @property
    def passes(self) -> bool:
        return self.verdict.decision == "allow" or self.verdict.runs_unasked


class Steps:
    def __init__(self, script: Script, at: Situation) -> None:
        self._script, self._at = script, at
        self.paths = PathCheck(script, at)
        self.obstacle = (
            f"it contains {script.opaque}, so the client cannot tell what would run"
            if script.opaque
            else next(filter(None, map(hazard, script.commands)), None)
        )
        """Why only a rule that spells out the whole command, or allows all of Bash, can approve it."""
        self.commands = [self._command(each) for each in script.commands]
        redirects = [self._redirect(each) for each in script.redirects if not script.opaque]
        self.redirects = [step for step in redirects if not step.verdict.runs_unasked]

    def _command(self, command: SimpleCommand) -> Step:
        script = self._script
        spellings, raw = spellings_to_restrict(command), raw_spellings(command)
        if command.is_syntax and (script.opaque or script.subshell):
            spellings, raw = [], spellings
        elif script.opaque:
            spellings += command.text, command.written(len(command.assignments))
        step = self._by_spellings(command, spellings)
        untried = [each for each in raw if each not in spellings]
        for rules in (self._at.deny.commands, self._at.ask.commands):
            rule = rules.exact(untried) or rules.wildcard(untried)
            if rule and step.verdict.decision not in ("deny", rule.behavior):
                cause = f"{rule.text} matches {command.text} as typed, but the client may respell it first"
                return Step(command.text, unknown(cause), doubtful=rule)
        return step

    def _by_spellings(self, command: SimpleCommand, spellings: list[str]) -> Step:
        text = command.text
        deny, ask = self._at.deny.commands, self._at.ask.commands
        if rule := deny.exact(spellings):
            return Step(text, by_rule(rule))
        denied = deny.wildcard(spellings)
        # A command that the client gives up on early is searched for deny rules first.
        early = self.obstacle or self._script.subshell or self.paths.git_beside_cd or self.paths.moves[1:]
        if (rule := ask.exact(spellings)) and not (denied and early):
            if denied and not ask.exact(spellings_to_allow(command)):
                cause = f"{denied.text} and {rule.text} both match behind a wrapper, and either may win"
                return Step(text, unknown(cause), doubtful=denied)
            remark = f"An exact ask rule beats the wildcard deny rule {denied.text}." if denied else ""
            return Step(text, by_rule(rule, remark), beaten=denied)
        if denied:
            return Step(text, by_rule(denied))
        finding = self.paths.removal(command) if self._script.opaque else self.paths.command(command)
        if isinstance(finding, PermissionRule):
            return Step(text, by_rule(finding, "It covers a file that this command names."))
        if rule := ask.wildcard(spellings):
            return Step(text, by_rule(rule))
        rule = self._allow_rule(command)
        if finding:
            return Step(text, set_aside(rule, finding.cause), finding)
        return Step(text, by_rule(rule) if rule else self._without_rule(command))

    def _allow_rule(self, command: SimpleCommand) -> PermissionRule | None:
        allow, spellings = self._at.allow.commands, spellings_to_allow(command)
        fed = [each.removeprefix("xargs ") for each in spellings if each.startswith("xargs ")]
        fed = fed if self._may_be_fed(command) else []
        staged = [
            stage
            for stage in self._script.stages
            if stage.startswith(command.text)
            and re.fullmatch(r"(?: [\d&]?[<>]+ ?\S+)*", stage[len(command.text) :])
        ]
        return allow.exact(spellings + staged) or allow.wildcard(spellings + fed)

    def _may_be_fed(self, command: SimpleCommand) -> bool:
        """Whether it does no harm that the files which xargs adds to a command cannot be checked."""
        words = effective_words(command)
        if words[:1] != ("xargs",):
            return True
        reads, writes = operands((*unwrapped(words)[:1], "file", "file"))
        guarded = any(rules.reads or rules.whole_tool("Read") for rules in (self._at.deny, self._at.ask))
        return not (writes or unwrapped(words)[:1] == ("sort",) or (reads and guarded))

    def _without_rule(self, command: SimpleCommand) -> Verdict:
        at, name = self._at, "".join(command.words[:1])
        if self.paths.stays(command):
            return unasked("It stays in the working folder, so it needs no rule.")
        if at.classified:
            return NO_RULE
        if at.mode == "acceptEdits" and name in _ACCEPTED_EDITS and self._script.plain:
            return unasked("No rule matches. acceptEdits mode approves this file operation.")
        harmless = self._may_be_fed(command) and read_only(command)
        if at.mode == "acceptEdits" and name == "sed" and not (harmless and self._script.plain):
            return unknown("acceptEdits mode approves only some sed scripts")
        if harmless is not False and not self._script.plain:
            return set_aside(None, f"{name} passes as read-only only in a one-line command of plain words")
        if harmless is None:
            return unknown(f"the client may or may not count {command.text} as read-only")
        return unasked("No rule matches. It only reads, so it needs none.") if harmless else NO_RULE

    def _redirect(self, redirect: Redirect) -> Step:
        finding = self.paths.redirect(redirect)
        if isinstance(finding, Objection):
            return Step(redirect.text, set_aside(None, finding.cause), finding, writes=redirect.writes)
        return Step(redirect.text, by_rule(finding) if finding else unasked("It needs no rule."))
