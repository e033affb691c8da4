"""The settings and releases under which Claude Code does not run the mod."""

import sys

from permdash.settings.files import SettingsFile
from permdash.settings.places import Scope
from permdash.settings.setup import Setup

NAME = "permdash"
PLUGIN_ID = f"{NAME}@{NAME}"
_FIRST_RELEASE = (2, 1, 287)
_MANAGED_SWITCHES = (
    ("allowManagedHooksOnly",),
    ("pluginConfigs", "cc-plugin-sec-default@builtin", "options", "allowManagedModsOnly"),
)


def deciding_file(setup: Setup, *keys: str) -> SettingsFile | None:
    """The file whose value for a key is in effect."""
    return next((file for file in reversed(setup.loaded()) if file.get(*keys) is not None), None)


def why_ruled_out(setup: Setup) -> str | None:
    """A clause that says why the mod cannot work in this project, whether or not it is installed."""
    if sys.platform == "win32":
        return "a session's inbox on Windows needs a key that permdash does not read"
    if setup.older_than(*_FIRST_RELEASE):
        return f"Claude Code {setup.release} runs no mods ({'.'.join(map(str, _FIRST_RELEASE))} does)"
    for keys in _MANAGED_SWITCHES:
        if any(file.get(*keys) for file in setup.loaded(Scope.MANAGED)):
            return f"your organisation sets {keys[-1]}"
    if any(file.get("enabledPlugins", PLUGIN_ID) is False for file in setup.loaded(Scope.MANAGED)):
        return "your organisation has switched it off"
    for key, value in (("disableAllHooks", True), ("crossSessionInbound", "refuse")):
        if (file := deciding_file(setup, key)) and file.get(key) == value:
            return f"{key} is set in {file.scope} settings"
    return None


def is_enabled(setup: Setup) -> bool:
    file = deciding_file(setup, "enabledPlugins", PLUGIN_ID)
    return bool(file and file.get("enabledPlugins", PLUGIN_ID))
