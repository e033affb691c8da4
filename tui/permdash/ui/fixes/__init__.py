"""The fixes offered for one call."""
