"""A side-pane dashboard for Claude Code's permissions."""

__version__ = "0.3.0"
