"""The parts of a set-up that a check looks at."""

import os

from permdash.settings.places import Scope
from permdash.settings.setup import Setup


def is_switched_on(setup: Setup, variable: str) -> bool:
    """Whether a session would find this environment variable set to true."""
    values = (*(file.get("env", variable) for file in reversed(setup.loaded())), os.environ.get(variable))
    first = next((value for value in values if value is not None), "")
    return str(first).lower() in ("1", "true", "yes", "on")


def seen_by(setup: Setup, scope: Scope) -> Setup:
    """What a file of this scope is judged on. A policy is for others too, so one's own files are left out."""
    return setup if scope.editable else setup.within((Scope.MANAGED, scope))
