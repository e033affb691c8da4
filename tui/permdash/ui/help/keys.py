"""The list of keys, and what to say of a key that does not apply."""

from collections.abc import Iterator

from textual.dom import DOMNode

from permdash.ui.auto_mode.tab import AutoMode
from permdash.ui.denials.tab import Denied
from permdash.ui.editing.settings_tab import SettingsTab
from permdash.ui.frame.browser import Browser
from permdash.ui.frame.dialogs import Reader
from permdash.ui.frame.page import Page
from permdash.ui.rules.permissions import Permissions
from permdash.ui.widgets.keys import key_name, keys_of, own_keys
from permdash.ui.widgets.markup import GAP, Para, Span, para

TAB_KEYS: dict[str, type] = {
    "Recently denied": Denied,
    "every tab of settings": SettingsTab,
    "Allow, Ask and Deny": Permissions,
    "Auto mode": AutoMode,
}


def help_for(browser: Browser, page: Page) -> Reader:
    def rows(owner: DOMNode) -> Iterator[Para]:
        for node, binding in keys_of(browser, page):
            if node is owner:
                yield Para([Span(binding.tooltip)], Span(f"{key_name(binding):<9}", "key"))

    here, everywhere = para(browser.tab_name.full, "strong"), para("Everywhere", "strong")
    return Reader("Keys", [here, *rows(browser), GAP, everywhere, *rows(page)])


def where_it_works(key: str, character: str) -> str:
    for place, owner in TAB_KEYS.items():
        for binding in own_keys(owner):
            if key in binding.key.split(","):
                return f"{key_name(binding)} ({binding.description}) works in {place}. ? lists the keys here."
    return f"{character} does nothing here. ? lists the keys."
