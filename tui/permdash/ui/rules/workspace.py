"""The Workspace tab: additional folders, and the switches that govern the modes."""

import json
from collections.abc import Sequence
from functools import partial
from typing import Any

from permdash.editing.workspace_edits import remove_folder, scopes_for, set_switch
from permdash.live.settings import Snapshot
from permdash.phrases import short_path
from permdash.rules.directories import Directory, directories
from permdash.rules.switches import Switch, sandbox_state, switches
from permdash.settings.places import Scope
from permdash.settings.setup import Setup
from permdash.ui.editing import drafts
from permdash.ui.editing.rows import EntryRow, source_fields, source_tag
from permdash.ui.editing.scopes import file_options
from permdash.ui.editing.settings_tab import SettingsTab
from permdash.ui.frame.dialogs import Option, Picker
from permdash.ui.widgets.keys import Refusal
from permdash.ui.widgets.markup import GAP, Line, Para, Span, caution, field, para
from permdash.ui.widgets.rows import Item, PlainItem


def _as_text(value: Any) -> str:
    if value is None:
        return "not set"
    return value if isinstance(value, str) else json.dumps(value)


class FolderRow(EntryRow):
    def __init__(self, setup: Setup, directory: Directory) -> None:
        super().__init__(setup, directory.file, directory.keys, directory.item)
        self.directory = directory
        self._flag = None
        if directory.ignored:
            self._flag = "ignored" if directory.path.exists() else "missing"

    def lines(self) -> Sequence[Line]:
        return [self.line(Span("  "), self._flag, ignored=bool(self._flag))]

    def detail(self) -> list[Para]:
        source = source_fields(self.setup, self.file, self.directory.ignored)
        return [para(short_path(self.directory.path), "code"), GAP, *source]


class SwitchRow(PlainItem):
    def __init__(self, setup: Setup, switch: Switch) -> None:
        self.switch = switch
        value = Span(_as_text(switch.value), "muted" if switch.value is None else "strong")
        detail = [para(switch.name, "code"), para(switch.meaning), GAP, field("Value", value.text)]
        detail += source_fields(setup, switch.file, None) if switch.file else []
        detail += [
            caution(f"{_as_text(each.value)} in {each.file.brief_name} is not in effect: {each.ignored}.")
            for each in switch.written
            if each.ignored
        ]
        source = [Span(" "), source_tag(switch.file)] if switch.file else []
        super().__init__(switch.name, Line([Span(f"  {switch.name}")], [value, *source]), detail)


def _heading(title: str, advice: str) -> Item:
    return PlainItem(title, Line([Span(title, "strong")]), [para(advice)])


def _project_row(setup: Setup) -> Item:
    project = short_path(setup.places.project)
    detail = [para(project, "code")]
    if not setup.trusted:
        untrusted = "Its own allow rules and folders count once you accept Claude Code's trust dialog."
        detail += GAP, caution(untrusted)
    return PlainItem("project", Line([Span(f"  {project}")], [Span("working folder", "muted")]), detail)


def _sandbox_row(setup: Setup) -> Item:
    state, source = sandbox_state(setup)
    detail = [para(f"The Bash sandbox is {state}. Change it with /sandbox in Claude Code.")]
    if source:
        detail += GAP, *source_fields(setup, source, None)
    return PlainItem("sandbox", Line([Span("  sandbox")], [Span(state)]), detail)


class WorkspaceTab(SettingsTab):
    def entry_hints(self) -> Sequence[str]:
        if isinstance(selected := self.rows.selected, SwitchRow) and not selected.switch.locked:
            return ["edit", *(["delete"] if selected.switch.written else []), "add", "undo"]
        own = ["edit", "delete"] if self.is_own_entry_selected() else []
        return ["add", *own, "undo", "test"]

    def summary(self) -> str:
        return f"{self.setup.places.project.name} · {'trusted' if self.setup.trusted else 'not trusted yet'}"

    def entries(self, snapshot: Snapshot, setups: Sequence[Setup]) -> Sequence[Item]:
        setup = snapshot.setup
        folders = (each for each in directories(setup) if not setup.is_alias(each.file))
        return [
            _heading("Folders", "Where Claude may work. Press a to add a folder."),
            _project_row(setup),
            *(FolderRow(setup, directory) for directory in folders),
            _heading("Switches", "Select a switch and press e to change it."),
            *(SwitchRow(setup, switch) for switch in switches(setup)),
            _sandbox_row(setup),
        ]

    def _own_folder(self) -> Directory:
        self.editable("Select a folder that you added, or a switch.")
        return self.chosen(FolderRow).directory

    async def action_add(self) -> None:
        await self.write(drafts.Folder(self.setup.places.project))

    async def action_edit(self) -> None:
        if isinstance(selected := self.rows.selected, SwitchRow):
            switch = self._unlocked(selected.switch)
            options = []
            for value in switch.choices:
                remark = "now" if value == switch.value else ""
                options.append(Option(_as_text(value), partial(self._choose_file, switch, value), remark))
            await self.app.push_screen(Picker(switch.name, options, [para(switch.meaning)]))
        else:
            await self.write(drafts.Folder(self.setup.places.project, self._own_folder()))

    async def action_delete(self) -> None:
        if isinstance(selected := self.rows.selected, SwitchRow):
            await self._choose_file(self._unlocked(selected.switch), None)
        else:
            await self.propose(remove_folder(self.setup, self._own_folder()))

    def _unlocked(self, switch: Switch) -> Switch:
        if switch.locked and switch.file:
            self.setup.writable_path(switch.file)
        return switch

    async def _choose_file(self, switch: Switch, value: Any) -> None:
        async def save_in(scope: Scope) -> None:
            await self.propose(set_switch(self.setup, switch, scope, value))

        written = {each.file.scope for each in switch.written}
        allowed = written if value is None else scopes_for(switch, value)
        options = file_options(save_in, allowed)
        if not options:
            raise Refusal(f"None of your files sets {switch.name}.")
        if len(options) == 1:
            await options[0].then()
        else:
            await self.app.push_screen(Picker(f"{switch.name}: {_as_text(value)}", options))
