"""The ways into a session, one module each."""
