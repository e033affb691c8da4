"""Judges a Bash call as a whole, from the verdicts on its parts."""

import os
import re
from dataclasses import replace
from functools import cached_property

from permdash.claude.calls import Call
from permdash.rules.matching.match_context import MatchContext
from permdash.rules.matching.path_patterns import below, native
from permdash.rules.matching.rulebook import RuleList
from permdash.rules.matching.shell_approval import Approvals
from permdash.rules.matching.shell_paths import PathCheck
from permdash.rules.matching.shell_steps import Step, Steps
from permdash.rules.matching.shell_uncertainty import (
    spanning_texts,
    tidied,
    within_parts,
    without_assignments,
)
from permdash.rules.matching.verdicts import NO_RULE, Verdict, by_rule, set_aside, unasked, unknown
from permdash.rules.permissions import PermissionRule
from permdash.rules.switches import BLOCK_READS
from permdash.shell.parsing import DEEPEST, LONGEST, MOST_COMMANDS, simple_commands
from permdash.shell.wrappers import HARMLESS_ASSIGNMENT, start_to_allow

_WORKING_FOLDER = re.compile(r"\$\(pwd\)|\$PWD\b")


def judge_shell_call(call: Call, at: MatchContext) -> Verdict:
    command = call.input.get("command")
    if not isinstance(command, str):
        return unknown("the call has no command")
    command = command.strip()
    script = simple_commands(command, at.home)
    if not script.complete:
        limits = f"{LONGEST:,} characters, {MOST_COMMANDS} commands or {DEEPEST} levels of nesting"
        return unknown(f"permdash reads no more than {limits}")
    judge = _Judge(command, call.tool, at)
    verdict = judge.verdict()
    if verdict.decision == "none" and judge.in_place != command:
        alone = _Judge(judge.in_place, call.tool, at).verdict()
        if alone.decision != "none":
            cause = "a rule may decide once the client drops the cd to where the shell already is"
            verdict = replace(unknown(cause), parts=verdict.parts)
    if at.blocks_reads and verdict.decision == "allow" and judge.judged.paths.may_read_outside():
        cause = f"with {BLOCK_READS}, the client asks about a command that may read outside"
        return replace(unknown(cause), parts=verdict.parts)
    if script.opaque and verdict.decision != "deny" and _WORKING_FOLDER.search(command):
        # To apply path rules, and for nothing else, the client fills in the working folder.
        filled = _Judge(
            _WORKING_FOLDER.sub(lambda _: at.cwd.replace(os.sep, "/"), command), call.tool, at
        ).verdict()
        if filled.decision == "deny" and filled.rule and filled.rule.parsed.tool != "Bash":
            return filled
    return verdict


def could_allow_shell_call(call: Call, at: MatchContext) -> bool:
    """False for a compound command with a part that nothing approves, unless a rule covers the whole."""
    command = call.input.get("command")
    if not isinstance(command, str) or at.allow.whole_tool(call.tool):
        return True
    command = command.strip()
    script = simple_commands(command, at.home)
    if len(script.commands) < 2 or Approvals(script, at, PathCheck(script, at)).cover_every_command():
        return True
    return bool(at.allow.commands.exact([command, tidied(script), _without_idle_cd(command, at.cwd)]))


def _without_idle_cd(command: str, cwd: str) -> str:
    first, chained, rest = command.partition(" && ")
    is_idle = first.startswith("cd ") and not first.endswith("/") and below(native(first[3:]), cwd) == ""
    return rest if chained and is_idle else command


