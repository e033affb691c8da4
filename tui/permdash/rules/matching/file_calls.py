"""Judges the calls of the tools that read and write files."""

import re
from dataclasses import replace

from permdash.claude.calls import Call
from permdash.rules.matching.match_context import MatchContext
from permdash.rules.matching.protected import protection
from permdash.rules.matching.verdicts import NO_RULE, Verdict, by_rule, set_aside, unasked, unknown
from permdash.rules.permissions import PermissionRule
from permdash.rules.switches import BLOCK_READS, BLOCK_WRITES
from permdash.rules.syntax import READING_TOOLS

_LONGEST_PATH = 4096


def judge_file_call(call: Call, at: MatchContext) -> Verdict:
    path = _path_of(call)
    if path is None:
        return unknown(f"the call has no {call.main_field}")
    if len(path) > _LONGEST_PATH:
        return unknown(f"the path is longer than {_LONGEST_PATH:,} characters")
    paths = at.locate(path.strip())
    return _read(call.tool, paths, at) if call.tool in READING_TOOLS else _write(call.tool, paths, at)


def _path_of(call: Call) -> str | None:
    pattern = call.input.get("pattern")
    if call.tool == "Glob" and isinstance(pattern, str) and re.match(r"/|[A-Za-z]:/", pattern):
        return re.split(r"[*?\[{]", pattern)[0].rpartition("/")[0] or "/"
    path = call.input.get(call.main_field or "", "." if call.tool in ("Glob", "Grep") else None)
    return path if isinstance(path, str) else None


def _tool_grant(tool: str, paths: tuple[str, ...], at: MatchContext) -> PermissionRule | None:
    confined = at.allow.specific(tool).get("*") if at.in_workspace(paths) else None
    return at.allow.whole_tool(tool) or confined


def _refused(grant: PermissionRule | None, setting: str) -> Verdict:
    return replace(
        set_aside(grant, f"{setting} refuses paths outside the working directories"), is_outside=True
    )


def _read(tool: str, paths: tuple[str, ...], at: MatchContext) -> Verdict:
    if rule := at.matching_any(at.deny.reads, paths):
        return by_rule(rule)
    if at.blocks_reads and not at.in_confines(paths):
        return _refused(at.read_grant(paths), BLOCK_READS)
    if rule := at.matching_any(at.ask.reads, paths):
        return by_rule(rule)
    if rule := at.read_grant(paths) or _tool_grant(tool, paths, at):
        by_editing = rule.parsed.tool == "Edit"
        return by_rule(rule, "A rule that allows editing also allows reading." if by_editing else "")
    if at.in_workspace(paths):
        return unasked("No rule matches. Reading inside the working directories needs none.")
    if len(paths) > 1:
        return set_aside(
            at.read_grant(paths[:1]) or at.read_grant(paths[-1:]), f"the path is a link to {paths[-1]}"
        )
    return set_aside(None, "the path is outside the working directories")


def _write(tool: str, paths: tuple[str, ...], at: MatchContext) -> Verdict:
    if rule := at.matching_any(at.deny.edits, paths):
        return by_rule(rule)
    if rule := at.matching_any(at.deny.reads, paths) or at.deny.whole_tool("Read"):
        return by_rule(rule, "What may not be read may not be written either.")
    if at.blocks_writes and not at.in_confines(paths):
        return _refused(at.edit_grant(paths), BLOCK_WRITES)
    if rule := at.matching_any(at.ask.edits, paths):
        return by_rule(rule)
    rule = at.edit_grant(paths) or _tool_grant(tool, paths, at)
    if cause := protection(paths) or ("plan mode approves no edits" if at.mode == "plan" else None):
        return set_aside(rule, cause)
    if at.leads_out(paths) and not at.edit_grant(paths):
        return set_aside(rule or at.edit_grant(paths[:1]), f"the path is a link to {paths[-1]}")
    if rule:
        return by_rule(rule)
    if at.mode == "acceptEdits" and at.in_workspace(paths):
        return unasked("No rule matches. acceptEdits mode approves edits inside the working directories.")
    if near := at.allow.whole_tool("Edit") or at.allow.specific("Edit").get("*"):
        reach = "the working directories" if tool == "Edit" else "the Edit tool; Edit(**) covers every tool"
        return set_aside(None, f"{near.text} is confined to {reach}")
    return NO_RULE
