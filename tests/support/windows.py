"""What the scratch machine needs on Windows, and the skips for what a Windows machine may lack."""

import os
import subprocess
import tempfile
from functools import cache

import pytest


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


def _skipping_for_git(run):
    def run_unless_git(command, *arguments, **options):
        if command[0] == "git":
            pytest.skip("this Windows has no git")
        return run(command, *arguments, **options)

    return run_unless_git


def prepare(world, patch, git):
    if git:
        patch.setenv("PATH", f"{world.bin}{os.pathsep}{os.path.dirname(git)}")
    else:
        patch.setattr(subprocess, "run", _skipping_for_git(subprocess.run))
    if not _has_links():
        patch.setattr(os, "symlink", _skip_for_links)