class _Judge:
    def __init__(self, command: str, tool: str, at: MatchContext) -> None:
        self.command, self.at = command, at
        self.in_place = _without_idle_cd(command, at.cwd)
        """Without a cd to where the shell already is, which the client drops."""
        self.script = simple_commands(command, at.home)
        self.blanket = at.allow.whole_tool(tool)
        self.judged = Steps(self.script, at)
        self.steps = self.judged.commands + self.judged.redirects
        self.removal = next(filter(None, map(self.judged.paths.removal, self.script.commands)), None)
        self.involved = bool(self.judged.obstacle or self.script.background or not self.script.plain)
        """Whether it is more than one line of plain commands and the operators between them."""
        self.tidied = tidied(self.script)
        if len(self.script.tokens) == len(self.script.commands) == 1:
            (only,) = self.script.commands
            self.tidied = only.written(start_to_allow(only))

    @cached_property
    def _spanning(self) -> list[list[str]]:
        commands = dict.fromkeys((self.command, self.in_place))
        return [spanning_texts(each, simple_commands(each, self.at.home)) for each in commands]

    def verdict(self) -> Verdict:
        exact = self.at.allow.commands.exact([self.command, self.tidied, self.in_place])
        matching = (step.verdict.rule or step.verdict.overruled for step in self.steps)
        near = exact or next(filter(None, matching), self.blanket)
        specific = self._by_specific_rules(exact, near)
        approved = specific.decision == "allow" or specific.runs_unasked
        verdict = (
            self._restriction("deny", self.at.deny, approved)
            or self._restriction("ask", self.at.ask, approved)
            or self._guarded(near)
            or self._grant(specific, near, approved)
        )
        return replace(verdict, parts=tuple(step.verdict.as_part(step.text) for step in self.steps))

    def _restriction(self, behavior: str, rules: RuleList, approved: bool) -> Verdict | None:
        """A rule that is sure to apply decides. One that only may apply makes the answer unknown."""
        steps = self.steps
        found = next((step for step in steps if step.verdict.decision == behavior), None)
        if found and not self.script.clean and found is not steps[0]:
            return unknown(f"the command does not parse, and {found.text} may or may not be seen in it")
        if found:
            part = f" The part that matches: {found.text}" if steps[1:] else ""
            return replace(found.verdict, why=found.verdict.why + part)
        if rule := self._as_a_whole(rules):
            return by_rule(rule)
        doubted = (
            step.verdict for step in steps if step.uncertain_rule and step.uncertain_rule.behavior == behavior
        )
        return next(doubted, None) or self._uncertainty(rules, approved)

    def _as_a_whole(self, rules: RuleList) -> PermissionRule | None:
        """A rule that spells out the command, or a deny rule that spans a lone command or pipeline."""
        script, commands = self.script, rules.commands
        expands = "\n" in self.command or any(each.expands for each in script.commands)
        if rules is not self.at.deny:
            # Where the client can take the command apart, it tries an ask rule on the parts.
            is_whole = self.judged.obstacle or script.subshell
            return commands.exact([self.command]) if is_whole and not expands else None
        # The client tries a wildcard on the whole text only if it would otherwise ask.
        operators = {token for token in script.tokens if isinstance(token, str)}
        texts = []
        if len(script.commands) == 1 and not operators and "\n" not in self.command:
            texts = [self.command] if self.judged.obstacle or self.removal else []
        elif operators == {"|"} and not (expands or self.judged.obstacle) and self.judged.lacks_a_rule():
            texts = [self.tidied, without_assignments(self.tidied)]
        unsettled = script.statements or any(step.verdict.decision == "ask" for step in self.steps)
        spelt = [self.command] if self.involved or expands else [self.command, self.tidied]
        rule = commands.exact(spelt) or commands.wildcard([] if unsettled else texts)
        return rule if all(step.beaten is not rule for step in self.steps) else None

    def _uncertainty(self, rules: RuleList, approved: bool) -> Verdict | None:
        script, denies = self.script, rules is self.at.deny
        if denies and (rule := self.judged.paths.possible_denial()):
            return unknown(f"{rule.text} covers a file that it names, but the client may not check it here")
        if not approved and (rule := within_parts(rules.commands, script)):
            return unknown(f"{rule.text} matches only if the client takes a variable or substitution apart")
        beaten = [step.beaten for step in self.steps if step.beaten]
        if denies and beaten and (self.involved or self.judged.paths.moves or self.removal):
            return unknown(f"{beaten[0].text} loses to an exact ask rule only in a simple command")
        objected = self.removal or any(step.objection for step in self.steps)
        if not (self.involved or script.stages or script.statements or objected or self.judged.paths.moves):
            return None
        for texts in self._spanning if rules.commands else ():
            rule = rules.commands.match(texts)
            if rule and rule not in beaten:
                return unknown(f"{rule.text} matches across parts, which the client only sometimes tries")
        return None

    def _guarded(self, near: PermissionRule | None) -> Verdict | None:
        """The checks that hold even against a rule that allows all of Bash."""
        paths = self.judged.paths
        if self.removal and not (self.blanket and paths.lost):
            return set_aside(near, self.removal.cause)
        objections = [step.objection for step in self.steps if step.objection]
        firm = next((each.cause for each in (*objections, self.removal) if each and each.firm), None)
        simple = not (self.involved or paths.moves) and all(each.firm for each in objections)
        if firm and (simple or not self.blanket):
            return set_aside(near, firm)
        if self.blanket and (cause := firm or paths.possible_guard()):
            return unknown(f"{self.blanket.text} matches and {cause}, which the client may not notice here")
        if near and paths.may_link_to_credentials():
            return unknown(f"{near.text} matches, but the link may lead to the client's credentials")
        return None

    def _grant(self, specific: Verdict, near: PermissionRule | None, approved: bool) -> Verdict:
        if self.script.background and (approved or not self.blanket):
            return set_aside(near, "a command put in the background with & needs approval")
        if not self.blanket:
            return specific
        if self.script.background:
            return unknown(f"{self.blanket.text} covers only some commands that run in the background")
        return by_rule(self.blanket) if self.script.clean else unknown("the command does not parse")

    def _by_specific_rules(self, exact: PermissionRule | None, near: PermissionRule | None) -> Verdict:
        if not self.script.clean:
            return unknown("the command does not parse") if near else NO_RULE
        if self.judged.obstacle:
            return self._despite(self.judged.obstacle, near)
        if self.script.subshell:
            return set_aside(near, "commands in parentheses need approval")
        if self.judged.paths.moves[1:] and not self.script.stages:
            return set_aside(near, "it changes folder more than once")
        if self.script.inner_pipe:
            return set_aside(near, "the client cannot follow a pipe inside a loop, condition or substitution")
        if self.script.reads_assigned:
            return set_aside(near, "it reads a variable that it sets")
        failing = [step for step in self.steps if not step.passes]
        verdict = by_rule(exact) if exact and self._exact_covers(failing) else self._combined(failing)
        doubt = self._uncertainty_about_approval() if verdict.decision == "allow" else None
        return unknown(doubt) if doubt else verdict

    def _uncertainty_about_approval(self) -> str | None:
        """Why the client may not approve a command although rules cover all of it."""
        script, paths = self.script, self.judged.paths
        if paths.moves[1:]:
            return "the client only sometimes accepts a second cd beside a pipe"
        if paths.may_lose_track():
            return "after a cd, the client only sometimes accepts a read while Read deny rules exist"
        if any(not HARMLESS_ASSIGNMENT.fullmatch(f"{name}=C") for name in script.assigned):
            return "a command that sets a variable is approved only once the session's shell has run"
        if script.stages and any(each.is_syntax and each.words[0][0] != "[" for each in script.commands):
            return "the client only sometimes accepts a declared variable beside a pipe"
        return None

    def _despite(self, obstacle: str, near: PermissionRule | None) -> Verdict:
        """Only a rule that spells out the command can approve it."""
        allow, command = self.at.allow.commands, self.in_place
        if not (rule := allow.verbatim(command)):
            unsure = near and self.script.unsure
            return (
                unknown(f"the client only sometimes follows {unsure}")
                if unsure
                else set_aside(near, obstacle)
            )
        if allow.has_prefix(command):
            return unknown(f"{rule.text} matches, but the client may stop at the same rule with :*")
        return by_rule(rule)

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
            return failing[0].verdict if rules or any(step.verdict.overruled for step in failing) else NO_RULE
        if not rules:
            return unasked("No rule matches, and no part of it needs one.")
        others = ", ".join(rule.text for rule in rules[1:])
        return by_rule(rules[0], f"Its other parts match {others}." if others else "")
