"""`!`: the findings, readiness for auto mode, preset guards, and how the built-ins changed."""

from collections.abc import Sequence

from permdash.checks.dismissals import Dismissals, is_hidden
from permdash.checks.model import Finding
from permdash.checks.readiness import Criterion, readiness
from permdash.phrases import count
from permdash.rules.editing.preview import Consequence
from permdash.ui.browser import Browser
from permdash.ui.dialogs.review import propose
from permdash.ui.external import edit_settings
from permdash.ui.keys import Refusal, key
from permdash.ui.markup import GAP, Line, Para, Role, Span, field, para
from permdash.ui.page import Page, Tab
from permdash.ui.pages.guards import Guards
from permdash.ui.pages.upgrades import Upgrades
from permdash.ui.widgets.header import TabName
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
        line = Line(
            [Span(f"{mark} ", role), Span(finding.title, "muted" if dismissed else "plain")],
            [Span("dismissed", "muted") if dismissed else Span(finding.severity, role)],
        )
        detail = [para(finding.message), GAP]
        detail += [field("Fix", finding.fix.title, "good")] if finding.fix else []
        detail += [field("File", finding.file.brief_name)] if finding.file else []
        super().__init__(finding.key, line, [*detail, field("Check", finding.id, "muted")])


class Findings(Browser):
    BINDINGS = [
        key("f,enter", "fix", "fix", "Fix the finding, after showing the change"),
        key("space", "dismiss", "dismiss", "Dismiss a deliberate choice, or bring it back"),
        key("o", "open_file", "file", "Open the finding's file in $VISUAL or $EDITOR"),
        key("i", "open", "read", "Show the whole finding"),
    ]
    HINTS = ("fix", "dismiss", "open_file", "take_back('undo')")
    MORE = "i for more"

    def items(self) -> Sequence[Item]:
        rows = [FindingRow(each, is_hidden(each, self.pane.dismissed)) for each in self.pane.findings or ()]
        return self.matching(sorted(rows, key=lambda row: row.dismissed))

    def placeholder(self) -> list[Para]:
        if self.pane.findings is None:
            return [para("Checking…", "muted")]
        return [
            para("✓ Nothing found.", "good"),
            para("Settings that are ignored, or that lose protection, appear here."),
        ]

    def status(self) -> Sequence[Span]:
        severities = [finding.severity for finding in self.pane.open_findings()]
        tally = ", ".join(count(severities.count(name), name) for name in _SEVERITIES if name in severities)
        doubt = self.pane.snapshot and self.pane.snapshot.setup.unverified
        return [
            Span(tally or "no findings", "muted"),
            Span(" · loading unverified" if doubt else "", "warning"),
        ]

    async def action_fix(self) -> None:
        fix = self.chosen(FindingRow, "").finding.fix
        if not fix:
            raise Refusal("This one has no automatic fix. Press o to open its file, or i to read all of it.")
        text = f"A repository wrote this. Read it before it becomes yours:\n{fix.read_first}"
        await propose(
            self.pane, fix.edit(), warnings=[Consequence(text, grave=True)] if fix.read_first else []
        )

    def action_dismiss(self) -> None:
        row, dismissals = self.chosen(FindingRow, ""), Dismissals(self.desk.state)
        if row.finding.severity == "error":
            raise Refusal("An error cannot be dismissed.")
        dismissals.set(row.finding, not row.dismissed)
        self.pane.dismissed = dismissals.keys()
        self.pane.settings_changed()

    async def action_open_file(self) -> None:
        file = self.chosen(FindingRow, "").finding.file
        if not file:
            raise Refusal("This finding is about no one file.")
        await edit_settings(self.pane, (await self.pane.settings()).setup, file)


class Readiness(Browser):
    HINTS = ("open", "turn(1)")

    def __init__(self, name: TabName) -> None:
        super().__init__(name)
        self._steps: list[Criterion] = []

    def settings_changed(self) -> None:
        self.in_background("steps", lambda: readiness(self.desk.snapshot_of().matcher), self._take)

    def _take(self, steps: list[Criterion]) -> None:
        self._steps = steps
        self.reload()

    def items(self) -> Sequence[Item]:
        return self.matching(
            [
                PlainItem(step.title, Line([_READINESS[step.ok], Span(step.title)]), [para(step.detail)])
                for step in self._steps
            ]
        )

    def status(self) -> Sequence[Span]:
        return [Span("ready for auto mode?", "muted")]


class ChecksPage(Page):
    def __init__(self) -> None:
        kinds = {"Findings": Findings, "Ready": Readiness, "Guards": Guards, "Built-ins": Upgrades}
        super().__init__(*(Tab(TabName(name, name), kind) for name, kind in kinds.items()))
