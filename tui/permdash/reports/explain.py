"""`permdash explain`: which rule decides a call."""

from permdash.denials.near_misses import near_misses
from permdash.reports.output import Request, print_json, print_note, print_text, print_warnings
from permdash.rules.matcher import Matcher, call_from_text
from permdash.rules.matching.verdicts import Verdict
from permdash.rules.syntax import TOOLS, current_name
from permdash.text import safe_line


def report(request: Request, tool: str, text: str, mode: str | None) -> int:
    try:
        call = call_from_text(tool, text)
    except ValueError as error:
        print_note(str(error))
        return 2
    setup = request.setup()
    if setup.refusal:
        print_note(f"Claude Code would refuse to start: {setup.refusal}")
    if current_name(call.tool) not in TOOLS and not call.tool.startswith("mcp__"):
        print_note(f"{call.tool} is not a known tool")
    print_warnings(setup)
    matcher = Matcher(setup)
    verdict = matcher.decide(call, mode=mode)
    notes = list(near_misses(call, verdict, matcher, setup.places.project, ()))
    if not mode and (other := matcher.other_answer(call)):
        notes.append(other)
    if request.as_json:
        rule = verdict.rule
        source = rule and rule.file.source
        answer = {"decision": verdict.decision, "rule": rule and rule.text, "source": source}
        print_json({**answer, "why": verdict.why, "mode": mode or matcher.start.mode, "notes": notes})
    else:
        _print_verdict(verdict, notes)
    return 0


def _print_verdict(verdict: Verdict, notes: list[str]) -> None:
    rule = verdict.rule
    print_text(
        safe_line(f"{verdict.decision}: {rule.text} in {rule.file.short_name}" if rule else verdict.decision)
    )
    for line in (verdict.why, *notes):
        print_text(safe_line(line))
    for part in verdict.parts if len(verdict.parts) > 1 else ():
        print_text(f"\n  {part.decision:<7} {safe_line(part.text)}\n          {safe_line(part.why)}")
