"""Runs a test inside `sealed`, with a public Claude Code release as `claude`."""

import os
import platform
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

import pytest

NEWEST = "2.1.358"
SUPPORT = Path(__file__).parent
CHECKOUT = SUPPORT.parents[1]
SEALED_ROOT = Path(root) if (root := os.environ.get("PERMDASH_TEST_SEALED")) else None
# Read before any test replaces HOME and PATH.
CLIENTS = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "permdash-test-clients"
REQUIRED = bool(os.environ.get("PERMDASH_TEST_NO_SKIPS"))
SYSTEM_PATH = "/usr/sbin:/usr/bin:/sbin:/bin"


def program(release):
    """Where `get-claude` puts a release."""
    processor = {"x86_64": "x64", "aarch64": "arm64"}.get(platform.machine())
    return CLIENTS / release / f"node_modules/@anthropic-ai/claude-code-linux-{processor}/claude"


def skip_or_fail(reason):
    (pytest.fail if REQUIRED else pytest.skip)(reason)


def obstacle(releases):
    """Why these releases cannot be run here."""
    if sys.platform != "linux" or os.geteuid() != 0:
        return "the real client is only run sealed, which takes Linux and root"
    for name in ("tmux", "unshare", "ip"):
        if not shutil.which(name, path=SYSTEM_PATH):
            return f"{name} is not installed"
    for release in releases or (NEWEST,):
        if not program(release).exists():
            return f"Claude Code {release} is not installed: run tests/support/get-claude {release}"
    return None


def require(releases):
    if reason := obstacle(releases):
        skip_or_fail(reason)


def sealed(root, releases, command, **options):
    """Run a command sealed in `root`. The first release is `claude`, and each is `claude-RELEASE`."""
    releases = releases or (NEWEST,)
    (root / "bin").mkdir(parents=True, exist_ok=True)
    (root / "bin/claude").symlink_to(program(releases[0]))
    for release in releases:
        (root / f"bin/claude-{release}").symlink_to(program(release))
    keep = ":".join(map(str, (CHECKOUT, sys.prefix, sys.base_prefix, CLIENTS)))
    inside = ["env", f"PERMDASH_TEST_SEALED={root}", f"PYTHONPATH={SUPPORT.parent}", *command]
    env = {"PATH": SYSTEM_PATH, "SEALED_KEEP": keep}
    return subprocess.run([SUPPORT / "sealed", root, *inside], env=env, cwd=CHECKOUT, **options)


def run_sealed(item, releases):
    test = f"{item.path}::{item.nodeid.partition('::')[2]}"
    command = [sys.executable, "-m", "pytest", "-q", "-p", "no:cacheprovider", "--tb=short", test]
    with tempfile.TemporaryDirectory(prefix="pd") as root:
        done = sealed(Path(root), releases, command, capture_output=True, text=True, timeout=900)
    if done.returncode or "1 passed" not in done.stdout:
        pytest.fail(done.stdout + done.stderr, pytrace=False)
