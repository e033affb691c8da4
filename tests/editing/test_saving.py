"""A save changes only what was asked, whatever else goes on."""

import errno
import os
import stat
import subprocess
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import nullcontext
from pathlib import Path

import pytest

from permdash.editing import auto_edits, permission_edits
from permdash.editing.preview import preview
from permdash.editing.saving import Outdated, save
from permdash.editing.workspace_edits import set_switch
from permdash.rules.auto_mode import merge
from permdash.rules.permissions import permission_rules
from permdash.rules.switches import switches
from permdash.settings import writing
from permdash.settings.document import MAX_BYTES
from permdash.settings.edits import CannotEdit, Edit, FileEdit, Insert
from permdash.settings.files import read_file
from permdash.settings.locking import SaveCancelled
from permdash.settings.places import Scope
from permdash.settings.repository import git
from support.editing import apply, history, take_back
from support.world import wait_for

START = {"autoMode": {"allow": ["$defaults", "first"]}}
WRITER = """
import sys
from pathlib import Path
from permdash.editing import auto_edits
from support.editing import apply
from support.world import wait_for
from support.world import World
world = World(Path(sys.argv[1]))
"""


def writer(world, script):
    env = {**os.environ, "PYTHONPATH": os.pathsep.join(sys.path)}
    return subprocess.Popen([sys.executable, "-c", WRITER + script, world.root], env=env)


def allowed(world):
    return world.read("user")["autoMode"]["allow"]


def adding(world, text="new"):
    return auto_edits.add(world.setup(), "allow", text)


def test_links_and_mode_stay(world):
    target = world.write("user", START).rename(world.home / "dotfile.json")
    target.chmod(0o640)
    (world.home / "middle").symlink_to("dotfile.json")
    world.path("user").symlink_to(world.home / "middle")
    apply(world, adding(world))
    assert world.path("user").is_symlink() and (world.home / "middle").is_symlink()
    assert stat.S_IMODE(target.stat().st_mode) == 0o640
    assert allowed(world)[-1] == "new"
    assert [path.name for path in world.config.iterdir()] == ["settings.json"]


def test_a_missing_folder_is_made_and_undo_removes_the_file(world):
    apply(world, adding(world))
    assert allowed(world) == ["$defaults", "new"]
    take_back(world)
    assert not world.path("user").exists()


@pytest.mark.parametrize(
    "what", ["file", pytest.param("folder", marks=pytest.mark.posix("read-only folders"))]
)
def test_read_only_is_refused(world, what):
    path = world.write("user", START)
    (path if what == "file" else path.parent).chmod(0o555)
    with pytest.raises(CannotEdit, match="read-only"):
        apply(world, adding(world))
    assert world.read("user") == START


def test_a_file_that_does_not_parse_is_not_written(world):
    path = world.write("user", '{\n"a": 1,\n}')
    with pytest.raises(CannotEdit, match=r"settings.json.*line \d: a trailing comma"):
        apply(world, adding(world))
    assert path.read_text() == '{\n"a": 1,\n}'


def test_no_save_passes_the_size_limit(world):
    world.write("user", b"{}".ljust(MAX_BYTES - 10))
    with pytest.raises(CannotEdit, match="2 MiB"):
        apply(world, adding(world))


@pytest.mark.parametrize("scope", ["managed", "managed.d/10.json", "flag"])
def test_managed_and_flag_files_cannot_be_changed_by_any_path(world, scope):
    path = world.write(scope, START)
    forged = Edit("forged", world.project, (FileEdit(path, (Insert(("autoMode", "allow"), "x"),)),))
    with pytest.raises(CannotEdit, match="Read-only"):
        apply(world, forged)
    world.config.mkdir()
    world.path("user").symlink_to(path)
    with pytest.raises(CannotEdit, match="Read-only"):
        apply(world, adding(world))
    assert world.read(scope) == START


@pytest.mark.parametrize("failing", ["fsync", "replace"])
@pytest.mark.parametrize("code", [errno.ENOSPC, errno.EACCES])
def test_a_failed_write_leaves_the_file_alone(world, monkeypatch, failing, code):
    def fail(*_):
        raise OSError(code, os.strerror(code))

    world.write("user", START)
    monkeypatch.setattr(os, failing, fail)
    monkeypatch.setattr(writing, "BUSY_SECONDS", 0)
    with pytest.raises(CannotEdit, match=os.strerror(code)):
        apply(world, adding(world))
    assert world.read("user") == START
    assert [path.name for path in world.config.iterdir()] == ["settings.json"]


@pytest.mark.parametrize(
    "step", [pytest.param("fchmod", marks=pytest.mark.posix("file modes")), "fsync", "replace", "rmdir"]
)
def test_a_killed_save_leaves_the_old_file_or_the_new(world, step):
    world.write("user", START)
    script = f"import os\nos.{step} = lambda *_: os.kill(os.getpid(), 9)\n"
    killed = writer(world, script + "apply(world, auto_edits.add(world.setup(), 'allow', 'lost'))")
    assert killed.wait() in (9, -9)
    survived = allowed(world)
    assert survived == ["$defaults", "first", *(["lost"] if step == "rmdir" else [])]
    os.utime(world.config / "settings.json.lock", (time.time() - 15,) * 2)
    apply(world, adding(world))
    assert allowed(world) == [*survived, "new"]
    assert [path.name for path in world.config.iterdir()] == ["settings.json"]


