"""A preview as paragraphs: the files that it writes, what follows from it, and the changed entries."""

from collections.abc import Container, Iterator, Sequence
from itertools import groupby
from typing import NamedTuple

from permdash.editing.preview import Consequence, FileDiff, Preview
from permdash.phrases import count
from permdash.settings.diff import DiffLine
from permdash.text import mask
from permdash.ui.widgets.markup import GAP, Para, Role, Span, bullet, caution, para

_MOST_LINES_APART = 40
_MOST_FILES_APART = 3
_MOST_REPEATED = 3
_LONGEST_REMOVED_ALLOW = 28
_ROLES: dict[str, Role] = {"+": "good", "-": "bad", " ": "muted"}


class _Entry(NamedTuple):
    keys: str
    mark: str
    text: str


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
        yield from _condensed(diffs, named, flowing=is_long)
        return
    for diff in diffs:
        if len(diffs) > 1:
            yield _file_name(diff)
        yield from map(_line, diff.lines)


def _line(line: DiffLine) -> Para:
    if line.mark == "keys":
        return para(line.text, "muted")
    return bullet(line.mark, line.text, _ROLES[line.mark])


def _condensed(diffs: Sequence[FileDiff], named: Container[str], *, flowing: bool) -> Iterator[Para]:
    """A change that is the same in several projects' files is shown once, before those of single files."""
    entries = [_entries(diff) for diff in diffs]
    holders: dict[_Entry, set[str]] = {}
    for diff, own in zip(diffs, entries, strict=True):
        for entry in own if diff.in_project else ():
            holders.setdefault(entry, set()).add(diff.name)
    shared = {entry: len(names) for entry, names in holders.items() if len(names) > 1}
    if shared:
        yield para("In several of the projects' files", "strong")
        yield from _lists(sorted(shared, key=lambda entry: entry[:2]), shared, named, flowing=flowing)
    for diff, own in zip(diffs, entries, strict=True):
        rest = [entry for entry in own if not (diff.in_project and entry in shared)]
        if rest and len(diffs) > 1:
            yield _file_name(diff)
        yield from _lists(rest, {}, named, flowing=flowing)


def _entries(diff: FileDiff) -> list[_Entry]:
    entries, keys = [], ""
    for line in diff.lines:
        if line.mark == "keys":
            keys = line.text
        else:
            entries.append(_Entry(keys, line.mark, line.text))
    return entries


def _lists(
    entries: Sequence[_Entry], files: dict[_Entry, int], named: Container[str], *, flowing: bool
) -> Iterator[Para]:
    for keys, of_one_list in groupby(entries, lambda entry: entry.keys):
        yield para(keys, "muted")
        for mark, of_one_mark in groupby(of_one_list, lambda entry: entry.mark):
            alike, label = list(of_one_mark), Span(f"{mark} ", _ROLES[mark])
            unnamed = [entry for entry in alike if entry.text not in named]
            if len(alike) - len(unnamed) > _MOST_REPEATED:
                yield Para([Span(f"{len(alike) - len(unnamed)} of the rules named above", label.role)], label)
                alike = unnamed
            yield from _paragraphs(alike, files, label, flows=flowing and keys == "permissions.allow")


def _paragraphs(
    entries: Sequence[_Entry], files: dict[_Entry, int], label: Span, *, flows: bool
) -> list[Para]:
    lines = []
    for entry in entries:
        where = [Span(f" ({files[entry]} files)", "muted")] if entry in files else []
        lines.append([_flowing_rule(entry) if flows else Span(entry.text, label.role), *where])
    if flows and lines:
        lines = [[span for line in lines for span in (Span(" · ", "muted"), *line)][1:]]
    return [Para(line, label) for line in lines]


def _flowing_rule(entry: _Entry) -> Span:
    """An allow rule that goes lets nothing through, so its start is enough until `v` reveals the rest."""
    if entry.mark != "-" or entry.text.startswith(("Read(!", "Edit(!")):
        return Span(entry.text, _ROLES[entry.mark])
    # Masked before it is cut, since half a secret is no longer recognised.
    short = " ".join(mask(entry.text).split())
    if short.startswith("Bash("):
        short = short.removeprefix("Bash(").removesuffix(")")
    if len(short) > _LONGEST_REMOVED_ALLOW:
        short = short[: _LONGEST_REMOVED_ALLOW - 1] + "…"
    return Span(entry.text, "bad", masked=short)
