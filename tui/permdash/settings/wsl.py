"""The Windows side's managed settings, as a session inside WSL reads them."""

import os
import re
import subprocess
import sys
import time
from functools import lru_cache
from pathlib import Path

from permdash.settings.document import Document
from permdash.settings.files import SettingsFile, unreadable
from permdash.settings.os_policy import REGISTRY_KEY
from permdash.settings.places import Scope

SYSTEM_DRIVE = Path("/mnt/c")
# Starting a Windows program is slow, and settings are read often.
_REGISTRY_SECONDS = 300


def is_wsl() -> bool:
    return sys.platform == "linux" and "microsoft" in os.uname().release.lower()


def windows_folder() -> Path:
    return SYSTEM_DRIVE / "Program Files" / "ClaudeCode"


def registry_policy(hive: str) -> SettingsFile:
    """`hive` is HKLM or HKCU."""
    return _query(SYSTEM_DRIVE / "Windows/System32/reg.exe", hive, time.monotonic() // _REGISTRY_SECONDS)


@lru_cache(maxsize=2)
def _query(program: Path, hive: str, _period: float) -> SettingsFile:
    key = f"{hive}\\{REGISTRY_KEY}"
    file = SettingsFile(Scope.MANAGED, key, None)
    try:
        command = [str(program), "query", key, "/v", "Settings"]
        done = subprocess.run(command, stdin=subprocess.DEVNULL, capture_output=True, timeout=5)
    except subprocess.TimeoutExpired as error:
        return unreadable(file, error)
    except OSError:
        # The drive is not mounted, or Windows programs are switched off: the client cannot ask either.
        return file
    value = re.search(rb"^\s+Settings\s+REG_(?:EXPAND_)?SZ\s+(.*)", done.stdout, re.MULTILINE | re.DOTALL)
    return file.holding(Document(value[1].strip())) if value else file
