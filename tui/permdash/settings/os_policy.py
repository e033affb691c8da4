"""Managed settings that the operating system holds: macOS preferences and the Windows registry."""

import json
import sys
from pathlib import Path

from permdash.settings.document import Document
from permdash.settings.files import SettingsFile, unreadable
from permdash.settings.places import Scope

_PREFERENCES = "com.anthropic.claudecode.plist"
_REGISTRY_KEY = r"SOFTWARE\Policies\ClaudeCode"


def machine_policy(home: Path) -> list[SettingsFile]:
    """The sources that outrank the managed folder, strongest first."""
    sources: list[SettingsFile] = []
    if sys.platform == "darwin":
        folder = Path("/Library/Managed Preferences")
        sources = [read_preferences(each / _PREFERENCES) for each in (folder / home.name, folder)]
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
    file = SettingsFile(Scope.MANAGED, f"{hive}\\{_REGISTRY_KEY}", None)
    if sys.platform == "win32":
        import winreg

        try:
            with winreg.OpenKey(getattr(winreg, hive), _REGISTRY_KEY) as key:
                file = file.holding(Document(str(winreg.QueryValueEx(key, "Settings")[0]).encode()))
        except FileNotFoundError:
            pass
        except OSError as error:
            file = unreadable(file, error)
    return file
