"""Replacing a settings file: locked as Claude Code locks it, atomic, and keeping links and modes."""

import glob
import os
import stat
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from permdash.phrases import short_path
from permdash.settings.document import Document
from permdash.settings.edits import CannotEdit
from permdash.settings.files import read_document

STALE_LOCK_SECONDS = 10.0
_TEMPORARY = ".tmp.permdash."


class Overtaken(Exception):
    """A writer that ignores the lock changed the file first."""


@contextmanager
def locked(path: Path) -> Iterator[None]:
    """The client's lock: a folder beside the file's name, not beside a link's target."""
    lock = path.with_name(path.name + ".lock")
    with _explained(path):
        Path(os.path.realpath(lock.parent)).mkdir(parents=True, exist_ok=True)
        _acquire(lock)
    try:
        yield
    finally:
        with suppress(OSError):
            lock.rmdir()


def _acquire(lock: Path) -> None:
    deadline = time.monotonic() + STALE_LOCK_SECONDS + 2
    while time.monotonic() < deadline:
        with suppress(FileExistsError):
            return lock.mkdir()
        with suppress(FileNotFoundError):
            if abs(time.time() - lock.stat().st_mtime) > STALE_LOCK_SECONDS:
                lock.rmdir()
        time.sleep(0.003)
    raise CannotEdit(f"Another program holds {short_path(lock)}. Try again.")


def refuse_if_read_only(path: Path) -> None:
    """A rename would replace a read-only file without complaint, so ask first."""
    target = Path(os.path.realpath(path))
    with _explained(path):
        for each in (target, target.parent):
            if each.exists() and not (each.stat().st_mode & 0o222 and os.access(each, os.W_OK)):
                raise CannotEdit(f"{short_path(each)} is read-only, so nothing was saved.")


def replace_file(path: Path, before: Document | None, after: Document | None) -> None:
    """Call it with the lock held. None stands for no file."""
    target = Path(os.path.realpath(path))
    temporary = target.with_name(f"{target.name}{_TEMPORARY}{os.urandom(6).hex()}")
    with _explained(path):
        target.parent.mkdir(parents=True, exist_ok=True)
        _remove_leftovers(target)
        try:
            if after:
                _write(temporary, after.raw, target.stat() if before else None)
            if read_document(target) != before:
                raise Overtaken
            if after:
                temporary.replace(target)
            else:
                target.unlink()
        finally:
            temporary.unlink(missing_ok=True)


def _write(path: Path, content: bytes, model: os.stat_result | None) -> None:
    with open(path, "xb", opener=lambda name, flags: os.open(name, flags, 0o600 if model else 0o666)) as file:
        if model and sys.platform != "win32":
            with suppress(PermissionError):
                os.fchown(file.fileno(), model.st_uid, model.st_gid)
            os.fchmod(file.fileno(), stat.S_IMODE(model.st_mode))
        file.write(content)
        file.flush()
        os.fsync(file.fileno())


def _remove_leftovers(target: Path) -> None:
    """A killed save leaves its temporary copy behind."""
    for leftover in target.parent.glob(f"{glob.escape(target.name)}{_TEMPORARY}*"):
        leftover.unlink(missing_ok=True)


@contextmanager
def _explained(path: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise CannotEdit(f"Cannot write {short_path(path)}: {error.strerror}.") from error
