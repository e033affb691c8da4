"""The only code that uses Textual's private API, for what it offers no public way to do."""

import os
import selectors
import sys
import time
import traceback
from types import SimpleNamespace

from textual._styles_cache import StylesCache
from textual.app import App
from textual.driver import Driver
from textual.widget import Widget

from permdash.text import safe_line


class _RestingSelector(selectors.SelectSelector):
    """Textual's input thread wakes ten times a second to time a lone Esc. With no recent key it need not."""

    _last_key = 0.0

    def select(self, timeout: float | None = None) -> list[tuple[selectors.SelectorKey, int]]:
        is_idle = self.get_map() and time.monotonic() > self._last_key + 2
        if ready := super().select(1.0 if is_idle else timeout):
            self._last_key = time.monotonic()
        return ready


def forget_closed_widgets() -> None:
    """A cache on one of Textual's methods would keep the painted rows of a thousand closed widgets."""
    StylesCache.get_inner_outer.cache_clear()


class InternalsApp(App[None]):
    failure: str | None = None
    """Where an internal error stopped the app."""

    def get_driver_class(self) -> type[Driver]:
        driver = super().get_driver_class()
        if hasattr(module := sys.modules[driver.__module__], "selectors"):
            vars(module)["selectors"] = SimpleNamespace(
                **{**vars(selectors), "SelectSelector": _RestingSelector}
            )
        return driver

    def start_with_theme(self, name: str) -> None:
        """Setting `theme` alone would have all styles parsed a second time before the first paint."""
        self.theme = name
        self.stylesheet.set_variables(self.get_css_variables())
        self._next_callbacks.clear()

    def write_to_terminal(self, sequence: str) -> None:
        if self._driver:
            self._driver.write(sequence)
            # The writing thread would otherwise wait for the interpreter until this one is interrupted.
            time.sleep(0.0001)

    def can_paint_directly(self, widget: Widget) -> bool:
        """Whether the widget's rows may be written to the terminal without Textual's compositor."""
        shown = all(each.display for each in widget.ancestors_with_self[:-1])
        return shown and not (self.is_headless or self._batch_count) and widget.screen is self.screen

    def forget_painted_rows(self, widget: Widget) -> None:
        """Makes Textual ask for the rows again when it next paints there, without asking for a paint."""
        widget._styles_cache.clear()

    def _handle_exception(self, error: Exception) -> None:
        """Textual's own report prints local variables and messages, which here can hold secrets."""
        cause = getattr(error, "error", error)
        frames = traceback.extract_tb(cause.__traceback__)
        ours = [frame for frame in frames if f"{os.sep}permdash{os.sep}" in frame.filename] or frames
        where = f" in {os.path.basename(ours[-1].filename)}:{ours[-1].lineno}" if ours else ""
        self.failure = safe_line(f"stopped by an internal error: {type(cause).__name__}{where}")
        self._return_code, self._exception = 1, self._exception or cause
        self._exception_event.set()
        self.panic()
