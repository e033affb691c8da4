"""The six tabs of /permissions."""
