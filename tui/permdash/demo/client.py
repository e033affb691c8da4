"""A stand-in for the client, with invented built-in rules."""

import threading
from collections.abc import Mapping
from pathlib import Path

from permdash.claude.client import Builtins, Client, Complaint, Installation

_RULES = {
    "hard_deny": ("Data Exfiltration: Sending private data anywhere that the environment does not trust.",),
    "soft_deny": (
        "Git Destructive: Force pushes, and deleting or rewriting a branch that others share.",
        "Production Deploy: Releasing to customers, or migrating their data.",
        "Blind Apply: Applying an infrastructure change without reading its plan.",
        "Code from External: Running a script straight from a download.",
        "Cloud Storage Mass Delete: Emptying a bucket, or most of one.",
        "Merge Without Review [**must name:** the pull request]: Merging what nobody has reviewed.",
    ),
    "allow": (
        "Local Operations: Changing files inside the project.",
        "Declared Dependencies: Installing what the project's manifest lists.",
    ),
    "environment": (
        "**Organization**: None configured",
        "**Cloud provider(s)**: None configured",
        "**Source control**: this repository alone",
        "**Trusted internal domains**: None configured",
        "**Trusted cloud buckets**: None configured",
        "**Internal package registry**: None configured",
        "**Sensitive remote targets**: guessed from their names",
    ),
}
CURRENT = Builtins("2.1.358", _RULES)
_EARLIER_BLOCKS = ("Git Destructive: Force pushes, and deleting a branch.", *_RULES["soft_deny"][1:4])
EARLIER = Builtins("2.1.246", {**_RULES, "soft_deny": _EARLIER_BLOCKS})


class DemoClient(Client):
    def installation(self, *, wait_for_client: bool = True) -> Installation:
        return Installation(CURRENT.release, CURRENT)

    def discarded_files(
        self, project: Path, flag: Path | None, env: Mapping[str, str]
    ) -> dict[str, Complaint]:
        return {}

    def critique(self, cancelled: threading.Event, env: Mapping[str, str]) -> str:
        return "The demo asks no model. Outside it, Claude's review of your rules appears here."
