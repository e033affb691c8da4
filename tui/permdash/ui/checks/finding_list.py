"""What every list of findings can do with the selected one."""

import asyncio
import threading
from typing import NamedTuple

from permdash.checks.builtin_history import known
from permdash.checks.clean_up import with_changed_calls
from permdash.checks.dismissals import Dismissals, sort_out
from permdash.checks.model import Finding, Remedy
from permdash.checks.run import check_projects
from permdash.history.recorded import Cancelled, RecordedCalls
from permdash.rules.matcher import Matcher
from permdash.rules.permissions import PermissionRule
from permdash.settings.edits import Edit
from permdash.settings.projects import verified_projects
from permdash.settings.setup import Setup
from permdash.ui.checks.rows import FindingRow
from permdash.ui.editing import drafts
from permdash.ui.editing.editor import Draft, Editor
from permdash.ui.editing.review import propose
from permdash.ui.frame.browser import Browser
from permdash.ui.frame.dialogs import Then
from permdash.ui.frame.external import edit_settings
from permdash.ui.messages import Announcement, FindingsChanged, SettingsChanged
from permdash.ui.widgets.keys import Refusal, key


class Checked(NamedTuple):
    open: list[Finding]
    dismissed: list[Finding]
    projects: int | None
    """How many were checked; None for this project alone."""


class FindingList(Browser[Checked]):
    BINDINGS = [
        key("e", "edit", "edit", "Edit the rule that the finding is about"),
        key("o", "open_file", "file", "Open the finding's file in $VISUAL or $EDITOR"),
    ]

    all_projects = False

    def load(self) -> Checked:
        """This project's findings are those that the watcher has announced."""
        announced, services = self.app.checked, self.services
        dismissed = announced.dismissed if announced else frozenset()
        if not self.all_projects:
            return Checked(*sort_out(announced.findings if announced else (), dismissed), None)
        setups = verified_projects(services.snapshot_of().setup, services.client)
        findings = check_projects(map(Matcher, setups), known(services.state))
        return Checked(*sort_out(findings, dismissed), len({setup.root for setup in setups}))

    def announced(self, news: Announcement) -> None:
        # The watcher checks this project alone, so a save in another is announced only as new settings.
        if isinstance(news, FindingsChanged) or (isinstance(news, SettingsChanged) and self.all_projects):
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
