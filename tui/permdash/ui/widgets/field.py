"""A box to type in. Hidden characters are spelt out in it, and turned back when it is read."""

from collections.abc import Callable

from textual import events
from textual.message import Message
from textual.widgets import TextArea
from textual.widgets.text_area import Edit, EditResult

from permdash.text import editable, from_editable, visible


class Field(TextArea):
    class Submitted(Message):
        """Enter was pressed, after everything typed before it."""

    def __init__(
        self,
        value: str = "",
        *,
        placeholder: str = "",
        multiline: bool = False,
        complete: Callable[[str], str] | None = None,
    ) -> None:
        """In a `multiline` field Enter starts a line. `complete` gives what may follow."""
        self._multiline = multiline
        self._complete = complete
        super().__init__(editable(value), placeholder=placeholder, compact=True, highlight_cursor_line=False)
        self.cursor_blink = False

    @property
    def value(self) -> str:
        return from_editable(self.text)

    @value.setter
    def value(self, text: str) -> None:
        self.text = editable(text)
        self.move_cursor(self.document.end)

    def on_mount(self) -> None:
        self.move_cursor(self.document.end)

    def edit(self, edit: Edit) -> EditResult:
        edit.text = visible(edit.text.replace("\r\n", "\n").replace("\r", "\n"))
        return super().edit(edit)

    def update_suggestion(self) -> None:
        self.suggestion = visible(self._complete(self.value)) if self._complete and self.text else ""

    def check_consume_key(self, key: str, character: str | None = None) -> bool:
        return key in ("left", "right", "home", "end", "enter") or super().check_consume_key(key, character)

    def on_key(self, event: events.Key) -> None:
        if event.key == "enter" and not self._multiline:
            self.post_message(self.Submitted())
        elif event.key in ("ctrl+j", "shift+enter"):
            self.insert("\n")
        elif event.key == "tab":
            self.insert(self.suggestion if self.cursor_at_end_of_text else "")
        else:
            return
        event.stop()
        event.prevent_default()
