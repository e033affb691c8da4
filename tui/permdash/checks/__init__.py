"""Findings about a set-up, and their fixes."""
