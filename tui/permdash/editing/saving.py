"""The one way that settings are written: what was previewed, applied to the files as they are now."""

from contextlib import ExitStack, suppress
from dataclasses import replace

from permdash.editing.history import History, Record
from permdash.editing.preview import Preview, preview
from permdash.settings.edits import CannotEdit, Edit, FileEdit
from permdash.settings.places import Scope
from permdash.settings.repository import keep_out_of_git
from permdash.settings.setup import Setup, load_setup
from permdash.settings.writing import Overtaken, locked, refuse_if_read_only, replace_file
from permdash.state import StateError


class Outdated(CannotEdit):
    """The files changed in a way that matters, and nothing more was written."""

    def __init__(self) -> None:
        super().__init__("The file changed meanwhile, so nothing was saved. Look again.")


def save(shown: Preview, history: History, replaying: Record | None = None) -> str | None:
    """Raises `CannotEdit`. Returns a warning if the change is saved but cannot be undone."""
    edit = shown.plan.edit
    paths = [part.path for part in edit.parts]
    for path in paths:
        refuse_if_read_only(path)
    with ExitStack() as locks:
        # By folder and name, so that two spellings of one lock are taken once, and in one order.
        for path in sorted({path.parent.resolve() / path.name for path in paths}):
            locks.enter_context(locked(path))
        if replaying and not history.holds(replaying):
            raise CannotEdit("Another pane has taken that change back already.")
        current = preview(_reloaded(shown.plan.before), edit)
        if not current.shows_the_same_as(shown):
            raise Outdated
        inverses: list[FileEdit] = []
        try:
            _write(current, inverses)
        except CannotEdit as error:
            if not inverses:
                raise
            _record(history, edit, inverses, None)
            raise CannotEdit(f"Only {inverses[0].path} was changed, which u takes back. {error}") from error
        return _record(history, edit, inverses, replaying)


def _reloaded(known: Setup) -> Setup:
    """The files as they are now, with what the client said of the parts that have not changed."""
    fresh = load_setup(known.places)
    earlier = {(file.scope, file.name): file for file in known.files}
    files = tuple(file.inheriting(earlier.get((file.scope, file.name))) for file in fresh.files)
    return replace(fresh, files=files, release=known.release, builtins=known.builtins)


def _write(current: Preview, inverses: list[FileEdit]) -> None:
    for each in current.plan.files:
        try:
            replace_file(each.path, each.file.document, each.after)
        except Overtaken as error:
            raise Outdated from error
        inverses.insert(0, each.inverse)
        if each.file.scope is Scope.LOCAL and each.file.document is None:
            with suppress(OSError):
                keep_out_of_git(each.path)


def _record(history: History, edit: Edit, inverses: list[FileEdit], replaying: Record | None) -> str | None:
    try:
        history.add(replace(edit, parts=tuple(inverses), confirm_loosening=False), replaying)
    except StateError as error:
        return f"Saved, but it cannot be undone. {error}"
    return None
