"""`permdash rules`: each permission rule, with how often it would have decided a call."""

import time
from itertools import groupby

from permdash.history.usage import RecordedSpan, Usage, Use, rule_use
from permdash.phrases import age, count
from permdash.reports.output import Request, iso_time, print_json, print_note, print_text, print_warnings
from permdash.rules.groups import PlacedRule, placed_rules
from permdash.rules.permissions import BEHAVIORS
from permdash.settings.projects import load_projects
from permdash.text import safe_line


def report(request: Request, since: float) -> int:
    setup = request.setup()
    print_warnings(setup)
    setups = [setup]
    if request.all_projects:
        setups += (request.setup(other.places.project) for other in load_projects(setup)[1:])
    rules = placed_rules(setups)
    if not rules:
        if not request.as_json:
            print_note("no permission rules")
        return 0
    with request.recorded_calls(setup.config_dir, since) as calls:
        usage = rule_use(calls, request.matcher)
    if request.as_json:
        for placed in rules:
            print_json(_fields(placed, usage.of(placed.rule)))
    else:
        _print_for_people(rules, usage)
    return 0


def _fields(placed: PlacedRule, use: Use) -> dict[str, object]:
    rule = placed.rule
    return {
        "list": rule.behavior,
        "rule": rule.text,
        "source": rule.file.source,
        "project": placed.project and str(placed.project),
        "in_effect": not rule.ignored,
        "uses": use.count,
        "last_used": use.last_used and iso_time(use.last_used),
    }


def _print_for_people(rules: list[PlacedRule], usage: Usage) -> None:
    for position, (name, group) in enumerate(groupby(rules, lambda placed: placed.rule.file.short_name)):
        of_one_file = list(group)
        if position:
            print_text()
        print_text(safe_line(f"{name}  ({_basis(usage.span(of_one_file[0].project))})"))
        used = [(each.rule, usage.of(each.rule)) for each in of_one_file]
        for rule, use in sorted(used, key=lambda pair: (BEHAVIORS.index(pair[0].behavior), -pair[1].count)):
            last = f"{age(time.time() - use.last_used)} ago" if use.last_used else "unused"
            remark = f"  (not in effect: {rule.ignored})" if rule.ignored else ""
            print_text(safe_line(f"  {rule.behavior:<5} {use.count:>7,}  {last:>7}  {rule.text}{remark}"))
    if any(each.rule.behavior != "allow" and not usage.of(each.rule).count for each in rules):
        print_text("\nAn unused deny or ask rule still guards against what has not been tried.")


def _basis(span: RecordedSpan) -> str:
    if not span.calls:
        return "no recorded calls"
    return f"uses in {count(span.calls, 'call')} over {count(span.days, 'day')}"
