"""How a finding is drawn."""

from collections.abc import Sequence

from permdash.checks.model import Finding
from permdash.ui.widgets.markup import GAP, Line, Para, Role, Span, field, para
from permdash.ui.widgets.rows import Item

_SEVERITIES: dict[str, tuple[str, Role]] = {
    "error": ("✗", "bad"),
    "warning": ("!", "warning"),
    "note": ("·", "accent"),
}


class FindingRow(Item):
    def __init__(self, finding: Finding, *, dismissed: bool = False, names_project: bool = False) -> None:
        self.finding, self.dismissed = finding, dismissed
        self.place = finding.file.scope.value if finding.file else ""
        if finding.project and names_project:
            self.place = finding.project.name
        self.key, self.text = finding.key, f"{finding.title}: {finding.message} ({self.place})"
        self.ENTER_SHOWS_IT = not finding.members

    def lines(self) -> Sequence[Line]:
        finding = self.finding
        mark, role = _SEVERITIES[finding.severity]
        title = Span(finding.title, "muted" if self.dismissed else "plain")
        subject = Span(f"  {finding.rule.text}" if finding.rule else "", "muted")
        remark = Span("dismissed" if self.dismissed else self.place, "muted")
        return [Line([Span(f"{mark} ", role), title, subject], [remark])]

    def detail(self) -> list[Para]:
        finding = self.finding
        facts = []
        if fix := finding.fix:
            facts.append(field("Fix", fix.title, "warning" if fix.loosens else "good"))
        if finding.removal:
            facts.append(field("Or", f"{finding.removal.title}, with d", "good"))
        if finding.file:
            facts.append(field("File", finding.file.brief_name))
        facts.append(field("Check", finding.id, "muted"))
        if finding.members:
            return [*facts, GAP, para(finding.message)]
        return [para(finding.message), GAP, *facts]
