"""Which permission rule decides a call, in the client's order of precedence."""

import json
import os
import re
from collections.abc import Iterable
from dataclasses import replace
from functools import cached_property
from pathlib import Path

from permdash.claude.calls import SHELL_TOOLS, Call
from permdash.rules.directories import Directory, directories
from permdash.rules.matching.file_calls import judge_file_call
from permdash.rules.matching.match_context import MatchContext
from permdash.rules.matching.other_calls import judge_other_call
from permdash.rules.matching.rulebook import RuleList
from permdash.rules.matching.shell_calls import could_allow_shell_call, judge_shell_call
from permdash.rules.matching.verdicts import Verdict, by_rule, unknown
from permdash.rules.permissions import PermissionRule, permission_rules
from permdash.rules.switches import (
    BLOCK_READS,
    BLOCK_WRITES,
    DENY_INSTEAD,
    classifier_reviews,
    restricting_file,
    sandbox_approves,
    start_mode,
)
from permdash.rules.syntax import FILE_TOOLS, TOOLS, WRITING_TOOLS, current_name
from permdash.settings.places import Scope
from permdash.settings.setup import Setup

_FIRST_TO_REVIEW_IN_SANDBOX = (2, 1, 345)
_LEFT_TO = {
    "dontAsk": "dontAsk mode denies what it would otherwise ask about.",
    "bypassPermissions": "It is left to bypassPermissions mode, which runs nearly everything.",
}
_NEVER_ASKS = f"{DENY_INSTEAD} denies what would otherwise be asked about."


class Matcher:
    """Judges calls by a setup's rules, or by the given ones. Safe to share between threads."""

    def __init__(self, setup: Setup, rules: Iterable[PermissionRule] | None = None) -> None:
        self.setup = setup
        self.rules = permission_rules(setup) if rules is None else list(rules)
        self._allow, self._ask, self._deny = (
            RuleList(self._in_effect(behavior), setup) for behavior in ("allow", "ask", "deny")
        )
        self.start = start_mode(setup)
        self._restrictions = {
            name for name in (BLOCK_READS, BLOCK_WRITES, DENY_INSTEAD) if restricting_file(setup, name)
        }
        self._sandbox_approves = sandbox_approves(setup)
        added = [each for each in directories(setup) if not each.ignored]
        self._workspace = _with_links(setup, added)
        self._confines = self._workspace
        if self._restrictions:
            self._confines = _with_links(
                setup, [each for each in added if each.file.scope is not Scope.PROJECT]
            )

    def _in_effect(self, behavior: str) -> list[PermissionRule]:
        return [rule for rule in self.rules if rule.behavior == behavior and not rule.ignored]

    @cached_property
    def _allow_in_auto_mode(self) -> RuleList:
        rules = self._in_effect("allow")
        kept = [rule for rule in rules if not rule.suspended]
        return self._allow if len(kept) == len(rules) else RuleList(kept, self.setup)

    def decide(self, call: Call, *, mode: str | None = None, cwd: Path | None = None) -> Verdict:
        """`mode` defaults to the one that sessions start in, and `cwd` to the project."""
        at = self._context(mode, cwd)
        call = Call(current_name(call.tool), call.input)
        verdict = self._judge(call, at)
        if verdict.decision == "none" and not verdict.overruled and at.allow is not self._allow:
            verdict = _noting_suspension(verdict, self._judge(call, replace(at, allow=self._allow)))
        consequence = self._consequence(call, verdict, at)
        return replace(verdict, why=f"{verdict.why} {consequence}".rstrip(), consequence=consequence)

    def could_allow(self, call: Call, *, mode: str | None = None, cwd: Path | None = None) -> bool:
        """False only where `decide` would not allow the call. This takes half the time."""
        return call.tool != "Bash" or could_allow_shell_call(call, self._context(mode, cwd))

    def _context(self, mode: str | None, cwd: Path | None) -> MatchContext:
        mode = mode or self.start.mode
        classified = classifier_reviews(self.setup, mode)
        places = self.setup.places
        return MatchContext(
            allow=self._allow_in_auto_mode if classified else self._allow,
            ask=self._ask,
            deny=self._deny,
            mode=mode,
            classified=classified,
            home=str(places.home),
            cwd=str(cwd or places.project),
            workspace=self._workspace,
            confines=self._confines,
            blocks_reads=BLOCK_READS in self._restrictions,
            blocks_writes=BLOCK_WRITES in self._restrictions,
        )

    def other_answer(self, call: Call) -> str | None:
        """Where sessions may start in either of two modes, what the second one does differently."""
        if not (mode := self.start.otherwise):
            return None
        first, other = self.decide(call), self.decide(call, mode=mode)
        if first.why == other.why:
            return None
        usual = f"That is for {self.start.mode} mode, where sessions start {self.start.why}."
        return f"{usual} In {mode} mode: {other.why}"

    def _judge(self, call: Call, at: MatchContext) -> Verdict:
        if rule := at.deny.whole_tool(call.tool):
            return by_rule(rule, "Claude is not offered this tool at all.")
        judged_as = "Bash" if call.tool == "Monitor" and "command" in call.input else call.tool
        if rule := at.deny.whole_tool(judged_as) or at.deny.by_parameter(call):
            return by_rule(rule)
        if judged_as == "Bash":
            verdict = judge_shell_call(call, at)
        elif call.tool in FILE_TOOLS:
            verdict = judge_file_call(call, at)
        else:
            verdict = judge_other_call(call, at)
        rule = at.ask.whole_tool(call.tool) or at.ask.whole_tool(judged_as) or at.ask.by_parameter(call)
        if rule and call.tool == "Agent" and verdict.rule and verdict.decision == "deny":
            return unknown(f"{rule.text} may ask before {verdict.rule.text} denies the subagent")
        # A shell command that is unknown may yet be denied.
        unsettled = judged_as in SHELL_TOOLS and verdict.decision == "unknown"
        if not rule or unsettled or verdict.decision in ("deny", "ask") or verdict.is_outside:
            return verdict
        if call.tool == "Bash" and rule.parsed.whole_tool and self._sandbox_approves:
            return unknown(f"{rule.text} asks only about commands that run outside the sandbox")
        return replace(by_rule(rule), parts=verdict.parts)

    def _consequence(self, call: Call, verdict: Verdict, at: MatchContext) -> str:
        if verdict.decision == "ask" and at.mode == "dontAsk":
            return _LEFT_TO[at.mode]
        never_asks = DENY_INSTEAD in self._restrictions
        if verdict.decision == "ask" and never_asks:
            return _NEVER_ASKS
        if verdict.decision != "none" or verdict.runs_unasked or verdict.is_outside:
            return ""
        reviewed = at.classified and not self.setup.older_than(*_FIRST_TO_REVIEW_IN_SANDBOX)
        if call.tool == "Bash" and self._sandbox_approves and not reviewed:
            return "If it runs in the sandbox, it needs no approval."
        if at.classified and not (at.mode == "plan" and call.tool in WRITING_TOOLS):
            return "It is left to auto mode's classifier."
        if never_asks and at.mode not in _LEFT_TO:
            return _NEVER_ASKS
        return _LEFT_TO.get(at.mode, f"It is left to {at.mode} mode, which asks where approval is needed.")


