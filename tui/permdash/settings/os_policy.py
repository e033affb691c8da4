"""Managed settings that the operating system holds: macOS preferences and the Windows registry."""

import json
import os
import sys
from contextlib import suppress
from pathlib import Path

from permdash.settings.document import Document
from permdash.settings.files import SettingsFile, unreadable
from permdash.settings.places import Scope

_PREFERENCES = "com.anthropic.claudecode.plist"
REGISTRY_KEY = r"SOFTWARE\Policies\ClaudeCode"


def machine_policy() -> list[SettingsFile]:
    """The sources that outrank the managed folder, strongest first."""
    sources: list[SettingsFile] = []
    if sys.platform == "darwin":
        import pwd

        folders = [Path("/Library/Managed Preferences")]
        # A user's own profile is filed under the account's name, which the home folder need not have.
        with suppress(KeyError):
            folders.insert(0, folders[0] / pwd.getpwuid(os.geteuid()).pw_name)
        sources = [read_preferences(folder / _PREFERENCES) for folder in folders]
    elif sys.platform == "win32":
        sources = [_read_registry("HKEY_LOCAL_MACHINE")]
    return sources


def user_policy() -> list[SettingsFile]:
    """The sources that the managed folder outranks."""
    return [_read_registry("HKEY_CURRENT_USER")] if sys.platform == "win32" else []


def read_preferences(path: Path) -> SettingsFile:
    import plistlib
    from xml.parsers.expat import ExpatError

    file = SettingsFile(Scope.MANAGED, str(path), path)
    try:
        return file.holding(Document(json.dumps(plistlib.loads(path.read_bytes()), default=str).encode()))
    except FileNotFoundError:
        return file
    except (OSError, ValueError, ExpatError) as error:
        return unreadable(file, error)


def _read_registry(hive: str) -> SettingsFile:
    file = SettingsFile(Scope.MANAGED, f"{hive}\\{REGISTRY_KEY}", None)
    if sys.platform == "win32":
        import winreg

        try:
            with winreg.OpenKey(getattr(winreg, hive), REGISTRY_KEY) as key:
                file = file.holding(Document(str(winreg.QueryValueEx(key, "Settings")[0]).encode()))
        except FileNotFoundError:
            pass
        except OSError as error:
            file = unreadable(file, error)
    return file
