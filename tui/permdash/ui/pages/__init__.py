"""Views that open over the tabs."""