def _with_links(setup: Setup, added: list[Directory]) -> tuple[str, ...]:
    """The project and these directories, each also with its links resolved."""
    folders = [setup.places.project, *(each.path for each in added)]
    return tuple({form(path): None for path in folders for form in (str, os.path.realpath)})


def _noting_suspension(verdict: Verdict, unsuspended: Verdict) -> Verdict:
    rules = (unsuspended.rule, *(part.rule for part in unsuspended.parts))
    rule = next((rule for rule in rules if rule and rule.suspended), None)
    if not rule:
        return verdict
    why = f"{rule.text} matches, but auto mode suspends it: {rule.suspended}."
    return replace(verdict, why=why, overruled=rule)


def call_from_text(tool: str, text: str) -> Call:
    """A call from its input as JSON, or from just its command, path or URL. Raises ValueError."""
    tool = next((known for known in TOOLS if known.lower() == tool.strip().lower()), tool.strip())
    field = Call(tool, {}).main_field
    if not tool:
        raise ValueError("Name a tool, such as Bash, Read, Edit or WebFetch.")
    # A command can open with a brace too, but not with a quote after it.
    if re.match(r'\s*\{\s*["}]' if field == "command" else r"\s*\{", text):
        return _call_from_json(tool, text)
    if field is None and text.strip():
        raise ValueError(f'Give the input of {tool} as a JSON object, such as {{"name": "value"}}.')
    if field and not text.strip():
        raise ValueError(f"Give the {field.replace('_', ' ')} for {tool}, or its input as JSON.")
    if field == "url" and "://" not in text:
        text = f"https://{text.strip()}"
    return Call(tool, {field: text} if field else {})


def _call_from_json(tool: str, text: str) -> Call:
    try:
        call = Call(tool, json.loads(text))
    except (ValueError, RecursionError) as error:
        raise ValueError(f"The input is not valid JSON: {error}.") from None
    optional = tool in ("Glob", "Grep", "Agent", "Task", "Monitor")
    if call.main_field and not optional and not isinstance(call.input.get(call.main_field), str):
        raise ValueError(f'The input of {tool} needs "{call.main_field}", as a string.')
    return call
