"""The lines that a planned edit changes in each file, under the name of the file that is really written."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import groupby

from permdash.phrases import count, short_path
from permdash.rules.auto_mode import merge
from permdash.settings.diff import DiffLine, diff, text_diff
from permdash.settings.files import SettingsFile
from permdash.settings.planning import FilePlan, Plan


@dataclass(frozen=True)
class FileDiff:
    file: SettingsFile
    lines: tuple[DiffLine, ...]
    name: str
    """What to call the file that is really written."""

    @property
    def in_project(self) -> tuple[str, str] | None:
        """For a project's file that goes by its usual name: the project's name, and the path from there."""
        path = self.file.path
        if not path or not self.file.scope.in_repository or self.name != self.file.brief_name:
            return None
        return path.parents[1].name, str(path.relative_to(path.parents[1]))


def file_diff(planned: Plan, changed: FilePlan) -> FileDiff:
    file, name = changed.file, changed.file.brief_name
    has_namesake = any(each.file.brief_name == name and each.path != changed.path for each in planned.files)
    if has_namesake or planned.project_of(changed).before.is_redirected(file):
        name = short_path(changed.target)
    if changed.inverse.steps:
        lines = _counting_builtins(diff(file.data, planned.outcome(changed).data), planned)
    else:
        lines = text_diff(file.document.text if file.document else "", changed.splices)
    return FileDiff(file, tuple(lines), name)


def _counting_builtins(lines: Iterable[DiffLine], planned: Plan) -> Iterator[DiffLine]:
    """Copies that replace `$defaults` run to dozens of pages, among which the real change would be lost."""
    before, after = merge(planned.before), merge(planned.after)
    switched = (each for name, each in before.items() if each.builtins_on != after[name].builtins_on)
    copies = {f"autoMode.{section.name}": set(section.builtins or ()) for section in switched}
    builtins: set[str] = set()
    for mark, of_one_mark in groupby(lines, lambda line: line.mark):
        texts = [line.text for line in of_one_mark]
        if mark == "keys":
            builtins = copies.get(texts[-1], set())
        for is_copy, alike in groupby(texts, builtins.__contains__):
            if is_copy:
                yield DiffLine(mark, f"‹{count(len(list(alike)), 'built-in rule')}, word for word›")
            else:
                yield from (DiffLine(mark, text) for text in alike)
