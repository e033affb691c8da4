"""What an edit would make of the files as they are. Nothing is written here."""

import os
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

from permdash.phrases import short_path
from permdash.settings.document import MAX_BYTES, Document, Unparseable, lenient_spans
from permdash.settings.edits import CannotEdit, Edit, FileEdit, Patch, apply_steps, copied
from permdash.settings.files import Fault, SettingsFile
from permdash.settings.setup import Setup, reload_setup
from permdash.settings.splicing import Splice, canonical, splice, splices_between

_NOTHING = Document(b"")


@dataclass(frozen=True)
class FilePlan:
    file: SettingsFile
    path: Path
    after: Document | None
    """None deletes the file."""
    splices: tuple[Splice, ...]
    inverse: FileEdit

    @property
    def target(self) -> Path:
        """The file that is really written."""
        return self.file.target or self.path


@dataclass(frozen=True)
class ProjectPlan:
    before: Setup
    after: Setup


@dataclass(frozen=True)
class Plan:
    edit: Edit
    projects: tuple[ProjectPlan, ...]
    """The edit's own project, then any other that it changes."""
    files: tuple[FilePlan, ...]

    @property
    def before(self) -> Setup:
        return self.projects[0].before

    @property
    def after(self) -> Setup:
        return self.projects[0].after

    def project_of(self, file: FilePlan) -> ProjectPlan:
        folder = file.inverse.project or self.before.places.project
        return next(each for each in self.projects if each.before.places.project == folder)

    def outcome(self, file: FilePlan) -> SettingsFile:
        """The file as it would be read after the edit."""
        return next(each for each in self.project_of(file).after.files if each.path == file.path)


def plan(setup: Setup, edit: Edit, others: Iterable[Setup] = ()) -> Plan:
    """Raises `CannotEdit`. Other projects that the edit changes are taken from `others`, or else read."""
    known = {each.places.project: each for each in (*others, setup)}
    folders = dict.fromkeys([setup.places.project, *(part.project for part in edit.parts if part.project)])
    before = {folder: known.get(folder) or reload_setup(setup, folder) for folder in folders}
    after, plans = before, []
    for part in edit.parts:
        planned = _plan_part(after[part.project or setup.places.project], part)
        after = {folder: each.with_document(planned.file, planned.after) for folder, each in after.items()}
        plans.append(planned)
    return Plan(edit, tuple(ProjectPlan(before[folder], after[folder]) for folder in folders), tuple(plans))


def _plan_part(setup: Setup, part: FileEdit) -> FilePlan:
    file = next((file for file in setup.files if file.path == part.path), None)
    if file is None:
        raise CannotEdit(f"{part.path} is not among this project's settings files.")
    path = setup.writable_path(file)
    if file.document is None and setup.is_redirected(file) and not _is_beside_its_link(file):
        raise CannotEdit(
            f"{file.brief_name} leads through a link to {short_path(file.target or path)}, which is no "
            "settings file. Nothing is created through a project's link."
        )
    try:
        return _plan_file(file, path, part)
    except (RecursionError, Unparseable) as error:
        raise CannotEdit(f"{file.short_name} holds a value too deep or large to edit.") from error


def _is_beside_its_link(file: SettingsFile) -> bool:
    """Whether only the `.claude` folder is a link, and leads to a folder of the same project."""
    if not file.path or not file.target or os.path.islink(file.path) or not os.path.isdir(file.path.parent):
        return False
    return file.target.is_relative_to(os.path.realpath(file.path.parents[1]))


def strict_json_repair(setup: Setup, file: SettingsFile) -> Edit | None:
    """The edit that removes a file's comments and trailing commas, if nothing else is wrong with it."""
    if not file.document:
        return None
    try:
        text = file.document.text
        splices = tuple(Splice(start, text[start:end], "") for start, end in lenient_spans(text))
        file.document.with_text(splice(text, splices)[0]).parse()
        part = FileEdit(setup.writable_path(file), patch=Patch(file.document.digest, splices))
    except (Unparseable, CannotEdit):
        return None
    return Edit("Remove comments and trailing commas", setup.places.project, (part,)) if splices else None


def _plan_file(file: SettingsFile, path: Path, part: FileEdit) -> FilePlan:
    before = file.document or _NOTHING
    patch = part.patch if part.patch and part.patch.digest == before.digest else None
    if file.problem and file.problem.fault is not Fault.SCHEMA and not patch:
        raise CannotEdit(f"{file.short_name} does not load, so it is not written: {file.problem}.")
    if not patch and not part.steps:
        raise CannotEdit(f"{file.short_name} has been changed meanwhile.")
    data = copied(file.data)
    undoing = apply_steps(part.steps, data)
    splices = patch.splices if patch else tuple(splices_between(before.text, file.data, data))
    text, unsplices = splice(before.text, splices)
    after = before.with_text(text)
    if len(after.raw) > MAX_BYTES:
        raise CannotEdit(f"This would take {file.short_name} past 2 MiB, and Claude Code would ignore it.")
    if not patch and canonical(after.parse()) != canonical(data):
        raise CannotEdit(f"{file.short_name} cannot hold this text unchanged.")
    unpatch = Patch(after.digest, unsplices, file.document is None)
    inverse = FileEdit(path, tuple(undoing), unpatch, part.project)
    return FilePlan(file, path, None if patch and patch.deletes_file else after, splices, inverse)
