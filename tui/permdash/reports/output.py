"""What the reports share: what was asked for, and the ways to print."""

import json
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path
from typing import TYPE_CHECKING, Any

from permdash.claude.client import Client
from permdash.settings.places import Places
from permdash.storage import Storage
from permdash.text import mask_json, safe

if TYPE_CHECKING:
    from permdash.history.recorded import RecordedCalls
    from permdash.rules.matcher import Matcher
    from permdash.settings.setup import Setup


@dataclass(frozen=True)
class Request:
    places: Places
    storage: Storage
    client: Client
    as_json: bool
    all_projects: bool = False

    def setup(self, project: Path | str | None = None) -> "Setup":
        """Of the chosen project, or of another."""
        from permdash.settings.setup import load_setup
        from permdash.settings.verification import verified

        return verified(load_setup(self.places.for_project(project or self.places.project)), self.client)

    def matcher(self, project: str) -> "Matcher":
        from permdash.rules.matcher import Matcher

        return Matcher(self.setup(project))

    @contextmanager
    def recorded_calls(self, config_dir: Path, seconds: float) -> Iterator["RecordedCalls"]:
        """Those of the last so many seconds. While they are read, a terminal shows the progress."""
        from permdash.history.recorded import RecordedCalls

        def show(text: str) -> None:
            if sys.stderr.isatty():
                print(f"\r{text:<24}\r", end="", file=sys.stderr, flush=True)

        def progress(fraction: float) -> None:
            show(f"Reading history {fraction:.0%}")

        try:
            yield RecordedCalls(
                config_dir, time.time() - seconds, progress, cache=self.storage.cache, use_workers=True
            )
        finally:
            show("")


def iso_time(moment: float) -> str:
    return datetime.fromtimestamp(moment, UTC).isoformat(timespec="milliseconds").replace("+00:00", "Z")


def print_json(value: Any) -> None:
    """One line of ASCII, so no hidden character reaches a terminal."""
    print(json.dumps(mask_json(value)))


def print_text(text: str = "") -> None:
    print(safe(text))


def print_note(text: str) -> None:
    print(safe(f"permdash: {text}"), file=sys.stderr)


def print_warnings(setup: "Setup") -> None:
    """Say on standard error what an answer about these settings leaves out."""
    for file in setup.files:
        if file.problem:
            print_note(f"{file.short_name} is not in effect: {file.problem}")
    for doubt in setup.policy.uncertainties:
        print_note(doubt)
    if setup.unverified:
        print_note(f"loading unverified: {setup.unverified}")
