"""The Recently denied tab."""