def test_a_save_waits_for_the_lock_and_builds_on_what_was_written(world):
    world.write("user", START)
    shown, lock, waiting = (
        preview(world.setup(), adding(world)),
        world.config / "settings.json.lock",
        threading.Event(),
    )
    lock.mkdir()
    with ThreadPoolExecutor() as pool:
        saving = pool.submit(save, shown, history(world), waiting=lambda _: waiting.set())
        assert waiting.wait(20)
        world.write("user", {"model": "opus", "autoMode": {"allow": ["other", "$defaults"]}})
        lock.rmdir()
        saving.result()
    assert world.read("user") == {"model": "opus", "autoMode": {"allow": ["other", "$defaults", "new"]}}


def test_a_save_that_waits_names_the_lock_and_can_be_cancelled(world):
    world.write("user", START)
    lock, cancelled, named = world.config / "settings.json.lock", threading.Event(), []
    lock.mkdir()

    def waiting(path):
        named.append(path)
        cancelled.set()

    with pytest.raises(SaveCancelled):
        save(preview(world.setup(), adding(world)), history(world), waiting=waiting, cancelled=cancelled)
    assert named == [lock] and lock.is_dir()
    assert world.read("user") == START and history(world).latest("undo") is None


@pytest.mark.parametrize("refusals", [2, 10_000])
def test_a_file_that_windows_keeps_open_is_tried_again(world, monkeypatch, refusals):
    world.write("user", START)
    replace, attempts = os.replace, iter(range(10_000))

    def busy(source, target):
        if next(attempts) < refusals:
            raise PermissionError(errno.EACCES, "Access is denied")
        replace(source, target)

    monkeypatch.setattr(os, "replace", busy)
    monkeypatch.setattr(writing, "BUSY_SECONDS", 60 if refusals == 2 else 0.05)
    with nullcontext() if refusals == 2 else pytest.raises(CannotEdit, match=r"keeps .* open"):
        apply(world, adding(world))
    assert ("new" in allowed(world)) == (refusals == 2)
    assert [path.name for path in world.config.iterdir()] == ["settings.json"]


def test_a_writer_that_ignores_the_lock_is_not_overwritten(world, monkeypatch):
    world.write("user", START)
    monkeypatch.setattr(os, "fsync", lambda _: world.write("user", {"model": "opus"}))
    with pytest.raises(Outdated):
        apply(world, adding(world))
    assert world.read("user") == {"model": "opus"}


def test_a_thousand_racing_edits_lose_none(world):
    world.write("user", START)
    # Under wine, a thousand take many minutes.
    each = 10 if sys.platform == "win32" else 250
    script = "for n in range({}): apply(world, auto_edits.add(world.setup(), 'allow', f'{} {{n}}'))"
    writers = [writer(world, script.format(each, name)) for name in "abcd"]
    while any(process.poll() is None for process in writers):
        assert read_file(Scope.USER, world.path("user")).get("autoMode", "allow")[:2] == [
            "$defaults",
            "first",
        ]
        time.sleep(0.005)
    assert [process.returncode for process in writers] == [0] * 4
    assert sorted(allowed(world)[2:]) == sorted(f"{name} {n}" for name in "abcd" for n in range(each))


@pytest.mark.real_client
def test_racing_the_real_client_tears_nothing(world):
    world.trust()
    world.write("user", {**START, "permissions": {"deny": []}})
    script = """
from permdash.editing import permission_edits
from permdash.editing.saving import Outdated
from permdash.settings.places import Scope
n = 0
while True:
    try:
        apply(world, permission_edits.add(world.setup(), Scope.USER, [("deny", f"Bash(x{n})")]))
        n += 1
    except Outdated:
        pass
    if "autoMode" not in world.read("user"):
        (world.root / "count").write_text(str(n))
        break
"""
    world.remove_program("claude")
    pane = writer(world, script)
    wait_for(lambda: world.read("user")["permissions"]["deny"])
    subprocess.run(["claude-2.1.358", "auto-mode", "reset", "-y"], check=True)
    assert pane.wait(30) == 0
    saved = int((world.root / "count").read_text())
    assert world.read("user") == {"permissions": {"deny": [f"Bash(x{n})" for n in range(saved)]}}


def test_an_edit_finds_its_entry_after_others_moved(world):
    world.write("user", {"autoMode": {"allow": ["$defaults", "a", "b"]}})
    setup = world.setup()
    shown = preview(setup, auto_edits.delete(setup, merge(setup)["allow"].entries[1]))
    world.write("user", {"autoMode": {"allow": ["b", "c", "a", "$defaults"]}})
    save(shown, history(world))
    assert allowed(world) == ["b", "c", "$defaults"]


