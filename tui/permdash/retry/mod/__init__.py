"""The Claude Code mod that fills a session's prompt box in any terminal: installing it, and its state."""
