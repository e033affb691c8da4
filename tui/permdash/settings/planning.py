"""What an edit would make of the files as they are. Nothing is written here."""

from dataclasses import dataclass
from pathlib import Path

from permdash.settings.document import MAX_BYTES, Document, Unparseable, lenient_spans
from permdash.settings.edits import CannotEdit, Edit, FileEdit, Patch, Step, copied
from permdash.settings.files import Fault, SettingsFile
from permdash.settings.setup import Setup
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


@dataclass(frozen=True)
class Plan:
    edit: Edit
    before: Setup
    after: Setup
    files: tuple[FilePlan, ...]


def plan(setup: Setup, edit: Edit) -> Plan:
    """Raises `CannotEdit`."""
    after, plans = setup, []
    for part in edit.parts:
        file = next((file for file in after.files if file.path == part.path), None)
        if file is None:
            raise CannotEdit(f"{part.path} is not among this project's settings files.")
        try:
            plans.append(_plan_file(file, after.writable_path(file), part))
        except (RecursionError, Unparseable) as error:
            raise CannotEdit(f"{file.short_name} holds a value too deep or large to edit.") from error
        after = after.with_document(part.path, plans[-1].after)
    return Plan(edit, setup, after, tuple(plans))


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
    undoing: list[Step] = [step.apply(data) for step in part.steps]
    splices = patch.splices if patch else tuple(splices_between(before.text, file.data, data))
    text, unsplices = splice(before.text, splices)
    after = before.with_text(text)
    if len(after.raw) > MAX_BYTES:
        raise CannotEdit(f"This would take {file.short_name} past 2 MiB, and Claude Code would ignore it.")
    if not patch and canonical(after.parse()) != canonical(data):
        raise CannotEdit(f"{file.short_name} cannot hold this text unchanged.")
    inverse = FileEdit(path, tuple(reversed(undoing)), Patch(after.digest, unsplices, file.document is None))
    return FilePlan(file, path, None if patch and patch.deletes_file else after, splices, inverse)
