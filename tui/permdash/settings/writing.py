"""Replacing a settings file atomically. Links to it stay, and so does its metadata."""

import glob
import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from permdash.phrases import short_path
from permdash.settings.document import Document
from permdash.settings.edits import CannotEdit
from permdash.settings.files import read_document
from permdash.settings.metadata import copy_metadata
from permdash.settings.reading import read_only_part, retrying

_TEMPORARY = ".tmp.permdash."
# Windows refuses to replace or delete a file while any program has it open.
BUSY_SECONDS = 2.0 if sys.platform == "win32" else 0.0


class ChangedMeanwhile(Exception):
    """A writer that ignores the lock changed the file first."""


def refuse_if_read_only(path: Path) -> None:
    """A rename would replace a read-only file without complaint, so ask first."""
    if part := read_only_part(Path(os.path.realpath(path))):
        raise CannotEdit(f"{short_path(part)} is read-only, so nothing was saved.")


class Replacement:
    """A file's next content, written beside it first, so that several files can be ready before any changes.

    Use it with the lock held. None stands for no file.
    """

    def __init__(self, target: Path, before: Document | None, after: Document | None) -> None:
        self._target, self._before, self._after = target, before, after
        self._temporary = target.with_name(f"{target.name}{_TEMPORARY}{os.urandom(6).hex()}")

    def remove_leftovers(self) -> None:
        """A killed save leaves its temporary copy behind."""
        with reporting_errors(self._target):
            for leftover in self._target.parent.glob(f"{glob.escape(self._target.name)}{_TEMPORARY}*"):
                leftover.unlink(missing_ok=True)

    def prepare(self) -> None:
        if self._after is None:
            return
        exists = os.path.exists(self._target)
        mode = 0o600 if exists else 0o666
        with reporting_errors(self._target):
            self._target.parent.mkdir(parents=True, exist_ok=True)
            with open(self._temporary, "xb", opener=lambda name, flags: os.open(name, flags, mode)) as file:
                if exists:
                    copy_metadata(self._target, file.fileno())
                file.write(self._after.raw)
                file.flush()
                os.fsync(file.fileno())

    def commit(self) -> None:
        with reporting_errors(self._target):
            try:
                retrying(self._swap, BUSY_SECONDS)
            except PermissionError as error:
                if not BUSY_SECONDS:
                    raise
                raise CannotEdit(
                    f"Another program keeps {short_path(self._target)} open. Try again."
                ) from error

    def _swap(self) -> None:
        if read_document(self._target) != self._before:
            raise ChangedMeanwhile
        if self._after is None:
            self._target.unlink()
        else:
            os.replace(self._temporary, self._target)

    def discard(self) -> None:
        with reporting_errors(self._target):
            self._temporary.unlink(missing_ok=True)


@contextmanager
def reporting_errors(path: Path) -> Iterator[None]:
    """Turns a failure of the file system into a message for people."""
    try:
        yield
    except OSError as error:
        raise CannotEdit(f"Cannot write {short_path(path)}: {error.strerror}.") from error
