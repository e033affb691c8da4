"""The questions and reports of a retry."""
