"""Handing the terminal to the person's own editor."""

import os
import shlex
import subprocess
import sys
import tempfile
from pathlib import Path

from textual.app import App, SuspendNotSupported

from permdash.programs import find_program, program_environment
from permdash.settings.files import SettingsFile
from permdash.settings.setup import Setup
from permdash.text import editable, from_editable
from permdash.ui.frame.base_app import BaseApp
from permdash.ui.widgets.keys import Refusal

_TAKE_A_LINE_NUMBER = ("vi", "vim", "nvim", "nano", "emacs", "micro", "kak", "hx")


def _edit_file(app: App[None], path: Path, line: int | None = None) -> None:
    windows = sys.platform == "win32"
    editor = os.environ.get("VISUAL") or os.environ.get("EDITOR") or ("notepad" if windows else "vi")
    failure = None
    try:
        with app.suspend():
            # Caught in here, because an exception would leave the pane suspended.
            try:
                name, *options = (word.strip('"') for word in shlex.split(editor, posix=not windows))
                if not (program := find_program(name)):
                    raise FileNotFoundError(name)
                position = [f"+{line}"] if line and program.stem in _TAKE_A_LINE_NUMBER else []
                subprocess.run([program, *options, *position, path], check=True, env=program_environment())
            except subprocess.CalledProcessError as error:
                failure = f"{editor} ended with status {error.returncode}."
            except (OSError, ValueError):
                failure = f"Cannot start {editor}. Set $EDITOR to your editor."
    except SuspendNotSupported:
        failure = "This terminal cannot be handed to an editor."
    if failure:
        raise Refusal(failure)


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
