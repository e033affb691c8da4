"""`!`: the findings, readiness for auto mode, preset guards, and how the built-ins changed."""

import asyncio
from collections.abc import Sequence

from permdash.checks.dismissals import Dismissals, is_hidden
from permdash.checks.model import Finding, tally
from permdash.checks.readiness import readiness
from permdash.editing.preview import Consequence
from permdash.rules.permissions import PermissionRule
from permdash.ui.checks.guards import Guards
from permdash.ui.checks.upgrades import Upgrades
from permdash.ui.editing import drafts
from permdash.ui.editing.editor import Draft, Editor
from permdash.ui.editing.review import propose
from permdash.ui.frame.base_app import BaseApp
from permdash.ui.frame.browser import Browser
from permdash.ui.frame.external import edit_settings
from permdash.ui.frame.page import Page, Tab
from permdash.ui.messages import Announcement, FindingsChanged, OpenChecks
from permdash.ui.widgets.header import TabName
from permdash.ui.widgets.keys import Refusal, key
from permdash.ui.widgets.markup import GAP, Line, Para, Role, Span, field, para
from permdash.ui.widgets.rows import Item, PlainItem

_SEVERITIES: dict[str, tuple[str, Role]] = {
    "error": ("✗", "bad"),
    "warning": ("!", "warning"),
    "note": ("·", "accent"),
}
_READINESS: dict[bool | None, Span] = {
    True: Span("✓ ", "good"),
    False: Span("✗ ", "bad"),
    None: Span("? ", "warning"),
}


class FindingRow(PlainItem):
    def __init__(self, finding: Finding, dismissed: bool) -> None:
        self.finding, self.dismissed = finding, dismissed
        mark, role = _SEVERITIES[finding.severity]
        subject = Span(f"  {finding.rule.text}" if finding.rule else "", "muted")
        line = Line(
            [Span(f"{mark} ", role), Span(finding.title, "muted" if dismissed else "plain"), subject],
            [Span("dismissed", "muted") if dismissed else Span(finding.severity, role)],
        )
        detail = [para(finding.message), GAP]
        detail += [field("Fix", finding.fix.title, "good")] if finding.fix else []
        detail += [field("File", finding.file.brief_name)] if finding.file else []
        super().__init__(finding.key, line, [*detail, field("Check", finding.id, "muted")])


class Findings(Browser[Sequence[Item]]):
    BINDINGS = [
        key("f", "fix", "fix", "Fix the finding, after showing the change"),
        key("e", "edit", "edit", "Edit the rule that the finding is about"),
        key("space", "dismiss", "dismiss", "Dismiss a deliberate choice, or bring it back"),
        key("o", "open_file", "file", "Open the finding's file in $VISUAL or $EDITOR"),
    ]

    def hints(self) -> Sequence[str]:
        if not isinstance(row := self.rows.selected, FindingRow):
            return ["turn(1)", "take_back('undo')"]
        finding = row.finding
        own = finding.file is not None and finding.file.scope.editable
        applies = {
            "fix": finding.fix,
            "edit": own and finding.rule,
            "dismiss": finding.severity != "error",
            "open_file": own,
        }
        return [*(action for action, does in applies.items() if does), "turn(1)", "take_back('undo')"]

    def load(self) -> Sequence[Item]:
        checked = self.app.checked or FindingsChanged((), frozenset())
        rows = [FindingRow(each, is_hidden(each, checked.dismissed)) for each in checked.findings]
        return sorted(rows, key=lambda row: row.dismissed)

    def announced(self, news: Announcement) -> None:
        if isinstance(news, FindingsChanged):
            self.reload()

    def placeholder(self) -> list[Para]:
        if self.app.checked is None:
            return [para("Checking…", "muted")]
        return [
            para("✓ Nothing found.", "good"),
            para("Settings that are ignored, or that lose protection, appear here."),
        ]

    def status(self) -> Sequence[Span]:
        doubt = self.app.snapshot and self.app.snapshot.setup.unverified
        return [
            Span(tally(self.app.checked.open if self.app.checked else []) or "no findings", "muted"),
            Span(" · loading unverified" if doubt else "", "warning"),
        ]

    async def action_fix(self) -> None:
        fix = self.chosen(FindingRow).finding.fix
        if not fix:
            raise Refusal("This one has no automatic fix. Press o to open its file.")
        text = f"A repository wrote this. Read it before it becomes yours:\n{fix.read_first}"
        await propose(
            self.app,
            fix.edit(),
            warnings=[Consequence(text, needs_confirmation=True)] if fix.read_first else [],
        )

    async def action_edit(self) -> None:
        rule, setup = self.chosen(FindingRow).finding.rule, (await self.app.settings()).setup
        if not rule:
            raise Refusal("This finding is about no one rule. Press o to open its file.")
        setup.writable_path(rule.file)
        draft: Draft = (
            drafts.Permission(rule.behavior, rule.file.scope, rule)
            if isinstance(rule, PermissionRule)
            else drafts.AutoRule(rule.section, rule)
        )
        await self.app.push_screen(Editor(draft, setup.places.project))

    async def action_dismiss(self) -> None:
        row, dismissals = self.chosen(FindingRow), Dismissals(self.services.state)
        if row.finding.severity == "error":
            raise Refusal("An error cannot be dismissed.")
        await asyncio.to_thread(dismissals.set, row.finding, not row.dismissed)
        findings = self.app.checked.findings if self.app.checked else ()
        self.app.announce(FindingsChanged(findings, await asyncio.to_thread(dismissals.keys)))

    async def action_open_file(self) -> None:
        file = self.chosen(FindingRow).finding.file
        if not file:
            raise Refusal("This finding is about no one file.")
        await edit_settings(self.app, (await self.app.settings()).setup, file)


class Readiness(Browser[Sequence[Item]]):
    HINTS = ("open", "turn(1)")

    def load(self) -> Sequence[Item]:
        return [
            PlainItem(each.title, Line([_READINESS[each.ok], Span(each.title)]), [para(each.detail)])
            for each in readiness(self.services.snapshot_of().matcher)
        ]

    def status(self) -> Sequence[Span]:
        return [Span("ready for auto mode?", "muted")]


class ChecksPage(Page):
    def action_checks(self) -> None:
        raise Refusal("These are the checks.")


async def open_checks(app: BaseApp, _: OpenChecks) -> None:
    await app.settings()
    views = {"Findings": Findings, "Ready": Readiness, "Guards": Guards, "Built-ins": Upgrades}
    await app.push_screen(ChecksPage(*(Tab(TabName(name, name, name), view) for name, view in views.items())))
