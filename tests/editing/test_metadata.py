"""A save keeps a file's owner, group and extended attributes, or refuses."""

import errno
import os
import sys

import pytest

from permdash.editing import permission_edits
from permdash.settings.edits import CannotEdit
from permdash.settings.places import Scope
from support.editing import apply

pytestmark = pytest.mark.posix("owners and extended attributes")
needs_root = pytest.mark.skipif(sys.platform == "win32" or os.geteuid() != 0, reason="gives files away")


def add_rule(world):
    apply(world, permission_edits.add(world.setup(), Scope.PROJECT, [("deny", "Bash(rm *)")]))


def not_permitted(*_):
    raise PermissionError(errno.EPERM, "Operation not permitted")


@needs_root
def test_owner_group_and_mode_stay(world):
    path = world.write("project", {})
    os.chown(path, 1234, 2345)
    path.chmod(0o660)
    add_rule(world)
    assert (path.stat().st_uid, path.stat().st_gid, path.stat().st_mode & 0o777) == (1234, 2345, 0o660)


@needs_root
@pytest.mark.parametrize(("owner", "harm"), [(1234, "its owner"), (0, "its group")])
def test_a_save_that_would_lock_someone_out_is_refused(world, monkeypatch, owner, harm):
    path = world.write("project", {})
    os.chown(path, owner, 2345)
    path.chmod(0o660)
    monkeypatch.setattr(os, "fchown", not_permitted)
    with pytest.raises(CannotEdit, match=harm):
        add_rule(world)
    assert world.read("project") == {} and os.listdir(path.parent) == [path.name]


@needs_root
def test_a_group_without_rights_of_its_own_may_change(world, monkeypatch):
    os.chown(world.write("project", {}), 0, 2345)
    world.path("project").chmod(0o644)
    monkeypatch.setattr(os, "fchown", not_permitted)
    add_rule(world)
    assert world.read("project")["permissions"]


@pytest.mark.skipif(sys.platform != "linux", reason="Python reads extended attributes only on Linux")
def test_extended_attributes_stay_or_the_save_is_refused(world, monkeypatch):
    path = world.write("project", {})
    try:
        os.setxattr(path, "user.origin", b"team")
    except OSError:
        pytest.skip("the scratch folder's file system has no extended attributes")
    with monkeypatch.context() as patch, pytest.raises(CannotEdit, match="extended attributes"):
        patch.setattr(os, "setxattr", not_permitted)
        add_rule(world)
    add_rule(world)
    assert os.getxattr(path, "user.origin") == b"team"
