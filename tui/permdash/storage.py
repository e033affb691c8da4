"""Where permdash keeps its own files, private to the user."""

import os
from dataclasses import dataclass
from pathlib import Path


@dataclass(frozen=True)
class Storage:
    cache: Path
    state: Path

    @classmethod
    def default(cls) -> "Storage":
        import platformdirs

        return cls(platformdirs.user_cache_path("permdash"), platformdirs.user_state_path("permdash"))


def private_file(path: Path) -> Path:
    """Create the file and its folder if need be, readable by the user alone."""
    path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    # Closing any descriptor of an open SQLite file would drop this process's locks on it.
    if not path.exists():
        os.close(os.open(path, os.O_CREAT | os.O_WRONLY, 0o600))
    return path
