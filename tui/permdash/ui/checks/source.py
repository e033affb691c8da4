"""The findings that the checks' lists draw from: this project's, or those of all projects."""

from typing import NamedTuple

from permdash.checks.builtin_history import known
from permdash.checks.dismissals import sort_out
from permdash.checks.model import Finding
from permdash.checks.run import check_projects
from permdash.rules.matcher import Matcher
from permdash.settings.projects import verified_projects
from permdash.ui.frame.base_app import BaseApp


class Checked(NamedTuple):
    open: list[Finding]
    dismissed: list[Finding]
    projects: int | None
    """How many were checked; None for this project alone."""


class FindingSource:
    def __init__(self, app: BaseApp) -> None:
        self._app = app
        self.all_projects = False

    def load(self) -> Checked:
        """Blocks. This project's findings are those that the watcher has announced."""
        announced, services = self._app.checked, self._app.services
        dismissed = announced.dismissed if announced else frozenset()
        if not self.all_projects:
            return Checked(*sort_out(announced.findings if announced else (), dismissed), None)
        setups = verified_projects(services.snapshot_of().setup, services.client)
        findings = check_projects(map(Matcher, setups), known(services.state))
        return Checked(*sort_out(findings, dismissed), len({setup.root for setup in setups}))
