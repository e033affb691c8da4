"""`claude auto-mode critique`, on request."""

import threading
from typing import TYPE_CHECKING

from permdash.claude.client import ClientError
from permdash.ui.frame.dialogs import Confirm, Reader
from permdash.ui.widgets.markup import GAP, Para, caution, para

if TYPE_CHECKING:
    from permdash.ui.app import Pane


class Critique(Reader):
    def __init__(self) -> None:
        super().__init__("Critique", [para("Claude is reading your rules… esc cancels.", "muted")])
        self._cancelled = threading.Event()

    def on_mount(self) -> None:
        self.in_background("critique", self._ask, self.prose.show)

    def on_unmount(self) -> None:
        self._cancelled.set()

    def _ask(self) -> list[Para]:
        try:
            return [
                para(self.services.client.critique(self._cancelled, self.services.places.client_env).strip())
            ]
        except ClientError as error:
            return [caution(str(error)), GAP, para("A critique needs a login: run claude, then /login.")]


async def offer_critique(pane: "Pane") -> None:
    question = [
        para("This runs claude auto-mode critique, which sends your auto mode rules to a model."),
        GAP,
        caution("It spends tokens on your account."),
    ]
    await pane.push_screen(
        Confirm("Have your rules critiqued?", question, lambda: pane.push_screen(Critique()))
    )
