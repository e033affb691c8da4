"""Finds where the secrets in a text are. `permdash.text` is the way to use it."""
