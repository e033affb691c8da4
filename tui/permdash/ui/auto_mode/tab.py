"""The Auto mode tab: the four prose lists, and the built-ins within them."""

from collections.abc import Iterator, Sequence
from functools import partial
from typing import cast

from permdash.claude.client import SECTIONS
from permdash.editing import auto_edits
from permdash.editing.reordering import shift
from permdash.rules.auto_mode import Entry, Rule, Section
from permdash.rules.switches import start_mode
from permdash.settings.places import Scope
from permdash.ui.auto_mode.critique import critique_question
from permdash.ui.auto_mode.environment import environment_page
from permdash.ui.auto_mode.rows import BuiltinRow, DefaultsRow, HeadingRow, InSection, RuleRow
from permdash.ui.editing import drafts
from permdash.ui.editing.settings_tab import SettingsRows, SettingsTab
from permdash.ui.frame.base_app import BaseApp
from permdash.ui.frame.dialogs import Option, Picker
from permdash.ui.frame.page import open_home_tab
from permdash.ui.messages import ShowAutoRule, ShowLabelled
from permdash.ui.widgets.header import TabName
from permdash.ui.widgets.keys import Refusal, key
from permdash.ui.widgets.markup import para
from permdash.ui.widgets.rows import Item


class AutoModeTab(SettingsTab):
    BINDINGS = [
        key("m", "relocate", "move", "Move the rule to another section"),
        key("b", "builtins", "built-ins", "Switch the section's built-ins on or off"),
        key("space", "unfold", "unfold", "Open or close the section's built-ins"),
        key("p", "denials", "denials", "List the denials that carry the rule's label"),
        key("E", "document", "as text", "Edit your environment as one document"),
        key("F", "form", "fill in", "Fill in the environment slot by slot"),
        key("C", "critique", "critique", "Have Claude critique your rules; it spends tokens"),
        key("R", "reset", "reset", "Remove your whole autoMode block"),
    ]

    def __init__(self, name: TabName) -> None:
        super().__init__(name)
        self._opened: set[str] = set()

    def summary(self) -> str:
        return f"starts in {start_mode(self.setup).summary} mode · {self.setup.release or 'no client'}"

    def entry_hints(self) -> Sequence[str]:
        selected = self.rows.selected
        extra = ["form", "document"] if self._section.name == "environment" else []
        if isinstance(selected, HeadingRow | DefaultsRow):
            switch = [] if selected.section.why_pinned else ["builtins"]
            return ["add", *extra, *switch, "unfold", "undo", "find"]
        if self.is_own_entry_selected():
            return ["add", "edit", "delete", "undo", "relocate", *extra, "find"]
        if isinstance(selected, BuiltinRow) and not selected.section.why_pinned:
            return ["open", "edit", "delete", "unfold", "find"]
        return ["add", *extra, "open", "copy", "find"]

    def items(self, loaded: SettingsRows) -> Sequence[Item]:
        rows = list(super().items(loaded))
        for section in loaded.snapshot.sections.values():
            found = self.matching(list(self._section_rows(section)))
            if found or not self.search:
                rows += HeadingRow(self.setup, section), *found
        return rows

    def search_changed(self, *, from_top: bool) -> None:
        super().search_changed(from_top=from_top)
        if from_top and self.search:
            self.rows.select(1)

    def _section_rows(self, section: Section) -> Iterator[Item]:
        marker = next(iter(section.markers), None)
        if not marker:
            yield from self._builtin_rows(section, None)
        for entry in section.entries:
            if entry is marker:
                yield from self._builtin_rows(section, entry)
            elif not (entry.ignored and self.setup.is_alias(entry.file)):
                yield RuleRow(self.setup, section, entry)

    def _builtin_rows(self, section: Section, marker: Entry | None) -> Iterator[Item]:
        opened = section.name in self._opened
        yield DefaultsRow(self.setup, section, marker, opened)
        if opened or self.search:
            yield from (BuiltinRow(self.setup, section, text) for text in section.builtins or ())

    def show_rule(self, rule: Rule) -> None:
        section = self.snapshot.sections[rule.section]
        if not rule.entry:
            self._opened.add(rule.section)
            self.show_items(select=BuiltinRow(self.setup, section, rule.text).key)
        else:
            self.show_items(select=RuleRow(self.setup, section, rule.entry).key)

    @property
    def _section(self) -> Section:
        selected = self.rows.selected
        return selected.section if isinstance(selected, InSection) else self.snapshot.sections["soft_deny"]

    def _own_rule(self, verb: str) -> Entry:
        self.editable(f"Select a rule to {verb}. Press a to add one, or b to switch the built-ins.")
        return self.chosen(RuleRow).entry

    async def action_open(self) -> None:
        if isinstance(self.rows.selected, DefaultsRow):
            self.action_unfold()
        else:
            await super().action_open()

    def action_unfold(self) -> None:
        section = self._section
        if section.builtins is None:
            raise Refusal(f"The built-in rules cannot be shown: {self.setup.unverified}.")
        self._opened ^= {section.name}
        self.show_items(select=DefaultsRow(self.setup, section, None, opened=False).key)

    async def action_add(self) -> None:
        await self.write(drafts.AutoRule(self._section.name))

    async def action_edit(self) -> None:
        if isinstance(selected := self.rows.selected, BuiltinRow):
            auto_edits.refuse_if_pinned(selected.section)
            await self.write(drafts.BuiltinRule(selected.section.name, selected.text))
        else:
            entry = self._own_rule("edit")
            await self.write(drafts.AutoRule(entry.section, entry))

    async def action_delete(self) -> None:
        selected = self.rows.selected
        if isinstance(selected, BuiltinRow):
            edit = auto_edits.override_builtin(self.setup, selected.section.name, selected.text, None)
            await self.propose(edit)
        elif isinstance(selected, DefaultsRow) and selected.section.builtins_on:
            await self.action_builtins()
        else:
            await self.propose(auto_edits.delete(self.setup, self._own_rule("delete")))

    async def action_shift(self, by: int) -> None:
        if isinstance(selected := self.rows.selected, DefaultsRow) and (entry := selected.entry):
            await self.propose(shift(self.setup, entry.file, entry.keys, entry.item, by))
        else:
            await super().action_shift(by)

    async def action_relocate(self) -> None:
        entry = self._own_rule("move")
        own = entry.file.scope is Scope.USER

        async def move(section: str) -> None:
            await self.propose(auto_edits.move(self.setup, entry, section, entry.text))

        options = [Option(name, partial(move, name)) for name in SECTIONS if name != entry.section or not own]
        title = "Move to which section?" if own else "Move to which section of your user file?"
        await self.app.push_screen(Picker(title, options, [para(entry.text)]))

    async def action_builtins(self) -> None:
        await self.propose(auto_edits.switch_builtins(self.setup, self._section.name))

    async def action_document(self) -> None:
        await self.write(drafts.Environment(self.setup))

    async def action_form(self) -> None:
        await self.app.push_screen(environment_page(self.setup))

    async def action_critique(self) -> None:
        await self.app.push_screen(critique_question(self.app))

    async def action_reset(self) -> None:
        await self.propose(auto_edits.reset(self.setup))

    def action_denials(self) -> None:
        selected = self.rows.selected
        if not isinstance(selected, RuleRow | BuiltinRow):
            raise Refusal("Select a rule first.")
        self.app.request(ShowLabelled(selected.section.name, selected.text))


async def show_rule(app: BaseApp, request: ShowAutoRule) -> None:
    await app.reread_settings()
    cast(AutoModeTab, await open_home_tab(app, "auto")).show_rule(request.rule)
