"""Judges the calls that name neither a command nor a file."""

from collections.abc import Callable

from permdash.claude.calls import Call
from permdash.rules import domains, wildcards
from permdash.rules.matching.match_context import MatchContext
from permdash.rules.matching.rulebook import RuleList
from permdash.rules.matching.verdicts import NO_RULE, Verdict, by_rule, unasked, unknown
from permdash.rules.permissions import PermissionRule

_Finder = Callable[[RuleList], PermissionRule | None]


def judge_other_call(call: Call, at: MatchContext) -> Verdict:
    target = call.input.get(call.main_field or "")
    target = target if isinstance(target, str) else ""
    if call.tool == "WebFetch":
        host = domains.host_of(target)
        if not host:
            return unknown("the call has no URL with a host")
        return _first(call, at, lambda rules: _for_host(rules, host))
    if call.tool == "Skill":
        name = target.strip().removeprefix("/")
        return _first(call, at, lambda rules: None if rules is at.ask else _for_skill(rules, name))
    if call.tool == "Agent":
        return _agent(target or "general-purpose", at)
    if call.tool == "PowerShell" and (doubt := _uncertainty_about_powershell(at)):
        return unknown(f"permdash does not parse PowerShell, and {doubt}")
    verdict = _first(call, at, lambda _rules: None)
    if at.mode == "plan" and call.tool.startswith("mcp__") and verdict.decision == "allow":
        return unknown("plan mode sets allow rules aside for MCP tools that may change something")
    return verdict


def _uncertainty_about_powershell(at: MatchContext) -> str | None:
    if any(rules.specific("PowerShell") for rules in (at.deny, at.ask, at.allow)):
        return "some rules name PowerShell commands"
    if at.deny.reads or at.deny.edits:
        return "Read and Edit deny rules also stop commands such as Get-Content"
    return "a setting blocks reads outside the working directories" if at.blocks_reads else None


def _first(call: Call, at: MatchContext, find: _Finder) -> Verdict:
    rule = find(at.deny) or find(at.ask) or find(at.allow) or at.allow.whole_tool(call.tool)
    return by_rule(rule) if rule else NO_RULE


def _for_host(rules: RuleList, host: str) -> PermissionRule | None:
    for content, rule in rules.specific("WebFetch").items():
        domain = domains.domain_of(content)
        if domains.covers(domain, host) if "*" in domain else domain == host:
            return rule
    return None


def _for_skill(rules: RuleList, name: str) -> PermissionRule | None:
    for content, rule in rules.specific("Skill").items():
        wanted = content.removeprefix("/")
        if wanted == name or (wanted.endswith((":*", " *")) and wildcards.matches(wanted[:-2] + "*", name)):
            return rule
    return None


def _agent(kind: str, at: MatchContext) -> Verdict:
    # The client takes `explore` for the Explore agent, but not a rule's `explore` for it.
    denied = at.deny.specific("Agent")
    rule = denied.get(kind) or denied.get(kind.capitalize())
    rule = rule or at.allow.specific("Agent").get(kind) or at.allow.whole_tool("Agent")
    if rule:
        return by_rule(rule)
    return NO_RULE if at.classified else unasked("No rule matches. Starting a subagent needs none.")
