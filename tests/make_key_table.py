"""Writes docs/keys.md from the pane's bindings."""

from pathlib import Path

from permdash.ui.auto_mode.environment import Slots
from permdash.ui.auto_mode.tab import AutoModeTab
from permdash.ui.checks.guards import Guards
from permdash.ui.checks.page import Findings
from permdash.ui.denials.tab import DeniedTab
from permdash.ui.editing.editor import Editor
from permdash.ui.editing.review import SaveDialog
from permdash.ui.editing.settings_tab import SettingsTab
from permdash.ui.fixes.page import Fixes
from permdash.ui.frame.browser import Browser
from permdash.ui.frame.dialogs import Question
from permdash.ui.frame.page import Page
from permdash.ui.history.groups import Groups
from permdash.ui.rules.permissions import PermissionsTab
from permdash.ui.rules.tester import Tester
from permdash.ui.widgets.keys import key_name, own_keys

PAGE = Path(__file__).parents[1] / "docs/keys.md"
PLACES = {
    "Everywhere": Page,
    "In every list": Browser,
    "In Recently denied": DeniedTab,
    "In every tab of settings": SettingsTab,
    "In Allow, Ask and Deny": PermissionsTab,
    "In Auto mode": AutoModeTab,
    "In the groups": Groups,
    "In the fixes": Fixes,
    "In the editor": Editor,
    "In a preview": SaveDialog,
    "In a question": Question,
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
