"""What lets one simple command run: an allow rule, or the client's own leave."""

from permdash.rules.matching.match_context import MatchContext
from permdash.rules.matching.shell_paths import PathCheck
from permdash.rules.matching.verdicts import NO_RULE, Verdict, set_aside, unasked, unknown
from permdash.rules.permissions import PermissionRule
from permdash.shell.hazards import effective_words
from permdash.shell.operands import operands
from permdash.shell.read_only import read_only
from permdash.shell.script import Script, SimpleCommand
from permdash.shell.wrappers import (
    spellings_to_allow,
    start_to_allow,
    unwrapped,
)

_ACCEPTED_EDITS = ("mkdir", "touch", "rm", "rmdir", "cp")


class Approvals:
    def __init__(self, script: Script, at: MatchContext, paths: PathCheck) -> None:
        self._script, self._at, self._paths = script, at, paths

    def cover_every_command(self) -> bool:
        return all(self.rule(each) or self.without_rule(each).runs_unasked for each in self._script.commands)

    def rule(self, command: SimpleCommand) -> PermissionRule | None:
        allow, spellings = self._at.allow.commands, spellings_to_allow(command)
        fed = [each.removeprefix("xargs ") for each in spellings if each.startswith("xargs ")]
        fed = fed if fed and self._may_be_fed(command) else []
        return allow.exact(spellings) or allow.wildcard((*spellings, *fed))

    def rule_as_typed(self, command: SimpleCommand) -> PermissionRule | None:
        """A rule for its text before respelling, or for the stage of a pipeline that it is."""
        allow = self._at.allow.commands
        typed = [command.text, command.written(start_to_allow(command))] if command.expands else []
        stages = [stage for stage in self._script.stages if stage.startswith(command.text)]
        return allow.match(typed) or allow.exact(stages)

    def _may_be_fed(self, command: SimpleCommand) -> bool:
        """Whether it does no harm that the files which xargs adds to a command cannot be checked."""
        words = effective_words(command)
        if words[:1] != ("xargs",):
            return True
        reads, writes = operands((*unwrapped(words)[:1], "file", "file"))
        guarded = any(rules.reads or rules.whole_tool("Read") for rules in (self._at.deny, self._at.ask))
        return not (writes or unwrapped(words)[:1] == ("sort",) or (reads and guarded))

    def without_rule(self, command: SimpleCommand) -> Verdict:
        at, name = self._at, "".join(command.words[:1])
        if self._paths.stays(command):
            return unasked("It stays in the working folder, so it needs no rule.")
        if at.classified:
            return NO_RULE
        if at.mode == "acceptEdits" and name in _ACCEPTED_EDITS and self._script.plain:
            return unasked("No rule matches. acceptEdits mode approves this file operation.")
        program = "".join(effective_words(command)[:1])
        if at.mode == "acceptEdits" and program != name and program in (*_ACCEPTED_EDITS, "sed"):
            return unknown(f"acceptEdits mode approves {program} only behind some wrappers")
        harmless = self._may_be_fed(command) and read_only(command)
        if at.mode == "acceptEdits" and name == "sed" and not (harmless and self._script.plain):
            return unknown("acceptEdits mode approves only some sed scripts")
        if harmless is not False and not self._script.plain:
            return set_aside(None, f"{name} passes as read-only only in a one-line command of plain words")
        if harmless is None:
            return unknown(f"the client may or may not count {command.text} as read-only")
        return unasked("No rule matches. It only reads, so it needs none.") if harmless else NO_RULE
