"""Handing the terminal to another program, such as the person's own editor."""

import os
import shlex
import subprocess
import sys
import tempfile
from collections.abc import Mapping, Sequence
from contextlib import suppress
from pathlib import Path

from textual.app import App, SuspendNotSupported

from permdash.programs import find_program, program_environment
from permdash.settings.files import SettingsFile
from permdash.settings.setup import Setup
from permdash.text import editable, from_editable
from permdash.ui.frame.base_app import BaseApp
from permdash.ui.widgets.keys import Refusal

_TAKE_A_LINE_NUMBER = ("vi", "vim", "nvim", "nano", "emacs", "micro", "kak", "hx")


def hand_over(app: App[None], command: Sequence[str | Path], env: Mapping[str, str]) -> int | None:
    """Runs a program in the pane's terminal, and returns its status. None if it could not be run."""
    # Errors are suppressed inside `suspend` too, because one that passed it would leave the pane suspended.
    with suppress(SuspendNotSupported), app.suspend(), suppress(OSError, ValueError, KeyboardInterrupt):
        return subprocess.call(command, env={**program_environment(), **env})
    return None


def _edit_file(app: App[None], path: Path, line: int | None = None) -> None:
    windows = sys.platform == "win32"
    editor = os.environ.get("VISUAL") or os.environ.get("EDITOR") or ("notepad" if windows else "vi")
    status = None
    with suppress(ValueError):
        name, *options = (word.strip('"') for word in shlex.split(editor, posix=not windows))
        if program := find_program(name):
            position = [f"+{line}"] if line and program.stem in _TAKE_A_LINE_NUMBER else []
            status = hand_over(app, [program, *options, *position, path], {})
    if status is None:
        raise Refusal(f"Cannot start {editor}. Set $EDITOR to your editor.")
    if status:
        raise Refusal(f"{editor} ended with status {status}.")


async def edit_settings(app: BaseApp, setup: Setup, file: SettingsFile) -> None:
    _edit_file(app, setup.writable_path(file), file.problem.line if file.problem else None)
    await app.reread_settings()


def edit_text(app: App[None], text: str) -> str:
    with tempfile.TemporaryDirectory() as private:
        path = Path(private, "permdash.md")
        path.write_text(editable(text), "utf-8")
        _edit_file(app, path)
        try:
            return from_editable(path.read_text("utf-8-sig"))
        except (OSError, UnicodeError) as error:
            raise Refusal("The editor left no UTF-8 text to read, so the draft is as it was.") from error
