"""What the reports share: their surroundings, and the ways they print."""

import json
import sys
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from permdash.claude.client import Client
from permdash.settings.places import Places
from permdash.storage import Storage
from permdash.text import mask_json, safe

if TYPE_CHECKING:
    from permdash.settings.setup import Setup


@dataclass(frozen=True)
class Request:
    places: Places
    storage: Storage
    client: Client
    as_json: bool
    all_projects: bool = False

    def setup(self) -> "Setup":
        from permdash.settings.setup import load_setup
        from permdash.settings.verification import verified

        return verified(load_setup(self.places), self.client)


def print_json(value: Any) -> None:
    """One line of ASCII, so no hidden character reaches a terminal."""
    print(json.dumps(mask_json(value)))


def print_text(text: str = "") -> None:
    print(safe(text))


def print_note(text: str) -> None:
    print(safe(f"permdash: {text}"), file=sys.stderr)


def print_doubts(setup: "Setup") -> None:
    """Say on standard error what an answer about these settings leaves out."""
    for file in setup.files:
        if file.problem:
            print_note(f"{file.short_name} is not in effect: {file.problem}")
    for doubt in setup.policy.uncertainties:
        print_note(doubt)
    if setup.unverified:
        print_note(f"loading unverified: {setup.unverified}")
