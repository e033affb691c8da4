"""Invented settings, rules and history."""
