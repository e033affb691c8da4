"""The watch reports changes, whatever happens to the folders."""

import os
import shutil
import subprocess
import sys
from contextlib import contextmanager

import pytest
from watchfiles import _rust_notify

from permdash.live.watching import watch
from support.history import in_thread
from support.world import wait_for


@contextmanager
def watching(folders, *, recursive=False, reconcile_seconds=600):
    hints = []

    def loop(stop):
        for hint in watch(
            lambda: list(folders), stop, recursive=recursive, reconcile_seconds=reconcile_seconds
        ):
            hints.append(hint)

    with in_thread(loop):
        wait_for(lambda: hints)
        assert hints.pop(0) is None
        yield hints


def reports(hints, path):
    """Write until the watch names the file."""
    hints.clear()

    def named():
        path.write_text("changed")
        return any(path in hint for hint in list(hints) if hint)

    return wait_for(named)


def test_changes_are_named_as_the_caller_knows_them(world):
    (world.project / "node_modules").mkdir()
    (world.root / "link").symlink_to(world.project)
    with watching([world.root / "link"], recursive=True) as hints:
        assert reports(hints, world.root / "link/node_modules/file")


@pytest.mark.posix("making a folder anew while the old one is open")
def test_a_late_folder_is_watched_and_a_recreated_one_again(world):
    folder = world.root / "late/deeper"
    with watching([folder]) as hints:
        for _ in range(3):
            shutil.rmtree(folder, ignore_errors=True)
            hints.clear()
            folder.mkdir(parents=True)
            wait_for(lambda: None in hints)
            assert reports(hints, folder / "file")


def test_the_set_of_folders_may_change(world):
    folders = [world.home]
    with watching(folders) as hints:
        folders.append(world.project)
        wait_for(lambda: None in hints)
        assert reports(hints, world.project / "file")


def test_everything_is_reconciled_now_and_then(world):
    with watching([world.home], reconcile_seconds=0.02) as hints:
        wait_for(lambda: hints.count(None) > 2)


def test_without_watches_it_reconciles_until_they_return(world, monkeypatch):
    def exhausted(*_arguments, **_options):
        raise OSError("OS file watch limit reached")

    real = _rust_notify.RustNotify
    openers = [exhausted]
    monkeypatch.setattr(_rust_notify, "RustNotify", lambda *given, **named: openers[0](*given, **named))
    with watching([world.home]) as hints:
        wait_for(lambda: None in hints)
        openers[0] = real
        assert reports(hints, world.home / "file")


def test_the_real_watch_limit_is_noticed(world):
    """The limit is lowered inside a user namespace of the test's own."""
    unshare = [shutil.which("unshare", path=os.defpath) or "unshare", "--user", "--map-root-user"]
    if not os.path.exists(unshare[0]) or subprocess.run([*unshare, "env"], capture_output=True).returncode:
        pytest.skip("needs user namespaces")
    script = """if True:
        import itertools, pathlib, threading
        from permdash.live.watching import watch
        pathlib.Path("/proc/sys/user/max_inotify_watches").write_text("1")
        folders = list(pathlib.Path("..").iterdir())
        hints = watch(lambda: folders, threading.Event(), recursive=False, reconcile_seconds=600)
        print(list(itertools.islice(hints, 2)))"""
    assert subprocess.check_output([*unshare, sys.executable, "-c", script], timeout=60) == b"[None, None]\n"


@pytest.mark.skipif(sys.platform != "linux", reason="other systems refuse such names")
def test_undecodable_names(world):
    odd = world.home / os.fsdecode(b"\xff")
    with watching([world.home]) as hints:
        odd.mkdir()
        wait_for(lambda: hints)
        assert reports(hints, world.home / "file")
    with watching([odd]) as hints:
        (odd / "file").touch()
        wait_for(lambda: hints)
