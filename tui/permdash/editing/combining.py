"""Many edits, of one project or of several, as one that is previewed, saved and undone together."""

import os
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace

from permdash.settings.edits import CannotEdit, Edit, FileEdit, Insert, Remove, Replace, Step
from permdash.settings.splicing import canonical


def combine(title: str, edits: Iterable[Edit]) -> Edit:
    """Each edit is made for the files as they are. Of two that change the same entry, the first counts."""
    edits = list(edits)
    if not edits:
        raise CannotEdit("There is nothing to change.")
    by_file: dict[str, list[FileEdit]] = {}
    real_paths = {
        path: os.path.realpath(path) for path in {part.path for edit in edits for part in edit.parts}
    }
    for edit in edits:
        for part in edit.parts:
            by_file.setdefault(real_paths[part.path], []).append(
                replace(part, project=part.project or edit.project)
            )
    # Files that gain a rule come first, so that a save that stops halfway loses none.
    parts = sorted(map(_merged, by_file.values()), key=lambda part: not _adds(part))
    return Edit(
        title,
        edits[0].project,
        tuple(parts),
        confirm_loosening=any(edit.confirm_loosening for edit in edits),
        cautions=tuple(dict.fromkeys(caution for edit in edits for caution in edit.cautions)),
    )


def _adds(part: FileEdit) -> bool:
    return any(isinstance(step, Insert) for step in part.steps)


def _merged(parts: Sequence[FileEdit]) -> FileEdit:
    if len(parts) == 1 or parts[0].patch:
        return parts[0]
    steps: dict[object, Step] = {}
    for step in (step for part in parts for step in part.steps):
        steps.setdefault(_what_it_changes(step), step)
    return replace(parts[0], steps=tuple(sorted(_writing_each_once(steps.values()), key=_order)))


def _writing_each_once(steps: Iterable[Step]) -> Iterator[Step]:
    """Two repairs can arrive at the same rule."""
    written = set()
    for step in steps:
        if not isinstance(step, Insert | Replace):
            yield step
        elif (entry := (step.keys, canonical(step.value))) not in written:
            written.add(entry)
            yield step
        elif isinstance(step, Replace):
            yield Remove(step.keys, step.item)


def _what_it_changes(step: Step) -> object:
    if isinstance(step, Remove | Replace):
        return step.keys, canonical(step.item.value), step.item.occurrence
    if isinstance(step, Insert):
        return step.keys, canonical(step.value)
    return step.keys


def _order(step: Step) -> tuple[int, int]:
    """Later occurrences first, so that no step changes what a later one names. Whole keys change last."""
    if isinstance(step, Remove | Replace):
        return 0, -step.item.occurrence
    return (1 if isinstance(step, Insert) else 2), 0
