"""The projects that Claude Code has recorded in `.claude.json`, and whether each is trusted."""

import json
import os
from functools import lru_cache
from pathlib import Path

from permdash.settings.entries import held_at
from permdash.settings.places import Places


def trust_file(places: Places) -> Path:
    moved = os.environ.get("CLAUDE_CONFIG_DIR") or places.client_env
    return (places.config_dir if moved else places.home) / ".claude.json"


def recorded_projects(places: Places) -> dict[str, bool]:
    """Whether each is trusted, by its folder as the client wrote it."""
    path = trust_file(places)
    try:
        status = path.stat()
        return _read_projects(path, status.st_ino, status.st_mtime_ns, status.st_size)
    except (OSError, ValueError, AttributeError, TypeError, RecursionError):
        return {}


def is_trusted(places: Places, root: Path) -> bool:
    # On Windows the client writes forward slashes, and its hosts differ in the drive letter's case.
    wanted = os.path.normcase(root)
    return any(
        trusted and os.path.normcase(name) == wanted for name, trusted in recorded_projects(places).items()
    )


@lru_cache(maxsize=1)
def _read_projects(path: Path, *_stamp: int) -> dict[str, bool]:
    projects = json.loads(path.read_bytes()).get("projects", {})
    return {name: held_at(each, ("hasTrustDialogAccepted",)) == (True,) for name, each in projects.items()}
