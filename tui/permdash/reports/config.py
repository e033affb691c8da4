"""`permdash config`: the auto mode lists in effect."""

from itertools import groupby

from permdash.phrases import count, short_path
from permdash.reports.output import Request, print_json, print_note, print_text, print_warnings
from permdash.rules.auto_mode import BUILT_IN, Section, merge
from permdash.text import safe_line


def report(request: Request) -> int:
    setup = request.setup()
    if setup.refusal:
        print_note(f"Claude Code would refuse to start: {setup.refusal}")
        return 1
    print_warnings(setup)
    sections = merge(setup)
    if request.as_json:
        print_json(
            {
                name: [{"text": rule.text, "source": rule.source} for rule in section.rules]
                for name, section in sections.items()
            }
        )
        return 0
    for section in sections.values():
        _print_section(section)
    print_text(str(setup.policy))
    return 0


def _print_section(section: Section) -> None:
    print_text(f"{section.name} (built-ins {'on' if section.builtins_on else 'OFF'})")
    for source, rules in groupby(section.rules, lambda rule: rule.source):
        if source != BUILT_IN:
            print_text(f"  {safe_line(short_path(source))}")
            for rule in rules:
                print_text(f"    - {safe_line(rule.text)}")
        elif section.builtins is None:
            print_text("  built-in: $defaults, which cannot be shown without the client")
        else:
            labels = [rule.label for rule in rules]
            print_text(f"  built-in, {count(len(labels), 'rule')}: {', '.join(labels)}")
    print_text()
