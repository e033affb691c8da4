"""The single-valued permission settings: what is written where, and which value wins."""

from dataclasses import dataclass, replace
from typing import Any, NamedTuple

from permdash.claude.modes import MODES, NOT_FROM_A_PROJECT
from permdash.rules.ignored_reasons import why_withheld
from permdash.settings.entries import Keys, held_at
from permdash.settings.files import SettingsFile
from permdash.settings.places import Scope
from permdash.settings.setup import Setup

BLOCK_READS = "blockReadsOutsideWorkingDirectories"
BLOCK_WRITES = "blockWritesOutsideWorkingDirectories"
DENY_INSTEAD = "denyInsteadOfPrompting"
# Both changes came after 2.1.246 and by 2.1.358.
_FIRST_WITH_RESTRICTIONS = (2, 1, 247)
_FIRST_TO_ASK_IN_SANDBOX = (2, 1, 247)
_FIRST_IN_AUTO_ON_SOME_PLANS = (2, 1, 228)
_FIRST_IN_AUTO = (2, 1, 283)
_DISABLE = "disable"
_DISABLERS = {"auto": "disableAutoMode", "bypassPermissions": "disableBypassPermissionsMode"}
_MEANINGS = {
    "defaultMode": "The mode that a new session starts in. auto and bypassPermissions count only outside "
    "project files.",
    "disableAutoMode": "Keeps every session out of auto mode. One file that sets it is enough.",
    "disableBypassPermissionsMode": "Keeps every session from skipping permission checks. One file that "
    "sets it is enough.",
    "classifyAllShell": "In auto mode, suspends every Bash and PowerShell allow rule, so that the "
    "classifier reviews each command.",
}
_EDITABLE = (Scope.USER, Scope.PROJECT, Scope.LOCAL)


@dataclass(frozen=True)
class Written:
    file: SettingsFile
    keys: Keys
    value: Any
    ignored: str | None = None
    """Why it is not in effect: a phrase to follow "Not in effect: "."""


@dataclass(frozen=True)
class Switch:
    name: str
    keys: Keys
    """Where to write it."""
    meaning: str
    value: Any
    """In effect; None if unset."""
    file: SettingsFile | None
    choices: tuple[Any, ...]
    """The values to offer; None unsets it."""
    scopes: tuple[Scope, ...]
    """The editable scopes where it counts."""
    locked: bool
    """A managed file decides it."""
    written: tuple[Written, ...]
    """By falling precedence."""


class StartMode(NamedTuple):
    """The mode that an interactive session starts in when no flag names one."""

    mode: str
    why: str
    """A phrase to follow the mode: "auto mode, …"."""
    otherwise: str | None = None
    """The other mode that it may be, where the settings and the release do not settle it."""

    @property
    def summary(self) -> str:
        return f"{self.mode} or {self.otherwise}" if self.otherwise else self.mode


def switches(setup: Setup) -> list[Switch]:
    disablers = [_disabler(setup, name) for name in _DISABLERS.values()]
    return [default_mode(setup), *disablers, _classify_all_shell(setup)]


def auto_mode_disabler(setup: Setup) -> Switch:
    return _disabler(setup, "disableAutoMode")


def start_mode(setup: Setup) -> StartMode:
    chosen = default_mode(setup)
    if chosen.value and chosen.file:
        return StartMode(chosen.value, f"as {chosen.file.short_name} sets")
    if auto_mode_disabler(setup).value:
        return StartMode("default", "since disableAutoMode is set")
    if setup.version is None:
        return StartMode("default", "in older releases of Claude Code", "auto")
    if setup.older_than(*_FIRST_IN_AUTO_ON_SOME_PLANS):
        return StartMode("default", "since no defaultMode is set")
    if setup.older_than(*_FIRST_IN_AUTO):
        return StartMode("auto", "on the Pro, Max and Team plans", "default")
    return StartMode("auto", "since no defaultMode is set")


def restricting_file(setup: Setup, name: str) -> SettingsFile | None:
    """The file that turns on BLOCK_READS, BLOCK_WRITES or DENY_INSTEAD. One file is enough."""
    if setup.older_than(*_FIRST_WITH_RESTRICTIONS):
        return None
    return next((file for file in reversed(setup.loaded()) if file.get("permissions", name) is True), None)


def classifies_all_shell(setup: Setup) -> bool:
    return _classify_all_shell(setup).value is True


def classifier_reviews(setup: Setup, mode: str) -> bool:
    """Plan mode borrows auto mode's classifier, unless that is switched off."""
    if mode != "plan":
        return mode == "auto"
    declined = any(file.get("useAutoModeDuringPlan") is False for file in setup.loaded())
    return not declined and not auto_mode_disabler(setup).value


