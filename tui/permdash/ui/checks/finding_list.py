"""What every list of findings can do with the selected one."""

import asyncio
import threading

from permdash.checks.clean_up import with_changed_calls
from permdash.checks.dismissals import Dismissals
from permdash.checks.model import Finding, Remedy
from permdash.history.recorded import Cancelled, RecordedCalls
from permdash.rules.permissions import PermissionRule
from permdash.settings.edits import Edit
from permdash.settings.setup import Setup
from permdash.ui.checks.rows import FindingRow
from permdash.ui.checks.source import Checked, FindingSource
from permdash.ui.editing import drafts
from permdash.ui.editing.editor import Draft, Editor
from permdash.ui.editing.review import propose
from permdash.ui.frame.browser import Browser
from permdash.ui.frame.dialogs import Then
from permdash.ui.frame.external import edit_settings
from permdash.ui.messages import Announcement, FindingsChanged, SettingsChanged
from permdash.ui.widgets.header import TabName
from permdash.ui.widgets.keys import Refusal, key


class FindingList(Browser[Checked]):
    BINDINGS = [
        key("e", "edit", "edit", "Edit the rule that the finding is about"),
        key("o", "open_file", "file", "Open the finding's file in $VISUAL or $EDITOR"),
    ]

    def __init__(self, name: TabName, source: FindingSource | None = None) -> None:
        super().__init__(name)
        self.source = source or FindingSource(self.app)

    def load(self) -> Checked:
        return self.source.load()

    def announced(self, news: Announcement) -> None:
        # The watcher checks this project alone, so a save in another is announced only as new settings.
        if isinstance(news, FindingsChanged) or (
            isinstance(news, SettingsChanged) and self.source.all_projects
        ):
            self.reload()

    @property
    def finding(self) -> Finding:
        return self.chosen(FindingRow).finding

    async def offer(self, remedy: Remedy, then: Then | None = None) -> None:
        """Shows the change. A clean-up is first replayed over the recorded calls."""
        cancelled = threading.Event()
        activity = "Replaying the recorded calls" if remedy.cleans_up else "Preparing the fix"

        def build() -> Edit:
            edit = remedy.edit()
            if not remedy.cleans_up:
                return edit
            calls = RecordedCalls(self.services.config_dir, 0, cancelled=cancelled)
            return with_changed_calls(self.services.snapshot_of(edit.project).setup, edit, calls)

        try:
            edit = await self.app.wait(activity, asyncio.to_thread(build), cancelled)
        except Cancelled:
            raise Refusal("Cancelled.") from None
        await propose(self.app, edit, then)

    async def set_dismissed(self, finding: Finding, dismissed: bool) -> None:
        if finding.severity == "error":
            raise Refusal("An error cannot be dismissed.")
        dismissals = Dismissals(self.services.state)
        await asyncio.to_thread(dismissals.set, finding, dismissed)
        findings = self.app.checked.findings if self.app.checked else ()
        self.app.announce(FindingsChanged(findings, await asyncio.to_thread(dismissals.keys)))

    async def _setup(self) -> Setup:
        """The settings of the project that the selected finding is in."""
        snapshot = await self.app.in_thread(
            "Reading the settings", self.services.snapshot_of, self.finding.project
        )
        return snapshot.setup

    async def action_edit(self) -> None:
        if not (rule := self.finding.rule):
            raise Refusal("This finding is about no one rule. Press o to open its file.")
        setup = await self._setup()
        setup.writable_path(rule.file)
        draft: Draft
        if isinstance(rule, PermissionRule):
            draft = drafts.Permission(rule.behavior, rule.file.scope, rule)
        else:
            draft = drafts.AutoRule(rule.section, rule)
        await self.app.push_screen(Editor(draft, setup.places.project))

    async def action_open_file(self) -> None:
        if not (file := self.finding.file):
            raise Refusal("This finding is about no one file.")
        await edit_settings(self.app, await self._setup(), file)
