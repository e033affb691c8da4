"""Settings files: find them, load them, edit them in place."""
