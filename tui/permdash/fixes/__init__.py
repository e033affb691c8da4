"""From a call to the rules worth offering for it."""
