"""The edits that a rule takes in all the projects that hold it."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from pathlib import Path

from permdash.editing import permission_edits
from permdash.editing.combining import combine
from permdash.phrases import count
from permdash.rules.containment import has_path, is_exception, pattern_of
from permdash.rules.groups import PlacedRule, RuleGroup
from permdash.rules.permissions import PermissionRule
from permdash.settings.edits import CannotEdit, Edit, Insert
from permdash.settings.places import Scope
from permdash.settings.setup import Setup


def why_not_promotable(group: RuleGroup) -> str | None:
    rules = [copy.rule for copy in group.copies]
    own = [rule for rule in rules if rule.file.scope.in_repository]
    if not own:
        return "It counts in every project already."
    if _in_user_file(group) and all(rule.file.scope is Scope.PROJECT for rule in own):
        return "Your user file has it already, and a project's shared file keeps its copy for the team."
    if is_exception(own[0]):
        return "A ! pattern counts only beside the rules that it makes an exception to."
    if any(map(_has_exception_beside_it, own)):
        return "A ! pattern in its list may make an exception to it, which would be lost."
    if has_path(own[0]) and pattern_of(own[0]).start == "/":
        return "Its path starts at the project, and would mean another folder in your user file."
    if all(rule.ignored for rule in own):
        return f"It is not in effect: {own[0].ignored}."
    return None


def _has_exception_beside_it(rule: PermissionRule) -> bool:
    start = f"{rule.parsed.tool}(!"
    return has_path(rule) and any(str(text).startswith(start) for text in rule.file.get(*rule.keys))


def common_rules(groups: Sequence[RuleGroup]) -> list[RuleGroup]:
    """The rules that stand in several projects and can move to the user's file."""
    return [group for group in groups if len(group.projects) > 1 and not why_not_promotable(group)]


def promote(setup: Setup, groups: Sequence[RuleGroup]) -> Edit:
    """Move rules from the local files to the user's file. A shared or read-only file keeps its copy."""
    movable = [group for group in groups if not why_not_promotable(group)]
    if not groups:
        raise CannotEdit("No listed rule that can move stands in several projects.")
    if not movable:
        raise CannotEdit(why_not_promotable(groups[0]))
    user = setup.file_for(Scope.USER)
    new = [group for group in movable if not _in_user_file(group)]
    addition = setup.edit("", *((user, Insert(("permissions", group.behavior), group.text)) for group in new))
    local = [copy for group in movable for copy in group.copies if copy.rule.file.scope is Scope.LOCAL]
    local = [copy for copy in local if not copy.rule.file.is_write_protected]
    if not new and not local:
        raise CannotEdit("Your user file has it already, and the other copies are in read-only files.")
    edit = combine(f"Move {count(len(movable), 'rule')} to your user file", [addition, *_removals(local)])
    # An allow rule is named as a loosening. A restriction is none, but it too reaches further.
    cautions = []
    for behavior, effect in (("ask", "Asked about"), ("deny", "Blocked")):
        if texts := [group.text for group in new if group.behavior == behavior]:
            cautions.append("\n".join([f"{effect} in every project:", *texts]))
    return replace(edit, confirm_loosening=True, cautions=tuple(cautions))


def delete(groups: Sequence[RuleGroup]) -> Edit:
    """Delete these rules from every file that can be edited."""
    title = f"Delete {count(len(groups), f'{groups[0].behavior} rule')}"
    return combine(title, _removals(_editable(groups)))


def move(groups: Sequence[RuleGroup], behavior: str | None, scope: Scope | None) -> Edit:
    """Each copy to another list, or another file of its own project. None keeps each one's own."""
    copies = _editable(groups)
    leaving = [
        copy
        for copy in copies
        if behavior or not copy.rule.file.is_also(copy.setup.file_for(scope or Scope.USER))
    ]
    if not leaving:
        raise CannotEdit("It is there already.")
    edits = [permission_edits.move(setup, rules, behavior, scope) for setup, rules in _by_setup(leaving)]
    return combine(f"Move {count(len(groups), 'rule')} to {behavior or scope}", edits)


def reword(group: RuleGroup, behavior: str, text: str) -> Edit:
    """Each copy stays in its file, perhaps in another list."""
    edits = [
        permission_edits.change(setup, rule, behavior, rule.file.scope, text)
        for setup, rule in _editable([group])
        if (rule.behavior, rule.text) != (behavior, text)
    ]
    if not edits:
        raise CannotEdit("Nothing has changed.")
    return combine(f"Edit in {behavior}", edits)


def _in_user_file(group: RuleGroup) -> bool:
    return any(copy.rule.file.scope is Scope.USER for copy in group.copies)


def _editable(groups: Sequence[RuleGroup]) -> list[PlacedRule]:
    copies = [copy for group in groups for copy in group.copies]
    editable = [copy for copy in copies if copy.rule.file.scope.editable]
    if not editable:
        copies[0].setup.writable_path(copies[0].rule.file)
    return editable


def _by_setup(copies: Iterable[PlacedRule]) -> list[tuple[Setup, list[PermissionRule]]]:
    found: dict[Path, tuple[Setup, list[PermissionRule]]] = {}
    for setup, rule in copies:
        found.setdefault(setup.places.project, (setup, []))[1].append(rule)
    return list(found.values())


def _removals(copies: Iterable[PlacedRule]) -> list[Edit]:
    return [permission_edits.delete(setup, rules) for setup, rules in _by_setup(copies)]
