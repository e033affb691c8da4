"""The index as a file: private, shared between processes, and always rebuilt."""

import os
import shutil
import sqlite3
import stat
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import psutil
import pytest

from permdash.claude.calls import Call
from permdash.claude.decisions import Kind
from permdash.denials.model import GroupBy, Query
from permdash.history import scan, workers
from permdash.history.scan import scan_everything
from support.history import listed, open_index, scanned, targets, transcript
from support.world import wait_for

TOKEN = "ghp_" + "Zq7" * 12


@pytest.fixture
def commands(world):
    """Those of 300 denials in 10 sessions, newest first."""
    for number in range(10):
        session = transcript(world, clock=1e9 + number * 10)
        with session.in_one_write():
            for call in range(30):
                session.denied(f"call {number * 30 + call}")
    return [f"call {number}" for number in reversed(range(300))]


def overwrite(offset, length):
    def damage(path):
        with path.open("r+b") as file:
            file.seek(offset)
            file.write(b"\xfe" * length)

    return damage


def execute(statement):
    def damage(path):
        with closing(sqlite3.connect(path)) as db, db:
            db.execute(statement)

    return damage


@pytest.mark.parametrize(
    "damage",
    [
        overwrite(0, 100),
        overwrite(8192, 200_000),
        overwrite(150_000, 100_000),
        lambda path: os.truncate(path, 20_000),
        execute("PRAGMA user_version = 1"),
        execute("DROP TABLE folds"),
        execute("UPDATE events SET record = '[1'"),
        execute("UPDATE events SET record = '7'"),
    ],
)
def test_a_damaged_index_is_rebuilt(world, commands, damage):
    expected = world.permdash("denials").stdout
    path = open_index(world).path
    damage(path)
    assert world.permdash("denials").stdout == expected
    assert targets(open_index(world)) == commands
    damage(path)
    index = open_index(world)
    index.rows(Query(), 500)
    listed(index)
    scan_everything(index)
    assert targets(index) == commands


@pytest.mark.posix("deleting an open file")
def test_another_release_that_is_running_keeps_the_file(world, commands):
    index = scanned(world)
    for file in world.storage.cache.iterdir():
        file.unlink()
    execute("PRAGMA user_version = 1")(index.path)
    theirs = index.path.read_bytes()
    scan_everything(index)
    assert (targets(index), index.path.read_bytes()) == (commands, theirs)


def test_without_a_cache_folder_marks_are_still_shared(world, commands):
    world.storage.cache.parent.mkdir(parents=True, exist_ok=True)
    world.storage.cache.write_text("a file, where a folder should be")
    one, other = scanned(world), scanned(world)
    one.mark_seen(Query(text="299"), True)
    assert (targets(other), other.unseen(Query())) == (commands, 299)


def test_processes_and_threads_share_one_index(world, commands):
    def pane(_number):
        index = scanned(world)
        return targets(index), index.groups(Query(), GroupBy.RULE)[0].count, index.generation

    with ThreadPoolExecutor(6) as pool:
        reports = [pool.submit(world.permdash, "denials", "--json") for _ in range(3)]
        assert list(pool.map(pane, range(3))) == [(commands, 300, 0)] * 3
    assert [each.result().stdout.count("\n") for each in reports] == [300] * 3


def test_the_index_holds_no_secret(world):
    session = transcript(world)
    for padding in (0, 380, 390, 15_980, 15_990):
        session.denied(f"echo {'x' * padding} {TOKEN}", reason=f"{'y' * padding} {TOKEN}")
    session.denied(f"curl https://me:Zq7pw@example.com/?token={TOKEN}", label=TOKEN)
    session.denied(f"export API_KEY={TOKEN}", Kind.HOOK, reason=f"saw {TOKEN}")
    session.subagent(TOKEN).denied(Call("mcp__db__connect", {"password": "Zq7", "env": [{"A": TOKEN}]}))
    session.denied(Call("Write", {"file_path": ".env", "content": "DB_PASSWORD=Zq7"}))
    index = scanned(world)
    assert len(listed(index)) == 9
    for file in world.storage.cache.iterdir():
        assert b"zq7" not in file.read_bytes().lower()


