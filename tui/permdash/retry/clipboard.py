"""The clipboards that a terminal's own OSC 52 may not reach."""

import pyperclip

from permdash.retry import tmux


def copy(text: str) -> str:
    """Says where the text is known to have arrived."""
    in_tmux = tmux.copy(text)
    try:
        pyperclip.copy(text)
    except (pyperclip.PyperclipException, OSError):
        if in_tmux:
            return "Copied to tmux's paste buffer, and to the clipboard if the terminal allows it."
        return "Copied, if this terminal lets programs set the clipboard."
    return "Copied."
