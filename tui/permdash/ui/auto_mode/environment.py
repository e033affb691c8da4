"""`environment` as a form: the installed client's slots, filled or not."""

from collections.abc import Sequence
from functools import partial

from permdash.checks.environment_form import Slot, slots
from permdash.denials.model import GroupBy, Query
from permdash.denials.slots import slot_entry
from permdash.editing import auto_edits
from permdash.editing.preview import Consequence
from permdash.settings.edits import CannotEdit, Edit
from permdash.settings.places import Scope
from permdash.settings.setup import Setup
from permdash.ui.editing import drafts
from permdash.ui.editing.editor import Draft, Editor
from permdash.ui.frame.browser import Browser
from permdash.ui.frame.dialogs import Option, Picker
from permdash.ui.frame.page import Page, Tab
from permdash.ui.widgets.header import TabName
from permdash.ui.widgets.keys import Refusal, key
from permdash.ui.widgets.markup import GAP, Line, Para, Span, caution, field, para
from permdash.ui.widgets.rows import Item, PlainItem


class SlotDraft(Draft):
    """The slot's value alone; its name is added."""

    placeholder = "In plain words"

    def __init__(self, slot: Slot, value: str) -> None:
        self.title, self.text, self._slot = slot.name, value, slot
        self.warnings = [Consequence(slot.caution)] if slot.caution else []

    def edit(self, setup: Setup, text: str) -> Edit:
        if not text.strip():
            raise CannotEdit("Type what belongs in this slot.")
        return auto_edits.add(setup, "environment", slot_entry(self._slot.name, text.strip()))

    def explain(self, setup: Setup, text: str) -> list[Para]:
        return [field("Default", self._slot.builtin, "muted")]


class SlotRow(PlainItem):
    def __init__(self, slot: Slot) -> None:
        self.slot = slot
        state = Span("filled", "good") if slot.entries else Span("default", "muted")
        if slot.proposals:
            state = Span(f"{len(slot.proposals)} proposed", "accent")
        detail = [
            field("Yours" if each.file.scope.editable else "◆ Given", each.text) for each in slot.entries
        ]
        detail += [field("Found", f"{each.value} ({each.why})", "accent") for each in slot.proposals]
        if slot.caution:
            detail.append(caution(slot.caution))
        if detail:
            detail.append(GAP)
        line = Line([Span("✓ " if slot.entries else "  ", "good"), Span(slot.name)], [state])
        super().__init__(slot.name, line, [*detail, field("Default", slot.builtin, "muted")])


class Slots(Browser[Sequence[Item]]):
    BINDINGS = [
        key("a", "add", "fill", "Add to the slot, from a proposal or in your own words"),
        key("e", "edit", "edit", "Edit your entry in the slot"),
    ]
    HINTS = ("add", "edit", "turn(1)", "undo")

    def load(self) -> Sequence[Item]:
        found = slots(
            self.services.snapshot_of().setup, self.services.index.groups(Query(), GroupBy.DESTINATION)
        )
        return [SlotRow(slot) for slot in found if slot.group == self.tab_name.id]

    def status(self) -> Sequence[Span]:
        shown = [row.slot for row in self.loaded or () if isinstance(row, SlotRow)]
        filled = sum(bool(slot.entries) for slot in shown)
        return [Span(f"environment · {filled} of {len(shown)} filled", "muted")]

    async def _write(self, draft: Draft) -> None:
        await self.app.push_screen(Editor(draft, self.services.places.project))

    async def action_add(self) -> None:
        slot = self.chosen(SlotRow).slot
        own = Option("In my own words", partial(self._write, SlotDraft(slot, "")))
        if not (proposals := slot.proposals[:8]):
            await own.then()
            return
        offers = [Option(each.value, partial(self._write, SlotDraft(slot, each.value))) for each in proposals]
        reasons = [para(f"{each.value}: {each.why}", "muted") for each in proposals]
        await self.app.push_screen(Picker(slot.name, [own, *offers], reasons))

    async def action_edit(self) -> None:
        own = [entry for entry in self.chosen(SlotRow).slot.entries if entry.file.scope is Scope.USER]
        await (self._write(drafts.AutoRule("environment", own[-1])) if own else self.action_add())


def environment_page(setup: Setup) -> Page:
    if not setup.builtins:
        raise Refusal(f"The slots come from the client, and {setup.unverified}.")
    groups = ("trust", "sensitivity", "context")
    return Page(*(Tab(TabName(group, group.title(), group.title()), Slots) for group in groups))
