"""Many findings of one kind in one file, told as one, and the fixes of any findings joined into one edit."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import partial

from permdash.checks.model import SEVERITIES, Finding, Remedy
from permdash.editing.combining import combine
from permdash.settings.edits import Edit

_MOST_APART = 5
_MOST_NAMED = 12


def fold(findings: Iterable[Finding]) -> list[Finding]:
    """The findings, worst first, with each large group of one kind as one finding."""
    groups: dict[tuple[object, ...], list[Finding]] = {}
    for each in findings:
        groups.setdefault(_kind(each), []).append(each)
    folded: list[Finding] = []
    for group in groups.values():
        folded += group if len(group) <= _MOST_APART else [_folded(group)]
    return sorted(folded, key=lambda finding: SEVERITIES.index(finding.severity))


def alike(finding: Finding, findings: Iterable[Finding]) -> list[Finding]:
    """The single findings of the same kind as this one, whether or not they were folded."""
    kind = _kind(finding)
    return [each for other in findings for each in other.unfolded if _kind(each) == kind]


def _kind(finding: Finding) -> tuple[object, ...]:
    """What findings must share to fold. Lists stay apart, since a fix may loosen one and tighten another."""
    fix, kind = finding.fix, (finding.id, finding.severity, finding.title, finding.file and finding.file.name)
    if not fix or fix.cleans_up:
        return *kind, bool(fix)
    return *kind, fix.title, fix.loosens, finding.rule and finding.rule.keys


def _folded(group: list[Finding]) -> Finding:
    first, lines = group[0], [each.message for each in group[:_MOST_NAMED]]
    if len(group) > _MOST_NAMED:
        lines.append(f"And {len(group) - _MOST_NAMED:,} more.")
    return replace(
        first,
        title=f"{first.title} ×{len(group):,}",
        message="\n".join(lines),
        subject=f"{len(group)} {first.subject} {group[-1].subject}",
        fix=_for_all([each.fix for each in group if each.fix]),
        removal=_for_all([each.removal for each in group if each.removal]),
        rule=None,
        example=None,
        members=tuple(group),
    )


def _for_all(fixes: Sequence[Remedy]) -> Remedy | None:
    return joined(f"{fixes[0].title} (all {len(fixes):,})", fixes) if fixes else None


def joined(title: str, fixes: Sequence[Remedy]) -> Remedy:
    """One remedy that does all of these, in whatever files and projects they are."""
    return Remedy(
        title,
        partial(_joined_edit, title, fixes),
        loosens=any(fix.loosens for fix in fixes),
        cleans_up=all(fix.cleans_up for fix in fixes),
    )


def _joined_edit(title: str, fixes: Sequence[Remedy]) -> Edit:
    return combine(title, (fix.edit() for fix in fixes))
