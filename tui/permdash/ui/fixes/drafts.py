"""A fix, opened in the editor."""

from permdash.editing import auto_edits
from permdash.editing.preview import Consequence
from permdash.fixes.model import BLANK, Fix
from permdash.rules.permissions import BEHAVIORS
from permdash.settings.edits import CannotEdit, Edit
from permdash.settings.setup import Setup
from permdash.ui.editing import drafts
from permdash.ui.editing.editor import Draft
from permdash.ui.widgets.markup import Para, para


class Sentences(drafts.AutoRule):
    """Each line is a rule of its own."""

    def edit(self, setup: Setup, text: str) -> Edit:
        lines = [line.strip() for line in text.split("\n") if line.strip()]
        if len(lines) < 2:
            return super().edit(setup, text)
        return setup.edit(f"Add to {self.place.value}", *auto_edits.addition(setup, self.place.value, lines))


class Starter(drafts.AutoRule):
    """A sentence that stops where the person has to go on."""

    def __init__(self, fix: Fix) -> None:
        super().__init__(fix.section, text=fix.texts[0].partition(BLANK)[0])
        self.title = "Finish the sentence"

    def edit(self, setup: Setup, text: str) -> Edit:
        if text.strip() == self.text.strip():
            raise CannotEdit("Finish the sentence first: say what it may do.")
        return super().edit(setup, text)

    def explain(self, setup: Setup, text: str) -> list[Para]:
        advice = "Say what it may do and to what, as you would to a new colleague. The classifier reads this."
        return [para(advice, "muted")] if text == self.text else super().explain(setup, text)


def draft_of(fix: Fix) -> Draft:
    """For a fix that removes an ask rule, that rule, to be narrowed instead."""
    text = "\n".join(fix.texts)
    if fix.removes:
        return drafts.Permission(fix.removes.behavior, fix.removes.file.scope, fix.removes)
    draft: Draft
    if fix.is_starter:
        draft = Starter(fix)
    elif fix.place in BEHAVIORS:
        draft = drafts.Permission(fix.place, fix.scope, text=text)
    else:
        draft = Sentences(fix.section, text=text)
    draft.warnings = [Consequence(fix.warning, needs_confirmation=True)] if fix.warning else []
    return draft
