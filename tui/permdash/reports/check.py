"""`permdash check`: what is silently wrong in the settings."""

from dataclasses import replace

from permdash.checks import builtin_history
from permdash.checks.dismissals import Dismissals, sort_out
from permdash.checks.model import Finding, tally
from permdash.checks.run import check_projects
from permdash.claude.client import Builtins
from permdash.reports.output import Request, print_json, print_note, print_text, print_warnings
from permdash.rules.matcher import Matcher
from permdash.settings.projects import verified_projects
from permdash.state import State, StateError
from permdash.text import safe_line


def report(request: Request) -> int:
    setup = request.setup()
    known, dismissed = _remembered(State(request.storage.state))
    setups = verified_projects(setup, request.client) if request.all_projects else [setup]
    findings, hidden = sort_out(check_projects(map(Matcher, setups), known), dismissed)
    # A file that does not load is among the findings already.
    print_warnings(replace(setup, files=()))
    for finding in findings:
        (_print_as_json if request.as_json else _print_for_people)(finding)
    if not request.as_json:
        print_text(_summary(findings, len(hidden)))
    return int(any(each.severity == "error" for each in findings))


def _remembered(state: State) -> tuple[list[Builtins], frozenset[str]]:
    try:
        # A report leaves no state file behind.
        if state.path.exists():
            return builtin_history.known(state), Dismissals(state).keys()
    except (StateError, OSError) as error:
        print_note(f"dismissed findings are shown too. {error}")
    return [], frozenset()


def _print_as_json(finding: Finding) -> None:
    file = finding.file.source if finding.file else None
    print_json({"id": finding.id, "severity": finding.severity, "file": file, "message": finding.message})


def _print_for_people(finding: Finding) -> None:
    print_text(f"{finding.severity}: {safe_line(finding.title)} [{finding.id}]")
    if finding.file:
        print_text(f"  {safe_line(finding.file.short_name)}")
    for line in finding.message.split("\n"):
        print_text(f"  {line}")
    if finding.fix:
        print_text(f"  Fix, with ! in the pane: {safe_line(finding.fix.title)}")
    print_text()


def _summary(findings: list[Finding], hidden: int) -> str:
    summary = tally(findings) or "No findings"
    return f"{summary}; {hidden} dismissed." if hidden else f"{summary}."
