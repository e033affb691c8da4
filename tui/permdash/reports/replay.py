"""`permdash replay`: the recorded calls that a draft would decide differently."""

from dataclasses import replace
from datetime import datetime

from permdash.checks.run import run_checks
from permdash.claude.calls import SHELL_TOOLS
from permdash.history.changes import Change, by_rule, changes
from permdash.phrases import count, short_path
from permdash.reports.output import Request, print_json, print_note, print_text, print_warnings
from permdash.rules.matcher import Matcher
from permdash.settings.files import SettingsFile
from permdash.settings.places import Places, Scope
from permdash.settings.setup import Setup
from permdash.text import safe_line

_NO_PROSE = "Prose rules (autoMode) cannot be replayed: only the classifier can apply them."


def report(request: Request, draft: Places, since: float) -> int:
    """`request` has the places without the draft."""
    drafted = replace(request, places=draft)
    setup = drafted.setup()
    scopes = [Scope.FLAG] if draft.flag else []
    if draft.managed_dir != request.places.managed_dir:
        scopes.append(Scope.MANAGED)
    if problem := _why_untestable(setup, scopes):
        print_note(f"the draft cannot be tried: {problem}")
        return 1
    print_warnings(setup)
    _print_mistakes(setup, scopes)
    with request.recorded_calls(request.setup().config_dir, since) as calls:
        found = changes(calls, request.matcher, drafted.matcher)
    if not request.as_json:
        _print_for_people(found)
        return 0
    for change in found:
        _print_as_json(change)
    if any(file.get("autoMode") for file in _files(setup, scopes)):
        print_note(_NO_PROSE)
    return 0


def _files(setup: Setup, scopes: list[Scope]) -> list[SettingsFile]:
    return [file for file in setup.in_scope(*scopes) if file.document or file.problem]


def _why_untestable(setup: Setup, scopes: list[Scope]) -> str | None:
    """A draft that does not load changes nothing, which must not pass for a harmless one."""
    if setup.refusal:
        return setup.refusal
    for scope in scopes:
        files = _files(setup, [scope])
        if not files:
            return f"there are no managed settings in {short_path(setup.places.managed_dir)}"
        in_folder = (
            file for file in files if file.path and file.path.is_relative_to(setup.places.managed_dir)
        )
        own = files if scope is Scope.FLAG else list(in_folder)
        if own and not any(file.loads for file in own):
            return f"{own[0].short_name} is not in effect: {own[0].problem}"
    return None


def _print_mistakes(setup: Setup, scopes: list[Scope]) -> None:
    """A misspelt key or a rule that matches nothing would also pass for harmless."""
    for finding in run_checks(Matcher(setup)):
        if finding.severity != "note" and finding.file and finding.file.scope in scopes:
            print_note(finding.message)


def _print_as_json(change: Change) -> None:
    if found := change.answer.call():
        call_id, call = found
        what = {"id": call_id, "tool": call.tool, "input": call.input, "project": change.project}
        print_json({**what, "before": change.before, "after": change.after, "rule": change.rule})


def _print_for_people(found: list[Change]) -> None:
    for change in found:
        if read := change.read():
            event = read[0]
            # The act of any other tool begins with the tool's name.
            what = event.act if event.tool in SHELL_TOOLS and event.act else event.target
            moment = f"{datetime.fromtimestamp(event.time):%Y-%m-%d %H:%M}"
            print_text(safe_line(f"{moment}  {change.before} → {change.after}  {event.project_name}"))
            print_text(safe_line(f"  {event.tool}  {what}"))
    if found:
        print_text(f"\n{count(len(found), 'call')} would be decided differently:")
    else:
        print_text("No recorded call would be decided differently.")
    for each in by_rule(found):
        step = f"{each.before} → {each.after}"
        print_text(safe_line(f"  {each.calls:>7,}  {step:<15}  {each.rule or 'another setting'}"))
    print_text(_NO_PROSE)
