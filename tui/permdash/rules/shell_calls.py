"""Judges a Bash call, part by part and as a whole."""

import re
from dataclasses import dataclass, replace

from permdash.claude.calls import Call
from permdash.rules.permissions import PermissionRule
from permdash.rules.rulebook import RuleList
from permdash.rules.shell.hazards import effective_words, hazard
from permdash.rules.shell.operands import operands
from permdash.rules.shell.parsing import LONGEST, simple_commands
from permdash.rules.shell.read_only import read_only
from permdash.rules.shell.script import Redirect, SimpleCommand
from permdash.rules.shell.wrappers import HARMLESS_ASSIGNMENT, spellings_to_allow, spellings_to_restrict
from permdash.rules.shell_paths import Objection, PathCheck
from permdash.rules.situation import Situation
from permdash.rules.verdicts import NO_RULE, Verdict, by_rule, set_aside, unasked, unknown

_ACCEPTED_EDITS = ("mkdir", "touch", "rm", "rmdir", "cp", "sed")
_OPERATOR = re.compile(r"[|;&]")


@dataclass(frozen=True)
class _Step:
    text: str
    verdict: Verdict
    objection: Objection | None = None

    @property
    def passes(self) -> bool:
        return self.verdict.decision == "allow" or self.verdict.runs_unasked


def judge_shell_call(call: Call, at: Situation) -> Verdict:
    command = call.input.get("command")
    if not isinstance(command, str):
        return unknown("the call has no command")
    return _Judge(command.strip(), call.tool, at).verdict()


