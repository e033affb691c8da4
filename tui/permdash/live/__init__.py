"""Watches files and builds snapshots."""
