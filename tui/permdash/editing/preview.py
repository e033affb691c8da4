"""An edit as it is shown before it is saved: what changes, and what follows from that."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from permdash.editing.auto_edits import builtin_behind
from permdash.editing.file_diffs import FileDiff, file_diff
from permdash.editing.links import link_caution
from permdash.editing.loosened import paragraphs
from permdash.editing.loosening import plan_loosenings
from permdash.phrases import count
from permdash.rules.auto_mode import DEFAULTS, Section, label_of, looks_like_defaults, merge
from permdash.rules.describe import describe
from permdash.rules.permissions import permission_rules
from permdash.rules.switches import start_mode, switches
from permdash.settings.edits import Assign, Edit, Insert, Remove, Replace
from permdash.settings.planning import Plan, ProjectPlan, plan
from permdash.settings.setup import Setup
from permdash.text import secrets_in


@dataclass(frozen=True)
class Consequence:
    text: str
    needs_confirmation: bool = False
    """It takes a yes of its own."""


@dataclass(frozen=True)
class Preview:
    plan: Plan
    diffs: tuple[FileDiff, ...]
    consequences: tuple[Consequence, ...]

    @property
    def needs_confirmation(self) -> bool:
        return any(each.needs_confirmation for each in self.consequences)

    @property
    def removed_secrets(self) -> set[str]:
        def secrets(mark: str) -> set[str]:
            lines = (line for each in self.diffs for line in each.lines if line.mark == mark)
            return {secret for line in lines for secret in secrets_in(line.text)}

        return secrets("-") - secrets("+")

    def shows_the_same_as(self, other: "Preview") -> bool:
        mine, theirs = ([(each.file.target, each.lines) for each in side.diffs] for side in (self, other))
        return mine == theirs and self.consequences == other.consequences


def preview(setup: Setup, edit: Edit, others: Iterable[Setup] = ()) -> Preview:
    """Raises `CannotEdit`. `others` may hold the other projects that the edit changes."""
    planned = plan(setup, edit, others)
    before, after = merge(planned.before), merge(planned.after)
    cautions = [link_caution(planned.project_of(each).before, each.file) for each in planned.files]
    consequences = (
        *(Consequence(text, needs_confirmation=True) for text in (*cautions, *edit.cautions) if text),
        *(each for name in before for each in _section_consequences(before[name], after[name])),
        *_loading_consequences(planned),
        *(each for project in planned.projects for each in _permission_consequences(planned, project)),
        *_switch_consequences(planned),
        *_loosening_consequences(planned),
    )
    diffs = tuple(file_diff(planned, each) for each in planned.files)
    return Preview(planned, diffs, tuple(dict.fromkeys(consequences)))


def _loosening_consequences(planned: Plan) -> list[Consequence]:
    found = plan_loosenings(planned) if planned.edit.confirm_loosening else []
    return [Consequence(text, needs_confirmation=True) for text in paragraphs(found)]


def _builtins_named(section: Section, texts: list[str]) -> str:
    if section.builtins is None:
        return "all of them (without the client they cannot be named)"
    return f"{count(len(texts), 'rule')}: {', '.join(map(label_of, texts))}"


def _own_markers(section: Section) -> int:
    return sum(entry.file.scope.editable for entry in section.markers)


def _section_consequences(before: Section, after: Section) -> Iterator[Consequence]:
    was, now = ({rule.text for rule in side.rules} for side in (before, after))
    if before.builtins_on and not after.builtins_on:
        missing = [text for text in after.builtins or () if text not in now]
        copied = len(after.builtins or ()) - len(missing)
        reworded = {builtin_behind(after, text) for text in now - was}
        lost = [text for text in missing if text not in reworded]
        text = f"The built-ins of {after.name} go OFF."
        if lost or after.builtins is None:
            text += f" You lose {_builtins_named(after, lost)}."
        if replaced := [label_of(each) for each in missing if each in reworded]:
            text += f" Your wording replaces {', '.join(replaced)}."
        if copied:
            text += f" The {copied} copied into your file stop updating; Checks will offer upstream changes."
        yield Consequence(text, needs_confirmation=True)
    elif after.builtins_on and not before.builtins_on:
        gained = _builtins_named(after, [text for text in after.builtins or () if text not in was])
        why = "" if after.live else ", because an empty section means the built-ins"
        yield Consequence(
            f"The built-ins of {after.name} come back ON{why}. You gain {gained}.", needs_confirmation=True
        )
    if _own_markers(after) > max(1, _own_markers(before)):
        yield Consequence(f"Your {after.name} holds {DEFAULTS} already; only the first expands.")
    for text in sorted(now - was):
        if looks_like_defaults(text) and text != DEFAULTS:
            yield Consequence(f"“{text}” is not {DEFAULTS}: Claude Code reads it as an ordinary rule.")


def _loading_consequences(planned: Plan) -> Iterator[Consequence]:
    for each in planned.files:
        problem = planned.outcome(each).problem
        if problem:
            text = f"Claude Code discards all of {each.file.short_name}, so nothing in it counts: {problem}."
            yield Consequence(text, needs_confirmation=each.file.loads)
        elif each.file.problem:
            yield Consequence(f"Everything in {each.file.short_name} takes effect again.")


def _permission_consequences(planned: Plan, project: ProjectPlan) -> Iterator[Consequence]:
    steps = [
        (each.file, step)
        for each, part in zip(planned.files, planned.edit.parts, strict=True)
        if planned.project_of(each) is project
        for step in part.steps
        if step.keys[0] == "permissions"
    ]
    added = {
        (file.name, step.keys, str(step.value)) for file, step in steps if isinstance(step, Insert | Replace)
    }
    origins = {str(step.item.value): (file, step.keys) for file, step in steps if isinstance(step, Remove)}
    for rule in permission_rules(project.after) if added else ():
        if (rule.file.name, rule.keys, rule.text) not in added:
            continue
        origin, keys = origins.get(rule.text, (None, ()))
        is_reordered = origin and origin.is_also(rule.file) and keys == rule.keys
        if rule.ignored and rule.file.loads and not is_reordered:
            yield Consequence(f"{rule.text} will not be in effect: {rule.ignored}.")
        meaning = describe(rule.text, rule.behavior, rule.file.scope)
        if origin and meaning != describe(rule.text, rule.behavior, origin.scope):
            yield Consequence(
                f"{rule.text} means another path in its new file. {meaning}", needs_confirmation=True
            )


def _switch_consequences(planned: Plan) -> Iterator[Consequence]:
    steps = ((part.path, step) for part in planned.edit.parts for step in part.steps)
    assigned = {(path, step.keys) for path, step in steps if isinstance(step, Assign)}
    for switch in switches(planned.after):
        for each in switch.written:
            if each.ignored and each.file.loads and (each.file.path, each.keys) in assigned:
                yield Consequence(f"This {switch.name} will not be in effect: {each.ignored}.")
    if start_mode(planned.after).mode == "bypassPermissions" != start_mode(planned.before).mode:
        yield Consequence(
            "New sessions will run calls without asking you or the classifier.", needs_confirmation=True
        )
