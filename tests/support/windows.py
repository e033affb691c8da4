"""What the scratch machine needs on Windows, and the skips for what a Windows machine may lack."""

import os
import subprocess
import tempfile
from functools import cache

import pytest

from permdash.settings import repository
from support import editing


@cache
def _has_links():
    """Making one takes a privilege, and wine only pretends to."""
    with tempfile.TemporaryDirectory() as folder:
        link = os.path.join(folder, "link")
        try:
            os.symlink(folder, link)
        except OSError:
            return False
        return os.path.islink(link)


def _skip_for_links(*_, **__):
    pytest.skip("this Windows cannot make symbolic links")


def _skip_for_git(*_, **__):
    pytest.skip("this Windows has no git")


def _skip_tests_that_run_git(patch, test_module):
    run = subprocess.run

    def run_unless_git(command, *arguments, **options):
        return (_skip_for_git if command[0] == "git" else run)(command, *arguments, **options)

    patch.setattr(subprocess, "run", run_unless_git)
    # The product's own calls go on, as they would on a machine without git.
    for module in (test_module, editing):
        if getattr(module, "git", None) is repository.git:
            patch.setattr(module, "git", _skip_for_git)


def prepare(world, patch, git, test_module):
    if git:
        patch.setenv("PATH", f"{world.bin}{os.pathsep}{os.path.dirname(git)}")
    else:
        _skip_tests_that_run_git(patch, test_module)
    if not _has_links():
        patch.setattr(os, "symlink", _skip_for_links)
