"""What pages and dialogs share."""

from collections.abc import Sequence

from textual.binding import Binding
from textual.dom import DOMNode
from textual.screen import Screen

from permdash.ui.messages import Announcement
from permdash.ui.textual_internals import forget_closed_widgets
from permdash.ui.widgets.footer import Footer
from permdash.ui.widgets.keys import keys_of


class PaneScreen(Screen[None], inherit_bindings=False):
    footer: Footer

    def on_unmount(self) -> None:
        forget_closed_widgets()

    def key_owners(self) -> Sequence[DOMNode]:
        return [self]

    def bindings_for(self, actions: Sequence[str]) -> list[Binding]:
        known = {each.id or each.action: each for _, each in reversed(list(keys_of(*self.key_owners())))}
        return [known[action] for action in actions]

    async def run_clicked(self, action: str) -> None:
        # The second half of a double click can get its turn after the first has closed this screen.
        if not self.is_active:
            return
        method = f"action_{action.partition('(')[0]}"
        owner = next((each for each in self.key_owners() if hasattr(each, method)), self)
        await self.app.run_action(action, owner)

    def announced(self, news: Announcement) -> None:
        """Called for each announcement, whether or not the screen is on top."""

    async def until_ready(self) -> None:
        """Holds the next key back until what it would act on is on screen."""
