"""Compares the grammar and the matcher with the real client, on generated rules and calls."""
