"""Every action of the current view, and the themes, found by typing.

Textual's own palette crashes on keys that arrive while it is filling or closing.
"""

import asyncio
from collections.abc import Iterable, Iterator
from functools import partial
from typing import cast

from textual.fuzzy import Matcher
from textual.widget import Widget

from permdash.ui.frame.base_app import BaseApp
from permdash.ui.frame.dialogs import Dialog, Then
from permdash.ui.frame.page import Page
from permdash.ui.widgets.field import Field
from permdash.ui.widgets.keys import Refusal, alias, key, key_name, keys_of
from permdash.ui.widgets.markup import Line, Span, para
from permdash.ui.widgets.rows import PlainItem, Rows


class PaletteEntry(PlainItem):
    def __init__(self, meaning: str, shortcut: str, run: Then) -> None:
        title = meaning.partition(";")[0]
        super().__init__(title, Line([Span(title)], [Span(shortcut, "key")]), [para(meaning)])
        self.run = run


async def _choose_theme(app: BaseApp, name: str) -> None:
    app.theme = name
    await asyncio.to_thread(app.services.preferences.put, "theme", name)


def commands_of(page: Page) -> Iterator[PaletteEntry]:
    app = page.app
    for node, binding in keys_of(*page.key_owners()):
        if binding.id != "palette":
            run = partial(app.run_action, binding.action, node)
            yield PaletteEntry(binding.tooltip, key_name(binding), run)
    for index, tab in enumerate(page.tabs if len(page.tabs) > 1 else ()):
        yield PaletteEntry(f"Go to {tab.name.full}", str(index + 1), partial(page.action_tab, index))
    for name in sorted(app.available_themes, key=lambda each: (not each.startswith("permdash"), each)):
        yield PaletteEntry(
            f"Theme: {name}", "✓" if name == app.theme else "", partial(_choose_theme, app, name)
        )


class Palette(Dialog):
    BINDINGS = [
        key("enter", "run", "run", "Run the command"),
        alias("down", "move(1)"),
        alias("up", "move(-1)"),
    ]
    HINTS = ("run", "close")

    def __init__(self, page: Page) -> None:
        super().__init__("Commands and themes")
        self._commands = list(commands_of(page))
        self.field = Field("", self._narrow, placeholder="type to search")
        self.rows = Rows(1, self._describe)
        self.rows.items, self.rows.placeholder = self._commands, [para("Nothing matches.", "muted")]

    def controls(self) -> Iterable[Widget]:
        return self.field, self.rows

    def on_mount(self) -> None:
        self.set_focus(self.field)
        self._describe()

    def _narrow(self) -> None:
        words = [Matcher(word) for word in self.field.value[:40].split()]
        scores = {each: [word.match(each.text) for word in words] for each in self._commands}
        found = [each for each in self._commands if all(scores[each])]
        self.rows.show(sorted(found, key=lambda each: -sum(scores[each])), None)
        self._describe()

    def _describe(self) -> None:
        self.prose.show(self.rows.selected.detail() if self.rows.selected else [])

    def action_move(self, rows: int) -> None:
        self.rows.move(rows)

    def action_page(self, pages: int) -> None:
        self.action_move(pages * self.rows.page)

    async def action_run(self) -> None:
        if not isinstance(command := self.rows.selected, PaletteEntry):
            raise Refusal("Nothing matches.")
        await self.finish(command.run)


async def open_palette(app: BaseApp) -> None:
    await app.push_screen(Palette(cast(Page, app.screen)))
