"""Finding programs without looking in the current folder."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import psutil
import pytest

from permdash.programs import can_be_passed, ends_in_time, find_program, program_environment
from support.world import wait_for


@pytest.fixture
def planted(world):
    """A project that brings a `tool` of its own."""
    world.install_program("tool", "exit 0", batch="exit /b 0")
    for program in world.bin.glob("tool*"):
        shutil.move(program, world.project)


def test_a_program_on_the_path_is_found(world):
    world.install_program("tool", "exit 0", batch="exit /b 0")
    assert find_program("tool").with_suffix("") == world.bin / "tool"
    assert find_program("other") is None


@pytest.mark.parametrize("entry", ["", ".", "../project"])
def test_the_current_folder_is_never_searched(world, planted, monkeypatch, entry):
    monkeypatch.setenv("PATH", f"{entry}{os.pathsep}{world.bin}")
    assert find_program("tool") is None
    assert program_environment()["PATH"] == str(world.bin)


def test_a_path_that_the_person_gave_is_used(world, planted):
    assert find_program("./tool").with_suffix("") == world.project / "tool"


def test_an_argument_that_cmd_would_run_is_not_passed():
    assert not can_be_passed(Path("claude.cmd"), ["--settings", r"C:\a&calc\s.json"])
    assert can_be_passed(Path("claude.cmd"), ["--settings", r"C:\R & D\s.json"])
    assert can_be_passed(Path("claude.exe"), ["--settings", r"C:\a&calc\s.json"])


def test_a_launcher_that_hangs_is_ended_with_its_child():
    child = "import os, time; print(os.getpid(), flush=True); time.sleep(60)"
    launcher = f"import subprocess, sys; subprocess.run([sys.executable, '-c', {child!r}], stdout=sys.stdout)"
    with subprocess.Popen([sys.executable, "-c", launcher], stdout=subprocess.PIPE) as process:
        started = psutil.Process(int(process.stdout.readline()))
        assert not ends_in_time(process, 0)
    wait_for(lambda: not started.is_running() or started.status() == psutil.STATUS_ZOMBIE)
