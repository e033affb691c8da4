"""`environment` as a form: the installed client's slots, filled or not."""

from collections.abc import Sequence
from functools import partial

from permdash.checks.environment_form import Slot, slots
from permdash.denials.model import GroupBy, Query
from permdash.denials.slots import slot_entry
from permdash.rules.editing import auto_edits
from permdash.rules.editing.preview import Consequence
from permdash.settings.edits import CannotEdit, Edit
from permdash.settings.places import Scope
from permdash.settings.setup import Setup
from permdash.ui import drafts
from permdash.ui.browser import Browser
from permdash.ui.dialogs.dialog import Picker
from permdash.ui.dialogs.editor import Draft, Editor
from permdash.ui.keys import Refusal, key
from permdash.ui.markup import GAP, Line, Para, Span, caution, field, para
from permdash.ui.page import Page, Tab
from permdash.ui.widgets.header import TabName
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
        state = Span(f"{len(slot.proposals)} proposed", "accent") if slot.proposals else state
        detail = [field(entry.file.scope.removeprefix("--")[:7], entry.text) for entry in slot.entries]
        detail += [field("Propose", f"{each.value} ({each.why})", "accent") for each in slot.proposals]
        detail += [caution(slot.caution)] if slot.caution else []
        line = Line([Span("✓ " if slot.entries else "  ", "good"), Span(slot.name)], [state])
        super().__init__(
            slot.name, line, [*detail, *([GAP] if detail else []), field("Default", slot.builtin, "muted")]
        )


class Slots(Browser):
    BINDINGS = [
        key("a", "add", "fill", "Add to the slot, from a proposal or in your own words"),
        key("e", "edit", "edit", "Edit your entry in the slot"),
    ]
    HINTS = ("add", "edit", "turn(1)", "take_back('undo')")

    def __init__(self, name: TabName) -> None:
        super().__init__(name)
        self._rows: list[SlotRow] = []

    def settings_changed(self) -> None:
        self.in_background("slots", self._slots, self._take)

    def _slots(self) -> list[Slot]:
        return slots(self.desk.snapshot_of().setup, self.desk.index.groups(Query(), GroupBy.DESTINATION))

    def _take(self, found: list[Slot]) -> None:
        self._rows = [SlotRow(slot) for slot in found if slot.group == self.tab_name.full.lower()]
        self.reload()

    def items(self) -> Sequence[Item]:
        return self.matching(self._rows)

    def status(self) -> Sequence[Span]:
        filled = sum(bool(row.slot.entries) for row in self._rows)
        return [Span(f"environment · {filled} of {len(self._rows)} filled", "muted")]

    async def _write(self, draft: Draft) -> None:
        await self.pane.push_screen(Editor(draft, self.desk.places.project))

    async def action_add(self) -> None:
        slot = self.chosen(SlotRow, "").slot
        own = ("In my own words", "", partial(self._write, SlotDraft(slot, "")))
        if not slot.proposals:
            await own[2]()
            return
        offers = [
            (each.value, "", partial(self._write, SlotDraft(slot, each.value))) for each in slot.proposals[:8]
        ]
        reasons = [para(f"{each.value}: {each.why}", "muted") for each in slot.proposals[:8]]
        await self.pane.push_screen(Picker(slot.name, [own, *offers], reasons))

    async def action_edit(self) -> None:
        own = [entry for entry in self.chosen(SlotRow, "").slot.entries if entry.file.scope is Scope.USER]
        await (self._write(drafts.AutoRule("environment", own[-1])) if own else self.action_add())


def environment_page(setup: Setup) -> Page:
    if not setup.builtins:
        raise Refusal(f"The slots come from the client, and {setup.unverified}.")
    return Page(*(Tab(TabName(name, name), Slots) for name in ("Trust", "Sensitivity", "Context")))
