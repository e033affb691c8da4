"""Why an allow rule that the person has did not let a call through."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path

from permdash.claude.calls import BASH_TOOLS, Call
from permdash.denials.act.commands import read_command
from permdash.denials.respellings import respellings
from permdash.phrases import short_path
from permdash.rules.auto_mode import merge
from permdash.rules.grammar import review
from permdash.rules.matcher import Matcher
from permdash.rules.matching.command_patterns import CommandRules
from permdash.rules.matching.verdicts import Verdict, rules_in
from permdash.rules.permissions import PermissionRule, trial_rule
from permdash.settings.files import read_file
from permdash.settings.places import Scope
from permdash.settings.setup import Setup
from permdash.shell.outline import outline
from permdash.shell.parsing import simple_commands
from permdash.shell.wrappers import spellings_to_allow

_MOST_COMMANDS = 30

Suspect = tuple[PermissionRule, str]
"""A rule as it would have to stand to count, and why it does not."""


def near_misses(
    call: Call, verdict: Verdict, matcher: Matcher, cwd: Path, others: Sequence[Path]
) -> Iterator[str]:
    """Notes on the allow rules that come close, beyond any that the verdict names itself."""
    if verdict.decision == "allow":
        return
    if verdict.decision in ("ask", "deny"):
        allows = [(rule, "") for rule in matcher.rules if rule.behavior == "allow" and not rule.ignored]
        if beaten := _first_match(matcher.setup, allows, call, cwd):
            yield f"{beaten[0].text} matches too, but {verdict.decision} rules come before allow rules."
        return
    setup = matcher.setup
    yield from _spelt_differently(call, matcher, cwd)
    for suspects in (
        _written_here(matcher),
        _written_elsewhere(setup, (cwd, *others)),
        _written_as_prose(setup),
    ):
        if found := _first_match(setup, list(suspects), call, cwd):
            yield found[1]
    for file in setup.files:
        if file.problem and not file.data and file.scope.editable:
            yield f"{file.short_name} does not load, so no rule in it counts: {file.problem}."


def _spelt_differently(call: Call, matcher: Matcher, cwd: Path) -> Iterator[str]:
    """A pattern is compared as text, so `git -C DIR x` is not `git x`."""
    allows = [rule for rule in matcher.rules if rule.behavior == "allow" and rule.parsed.tool == "Bash"]
    patterns = CommandRules(rule for rule in allows if not rule.ignored and not rule.parsed.whole_tool)
    if call.tool not in BASH_TOOLS or not allows:
        return
    notes: dict[str, None] = {}
    for segment in outline(call.target).segments[:_MOST_COMMANDS]:
        commands = simple_commands(segment.text).commands
        if not commands or patterns.match(spellings_to_allow(commands[-1])):
            continue
        for text, difference in respellings(
            read_command(segment.text), matcher.setup.places.home.as_posix(), cwd.as_posix()
        ):
            if rule := patterns.match([text]):
                notes[f"{rule.text} does not match, because {difference}."] = None
                break
    yield from list(notes)[:2]


def _first_match(setup: Setup, suspects: list[Suspect], call: Call, cwd: Path) -> Suspect | None:
    if not suspects:
        return None
    matched = rules_in(Matcher(setup, [rule for rule, _ in suspects]).decide(call, mode="default", cwd=cwd))
    return next((suspect for suspect in suspects if matched and suspect[0] is matched[0]), None)


def _as_local(setup: Setup, text: str) -> PermissionRule:
    return replace(trial_rule(setup, "allow", text, Scope.LOCAL), ignored=review(text, "allow").error)


def _written_here(matcher: Matcher) -> Iterator[Suspect]:
    setup = matcher.setup
    for rule in (rule for rule in matcher.rules if rule.behavior == "allow"):
        verdict, content = review(rule.text, "allow"), rule.parsed.content or ""
        if verdict.suggestion:
            note = (
                f"{rule.text} does not match. {verdict.error or verdict.warning} Write {verdict.suggestion}"
            )
            yield _as_local(setup, verdict.suggestion), note
        elif rule.ignored and not verdict.error:
            note = f"{rule.text} in {rule.file.scope} settings is not in effect: {rule.ignored}."
            yield replace(rule, ignored=None), note
        elif (
            rule.file.scope is Scope.USER and rule.parsed.tool in ("Read", "Edit") and content.startswith("/")
        ):
            note = f"{rule.text} is in user settings, where / starts at {short_path(setup.config_dir)}."
            if not content.startswith("//"):
                yield _as_local(setup, rule.text), f"{note} Move it to the project's."


def _written_elsewhere(setup: Setup, folders: Sequence[Path]) -> Iterator[Suspect]:
    loaded = {file.path for file in setup.files}
    for folder in dict.fromkeys((*folders, *setup.places.project.parents, setup.places.home)):
        for path in (folder / ".claude" / name for name in ("settings.json", "settings.local.json")):
            items = () if path in loaded else read_file(Scope.LOCAL, path).items("permissions", "allow")
            for text in (str(item.value) for item in items):
                note = f"{text} is in {short_path(path)}, which a session in this project does not load."
                yield _as_local(setup, text), note


def _written_as_prose(setup: Setup) -> Iterator[Suspect]:
    for entry in merge(setup)["allow"].live:
        if entry.text.endswith(")"):
            note = f"{entry.text} is in autoMode.allow, which is prose. Patterns go in permissions.allow."
            yield _as_local(setup, entry.text), note
