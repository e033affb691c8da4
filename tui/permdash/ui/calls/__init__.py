"""Rows and details of recorded calls, which the features share."""
