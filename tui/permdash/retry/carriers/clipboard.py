"""The clipboard: the terminal's own, tmux's and the system's, since any of them may be out of reach."""

from collections.abc import Callable

import pyperclip

from permdash.claude.sessions import Session
from permdash.retry.carriers import tmux
from permdash.retry.carriers.base import PASTE_LIMIT
from permdash.retry.outcome import Delivery
from permdash.text import visible


class ClipboardCarrier:
    delivery = Delivery.CLIPBOARD
    limit = PASTE_LIMIT

    def __init__(self, copy_in_terminal: Callable[[str], object]) -> None:
        self._copy_in_terminal = copy_in_terminal

    def carry(self, session: Session, text: str, after: str) -> str:
        return self.copy(text)

    def holds(self, session: Session, text: str) -> bool:
        """The person may have pasted it already, so a later copy proves nothing."""
        return True

    def copy(self, text: str) -> str:
        """Says where the text is known to have arrived."""
        text = visible(text)
        self._copy_in_terminal(text)
        in_tmux = tmux.copy(text)
        try:
            pyperclip.copy(text)
        except (pyperclip.PyperclipException, OSError):
            if in_tmux:
                return "Copied to tmux's paste buffer, and to the clipboard if the terminal allows it."
            return "Copied, if this terminal lets programs set the clipboard."
        return "Copied."
