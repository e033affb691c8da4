"""Views over many recorded calls: groups and replays."""
