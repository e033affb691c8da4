"""Writes docs/keys.md from the pane's bindings."""

from pathlib import Path

from permdash.ui.browser import Browser
from permdash.ui.dialogs.dialog import Confirm
from permdash.ui.dialogs.editor import Editor
from permdash.ui.dialogs.help import TAB_KEYS
from permdash.ui.dialogs.review import Review
from permdash.ui.dialogs.tester import Tester
from permdash.ui.keys import key_name, own_keys
from permdash.ui.page import Page
from permdash.ui.pages.checks import Findings
from permdash.ui.pages.environment import Slots
from permdash.ui.pages.fixes import Fixes
from permdash.ui.pages.groups import Groups
from permdash.ui.pages.guards import Guards

PAGE = Path(__file__).parents[1] / "docs/keys.md"
PLACES = {
    "Everywhere": Page,
    "In every list": Browser,
    **{f"In {place}": owner for place, owner in TAB_KEYS.items()},
    "In the groups": Groups,
    "In the fixes": Fixes,
    "In the editor": Editor,
    "In a preview": Review,
    "In a question": Confirm,
    "In the tester": Tester,
    "In the findings": Findings,
    "In the guards": Guards,
    "In the environment form": Slots,
}
OPENING = """# Keys

`?` lists the keys of the view you are in, and ctrl+p searches them. Tabs, rows and the hints in the bottom
line also take a click, and the wheel scrolls.
"""


def key_table():
    text = OPENING
    for place, owner in PLACES.items():
        text += f"\n## {place}\n\n| Key | Action |\n|---|---|\n"
        text += "".join(f"| `{key_name(binding)}` | {binding.tooltip} |\n" for binding in own_keys(owner))
    return text


if __name__ == "__main__":
    PAGE.write_text(key_table(), "utf-8")
