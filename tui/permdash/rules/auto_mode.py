"""The four auto mode lists, merged from every source as the client merges them."""

import re
from dataclasses import dataclass, replace

from permdash.claude.client import SECTIONS
from permdash.settings.entries import ListEntry
from permdash.settings.files import SettingsFile, is_list_of_texts
from permdash.settings.places import Scope
from permdash.settings.setup import Setup

DEFAULTS = "$defaults"
BUILT_IN = "built-in"
FIRST_WITH_AUTO_MODE = (2, 1, 83)
FIRST_WITH_HARD_DENY = (2, 1, 136)
_LOOSENING = ("allow", "environment")
_FIRST_WITH_DEFAULTS = (2, 1, 118)
_FIRST_TO_IGNORE_LOCAL = (2, 1, 207)
# The change came after 2.1.246 and by 2.1.358.
_FIRST_TO_REPAIR_MANAGED = (2, 1, 247)


@dataclass(frozen=True)
class Entry:
    """One string in one file's list."""

    section: str
    file: SettingsFile
    item: ListEntry
    ignored: str | None = None
    """Why it is not in effect."""

    @property
    def text(self) -> str:
        return str(self.item.value)

    @property
    def keys(self) -> tuple[str, str]:
        return "autoMode", self.section

    @property
    def is_defaults(self) -> bool:
        return self.text == DEFAULTS


@dataclass(frozen=True)
class Rule:
    """A rule in effect. Built-in ones have no entry."""

    section: str
    text: str
    entry: Entry | None = None

    @property
    def source(self) -> str:
        return self.entry.file.source if self.entry else BUILT_IN

    @property
    def label(self) -> str:
        return label_of(self.text)


@dataclass(frozen=True)
class Section:
    name: str
    entries: tuple[Entry, ...]
    """Everything written for this section, in merge order, in effect or not."""
    builtins: tuple[str, ...] | None
    """The installed client's, whether on or off; None without a client."""
    expands_defaults: bool = True

    @property
    def live(self) -> list[Entry]:
        return [entry for entry in self.entries if not entry.ignored]

    @property
    def markers(self) -> list[Entry]:
        """The `$defaults` entries that count. The first one expands."""
        return [entry for entry in self.live if entry.is_defaults and self.expands_defaults]

    @property
    def builtins_on(self) -> bool:
        return not self.live or bool(self.markers)

    @property
    def why_pinned(self) -> str | None:
        """Why the built-ins cannot be switched off, if a read-only file lists `$defaults`."""
        pin = next((each.file for each in reversed(self.markers) if not each.file.scope.editable), None)
        if not pin:
            return None
        return f"Pinned on: {pin.short_name} lists {DEFAULTS}, and your settings cannot remove that."

    @property
    def rules(self) -> list[Rule]:
        builtins = [
            Rule(self.name, text) for text in ((DEFAULTS,) if self.builtins is None else self.builtins)
        ]
        if not self.live:
            return builtins
        rules = []
        for entry in self.live:
            if entry.is_defaults and self.expands_defaults:
                rules += builtins
                builtins = []
            else:
                rules.append(Rule(self.name, entry.text, entry))
        return rules


def label_of(text: str) -> str:
    """A rule's name: what stands before its first `:` or `[`."""
    return re.split(r"[:\[]", text, maxsplit=1)[0].replace("*", "").strip()


def looks_like_defaults(text: str) -> bool:
    """Whether this is a misspelt `$defaults`, which the client takes for an ordinary rule."""
    spelling = r"""[\s"'`\u200b\ufeff]*[$@%]?[{(]?\s*def(?:au|ua|a|u)lts?\s*[})]?[\s"'`,.\u200b]*"""
    return text != DEFAULTS and len(text) < 40 and bool(re.fullmatch(spelling, text, re.IGNORECASE))


def merge(setup: Setup) -> dict[str, Section]:
    """The merged sections by name, strictest first."""
    expands = not setup.older_than(*_FIRST_WITH_DEFAULTS)
    return {
        name: Section(
            name, _entries(setup, name), setup.builtins.rules[name] if setup.builtins else None, expands
        )
        for name in SECTIONS
    }


