"""`additionalDirectories`: the folders, besides the project, that a session works in."""

import os
import re
from dataclasses import dataclass
from pathlib import Path

from permdash.rules.ignored_reasons import why_grant_ignored
from permdash.settings.entries import Keys, ListEntry
from permdash.settings.files import SettingsFile
from permdash.settings.places import Scope
from permdash.settings.setup import Setup

KEYS = ("permissions", "additionalDirectories")


@dataclass(frozen=True)
class Directory:
    file: SettingsFile
    item: ListEntry
    text: str
    keys: Keys
    path: Path
    ignored: str | None
    """Why it is not in effect: a phrase to follow "Not in effect: "."""


def directories(setup: Setup) -> list[Directory]:
    """Every entry written, managed first."""
    found = []
    for file in (file for scope in Scope for file in setup.in_scope(scope)):
        voided = why_grant_ignored(setup, file)
        for item in file.items(*KEYS):
            text = str(item.value)
            fault = directory_fault(setup, text) if text == item.value else "an entry must be a string"
            found.append(Directory(file, item, text, KEYS, _folder(setup, text), voided or fault))
    return found


def directory_fault(setup: Setup, text: str) -> str | None:
    """Why the client would leave this entry out, as a lower-case phrase."""
    if not text.strip():
        return "the entry is blank"
    folder = _folder(setup, text)
    if os.path.isdir(folder):
        project = setup.places.project
        leads_out = folder.is_relative_to(project) and not folder.resolve().is_relative_to(project.resolve())
        return "this is a link out of the project; name the folder that it leads to" if leads_out else None
    if os.path.exists(folder):
        return "this is a file, not a folder"
    if re.search(r"\$[\w{]|%\w+%", text):
        return "variables are not expanded, only ~ is"
    if "*" in text or "?" in text:
        return "wildcards are not expanded, and a folder already includes what is in it"
    return "there is no such folder"


def absolute(text: str, home: Path | str, folder: Path | str) -> str:
    """A path as the client reads it: `~` is home, and a relative one starts at `folder`."""
    expanded = f"{home}{text[1:]}" if text == "~" or text.startswith("~/") else text
    return os.path.normpath(re.sub("^/+", "/", os.path.join(folder, expanded)))


def _folder(setup: Setup, text: str) -> Path:
    return Path(absolute(text.strip(), setup.places.home, setup.places.project))
