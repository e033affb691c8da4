"""A preview as paragraphs: the files that it writes, what follows from it, and the changed entries."""

from collections import Counter
from collections.abc import Container, Iterator, Sequence
from itertools import groupby
from typing import NamedTuple

from permdash.editing.file_diffs import FileDiff
from permdash.editing.preview import Consequence, Preview
from permdash.phrases import count
from permdash.settings.diff import DiffLine
from permdash.text import mask
from permdash.ui.widgets.markup import GAP, Para, Role, Span, bullet, caution, para

_MOST_LINES_APART = 40
_MOST_FILES_APART = 3
_MOST_REPEATED = 3
_MOST_REMOVED_CHARACTERS = 4000
_SHORTENED_LENGTH = 28
_ROLES: dict[str, Role] = {"+": "good", "-": "bad", " ": "muted"}


class _Entry(NamedTuple):
    keys: str
    mark: str
    text: str

    @property
    def is_removed_grant(self) -> bool:
        """Whether it is an allow rule that goes, which can let nothing through. A `!` pattern can."""
        is_exception = self.text.startswith(("Read(!", "Edit(!"))
        return (self.keys, self.mark) == ("permissions.allow", "-") and not is_exception


def describe(shown: Preview, warnings: Sequence[Consequence] = ()) -> list[Para]:
    diffs = shown.diffs
    told = [each.text for each in (*warnings, *shown.consequences)]
    cautions = [part for text in told for part in (caution(text), GAP)]
    changes = _changes(diffs, {line for text in told for line in text.split("\n")})
    if len(diffs) == 1:
        return [_file_name(diffs[0]), *cautions, *changes]
    return [_files_written(diffs), GAP, *cautions, *changes]


def _file_name(diff: FileDiff) -> Para:
    return Para([Span(diff.name, "strong"), Span("" if diff.file.document else " (new)", "muted")])


def _files_written(diffs: Sequence[FileDiff]) -> Para:
    """Files of one name in several projects are told by their projects."""
    projects: dict[str, list[str]] = {}
    for diff in diffs:
        project, name = diff.in_project or ("", diff.name)
        projects.setdefault(name, []).append(project)
    parts = [f"{name} in {', '.join(each)}" if any(each) else name for name, each in projects.items()]
    return Para([Span(f"Writes {count(len(diffs), 'file')}: ", "strong"), Span("; ".join(parts))])


def _changes(diffs: Sequence[FileDiff], named: Container[str]) -> Iterator[Para]:
    """`named` are the entries that a caution has listed already."""
    is_long = sum(len(diff.lines) for diff in diffs) > _MOST_LINES_APART
    if is_long or len(diffs) > _MOST_FILES_APART:
        yield from _Condensed(diffs, named, flows=is_long).paragraphs()
        return
    for diff in diffs:
        if len(diffs) > 1:
            yield _file_name(diff)
        yield from map(_line, diff.lines)


def _line(line: DiffLine) -> Para:
    if line.mark == "keys":
        return para(line.text, "muted")
    return bullet(line.mark, line.text, _ROLES[line.mark])


def _entries(diff: FileDiff) -> list[_Entry]:
    entries, keys = [], ""
    for line in diff.lines:
        if line.mark == "keys":
            keys = line.text
        else:
            entries.append(_Entry(keys, line.mark, line.text))
    return entries


class _Condensed:
    """Many changes. One that is the same in several projects' files is shown once, before the others.

    With `flows`, allow rules share their lines.
    """

    def __init__(self, diffs: Sequence[FileDiff], named: Container[str], *, flows: bool) -> None:
        self._files = [(diff, _entries(diff)) for diff in diffs]
        self._named, self._flows = named, flows
        holders = Counter(entry for diff, own in self._files if diff.in_project for entry in set(own))
        in_order = (entry for _, own in self._files for entry in own)
        self._shared = {entry: holders[entry] for entry in in_order if holders[entry] > 1}
        removed = {entry.text for _, own in self._files for entry in own if entry.is_removed_grant}
        self._shortens = flows and sum(map(len, removed)) > _MOST_REMOVED_CHARACTERS

    def paragraphs(self) -> Iterator[Para]:
        if self._shortens:
            yield para("Long allow rules that go are shortened; v shows them whole.", "muted")
        if self._shared:
            yield para("In several of the projects' files", "strong")
            yield from self._lists(sorted(self._shared, key=lambda entry: entry[:2]), self._shared)
        for diff, own in self._files:
            rest = [entry for entry in own if not (diff.in_project and entry in self._shared)]
            if rest and len(self._files) > 1:
                yield _file_name(diff)
            yield from self._lists(rest, {})

    def _lists(self, entries: Sequence[_Entry], files: dict[_Entry, int]) -> Iterator[Para]:
        for keys, of_one_list in groupby(entries, lambda entry: entry.keys):
            yield para(keys, "muted")
            for _, of_one_mark in groupby(of_one_list, lambda entry: entry.mark):
                yield from self._run(list(of_one_mark), files)

    def _run(self, entries: list[_Entry], files: dict[_Entry, int]) -> Iterator[Para]:
        """Entries of one list that all come, or all go."""
        keys, mark, _ = entries[0]
        label = Span(f"{mark} ", _ROLES[mark])
        unnamed = [entry for entry in entries if entry.text not in self._named]
        if (repeated := len(entries) - len(unnamed)) > _MOST_REPEATED:
            yield Para([Span(f"{repeated} of the rules named above", label.role)], label)
            entries = unnamed
        lines = [[self._text(entry)] for entry in entries]
        for entry, line in zip(entries, lines, strict=True):
            if entry in files:
                line.append(Span(f" ({files[entry]} files)", "muted"))
        if lines and self._flows and keys == "permissions.allow":
            lines = [[span for line in lines for span in (Span(" · ", "muted"), *line)][1:]]
        yield from (Para(line, label) for line in lines)

    def _text(self, entry: _Entry) -> Span:
        if not (self._flows and entry.is_removed_grant):
            return Span(entry.text, _ROLES[entry.mark])
        # Masked before it is cut, since half a secret is no longer recognised.
        short = mask(entry.text)
        if short.startswith("Bash("):
            short = short.removeprefix("Bash(").removesuffix(")")
        if self._shortens and len(short := " ".join(short.split())) > _SHORTENED_LENGTH:
            short = short[: _SHORTENED_LENGTH - 1] + "…"
        return Span(entry.text, "bad", masked=short)
