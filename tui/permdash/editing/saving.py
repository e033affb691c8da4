"""The one way that settings are written: what was previewed, applied to the files as they are now."""

import os
import threading
from contextlib import ExitStack
from pathlib import Path

from permdash.editing.history import History, Record
from permdash.editing.preview import Preview, preview
from permdash.phrases import short_path
from permdash.settings.edits import CannotEdit, Edit
from permdash.settings.locking import Waiting, locked
from permdash.settings.places import Scope
from permdash.settings.planning import FilePlan, Plan
from permdash.settings.repository import keep_out_of_git
from permdash.settings.setup import reload_setup
from permdash.settings.writing import ChangedMeanwhile, Replacement, refuse_if_read_only
from permdash.state import StateError


class Outdated(CannotEdit):
    """The files changed in a way that matters, and nothing more was written."""

    def __init__(self) -> None:
        super().__init__("The file changed meanwhile, so nothing was saved. Look again.")


def save(
    shown: Preview,
    history: History,
    replaying: Record | None = None,
    *,
    waiting: Waiting | None = None,
    cancelled: threading.Event | None = None,
) -> str | None:
    """Raises `CannotEdit`. Returns a warning if the change is saved, but something else went wrong.

    While another program holds a lock, `waiting` is told its path, and `cancelled` ends the wait.
    """
    for each in shown.plan.files:
        if Path(os.path.realpath(each.path)) != each.target:
            raise Outdated
        refuse_if_read_only(each.path)
    with ExitStack() as locks:
        for path in _names_to_lock(shown.plan):
            locks.enter_context(locked(path, waiting, cancelled))
        if replaying and not history.holds(replaying):
            raise CannotEdit("Another pane has taken that change back already.")
        first, *others = (reload_setup(project.before) for project in shown.plan.projects)
        current = preview(first, shown.plan.edit, others)
        if not current.shows_the_same_as(shown):
            raise Outdated
        written: list[FilePlan] = []
        try:
            _write(current.plan, written)
        except CannotEdit as error:
            if not written:
                raise
            _record(history, current.plan.edit, written, None)
            names = ", ".join(short_path(each.path) for each in written)
            raise CannotEdit(f"Only {names} changed, which u takes back. {error}") from error
        warning = _record(history, current.plan.edit, written, replaying)
    return _ignore_new_local_files(written) or warning


def _names_to_lock(plan: Plan) -> list[Path]:
    """The paths to lock, sorted. Whichever link is edited, the client locks the user's file by its name."""
    user = plan.before.file_for(Scope.USER)
    paths = [each.path for each in plan.files]
    if user.path and any(each.file.is_also(user) for each in plan.files):
        paths.append(user.path)
    return sorted({Path(os.path.realpath(path.parent), path.name) for path in paths})


def _write(plan: Plan, written: list[FilePlan]) -> None:
    replacements = [Replacement(each.target, each.file.document, each.after) for each in plan.files]
    for replacement in replacements:
        replacement.remove_leftovers()
    with ExitStack() as temporaries:
        for replacement in replacements:
            temporaries.callback(replacement.discard)
            replacement.prepare()
        for each, replacement in zip(plan.files, replacements, strict=True):
            try:
                replacement.commit()
            except ChangedMeanwhile as error:
                raise Outdated from error
            written.append(each)


def _record(history: History, edit: Edit, written: list[FilePlan], replaying: Record | None) -> str | None:
    try:
        history.add(
            Edit(edit.title, edit.project, tuple(each.inverse for each in reversed(written))), replaying
        )
    except StateError as error:
        return f"Saved, but it cannot be undone. {error}"
    return None


def _ignore_new_local_files(written: list[FilePlan]) -> str | None:
    new = [each for each in written if each.file.scope is Scope.LOCAL and each.file.document is None]
    exposed = [each.file.brief_name for each in new if not keep_out_of_git(each.path)]
    return f"Saved, but git does not ignore {', '.join(exposed)}. Add it to .gitignore." if exposed else None
