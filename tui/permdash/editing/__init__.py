"""Changing settings: build an edit, preview it, save it, take it back."""
