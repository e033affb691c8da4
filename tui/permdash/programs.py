"""Finds and ends the programs that permdash runs, in a way that no repository can influence."""

import os
import re
import subprocess
import sys
import threading
import time
from collections.abc import Iterable
from contextlib import suppress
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


def can_be_passed(program: Path, arguments: Iterable[str]) -> bool:
    """Whether the arguments reach the program as they are. For a `.cmd`, cmd.exe reads them first."""
    if program.suffix.lower() not in (".bat", ".cmd"):
        return True
    # `subprocess` quotes only an argument that holds a space.
    return not any(re.search('[%"]' if " " in each else '[%"&|<>^]', each) for each in arguments)


def ends_in_time(process: subprocess.Popen[bytes], seconds: float, *stops: threading.Event) -> bool:
    """Wait for a process. At the deadline or a stop, kill it with its children, as a launcher has them."""
    deadline = time.monotonic() + seconds
    while time.monotonic() < deadline and not any(stop.is_set() for stop in stops):
        with suppress(subprocess.TimeoutExpired):
            process.wait(0.02)
            return True
    import psutil

    with suppress(psutil.Error):
        for child in psutil.Process(process.pid).children(recursive=True):
            with suppress(psutil.Error):
                child.kill()
    process.kill()
    process.wait()
    return False


def _absolute_path_entries() -> list[str]:
    entries = (entry.strip('"') for entry in os.get_exec_path())
    return [entry for entry in entries if Path(entry).is_absolute()]


def _spellings(name: str) -> list[str]:
    if sys.platform != "win32" or name.lower().endswith(_WINDOWS_SUFFIXES):
        return [name]
    return [name + suffix for suffix in _WINDOWS_SUFFIXES]
