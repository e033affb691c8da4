"""`permdash explain`: which rule decides a call."""

from permdash.reports.output import Request, print_doubts, print_json, print_note, print_text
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
    print_doubts(setup)
    verdict = Matcher(setup).decide(call, mode=mode)
    if request.as_json:
        rule = verdict.rule
        source = rule and rule.file.source
        print_json(
            {"decision": verdict.decision, "rule": rule and rule.text, "source": source, "why": verdict.why}
        )
    else:
        _print_verdict(verdict)
    return 0


def _print_verdict(verdict: Verdict) -> None:
    rule = verdict.rule
    print_text(
        safe_line(f"{verdict.decision}: {rule.text} in {rule.file.short_name}" if rule else verdict.decision)
    )
    print_text(safe_line(verdict.why))
    for part in verdict.parts if len(verdict.parts) > 1 else ():
        print_text(f"\n  {part.decision:<7} {safe_line(part.text)}\n          {safe_line(part.why)}")
