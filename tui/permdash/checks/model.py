"""A finding, and the remedy that fixes it."""

import hashlib
from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Literal

from permdash.claude.calls import Call
from permdash.phrases import count
from permdash.rules.auto_mode import Entry, Section
from permdash.rules.permissions import PermissionRule
from permdash.settings.edits import Edit, Step
from permdash.settings.files import SettingsFile
from permdash.settings.setup import Setup
from permdash.text import mask

Sections = Mapping[str, Section]
Severity = Literal["error", "warning", "note"]
SEVERITIES: tuple[Severity, ...] = ("error", "warning", "note")
_LONGEST_QUOTE = 70


@dataclass(frozen=True)
class Remedy:
    title: str
    build: Callable[[], Edit]
    """Called only when the fix is asked for, since most never are."""
    loosens: bool = False
    """A change of permission rules that is known, before any preview, to let more through."""
    cleans_up: bool = False
    """It only removes a rule that does nothing."""

    def edit(self) -> Edit:
        """The edit, marked so that letting more through takes a yes. Raises `CannotEdit`."""
        return replace(self.build(), confirm_loosening=True)


@dataclass(frozen=True)
class Finding:
    id: str
    """The check's name."""
    severity: Severity
    file: SettingsFile | None
    title: str
    message: str
    subject: str = ""
    """Unmasked text that tells this finding from the same check's others in that file."""
    fix: Remedy | None = None
    rule: PermissionRule | Entry | None = None
    """The one rule that it is about."""
    removal: Remedy | None = None
    """Offered beside a fix that would wake an allow rule."""
    example: Call | None = None
    """A call that gets through, and that the fix stops."""
    members: tuple["Finding", ...] = ()
    """The findings that were folded into this one."""

    @property
    def unfolded(self) -> tuple["Finding", ...]:
        return self.members or (self,)

    @property
    def project(self) -> Path | None:
        """The folder that holds its file, if that is a project's."""
        if self.file and self.file.path and self.file.scope.in_repository:
            return self.file.path.parents[1]
        return None

    @cached_property
    def key(self) -> str:
        """What a dismissal is stored under. It stays the same for as long as the fault does."""
        identity = f"{self.file.name if self.file else ''}\0{mask(self.subject)}"
        return f"{self.id}:{hashlib.sha256(identity.encode(errors='replace')).hexdigest()[:16]}"


def remedy(setup: Setup, file: SettingsFile, title: str, *steps: Step) -> Remedy | None:
    """A remedy that takes these steps in one file; None if that file is read-only."""
    if not file.scope.editable:
        return None
    return Remedy(title, lambda: setup.edit(title, *((file, step) for step in steps)))


def quoted(text: str) -> str:
    if len(text) > _LONGEST_QUOTE:
        # Masked before it is cut, since half a secret is no longer recognised.
        text = mask(text[: _LONGEST_QUOTE * 10])[: _LONGEST_QUOTE - 1] + "…"
    return f"“{text}”"


def tally(findings: Iterable[Finding]) -> str:
    """Such as “1 error, 2 notes”; empty if there are none."""
    numbers = Counter(each.severity for each in findings)
    return ", ".join(count(numbers[severity], severity) for severity in SEVERITIES if numbers[severity])


def listed(names: Sequence[str], most: int = 8) -> str:
    rest = f" and {len(names) - most} more" if len(names) > most else ""
    return ", ".join(names[:most]) + rest
