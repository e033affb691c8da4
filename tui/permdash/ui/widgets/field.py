"""A box to type in. Hidden characters are spelt out in it, and turned back when it is read."""

from collections.abc import Callable
from typing import Any

from textual import events
from textual.binding import Binding
from textual.dom import DOMNode
from textual.geometry import Offset
from textual.widgets import TextArea
from textual.widgets.text_area import Edit, EditResult

from permdash.text import editable, from_editable, visible

_EDITING_KEYS = ("left", "right", "home", "end", "delete", "ctrl+c", "ctrl+z")
_ACTIONS = {binding.key: binding.action for binding in Binding.make_bindings(TextArea.BINDINGS)}


class Field(TextArea):
    def __init__(
        self,
        value: str,
        changed: Callable[[], object],
        *,
        placeholder: str = "",
        entered: Callable[[], object] | None = None,
    ) -> None:
        """Without `entered`, Enter is left to the screen."""
        self._changed, self._entered = changed, entered
        self._reported = editable(value)
        super().__init__(self._reported, placeholder=placeholder, compact=True, highlight_cursor_line=False)
        self.cursor_blink = False

    @property
    def value(self) -> str:
        return from_editable(self.text)

    @value.setter
    def value(self, text: str) -> None:
        self.text = editable(text)
        self.move_cursor(self.document.end)

    def clear_quietly(self) -> None:
        """Empties the field without calling `changed`."""
        self._reported = self.text = ""

    def on_mount(self) -> None:
        self.move_cursor(self.document.end)

    def on_resize(self) -> None:
        # Textual wraps the text again, but keeps showing rows that it cut to the new width.
        self.refresh()

    def scroll_cursor_visible(self, center: bool = False, animate: bool = False) -> Offset:
        # When an undo makes the scrollbar go, Textual calls this with the cursor still past the end.
        if self.cursor_location[0] >= self.document.line_count:
            return Offset()
        return super().scroll_cursor_visible(center, animate)

    def edit(self, edit: Edit) -> EditResult:
        edit.text = visible(edit.text.replace("\r\n", "\n").replace("\r", "\n"))
        return super().edit(edit)

    def watch(self, obj: DOMNode, *arguments: Any, **options: Any) -> None:
        # A TextArea watches the app's theme for its syntax colours, and the app then keeps it for good.
        if obj is not self.app:
            super().watch(obj, *arguments, **options)

    def check_consume_key(self, key: str, character: str | None = None) -> bool:
        if key == "enter":
            return self._entered is not None
        return key in _EDITING_KEYS or super().check_consume_key(key, character)

    async def on_event(self, event: events.Event) -> None:
        await super().on_event(event)
        self.on_text_area_changed()

    def on_text_area_changed(self) -> None:
        if self.text != self._reported:
            self._reported = self.text
            self._changed()

    async def on_key(self, event: events.Key) -> None:
        if event.key == "enter" and self._entered:
            self._entered()
        elif event.key in ("ctrl+j", "shift+enter"):
            self.insert("\n")
        elif action := _ACTIONS.get(event.key):
            # Left to bubble, a backspace would act after the letters typed behind it.
            await self.app.run_action(action, self)
        else:
            return
        event.stop()
        event.prevent_default()
