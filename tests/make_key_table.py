"""Writes docs/keys.md from the pane's bindings."""

from pathlib import Path

from permdash.ui.auto_mode.environment import Slots
from permdash.ui.auto_mode.tab import AutoModeTab
from permdash.ui.checks.finding_list import FindingList
from permdash.ui.checks.findings import Findings
from permdash.ui.checks.guards import Guards
from permdash.ui.checks.picking import PickList
from permdash.ui.denials.tab import DeniedTab
from permdash.ui.editing.editor import Editor
from permdash.ui.editing.review import SaveDialog
from permdash.ui.editing.settings_tab import SettingsTab
from permdash.ui.fixes.page import Fixes
from permdash.ui.frame.browser import Browser
from permdash.ui.frame.dialogs import Question
from permdash.ui.frame.page import Page
from permdash.ui.history.groups import Groups
from permdash.ui.history.interruptions import Interruptions
from permdash.ui.rules.listing import RuleBrowser
from permdash.ui.rules.permissions import PermissionsTab
from permdash.ui.rules.tester import Tester
from permdash.ui.widgets.keys import key_name, own_keys

PAGE = Path(__file__).parents[1] / "docs/keys.md"
PLACES = {
    "Everywhere": [Page],
    "In every list": [Browser],
    "In Recently denied": [DeniedTab],
    "In every tab of settings": [SettingsTab],
    "In Allow, Ask and Deny": [PermissionsTab, RuleBrowser],
    "In Auto mode": [AutoModeTab],
    "In the groups": [Groups],
    "In the interruptions": [Interruptions],
    "In the fixes": [Fixes],
    "In the editor": [Editor],
    "In a preview": [SaveDialog],
    "In a question": [Question],
    "In the tester": [Tester],
    "In the findings": [Findings, FindingList],
    "In a folded finding or the clean-up": [PickList],
    "In the guards": [Guards],
    "In the environment form": [Slots],
}
OPENING = """# Keys

`?` lists the keys of the view you are in, and ctrl+p searches them. Tabs, rows and the hints in the bottom
line take a click, the wheel scrolls, the scrollbar drags, and text that you select in a detail is copied.

When a key has to wait, the bottom line says for what. Esc cancels it, and the keys typed behind it.
ctrl+c quits, and ctrl+z suspends the pane.
"""


def key_table():
    text = OPENING
    for place, owners in PLACES.items():
        bindings = [binding for owner in owners for binding in own_keys(owner)]
        text += f"\n## {place}\n\n| Key | Action |\n|---|---|\n"
        text += "".join(f"| `{key_name(binding)}` | {binding.tooltip} |\n" for binding in bindings)
    return text


if __name__ == "__main__":
    PAGE.write_text(key_table(), "utf-8")
