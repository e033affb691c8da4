"""Many findings of one kind in one file, told as one."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path

from permdash.checks.model import Finding, Remedy
from permdash.settings.edits import Edit, FileEdit, Insert, Step

_MOST_APART = 5
_MOST_NAMED = 12


def fold(findings: Iterable[Finding]) -> Iterator[Finding]:
    alike: dict[tuple[str, ...], list[Finding]] = {}
    for each in findings:
        kind = (each.id, each.severity, each.title, each.file.name if each.file else "")
        alike.setdefault((*kind, each.fix.title if each.fix else ""), []).append(each)
    for group in alike.values():
        yield from group if len(group) <= _MOST_APART else [_folded(group)]


def _folded(group: list[Finding]) -> Finding:
    first, lines = group[0], [each.message for each in group[:_MOST_NAMED]]
    if len(group) > _MOST_NAMED:
        lines.append(f"And {len(group) - _MOST_NAMED:,} more.")
    fixes = [each.fix for each in group if each.fix]
    title = f"{fixes[0].title} (all {len(fixes):,})" if fixes else ""
    return replace(
        first,
        title=f"{first.title} ×{len(group):,}",
        message="\n".join(lines),
        subject=f"{len(group)} {first.subject} {group[-1].subject}",
        rule=None,
        fix=Remedy(title, partial(_joined, title, fixes)) if fixes else None,
    )


def _joined(title: str, fixes: Sequence[Remedy]) -> Edit:
    # From the end, so that no step changes the occurrence that a later one names.
    edits = [fix.edit() for fix in reversed(fixes)]
    by_path: dict[Path, list[Step]] = {}
    inserted: set[str] = set()
    for part in (part for edit in edits for part in edit.parts):
        for step in part.steps:
            if not isinstance(step, Insert) or repr(step) not in inserted:
                by_path.setdefault(part.path, []).append(step)
                inserted.add(repr(step))
    return Edit(
        title, edits[0].project, tuple(FileEdit(path, tuple(steps)) for path, steps in by_path.items())
    )
