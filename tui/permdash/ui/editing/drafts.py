"""The things that the editor can write: auto mode rules, permission rules and folders."""

import os
from collections.abc import Iterable
from pathlib import Path

from permdash.claude.client import SECTIONS
from permdash.editing import auto_edits, group_edits, permission_edits
from permdash.editing.workspace_edits import put_folder
from permdash.rules.anchors import review_in_place
from permdash.rules.auto_mode import DEFAULTS, Entry, label_of
from permdash.rules.describe import describe
from permdash.rules.directories import Directory, directory_fault
from permdash.rules.grammar import Validation
from permdash.rules.groups import RuleGroup
from permdash.rules.permissions import BEHAVIORS, PermissionRule, trial_rule
from permdash.rules.suspension import suspension
from permdash.rules.switches import classifies_all_shell
from permdash.rules.syntax import TOOLS
from permdash.settings.edits import CannotEdit, Edit
from permdash.settings.places import Scope
from permdash.settings.setup import Setup
from permdash.ui.editing.editor import Draft
from permdash.ui.editing.scopes import SCOPE_MEANINGS
from permdash.ui.messages import FeatureRequest, ReplayRule, ShowLabelled
from permdash.ui.widgets.choice import Choice
from permdash.ui.widgets.markup import Para, caution, para

SECTION_MEANINGS = {
    "hard_deny": "What auto mode always blocks. Your approval does not clear it.",
    "soft_deny": "What auto mode blocks, unless an allow rule excepts it or you name the action.",
    "allow": "Exceptions to soft_deny, managed ones included. They never except hard_deny.",
    "environment": "What is yours and trusted, and what is sensitive.",
}
_GONE = caution("The entry has left its file meanwhile, so this is added as a new one.")


def _scope_choice(scope: Scope) -> Choice:
    return Choice("File", list(SCOPE_MEANINGS), scope)


def _completion(start: str, names: Iterable[str]) -> str:
    """The rest of the shortest name that starts so."""
    fitting = sorted(name for name in names if name.startswith(start))
    return min(fitting, key=len, default=start).removeprefix(start)


def _still_there(setup: Setup, entry: Entry | PermissionRule | Directory) -> bool:
    return any(file.name == entry.file.name and entry.item in file.items(*entry.keys) for file in setup.files)


class AutoRule(Draft):
    placeholder = "A rule in plain words"
    place: Choice

    def __init__(self, section: str, entry: Entry | None = None, text: str = "") -> None:
        self.title = "Edit an auto mode rule" if entry else "Add an auto mode rule"
        self.text = entry.text if entry else text
        self.place = Choice("", SECTIONS, section)
        self._entry = entry

    def edit(self, setup: Setup, text: str) -> Edit:
        if not self._entry or not _still_there(setup, self._entry):
            return auto_edits.add(setup, self.place.value, text)
        if self.place.value == self._entry.section:
            return auto_edits.reword(setup, self._entry, text)
        return auto_edits.move(setup, self._entry, self.place.value, text)

    def explain(self, setup: Setup, text: str) -> list[Para]:
        gone = [_GONE] if self._entry and not _still_there(setup, self._entry) else []
        return [para(SECTION_MEANINGS[self.place.value], "muted"), *gone]

    def replay(self, setup: Setup, text: str) -> FeatureRequest:
        return ShowLabelled(self.place.value, text)


class BuiltinRule(Draft):
    def __init__(self, section: str, text: str) -> None:
        self.title, self.text, self._section = f"Reword {label_of(text)}", text, section

    def edit(self, setup: Setup, text: str) -> Edit:
        if text == self.text:
            raise CannotEdit("Nothing has changed.")
        return auto_edits.override_builtin(setup, self._section, self.text, text)


class Environment(Draft):
    title = "Your environment, an entry to a line"
    multiline = True

    def __init__(self, setup: Setup) -> None:
        self.text = auto_edits.as_document(setup, "environment")

    def edit(self, setup: Setup, text: str) -> Edit:
        return auto_edits.from_document(setup, "environment", self.text, text)

    def explain(self, setup: Setup, text: str) -> list[Para]:
        form = f"{DEFAULTS} stands for the built-in entries."
        return [para(f"{SECTION_MEANINGS['environment']} {form}", "muted")] if text == self.text else []