def sandbox_state(setup: Setup) -> tuple[str, SettingsFile | None]:
    """A short phrase, and the file that decides it."""
    file = _sandbox_source(setup, "enabled")
    if not sandbox_is_on(setup):
        return "off", file
    return "on; sandboxed commands " + ("run unasked" if sandbox_approves(setup) else "still ask"), file


def sandbox_is_on(setup: Setup) -> bool:
    file = _sandbox_source(setup, "enabled")
    return bool(file and file.get("sandbox", "enabled"))


def sandbox_approves(setup: Setup) -> bool:
    if not sandbox_is_on(setup):
        return False
    if approval := _sandbox_source(setup, "autoAllowBashIfSandboxed"):
        return bool(approval.get("sandbox", "autoAllowBashIfSandboxed"))
    # Without a client, the looser default is the one to warn of.
    return setup.version is None or setup.older_than(*_FIRST_TO_ASK_IN_SANDBOX)


def _sandbox_source(setup: Setup, key: str) -> SettingsFile | None:
    files = reversed(setup.loaded())
    return next((file for file in files if isinstance(file.get("sandbox", key), bool)), None)


def _written(setup: Setup, keys: Keys, *, top_level_counts: bool = False) -> list[Written]:
    name = keys[-1]
    return [
        Written(
            file,
            place,
            value,
            file.why_unloaded
            or (None if place == keys or top_level_counts else f"it counts only inside {keys[0]}")
            or ("null counts as unset" if value is None else None),
        )
        for file in reversed(setup.files)
        for place in dict.fromkeys((keys, ("permissions", name), (name,)))
        for value in held_at(file.data, place)
    ]


def _ignoring(written: Written, reason: str | None) -> Written:
    return replace(written, ignored=written.ignored or reason)


def _overridden_by(file: SettingsFile | None) -> str | None:
    return f"{file.short_name} overrides it" if file else None


def _switch(
    keys: Keys,
    written: list[Written],
    value: Any,
    choices: tuple[Any, ...],
    scopes: tuple[Scope, ...] = _EDITABLE,
) -> Switch:
    file = next((each.file for each in written if not each.ignored), None)
    locked = file is not None and file.scope is Scope.MANAGED
    in_effect = value if file else None
    name = keys[-1]
    return Switch(name, keys, _MEANINGS[name], in_effect, file, choices, scopes, locked, tuple(written))


def _disabler(setup: Setup, name: str) -> Switch:
    keys = ("permissions", name)
    written = [
        _ignoring(each, "false counts as unset" if each.value is False else None)
        for each in _written(setup, keys, top_level_counts=name == "disableAutoMode")
    ]
    return _switch(keys, written, _DISABLE, (None, _DISABLE))


def default_mode(setup: Setup) -> Switch:
    keys = ("permissions", "defaultMode")
    written: list[Written] = []
    mode, winner, repository_spoke = None, None, None
    for each in _written(setup, keys):
        each = _ignoring(each, why_withheld(each.file) or _overridden_by(winner))
        if each.file.scope.in_repository and not each.ignored:
            # The repository's files yield one value between them, which is then vetted.
            each = _ignoring(each, _overridden_by(repository_spoke))
            each = _ignoring(
                each, "a project's files cannot choose it" if each.value in NOT_FROM_A_PROJECT else None
            )
            repository_spoke = repository_spoke or each.file
        if not each.ignored:
            winner = each.file
            mode = each.value if each.value in MODES else "default"
            if mode in _DISABLERS and _disabler(setup, _DISABLERS[mode]).value:
                each, mode = _ignoring(each, f"{_DISABLERS[mode]} is set"), None
        written.append(each)
    return _switch(keys, written, mode, (None, *MODES))


def _classify_all_shell(setup: Setup) -> Switch:
    keys = ("autoMode", "classifyAllShell")
    written = [
        _ignoring(each, "autoMode is not read from a project" if each.file.scope.in_repository else None)
        for each in _written(setup, keys)
    ]
    for file in setup.loaded(Scope.MANAGED):
        if not isinstance(block := file.get("autoMode"), dict | None):
            written.insert(0, Written(file, ("autoMode",), block))
    managed = [each for each in written if each.file.scope is Scope.MANAGED and not each.ignored]
    written = [
        _ignoring(each, "a later managed file overrides it" if each in managed[1:] else None)
        for each in written
    ]
    source = next((each.file for each in written if each.value is not False and not each.ignored), None)
    if source:
        reason = f"{source.short_name} switches it on"
        written = [_ignoring(each, reason if each.value is False else None) for each in written]
    switch = _switch(keys, written, source is not None, (None, True), (Scope.USER,))
    return replace(switch, locked=switch.locked and source is not None)
