"""Finding programs without looking in the current folder."""

import os
import shutil

import pytest

from permdash.programs import find_program, program_environment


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
