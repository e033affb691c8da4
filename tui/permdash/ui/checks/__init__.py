"""The checks: findings, readiness, guards and changes to the built-ins."""
