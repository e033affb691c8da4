"""What pages and dialogs share."""

from collections.abc import Sequence
from typing import TypeVar

from textual.binding import Binding
from textual.dom import DOMNode
from textual.screen import Screen

from permdash.ui.part import Part
from permdash.ui.widgets.footer import Footer
from permdash.ui.widgets.keys import keys_of

Result = TypeVar("Result")


class PaneScreen(Screen[Result], Part, inherit_bindings=False):
    footer: Footer

    def key_owners(self) -> Sequence[DOMNode]:
        return [self]

    def bindings_for(self, actions: Sequence[str]) -> list[Binding]:
        known = {binding.action: binding for _, binding in reversed(list(keys_of(*self.key_owners())))}
        return [known[action] for action in actions]

    def settings_changed(self) -> None:
        """The pane holds a new snapshot."""

    def findings_changed(self) -> None:
        """The checks have run again, or a finding was dismissed."""