@pytest.mark.posix("permission bits")
def test_the_index_is_private(world, commands):
    index = scanned(world)
    assert {stat.S_IMODE(file.stat().st_mode) for file in index.path.parent.iterdir()} == {0o600}
    assert stat.S_IMODE(index.path.parent.stat().st_mode) == 0o700


def test_calls_that_differ_in_a_secret_have_rows_whose_keys_do_not_give_it_away(world):
    def listed_anew():
        session = transcript(world, session="same")
        shutil.rmtree(session.path.parent, ignore_errors=True)
        session.prompt("Look at the database")
        for each in (session, session.subagent()):
            each.denied("mysql -p1234")
        session.denied("mysql -p4321")
        return scanned(world).rows(Query(), 10)

    first = listed_anew()
    assert sorted(row.count for row in first) == [1, 2]
    assert not {row.key for row in first} & {row.key for row in listed_anew()}


@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
@pytest.mark.parametrize("can_start", [True, False])
def test_a_large_backlog_goes_to_workers_if_it_can(world, commands, monkeypatch, can_start):
    pools, real = [], workers.ProcessPoolExecutor

    def pool(*arguments, **options):
        pools.append(arguments)
        if not can_start:
            raise PermissionError
        return real(*arguments, **options)

    monkeypatch.setattr(workers, "ProcessPoolExecutor", pool)
    monkeypatch.setattr(os, "cpu_count", lambda: 2)
    monkeypatch.setattr(scan, "_WORTH_WORKERS", 0)
    monkeypatch.setattr(scan, "_BATCH_BYTES", 300_000)
    index = open_index(world)
    scan_everything(index, use_workers=True)
    assert (targets(index), pools) == (commands, [(2,)])


def test_workers_end_with_a_killed_parent():
    script = """if True:
        import os, permdash.history.workers as workers
        os.cpu_count = lambda: 2
        task = "print(flush=True); import time; time.sleep(99)"
        list(workers.map_in_workers(exec, [task, task]))"""
    with subprocess.Popen([sys.executable, "-c", script], stdout=subprocess.PIPE) as parent:
        # Windows leaves a process suspended for good if its parent is killed while creating it.
        assert parent.stdout.readline() and parent.stdout.readline()
        children = psutil.Process(parent.pid).children(True)
        parent.kill()

    def runs(child):
        try:
            return child.status() != psutil.STATUS_ZOMBIE
        except psutil.NoSuchProcess:
            return False

    wait_for(lambda: not any(map(runs, children)))


def test_retries_stay_with_their_rows_when_a_release_keys_them_anew(world):
    session = transcript(world)
    session.denied("mysql -phunter2")
    session.denied("deploy")
    index = scanned(world)
    plain, masked = index.rows(Query(), 9)
    retries = world.state.shelf("retries")
    retries.put("-77", ["paste", 1.5])
    retries.put(plain.key, ["note", 2.5])
    path = index.path
    del index
    with closing(sqlite3.connect(path)) as db, db:
        db.execute("UPDATE events SET fold = -77 WHERE id = ?", (masked.event.id,))
        db.execute("PRAGMA user_version = 2")
    assert world.permdash("denials").returncode == 0
    assert retries.items() == {plain.key: ["note", 2.5], masked.key: ["paste", 1.5]}


def test_a_row_with_nothing_masked_keeps_the_key_that_0_2_0_gave_it(world):
    session = transcript(world, session="session")
    session.denied("git push -f", label="Git Destructive", reason="Not asked")
    session.denied("deploy", reason="Production Deploy: nobody asked")
    session.denied(Call("Read", {"file_path": "/key"}), Kind.RULE)
    assert {row.key for row in scanned(world).rows(Query(), 9)} == {
        "-4896910012898413984",
        "1238091768277637857",
        "6397683327895328786",
    }
