"""The edits that the additional folders and the switches take."""

from typing import Any

from permdash.claude.modes import NOT_FROM_A_PROJECT
from permdash.rules.directories import KEYS, Directory
from permdash.rules.switches import Switch
from permdash.settings.edits import CannotEdit, Edit, Insert, Remove, Replace
from permdash.settings.places import Scope
from permdash.settings.setup import Setup


def put_folder(setup: Setup, scope: Scope, text: str, old: Directory | None) -> Edit:
    """Add a folder, perhaps in the place of another."""
    file = setup.file_for(scope)
    if not text:
        raise CannotEdit("Type a folder.")
    if any(item.value == text for item in file.items(*KEYS)):
        raise CannotEdit(f"The {file.scope} file lists it already.")
    if old and old.file.is_also(file):
        return setup.edit("Edit a folder", (file, Replace(KEYS, old.item, text)))
    removal = [(old.file, Remove(KEYS, old.item))] if old else []
    return setup.edit("Move a folder" if old else "Add a folder", (file, Insert(KEYS, text)), *removal)


def remove_folder(setup: Setup, folder: Directory) -> Edit:
    return setup.edit("Remove a folder", (folder.file, Remove(KEYS, folder.item)))


def scopes_for(switch: Switch, value: Any) -> list[Scope]:
    """The files in which this value counts."""
    return [scope for scope in switch.scopes if not (value in NOT_FROM_A_PROJECT and scope.in_repository)]


def set_switch(setup: Setup, switch: Switch, scope: Scope, value: Any) -> Edit:
    """Set a switch in one file, or with None unset it. One that is written twice there ends up once."""
    file = setup.file_for(scope)
    places = [
        each.keys for each in switch.written if each.file.name == file.name and each.file.scope is scope
    ]
    keep = None if value is None else next(iter(places), switch.keys)
    steps = [file.drop(keys) for keys in places if keys != keep]
    if keep and file.get(*keep) != value:
        steps.append(file.assign(keep, value))
    if not steps:
        raise CannotEdit(f"The {scope} file says that already.")
    verb = "Unset" if value is None else "Set"
    return setup.edit(f"{verb} {switch.name}", *((file, step) for step in steps))
