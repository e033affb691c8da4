"""What the tabs that show settings share: their snapshot, broken files, and `$EDITOR`."""

from collections.abc import Sequence
from typing import NamedTuple

from permdash.editing.reordering import shift
from permdash.live.settings import Snapshot
from permdash.settings.edits import Edit
from permdash.settings.places import Scope
from permdash.settings.projects import distinct_files
from permdash.settings.setup import NOT_ASKED, Setup
from permdash.ui.editing.editor import Draft, Editor
from permdash.ui.editing.review import propose
from permdash.ui.editing.rows import HOW_TO_MEND, BrokenFileRow, EntryRow
from permdash.ui.frame.browser import Browser
from permdash.ui.frame.dialogs import Then
from permdash.ui.frame.external import edit_settings
from permdash.ui.widgets.header import TabName
from permdash.ui.widgets.keys import Refusal, key
from permdash.ui.widgets.markup import Line, Span, para
from permdash.ui.widgets.rows import Item, PlainItem


class SettingsRows(NamedTuple):
    snapshot: Snapshot
    warnings: Sequence[Item]
    entries: Sequence[Item]


class SettingsTab(Browser[SettingsRows]):
    BINDINGS = [
        key("a", "add", "add", "Add an entry"),
        key("e", "edit", "edit", "Edit the entry"),
        key("d,delete", "delete", "delete", "Delete the entry"),
        key("J,shift+down", "shift(1)", "down", "Move the entry down in its file"),
        key("K,shift+up", "shift(-1)", "up", "Move the entry up in its file"),
        key("o", "open_file", "file", "Open the entry's file in $VISUAL or $EDITOR"),
    ]

    def __init__(self, name: TabName, project: str | None = None) -> None:
        """`project` is for looking at another project than the pane's."""
        super().__init__(name)
        self._project = project

    @property
    def snapshot(self) -> Snapshot:
        if not self.loaded:
            raise Refusal("The settings are still being read.")
        return self.loaded.snapshot

    @property
    def setup(self) -> Setup:
        return self.snapshot.setup

    def setups(self, snapshot: Snapshot) -> Sequence[Setup]:
        """The projects that the tab lists, its own first. Runs in a thread."""
        return [snapshot.setup]

    def entries(self, snapshot: Snapshot, setups: Sequence[Setup]) -> Sequence[Item]:
        """The rows that `items` does not make itself. Runs in a thread."""
        return ()

    def summary(self) -> str:
        raise NotImplementedError

    def entry_hints(self) -> Sequence[str]:
        raise NotImplementedError

    def hints(self) -> Sequence[str]:
        if isinstance(selected := self.rows.selected, BrokenFileRow):
            return ["open_file", "checks"] if selected.file.scope.editable else ["checks"]
        return self.entry_hints()

    def is_own_entry_selected(self) -> bool:
        return isinstance(self.rows.selected, EntryRow) and self.rows.selected.file.scope.editable

    def load(self) -> SettingsRows:
        snapshot = (None if self._project else self.app.snapshot) or self.services.snapshot_of(self._project)
        setup, setups = snapshot.setup, self.setups(snapshot)
        rows: list[Item] = [
            BrokenFileRow(owner, file, file.scope if owner is setup else f"{owner.root.name}'s {file.scope}")
            for owner, file in distinct_files(setups)
            if file.is_broken
        ]
        if setup.policy.uncertainties:
            line = Line([Span("? Managed rules may differ from these", "warning")])
            rows.append(PlainItem("policy", line, [para(str(setup.policy))]))
        return SettingsRows(snapshot, rows, self.entries(snapshot, setups))

    def items(self, loaded: SettingsRows) -> Sequence[Item]:
        return self.matching([*loaded.warnings, *loaded.entries])

    def status(self) -> Sequence[Span]:
        unverified = "loading unverified · " if self.setup.unverified not in (None, NOT_ASKED) else ""
        return [Span(unverified, "warning"), Span(self.summary(), "muted")]

    def editable(self, otherwise: str) -> EntryRow:
        """The selected entry, if the person may change it."""
        if isinstance(self.rows.selected, BrokenFileRow):
            raise Refusal(f"This file does not load. {HOW_TO_MEND}")
        written = self.chosen(EntryRow, otherwise)
        written.setup.writable_path(written.file)
        return written

    async def write(self, draft: Draft, setup: Setup | None = None) -> None:
        await self.app.push_screen(
            Editor(draft, (setup or self.setup).places.project, self._new_entry_selector())
        )

    async def propose(self, edit: Edit) -> None:
        await propose(self.app, edit, self._new_entry_selector())

    def _new_entry_selector(self) -> Then:
        """A callback for after a save, which selects the entry that the save has added."""
        before = {item.key for item in self.rows.items}

        async def follow() -> None:
            await self.until_current()
            written = (item for item in self.rows.items if isinstance(item, EntryRow))
            if new := [item for item in written if item.key not in before and not item.is_copied]:
                self.show_items(select=new[-1].key)

        return follow

    async def action_shift(self, by: int) -> None:
        written = self.editable("Only an entry of your own can be moved.")
        await self.propose(shift(self.setup, written.file, written.keys, written.item, by))

    async def action_open_file(self) -> None:
        if isinstance(selected := self.rows.selected, EntryRow | BrokenFileRow):
            await edit_settings(self.app, selected.setup, selected.file)
        else:
            await edit_settings(self.app, self.setup, self.setup.file_for(Scope.USER))
