"""The list of keys, and the palette."""