def test_an_edit_whose_effect_changed_is_not_saved(world):
    world.write("user", {"autoMode": {"allow": ["a", "b"]}})
    setup = world.setup()
    shown = preview(setup, auto_edits.delete(setup, merge(setup)["allow"].entries[0]))
    world.write("user", {"autoMode": {"allow": ["a"]}})
    with pytest.raises(Outdated):
        save(shown, history(world))
    assert allowed(world) == ["a"]


def test_defaults_is_not_seeded_twice(world):
    shown = preview(world.setup(), adding(world))
    world.write("user", START)
    with pytest.raises(Outdated):
        save(shown, history(world))


def test_undo_after_an_outside_edit_takes_back_only_its_own_change(world):
    world.write("user", START)
    apply(world, adding(world))
    world.write("user", {"model": "opus", "autoMode": {"allow": ["theirs", *allowed(world)]}})
    take_back(world)
    assert world.read("user") == {"model": "opus", "autoMode": {"allow": ["theirs", "$defaults", "first"]}}


def test_undo_refuses_when_its_entry_is_gone(world):
    world.write("user", START)
    apply(world, adding(world))
    world.write("user", START)
    world.path("user").write_text(world.path("user").read_text().replace("first", "reworded"))
    with pytest.raises(CannotEdit, match="changed or removed"):
        take_back(world)


def test_one_change_is_not_undone_by_two_panes(world):
    world.write("user", START)
    setup = world.setup()
    apply(world, auto_edits.delete(setup, merge(setup)["allow"].entries[1]))
    record = history(world).latest("undo")
    shown = preview(world.setup(), record.edit)
    take_back(world)
    with pytest.raises(CannotEdit, match="Another pane"):
        save(shown, history(world), record)
    assert world.read("user") == START


def test_history_holds_no_whole_file_and_forgets_a_secret(world):
    secret = "ghp_" + "A1b2" * 9
    world.write("user", {"env": {"KEY": "bystander"}})
    apply(world, adding(world, f"use {secret}"))
    setup = world.setup()
    shown = apply(world, auto_edits.delete(setup, merge(setup)["allow"].entries[1]))
    assert b"bystander" not in world.state.path.read_bytes()
    history(world).forget_mentions(shown.removed_secrets)
    assert secret[4:].encode() not in world.state.path.read_bytes()
    assert history(world).latest("undo") is None


def test_a_move_between_files_adds_before_it_removes(world, monkeypatch):
    world.write("user", {"permissions": {"deny": ["Bash(rm *)"]}})
    setup, replace = world.setup(), os.replace

    def fail_for_the_source(source, target):
        if Path(target) == world.path("user"):
            raise OSError(errno.ENOSPC, "No space left on device")
        replace(source, target)

    with monkeypatch.context() as patch, pytest.raises(CannotEdit, match="No space"):
        patch.setattr(os, "replace", fail_for_the_source)
        apply(world, permission_edits.move(setup, permission_rules(setup), None, Scope.LOCAL))
    assert world.read("user") == world.read("local") == {"permissions": {"deny": ["Bash(rm *)"]}}
    take_back(world)
    assert not world.path("local").exists()


def test_a_move_onto_the_same_file_by_another_name_loses_nothing(world):
    world.write("user", {"permissions": {"deny": ["Bash(rm *)"]}})
    (world.project / ".claude").symlink_to(world.config)
    setup = world.setup()
    with pytest.raises(CannotEdit, match="there already"):
        permission_edits.move(setup, permission_rules(setup)[-1:], None, Scope.PROJECT)


@pytest.mark.posix("git on the scratch PATH")
def test_a_new_local_file_is_kept_out_of_git(world):
    git(world.project, "init")
    apply(world, permission_edits.add(world.setup(), Scope.LOCAL, [("allow", "Bash(make)")]))
    assert world.read("local") == {"permissions": {"allow": ["Bash(make)"]}}
    assert git(world.project, "status", "--porcelain") == ""


def test_a_move_that_changes_what_a_path_means_takes_a_yes(world):
    world.write("project", {"permissions": {"deny": ["Read(/secrets/**)", "Read(.env)"]}})
    setup = world.setup()
    shown = preview(setup, permission_edits.move(setup, permission_rules(setup), None, Scope.USER))
    assert [(each.text[:36], each.needs_confirmation) for each in shown.consequences] == [
        ("Read(/secrets/**) means another path", True)
    ]


def test_a_change_that_would_have_no_effect_says_so(world):
    world.write("project", {"permissions": {"defaultMode": "plan"}})
    setup = world.setup()
    edits = {
        "trust": permission_edits.add(setup, Scope.PROJECT, [("allow", "Bash(make)")]),
        "overrides it": set_switch(setup, switches(setup)[0], Scope.USER, "auto"),
    }
    for reason, edit in edits.items():
        assert reason in preview(setup, edit).consequences[0].text


def test_starting_without_any_checks_takes_a_yes(world):
    setup = world.setup()
    assert preview(
        setup, set_switch(setup, switches(setup)[0], Scope.USER, "bypassPermissions")
    ).needs_confirmation
