"""The edits that the allow, ask and deny lists take."""

from collections.abc import Sequence

from permdash.phrases import count
from permdash.rules.grammar import review
from permdash.rules.permissions import PermissionRule
from permdash.settings.edits import CannotEdit, Edit, Insert, Remove, Replace
from permdash.settings.places import Scope
from permdash.settings.setup import FileSteps, Setup


def _addition(setup: Setup, behavior: str, scope: Scope, texts: Sequence[str]) -> FileSteps:
    """Rules that the list holds already are left out."""
    file, keys = setup.file_for(scope), ("permissions", behavior)
    for text in texts:
        refuse_if_skipped(text, behavior)
    present = {str(item.value) for item in file.items(*keys)}
    return [(file, Insert(keys, text)) for text in dict.fromkeys(texts) if text not in present]


def _removal(rules: Sequence[PermissionRule]) -> FileSteps:
    # A file with two names lists each entry twice.
    once = {(rule.file.identity, rule.behavior, rule.text, rule.item.occurrence): rule for rule in rules}
    # Later occurrences first, so that no step changes what a later one names.
    last_first = sorted(once.values(), key=lambda rule: -rule.item.occurrence)
    return [(rule.file, Remove(rule.keys, rule.item)) for rule in last_first]


def refuse_if_skipped(text: str, behavior: str) -> None:
    verdict = review(text, behavior)
    if verdict.error:
        advice = f" Write {verdict.suggestion}" if verdict.suggestion else ""
        raise CannotEdit(f"Claude Code would skip this rule. {verdict.error}{advice}")


def add(setup: Setup, scope: Scope, rules: Sequence[tuple[str, str]]) -> Edit:
    """Add rules, each given as its list and its text, to one file."""
    lists = {behavior: [text for each, text in rules if each == behavior] for behavior, _ in rules}
    steps = [step for behavior, texts in lists.items() for step in _addition(setup, behavior, scope, texts)]
    if not steps:
        raise CannotEdit(f"The {scope} file has this rule already." if rules else "The rule is empty.")
    return setup.edit(f"Add to {' and '.join(lists)}", *steps)


def change(setup: Setup, rule: PermissionRule, behavior: str, scope: Scope, text: str) -> Edit:
    if (behavior, scope) != (rule.behavior, rule.file.scope) and not _is_at(setup, rule, behavior, scope):
        title = f"Move to {scope} {behavior}"
        return setup.edit(title, *_addition(setup, behavior, scope, [text]), *_removal([rule]))
    if text == rule.text:
        raise CannotEdit("Nothing has changed.")
    refuse_if_skipped(text, behavior)
    return setup.edit(f"Edit in {behavior}", (rule.file, Replace(rule.keys, rule.item, text)))


def delete(setup: Setup, rules: Sequence[PermissionRule]) -> Edit:
    return setup.edit(f"Delete {count(len(rules), f'{rules[0].behavior} rule')}", *_removal(rules))


def move(setup: Setup, rules: Sequence[PermissionRule], behavior: str | None, scope: Scope | None) -> Edit:
    """Move rules to another list or another scope; None keeps each rule's own."""
    groups: dict[tuple[str, Scope], list[str]] = {}
    moved = []
    for rule in rules:
        setup.writable_path(rule.file)
        destination = (behavior or rule.behavior, scope or rule.file.scope)
        if not _is_at(setup, rule, *destination):
            groups.setdefault(destination, []).append(rule.text)
            moved.append(rule)
    if not moved:
        raise CannotEdit("It is there already.")
    additions = [step for to, texts in groups.items() for step in _addition(setup, *to, texts)]
    title = f"Move {count(len(moved), 'rule')} to {behavior or scope}"
    return setup.edit(title, *additions, *_removal(moved))


def _is_at(setup: Setup, rule: PermissionRule, behavior: str, scope: Scope) -> bool:
    """Whether the rule is in this list of the file that new entries of this scope go to."""
    return rule.behavior == behavior and rule.file.is_also(setup.file_for(scope))