class Permission(Draft):
    placeholder = "Bash(npm test *)"
    replayable = True
    place: Choice

    def __init__(
        self, behavior: str, scope: Scope, rule: PermissionRule | None = None, text: str = ""
    ) -> None:
        self.title = "Edit a permission rule" if rule else "Add a permission rule"
        self.text = rule.text if rule else text
        self.place, self._rule = Choice("List", BEHAVIORS, behavior), rule
        self.scope = self._file = _scope_choice(scope)

    def _texts(self, text: str) -> list[str]:
        """Lines that are each a rule are several rules."""
        lines = [line.strip() for line in text.split("\n") if line.strip()]
        several = all(line.endswith(")") or line.isidentifier() for line in lines)
        return lines if several and not self._rule else [text.strip()]

    def edit(self, setup: Setup, text: str) -> Edit:
        behavior, scope = self.place.value, Scope(self._file.value)
        if self._rule and _still_there(setup, self._rule):
            return permission_edits.change(setup, self._rule, behavior, scope, text.strip())
        return permission_edits.add(setup, scope, [(behavior, each) for each in self._texts(text)])

    def explain(self, setup: Setup, text: str) -> list[Para]:
        behavior, scope = self.place.value, Scope(self._file.value)
        paragraphs = [_GONE] if self._rule and not _still_there(setup, self._rule) else []
        for each in self._texts(text)[:5]:
            validation = review_in_place(trial_rule(setup, behavior, each, scope), setup.places)
            if not validation.error:
                paragraphs.append(para(describe(each, behavior, scope)))
                paragraphs += rule_cautions(setup, each, behavior, validation)
        return [*paragraphs, para(f"For {SCOPE_MEANINGS[scope]}.", "muted")] if self.scope else paragraphs

    def complete(self, text: str) -> str:
        if text == "WebFetch(":
            return "domain:"
        return _completion(text, TOOLS)

    def replay(self, setup: Setup, text: str) -> FeatureRequest:
        permission_edits.refuse_if_skipped(text.strip(), self.place.value)
        return ReplayRule(trial_rule(setup, self.place.value, text.strip(), Scope(self._file.value)))


class EveryCopy(Permission):
    """A rule that stands in several files."""

    def __init__(self, group: RuleGroup) -> None:
        super().__init__(group.behavior, group.copies[0].rule.file.scope, text=group.text)
        self.title, self._group = "Edit a rule wherever it stands", group
        self.scope = None

    def edit(self, setup: Setup, text: str) -> Edit:
        return group_edits.reword(self._group, self.place.value, text.strip())


def rule_cautions(setup: Setup, text: str, behavior: str, validation: Validation) -> list[Para]:
    cautions = []
    if validation.warning:
        advice = f" Write {validation.suggestion}" if validation.suggestion else ""
        cautions.append(caution(f"{validation.warning}{advice}"))
    if behavior == "allow" and (reason := suspension(text, classifies_all_shell(setup))):
        cautions.append(caution(f"Suspended in auto mode: {reason}."))
    return cautions


class Folder(Draft):
    placeholder = "~/notes"
    scope: Choice

    def __init__(self, project: Path, directory: Directory | None = None) -> None:
        self.title = "Edit a workspace folder" if directory else "Add a workspace folder"
        self.text = directory.text if directory else ""
        self.scope = _scope_choice(directory.file.scope if directory else Scope.LOCAL)
        self._project, self._directory = project, directory

    def edit(self, setup: Setup, text: str) -> Edit:
        old = self._directory if self._directory and _still_there(setup, self._directory) else None
        return put_folder(setup, Scope(self.scope.value), text.strip(), old)

    def explain(self, setup: Setup, text: str) -> list[Para]:
        fault = directory_fault(setup, text.strip()) if text.strip() else None
        meaning = f"Claude may work in it as in the project. For {SCOPE_MEANINGS[Scope(self.scope.value)]}."
        cautions = [caution(f"Claude Code would leave it out: {fault}.")] if fault else []
        return [*cautions, para(meaning, "muted")]

    def complete(self, text: str) -> str:
        folder, start = os.path.split(text)
        try:
            with os.scandir(self._project / os.path.expanduser(folder)) as entries:
                names = [each.name + "/" for each in entries if each.is_dir()]
        except (OSError, ValueError):
            return ""
        return _completion(start, names) if start else ""
