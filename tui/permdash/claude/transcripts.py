"""Where transcripts are: `projects/SLUG/SESSION.jsonl`, and `SESSION/subagents/**` beside it.

Paths are plain strings here, since a listing holds tens of thousands.
"""

import heapq
import json
import os
import stat
import sys
import time
from collections.abc import Iterator
from contextlib import suppress
from itertools import chain
from pathlib import Path
from typing import NamedTuple

_SUFFIX = ".jsonl"
_AGENT_PREFIX = "agent-"
_SUBAGENTS = "subagents"
_MOST_ACTIVE_SESSIONS = 1000
_META_LIMIT = 1 << 20


class Listed(NamedTuple):
    path: str
    size: int
    modified: float
    stamp: int
    """Differs after any change to the file."""

    @classmethod
    def of(cls, path: str, status: os.stat_result) -> "Listed":
        # On Windows, `scandir` and `fstat` mean different times by `st_ctime`.
        changed = 0 if sys.platform == "win32" else status.st_ctime_ns
        stamp = hash((status.st_size, status.st_mtime_ns, changed))
        return cls(path, status.st_size, status.st_mtime, stamp)


def projects_folder(config_dir: Path) -> Path:
    return config_dir / "projects"


def list_transcripts(config_dir: Path) -> Iterator[Listed]:
    """A folder that cannot be listed stands in for its files, and fails when it is read."""
    return _walk(str(projects_folder(config_dir)), depth=0)


def list_subagents(main_path: str) -> Iterator[Listed]:
    return _walk(os.path.join(main_path.removesuffix(_SUFFIX), _SUBAGENTS), depth=2)


def _walk(folder: str, depth: int) -> Iterator[Listed]:
    try:
        entries = list(os.scandir(folder))
    except (FileNotFoundError, NotADirectoryError):
        return
    except OSError:
        yield Listed(folder, 0, 0, 0)
        return
    for entry in entries:
        try:
            if depth and entry.name.endswith(_SUFFIX) and entry.is_file():
                yield Listed.of(entry.path, entry.stat())
            elif entry.is_dir(follow_symlinks=depth < 2):
                yield from list_subagents(entry.path) if depth == 1 else _walk(entry.path, depth + 1)
        except FileNotFoundError:
            continue
        except OSError:
            yield Listed(entry.path, 0, 0, 0)


def look_at(config_dir: Path, path: Path) -> Iterator[Listed]:
    """What `list_transcripts` would find at or below a path."""
    root = projects_folder(config_dir)
    parts = path.relative_to(root).parts if path.is_relative_to(root) else ()
    if not parts or parts[2:3] not in ((), (_SUBAGENTS,)):
        return
    try:
        status = path.stat()
    except OSError:
        return
    if stat.S_ISDIR(status.st_mode):
        yield from list_subagents(str(path)) if len(parts) == 2 else _walk(str(path), len(parts))
    elif stat.S_ISREG(status.st_mode) and len(parts) > 1 and path.suffix == _SUFFIX:
        yield Listed.of(str(path), status)


def active_folders(config_dir: Path, sessions: int) -> list[str]:
    """The folders where a transcript may change.

    Subagents count only for the latest so many sessions, and for those that were active in the last day.
    """
    root = str(projects_folder(config_dir))
    projects = _folders_in(root)
    folders = list(projects)
    by_time = ((_last_active(each), each) for each in chain.from_iterable(map(_folders_in, projects)))
    yesterday = time.time() - 86400
    for rank, (active, session) in enumerate(heapq.nlargest(_MOST_ACTIVE_SESSIONS, by_time)):
        if rank < sessions or active > yesterday:
            folders += session, *(folder for folder, _, _ in os.walk(os.path.join(session, _SUBAGENTS)))
    return [root, *sorted(folders)]


def session_folder(path: Path) -> str:
    """For a main transcript, the folder that goes with it. Any other path stays as it is."""
    return str(path).removesuffix(_SUFFIX)


def _folders_in(folder: str) -> list[str]:
    try:
        return [entry.path for entry in list(os.scandir(folder)) if entry.is_dir()]
    except OSError:
        return []


def _last_active(session: str) -> float:
    times = [0.0]
    for path in (session, session + _SUFFIX):
        with suppress(OSError):
            times.append(os.stat(path).st_mtime)
    return max(times)


def main_transcript(path: str) -> str:
    """The transcript of the session that this one belongs to, or is."""
    session, found, _ = path.rpartition(f"{os.sep}{_SUBAGENTS}{os.sep}")
    return session + _SUFFIX if found and agent_of(path) else path


def session_of(path: str) -> str:
    return _stem(main_transcript(path))


def agent_of(path: str) -> str | None:
    stem = _stem(path)
    return stem.removeprefix(_AGENT_PREFIX) if stem.startswith(_AGENT_PREFIX) else None


def agent_name(path: str) -> str | None:
    """The subagent's type, or else its task, from the file beside its transcript."""
    meta_path = path.removesuffix(_SUFFIX) + ".meta.json"
    try:
        if not os.path.isfile(meta_path):
            return None
        with open(meta_path, "rb") as file:
            meta = json.loads(file.read(_META_LIMIT))
        name = meta.get("agentType") or meta.get("description")
    except (OSError, ValueError, AttributeError, RecursionError):
        return None
    return storable(name) if isinstance(name, str) else None


def storable(text: str) -> str:
    """Without lone surrogates, which file names can hold and SQLite cannot."""
    return text.encode(errors="replace").decode()


def _stem(path: str) -> str:
    return storable(os.path.basename(path).removesuffix(_SUFFIX))
