"""Judges a Bash call as a whole, from the verdicts on its parts."""

import re
from dataclasses import replace

from permdash.claude.calls import Call
from permdash.rules.matching.rulebook import RuleList
from permdash.rules.matching.shell_steps import Step, Steps
from permdash.rules.matching.situation import Situation
from permdash.rules.matching.verdicts import NO_RULE, Verdict, by_rule, set_aside, unasked, unknown
from permdash.rules.permissions import PermissionRule
from permdash.rules.shell.parsing import DEEPEST, LONGEST, MOST_COMMANDS, simple_commands
from permdash.rules.shell.wrappers import HARMLESS_ASSIGNMENT, spellings_to_allow, start_to_allow

_WORKING_FOLDER = re.compile(r"\$\(pwd\)|\$PWD\b")


def judge_shell_call(call: Call, at: Situation) -> Verdict:
    command = call.input.get("command")
    if not isinstance(command, str):
        return unknown("the call has no command")
    command = command.strip()
    script = simple_commands(command, at.home)
    if not script.complete:
        limits = f"{LONGEST:,} characters, {MOST_COMMANDS} commands or {DEEPEST} levels of nesting"
        return unknown(f"permdash reads no more than {limits}")
    verdict = _Judge(command, call.tool, at).verdict()
    if script.opaque and verdict.decision != "deny" and _WORKING_FOLDER.search(command):
        # To apply path rules, and for nothing else, the client fills in the working folder.
        filled = _Judge(_WORKING_FOLDER.sub(lambda _: at.cwd, command), call.tool, at).verdict()
        if filled.decision == "deny" and filled.rule and filled.rule.parsed.tool != "Bash":
            return filled
    return verdict


