"""Claude Code's permission modes."""

from typing import Literal, get_args

Mode = Literal["default", "acceptEdits", "plan", "auto", "dontAsk", "bypassPermissions"]
MODES: tuple[str, ...] = get_args(Mode)
NOT_FROM_A_PROJECT = ("auto", "bypassPermissions")
"""The modes that a project's files cannot make the default."""
