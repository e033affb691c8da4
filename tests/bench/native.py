"""The client's own /permissions dialog. `python -m bench.native` runs inside the seal and prints JSON."""

import json
import sys
import tempfile
from functools import cache
from pathlib import Path

from bench.console import Console
from support import real_client
from support.mock_api import MockApi
from support.world import World

RULES = 100


@cache
def native_dialog():
    """Its key timings and memory, or None where the client cannot be run sealed."""
    if real_client.obstacle(()):
        return None
    with tempfile.TemporaryDirectory(prefix="pd") as root:
        command = [sys.executable, "-m", "bench.native"]
        return json.loads(real_client.sealed(Path(root), (), command, capture_output=True, check=True).stdout)


def main():
    world = World(real_client.SEALED_ROOT, managed=Path("/etc/claude-code"))
    world.trust()
    world.write("user", {"permissions": {"allow": [f"Bash(tool{n} *)" for n in range(RULES)]}})
    MockApi()
    with Console(["claude", "--permission-mode", "auto"], world.project, 100, 30) as client:
        client.until(r"auto\s*mode\s*on")
        client.key("/permissions", "permissions", pause=1)
        opening = client.key("\r", "Workspace", pause=0.5)
        client.rest(1)
        timings = [client.key("\x1b[B", r"\S") for _ in range(60)]
        print(json.dumps({"opening": opening, "keys": timings, "megabytes": client.megabytes}))


if __name__ == "__main__":
    main()
