"""One project's settings at one instant, with what they mean."""

import os
from dataclasses import dataclass
from pathlib import Path

from permdash.rules.auto_mode import Section, merge
from permdash.rules.matcher import Matcher
from permdash.settings.setup import Setup
from permdash.settings.trust import trust_file


@dataclass(frozen=True)
class Snapshot:
    number: int
    """Rises with the time at which the files were read."""
    setup: Setup
    sections: dict[str, Section]
    matcher: Matcher

    @classmethod
    def of(cls, setup: Setup, number: int) -> "Snapshot":
        return cls(number, setup, merge(setup), Matcher(setup))


def sources_of(setup: Setup) -> set[Path]:
    """Every path whose change can change this set-up, the targets of links included."""
    places = setup.places
    paths = {file.path for file in setup.files if file.path} | {
        places.config_dir / "settings.json",
        setup.config_dir / "remote-settings.json",
        places.managed_dir / "managed-settings.json",
        places.managed_dir / "managed-settings.d",
        trust_file(places),
    }
    return paths | {Path(os.path.realpath(path)) for path in paths}


def stamp(path: Path | None) -> tuple[int, ...]:
    try:
        status = os.stat(path or "")
    except OSError:
        return ()
    return status.st_ino, status.st_size, status.st_mtime_ns, status.st_ctime_ns