class _Judge:
    def __init__(self, command: str, tool: str, at: Situation) -> None:
        self.command, self.at = command, at
        self.script = script = simple_commands(command, at.home)
        self.paths = PathCheck(script, at)
        self.blanket = at.allow.whole_tool(tool)
        self.obstacle = (
            f"it contains {script.opaque}, so the client cannot tell what would run"
            if script.opaque
            else next(filter(None, map(hazard, script.commands)), None)
        )
        self.steps = [self._command(each) for each in script.commands]
        self.redirects = [self._redirect(each) for each in script.redirects if not script.opaque]

    def verdict(self) -> Verdict:
        steps = self.steps + [step for step in self.redirects if not step.verdict.runs_unasked]
        verdict = self._restriction(steps) or self._grant(steps)
        return replace(verdict, parts=tuple(step.verdict.as_part(step.text) for step in steps))

    def _command(self, command: SimpleCommand) -> _Step:
        at, text = self.at, command.text
        spellings = spellings_to_restrict(command)
        deny, ask = at.deny.commands, at.ask.commands
        if rule := deny.exact(spellings):
            return _Step(text, by_rule(rule))
        denied = deny.wildcard(spellings)
        if (rule := ask.exact(spellings)) and not (denied and self.obstacle):
            remark = f"An exact ask rule beats the wildcard deny rule {denied.text}." if denied else ""
            return _Step(text, by_rule(rule, remark))
        if denied:
            return _Step(text, by_rule(denied))
        finding = self._opaque_removal(command) if self.script.opaque else self.paths.command(command)
        if isinstance(finding, PermissionRule):
            return _Step(text, by_rule(finding, "It covers a file that this command names."))
        if rule := ask.wildcard(spellings):
            return _Step(text, by_rule(rule))
        rule = self._allow_rule(command)
        if finding:
            return _Step(text, set_aside(rule, finding.cause), finding)
        return _Step(text, by_rule(rule) if rule else self._without_rule(command))

    def _opaque_removal(self, command: SimpleCommand) -> Objection | None:
        words = effective_words(command)
        removed = operands(words).writes if words[:1] in (("rm",), ("rmdir",)) else ()
        return next(filter(None, map(self.paths.removal, removed)), None)

    def _allow_rule(self, command: SimpleCommand) -> PermissionRule | None:
        allow, spellings = self.at.allow.commands, spellings_to_allow(command)
        fed = [each.removeprefix("xargs ") for each in spellings if each.startswith("xargs ")]
        return allow.exact(spellings) or allow.wildcard(spellings + fed)

    def _without_rule(self, command: SimpleCommand) -> Verdict:
        if self.at.classified or not self.script.plain:
            return NO_RULE
        if self.at.mode == "acceptEdits" and command.words[:1] and command.words[0] in _ACCEPTED_EDITS:
            return unasked("No rule matches. acceptEdits mode approves this file operation.")
        harmless = read_only(command)
        if harmless is None:
            return unknown(f"the client may or may not count {command.text} as read-only")
        return unasked("No rule matches. It only reads, so it needs none.") if harmless else NO_RULE

    def _redirect(self, redirect: Redirect) -> _Step:
        finding = self.paths.redirect(redirect)
        if isinstance(finding, Objection):
            return _Step(redirect.text, set_aside(None, finding.cause), finding)
        return _Step(redirect.text, by_rule(finding) if finding else unasked("It needs no rule."))

    def _whole_spellings(self) -> list[str]:
        """The command as written, and with single spaces around its operators."""
        tokens = [
            token if isinstance(token, str) else spellings_to_allow(token)[-1 if at == 0 else 0]
            for at, token in enumerate(self.script.tokens)
        ]
        return [self.command, " ".join(tokens)] if len(self.script.commands) > 1 else [self.command]

    def _for_whole(self, rules: RuleList) -> PermissionRule | None:
        spellings = self._whole_spellings()
        spanning = (
            rule
            for rule in rules.commands.wildcards(spellings)
            if _OPERATOR.search(rule.text) and not rule.text.endswith(":*)")
        )
        return rules.commands.exact(spellings + self.script.stages) or next(spanning, None)

    def _restriction(self, steps: list[_Step]) -> Verdict | None:
        for behavior, rules in (("deny", self.at.deny), ("ask", self.at.ask)):
            found = next((step for step in steps if step.verdict.decision == behavior), None)
            if found and not self.script.clean and found is not steps[0]:
                return unknown(f"the command does not parse, and {found.text} may or may not be seen in it")
            if found:
                return _naming_part(found, steps)
            if rule := self._for_whole(rules):
                return by_rule(rule)
        return None

    def _grant(self, steps: list[_Step]) -> Verdict:
        script = self.script
        exact = self.at.allow.commands.exact(self._whole_spellings())
        matching = (step.verdict.rule or step.verdict.overruled for step in steps)
        near = exact or next(filter(None, matching), self.blanket)
        if firm := next((step.objection for step in steps if step.objection and step.objection.firm), None):
            return set_aside(near, firm.cause)
        if script.background and not self.obstacle:
            return set_aside(near, "a command put in the background with & always needs approval")
        if self.blanket:
            return by_rule(self.blanket)
        if len(self.command) > LONGEST:
            cause = f"the client does not analyse a command over {LONGEST:,} characters"
            return by_rule(exact) if exact else set_aside(near, cause)
        if not script.clean:
            return unknown("the command does not parse, or is nested too deeply") if near else NO_RULE
        if self.obstacle:
            return by_rule(exact) if exact else set_aside(near, self.obstacle)
        if objection := self._structural_objection():
            return set_aside(near, objection)
        failing = [step for step in steps if not step.passes]
        if exact and self._exact_covers(failing):
            return by_rule(exact)
        return self._combined(steps, failing)

    def _structural_objection(self) -> str | None:
        if self.script.subshell:
            return "commands in parentheses always need approval"
        if self.paths.moves > 1:
            return "it changes folder more than once"
        return "it reads a variable that it sets" if self.script.reads_assigned else None

    def _exact_covers(self, failing: list[_Step]) -> bool:
        """Whether a rule that spells out the whole command makes up for its uncovered parts."""
        objected = [step for step in failing if step.objection]
        gated = self.paths.other_folders and any(each.words[:1] == ("git",) for each in self.script.commands)
        if self.script.stages or gated or any(not step.passes for step in self.redirects):
            return False
        return not (objected and len(failing) == 1)

    def _combined(self, steps: list[_Step], failing: list[_Step]) -> Verdict:
        rules = list(dict.fromkeys(step.verdict.rule for step in steps if step.verdict.rule))
        certain = [step for step in failing if step.verdict.decision == "none"]
        if certain:
            step = next((step for step in certain if step.objection), certain[0])
            if step.objection:
                return set_aside(step.verdict.overruled or next(iter(rules), None), step.objection.cause)
            covered = f"{rules[0].text} covers only part of the command. " if rules else ""
            return replace(NO_RULE, why=f"{covered}No rule matches {step.text}.") if steps[1:] else NO_RULE
        if not rules:
            passing = steps and not failing
            return unasked(steps[0].verdict.why) if passing else NO_RULE
        if failing:
            return failing[0].verdict
        if any(not HARMLESS_ASSIGNMENT.fullmatch(f"{name}=C") for name in self.script.assigned):
            return unknown("a command that sets a variable is approved only once the session's shell has run")
        others = ", ".join(rule.text for rule in rules[1:])
        return by_rule(rules[0], f"Its other parts match {others}." if others else "")


def _naming_part(step: _Step, steps: list[_Step]) -> Verdict:
    return (
        replace(step.verdict, why=f"{step.verdict.why} The part that matches: {step.text}")
        if steps[1:]
        else step.verdict
    )