class _Judge:
    def __init__(self, command: str, tool: str, at: Situation) -> None:
        self.command, self.at = command, at
        self.script = simple_commands(command, at.home)
        self.blanket = at.allow.whole_tool(tool)
        self.judged = Steps(self.script, at)
        self.steps = self.judged.commands + self.judged.redirects
        tokens = [
            token if isinstance(token, str) else spellings_to_allow(token)[0 if position else -1]
            for position, token in enumerate(self.script.tokens)
        ]
        if len(tokens) == len(self.script.commands) == 1:
            tokens = [each.written(start_to_allow(each)) for each in self.script.commands]
        self.tidied = " ".join(tokens)
        """The command without redirects, and with single spaces around its operators."""

    def verdict(self) -> Verdict:
        verdict = self._restriction() or self._grant()
        return replace(verdict, parts=tuple(step.verdict.as_part(step.text) for step in self.steps))

    def _restriction(self) -> Verdict | None:
        steps = self.steps
        for behavior, rules in (("deny", self.at.deny), ("ask", self.at.ask)):
            found = next((step for step in steps if step.verdict.decision == behavior), None)
            if found and not self.script.clean and found is not steps[0]:
                return unknown(f"the command does not parse, and {found.text} may or may not be seen in it")
            if found:
                part = f" The part that matches: {found.text}" if steps[1:] else ""
                return replace(found.verdict, why=found.verdict.why + part)
            if (rule := self._across_parts(rules)) and all(step.beaten is not rule for step in steps):
                return by_rule(rule)
            for step in steps:
                if step.doubtful and step.doubtful.behavior == behavior:
                    return step.verdict
        return None

    def _across_parts(self, rules: RuleList) -> PermissionRule | None:
        """A rule that matches the whole command. An ask rule spans a pipe only if some part is uncovered."""
        script = self.script
        spanned = []
        if rules is self.at.deny and self.judged.obstacle:
            spanned = [self.command]
        elif rules is self.at.deny and len(script.commands) == 1 and "\n" not in self.command:
            spanned = [self.tidied]
        elif script.stages and (rules is self.at.deny or not all(step.passes for step in self.steps)):
            spanned = [self.tidied, re.sub(r"^(?:\w+=\S* )+", "", self.tidied)]
        stages = [stage for stage in script.stages if "\n" not in stage and not script.opaque]
        whole = [self.command, self.tidied] if rules is self.at.deny or "\n" not in self.command else []
        return rules.commands.exact(whole + stages) or rules.commands.wildcard(spanned)

    def _grant(self) -> Verdict:
        exact = self.at.allow.commands.exact([self.command, self.tidied])
        matching = (step.verdict.rule or step.verdict.overruled for step in self.steps)
        near = exact or next(filter(None, matching), self.blanket)
        if firm := self._firm_objection():
            return set_aside(near, firm)
        verdict = self._by_specific_rules(exact, near)
        approved = verdict.decision == "allow" or verdict.runs_unasked
        if self.script.background and (approved or (verdict.decision == "unknown" and not self.blanket)):
            return set_aside(near, "a command put in the background with & needs approval")
        if self.script.background and self.blanket and self.steps[1:] and not self.judged.obstacle:
            return unknown(f"{self.blanket.text} covers only some commands that run in the background")
        if self.blanket and not self.script.clean:
            return unknown("the command does not parse")
        return by_rule(self.blanket) if self.blanket else verdict

    def _firm_objection(self) -> str | None:
        objections = list(map(self.judged.paths.removal, self.script.commands))
        if not self._structural_objection():
            # The client stops at the first redirect that it objects to.
            first = [step.objection for step in self.judged.redirects if step.writes][:1]
            objections += first or [step.objection for step in self.steps]
        return next((each.cause for each in objections if each and each.firm), None)

    def _structural_objection(self) -> str | None:
        if self.script.subshell:
            return "commands in parentheses need approval"
        return "it changes folder more than once" if len(self.judged.paths.moves) > 1 else None

    def _by_specific_rules(self, exact: PermissionRule | None, near: PermissionRule | None) -> Verdict:
        if not self.script.clean:
            return unknown("the command does not parse") if near else NO_RULE
        if self.judged.obstacle:
            verbatim = self.at.allow.commands.verbatim(self.command.removeprefix(f"cd {self.at.cwd} && "))
            return by_rule(verbatim) if verbatim else set_aside(near, self.judged.obstacle)
        if cause := self._structural_objection():
            return set_aside(near, cause)
        if self.script.inner_pipe:
            return set_aside(near, "the client cannot follow a pipe inside a loop, condition or substitution")
        if self.script.reads_assigned:
            return set_aside(near, "it reads a variable that it sets")
        failing = [step for step in self.steps if not step.passes]
        verdict = by_rule(exact) if exact and self._exact_covers(failing) else self._combined(failing)
        assigns = any(not HARMLESS_ASSIGNMENT.fullmatch(f"{name}=C") for name in self.script.assigned)
        if assigns and verdict.decision == "allow":
            return unknown("a command that sets a variable is approved only once the session's shell has run")
        return verdict

    def _exact_covers(self, failing: list[Step]) -> bool:
        """Whether a rule that spells out the whole command makes up for its uncovered parts."""
        gated = self.judged.paths.git_beside_cd
        if self.script.stages or gated or any(not step.passes for step in self.judged.redirects):
            return False
        return not (len(failing) == 1 and failing[0].objection)

    def _combined(self, failing: list[Step]) -> Verdict:
        rules = list(dict.fromkeys(step.verdict.rule for step in self.steps if step.verdict.rule))
        if certain := [step for step in failing if step.verdict.decision == "none"]:
            step = next((step for step in certain if step.objection), certain[0])
            if step.objection:
                return set_aside(step.verdict.overruled or next(iter(rules), None), step.objection.cause)
            covered = f"{rules[0].text} covers only part of the command. " if rules else ""
            uncovered = f"No rule matches {step.text}." if step.verdict is NO_RULE else step.verdict.why
            return replace(NO_RULE, why=covered + uncovered) if self.steps[1:] else step.verdict
        if failing:
            return failing[0].verdict if rules or self.script.background else NO_RULE
        if not rules:
            return unasked("No rule matches, and no part of it needs one.")
        others = ", ".join(rule.text for rule in rules[1:])
        return by_rule(rules[0], f"Its other parts match {others}." if others else "")
