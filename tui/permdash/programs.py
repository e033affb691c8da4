"""Finds the programs that permdash runs, in a way that no repository can influence."""

import os
import sys
from pathlib import Path

_WINDOWS_SUFFIXES = (".com", ".exe", ".bat", ".cmd")


def find_program(name: str) -> Path | None:
    """The absolute path of a program on PATH. A name that holds a folder is taken as its path.

    Unlike `shutil.which` and `subprocess`, this never looks in the current folder, which may be
    a clone that brings a `git.exe` or a `claude.cmd` of its own.
    """
    folders = [""] if os.path.dirname(name) else _absolute_path_entries()
    for folder in folders:
        for spelling in _spellings(name):
            candidate = os.path.join(folder, spelling)
            if os.path.isfile(candidate) and os.access(candidate, os.X_OK):
                return Path(candidate).absolute()
    return None


def program_environment() -> dict[str, str]:
    """This process's environment, changed so that a child does not search the current folder either.

    A launcher such as npm's `claude.cmd` looks up `node` by name.
    """
    path = os.pathsep.join(_absolute_path_entries()) or os.devnull
    return {**os.environ, "PATH": path, "NODEFAULTCURRENTDIRECTORYINEXEPATH": "1"}


def _absolute_path_entries() -> list[str]:
    entries = (entry.strip('"') for entry in os.get_exec_path())
    return [entry for entry in entries if Path(entry).is_absolute()]


def _spellings(name: str) -> list[str]:
    if sys.platform != "win32" or name.lower().endswith(_WINDOWS_SUFFIXES):
        return [name]
    return [name + suffix for suffix in _WINDOWS_SUFFIXES]
