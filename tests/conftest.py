"""Keeps every test away from the machine's own Claude Code."""

import os
import shutil
import tempfile
from contextlib import contextmanager
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

from support import real_client, windows
from support.world import WINDOWS, World

settings.register_profile(
    "seeded",
    derandomize=True,
    database=None,
    deadline=None,
    suppress_health_check=[HealthCheck.function_scoped_fixture, HealthCheck.too_slow],
)
settings.load_profile("seeded")

INHERITED = ("CLAUDE", "ANTHROPIC", "TMUX", "XDG_", "GIT_", "NO_COLOR", "EDITOR", "VISUAL", "SSH_")
DESKTOP = ("DISPLAY", "WAYLAND_DISPLAY", "TERM_PROGRAM")
PROGRAMS = {name: shutil.which(name) for name in ("git", "tmux", "sh", "bash", "env", "cat", "sleep")}


@contextmanager
def _scratch_folder():
    # Not pytest's tmp_path: a socket's path must be short.
    folder = tempfile.TemporaryDirectory(prefix="pd")
    yield folder.name
    try:
        folder.cleanup()
    except PermissionError:
        # Windows cannot delete a database that a test has left open.
        if not WINDOWS:
            raise


@pytest.fixture(autouse=True)
def world(monkeypatch, request):
    """A scratch HOME, config, cache, managed folder and PATH, with the project as working folder."""
    if real_client.SEALED_ROOT:
        yield World(real_client.SEALED_ROOT, managed=Path("/etc/claude-code"))
        return
    with _scratch_folder() as scratch, monkeypatch.context() as patch:
        world = World(Path(scratch).resolve())
        for name in list(os.environ):
            if name.startswith(INHERITED + DESKTOP):
                patch.delenv(name)
        for name, value in world.environment.items():
            patch.setenv(name, value)
        if WINDOWS:
            windows.prepare(world, patch, PROGRAMS["git"], request.module)
        for name, program in PROGRAMS.items():
            if program and not WINDOWS:
                (world.bin / name).symlink_to(program)
        patch.chdir(world.project)
        yield world


def pytest_runtest_setup(item):
    if WINDOWS and (marker := item.get_closest_marker("posix")):
        pytest.skip(f"Windows lacks {marker.args[0]}")
    if (marker := item.get_closest_marker("real_client")) and not real_client.SEALED_ROOT:
        real_client.require(marker.args)


@pytest.hookimpl(wrapper=True, tryfirst=True)
def pytest_runtest_call(item):
    """A test marked `real_client` runs in a second pytest, inside the seal."""
    if (marker := item.get_closest_marker("real_client")) and not real_client.SEALED_ROOT:
        item.runtest = lambda: real_client.run_sealed(item, marker.args)
    return (yield)
