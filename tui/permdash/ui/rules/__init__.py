"""The Allow, Ask, Deny and Workspace tabs, and the tester."""
