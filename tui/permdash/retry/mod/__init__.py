"""The Claude Code mod that fills a session's prompt box in any terminal: installing it, and its state."""

from permdash.retry.mod.installing import Mod, ModError, ModStatus

__all__ = ["Mod", "ModError", "ModStatus"]
