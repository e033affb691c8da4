"""Denials: the scan, the index, explanations and suggested fixes."""