def rule_named(sections: dict[str, Section], label: str) -> Rule | None:
    """The blocking rule in effect that a denial's label names."""
    rules = (*sections["hard_deny"].rules, *sections["soft_deny"].rules)
    wanted = _letters(label)
    return next((rule for rule in rules if wanted and _letters(rule.label) == wanted), None)


def _letters(label: str) -> str:
    # The client also writes a label as `git_destructive`.
    return re.sub(r"[\W_]", "", label).casefold()


def _entries(setup: Setup, name: str) -> tuple[Entry, ...]:
    managed = _managed_entries(setup, name)
    entries = []
    for file in setup.in_scope(Scope.USER, Scope.PROJECT, Scope.LOCAL, Scope.FLAG):
        if file.scope is Scope.PROJECT and file.path == setup.file_for(Scope.USER).path:
            continue
        ignored = file.why_unloaded
        if file.scope is Scope.PROJECT or (
            file.scope is Scope.LOCAL and not setup.older_than(*_FIRST_TO_IGNORE_LOCAL)
        ):
            ignored = "Claude Code ignores autoMode in a project's files"
        for entry in _written(file, name, ignored):
            if file.scope is Scope.FLAG and entry.is_defaults and _overrules_flag(setup, name, managed):
                entry = replace(entry, ignored=ignored or "managed settings leave the built-ins out")
            entries.append(entry)
    return (*entries, *managed)


def _written(file: SettingsFile, name: str, ignored: str | None) -> list[Entry]:
    items = file.items("autoMode", name)
    return [Entry(name, file, item, ignored) for item in items if isinstance(item.value, str)]


def _managed_entries(setup: Setup, name: str) -> list[Entry]:
    files = setup.in_scope(Scope.MANAGED)
    reasons = [file.why_unloaded or _withheld(setup, file, name) for file in files]
    entries = [each for file, why in zip(files, reasons, strict=True) for each in _written(file, name, why)]
    setters = [file for file, why in zip(files, reasons, strict=True) if not why and _sets(file, name)]
    if len(setters) < 2:
        return entries
    first: dict[str, Entry] = {}
    return [
        entry
        if entry.ignored or first.setdefault(entry.text, entry) is entry
        else replace(entry, ignored="it repeats an earlier managed entry")
        for entry in entries
    ]


def _sets(file: SettingsFile, name: str) -> bool:
    return file.get("autoMode", name) == [] or bool(_written(file, name, None))


def _damaged(file: SettingsFile, name: str) -> bool:
    value = file.get("autoMode", name)
    return value is not None and not is_list_of_texts(value)


def _withheld(setup: Setup, file: SettingsFile, name: str) -> str | None:
    if setup.older_than(*_FIRST_TO_REPAIR_MANAGED):
        broken = any(_damaged(file, section) for section in SECTIONS)
        return "its file's autoMode block holds an invalid value" if broken else None
    if name in _LOOSENING and (_damaged(file, "soft_deny") or _damaged(file, "hard_deny")):
        return "it is withheld, because its file's soft_deny or hard_deny is damaged"
    return None


def _overrules_flag(setup: Setup, name: str, managed: list[Entry]) -> bool:
    """Whether managed settings cancel the `$defaults` in `--settings`."""
    if name not in _LOOSENING or setup.older_than(*_FIRST_TO_REPAIR_MANAGED):
        return False
    live = [entry for entry in managed if not entry.ignored]
    if any(entry.is_defaults for entry in live):
        return False
    return bool(live) or (
        name == "allow" and any(_allow_is_lost(setup, file) for file in setup.loaded(Scope.MANAGED))
    )


def _allow_is_lost(setup: Setup, file: SettingsFile) -> bool:
    written = file.get("autoMode", "allow") is not None
    return written and (bool(_withheld(setup, file, "allow")) or not _sets(file, "allow"))
