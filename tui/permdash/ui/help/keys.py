"""The list of the keys that work in the current view."""

from collections.abc import Iterator
from typing import cast

from textual.dom import DOMNode

from permdash.ui.frame.base_app import BaseApp
from permdash.ui.frame.dialogs import TextDialog
from permdash.ui.frame.page import Page
from permdash.ui.widgets.keys import key_name, keys_of
from permdash.ui.widgets.markup import GAP, Para, Span, para


def help_for(page: Page) -> TextDialog:
    browser = page.browser

    def rows(owner: DOMNode) -> Iterator[Para]:
        for node, binding in keys_of(browser, page):
            if node is owner:
                yield Para([Span(binding.tooltip)], Span(f"{key_name(binding):<6} ", "key"))

    here, everywhere = para(browser.tab_name.full, "strong"), para("Everywhere", "strong")
    return TextDialog("Keys", [here, *rows(browser), GAP, everywhere, *rows(page)])


async def open_help(app: BaseApp) -> None:
    await app.push_screen(help_for(cast(Page, app.screen)))
