"""Damaged transcripts: one bad row costs only that row."""

import io
import json
import os
import shutil
import subprocess
import sys
import time

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from permdash.claude.calls import Call
from permdash.claude.lines import ROW_LIMIT
from permdash.denials.context import context_of
from permdash.denials.followup import Followup
from permdash.history import reading
from permdash.history.scan import Scan, scan_everything
from support.history import (
    BLOCKED,
    append_hole,
    denial_bytes,
    listed,
    open_index,
    record_reads,
    scanned,
    targets,
    transcript,
)

JSON = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | st.text(st.characters(), max_size=8),
    lambda inner: (
        st.lists(inner, max_size=3) | st.dictionaries(st.sampled_from(["type", "text", "a"]), inner)
    ),
    max_leaves=4,
)


@pytest.fixture
def session(world):
    session = transcript(world)
    session.denied("first")
    return session


def rescan(index):
    scan_everything(index)
    return targets(index), index.skipped()


def test_a_row_written_byte_by_byte_is_found_once(world, session):
    index = scanned(world)
    call, result = denial_bytes(world, "second").splitlines()
    session.write(call + b"\n")
    for byte in result[:-1]:
        session.write(bytes([byte]))
        assert rescan(index) == (["first"], 0)
    for ending in (b"}", b"\n"):
        session.write(ending)
        assert rescan(index) == (["second", "first"], 0)


@pytest.mark.parametrize("after", [b"\n", b""])
def test_a_torn_row_does_not_cost_the_next(world, session, after):
    index = scanned(world)
    session.write(denial_bytes(world, "torn")[:-50] + after)
    rescan(index)
    session.denied("third")
    assert rescan(index) == (["third", "first"], 1)


def test_a_torn_request_log_does_not_cost_the_denial_on_its_line(world, session):
    session.write(
        b'{"type":"api-request-blob","message":{"is_error":true}}\n{"type":"api-request-blob","mess'
    )
    session.write(denial_bytes(world, "second").splitlines(keepends=True)[-1])
    assert len(rescan(scanned(world))[0]) == 2


def test_only_what_was_appended_is_read(world, session, monkeypatch):
    session.ran("cat log", output="x" * 3_000_000)
    index = scanned(world)
    lengths = record_reads(monkeypatch)
    assert (rescan(index), lengths) == ((["first"], 0), [])
    session.end_turn("y" * 10_000)
    session.denied("second")
    assert rescan(index) == (["second", "first"], 0)
    assert sum(lengths) < 100_000


@pytest.mark.parametrize("command", ["a", "other", "a much longer one" * 9])
@pytest.mark.parametrize("in_place", [True, False])
def test_a_replaced_file_is_read_anew(world, session, command, in_place):
    session.write(b'{"is_error":true,\n')
    index = scanned(world)
    (world.root / "new").write_bytes(denial_bytes(world, command) + b" " * 18)
    (shutil.copyfile if in_place else os.replace)(world.root / "new", session.path)
    os.utime(session.path, (1, 1))
    assert rescan(index) == ([command], 0)


def test_what_is_truncated_or_deleted_is_dropped(world, session):
    size = session.path.stat().st_size
    session.denied("second")
    session.subagent().denied("third")
    index = scanned(world)
    os.truncate(session.path, size + 10)
    assert rescan(index) == (["third", "first"], 0)
    shutil.rmtree(world.config)
    assert rescan(index) == ([], 0)


@pytest.mark.parametrize(("function", "locked"), [("open", ".jsonl"), ("scandir", "-locked")])
def test_what_is_unreadable_is_counted_and_tried_again(world, session, monkeypatch, function, locked):
    transcript(world, "/locked", clock=time.time() + 1).denied("second")
    index, real = open_index(world), getattr(os, function)

    # Permission bits do not stop root.
    def refuse(path, *rest):
        if "-locked" in str(path) and str(path).endswith(locked):
            raise PermissionError
        return real(path, *rest)

    with monkeypatch.context() as patch:
        patch.setattr(os, function, refuse)
        assert rescan(index) == rescan(index) == (["first"], 1)
    assert rescan(index) == (["second", "first"], 0)


@pytest.mark.skipif(sys.platform != "linux", reason="needs pipes, links and undecodable names")
def test_odd_entries_in_the_folders(world, session):
    folder = session.path.parent
    os.mkfifo(folder / "pipe.jsonl")
    (folder / "folder.jsonl").mkdir()
    (folder / "dangling.jsonl").symlink_to("nowhere")
    (folder / os.fsdecode(b"\xff.jsonl")).write_bytes(denial_bytes(world, "second"))
    helper = session.subagent()
    (helper.path.parent / "loop").symlink_to(folder)
    helper.path.with_suffix(".meta.json").write_text("[")
    helper.denied("third")
    index = scanned(world)
    assert (sorted(targets(index)), index.skipped()) == (["first", "second", "third"], 0)
    assert all(context_of(denial).call for denial in listed(index))


@pytest.mark.parametrize(
    ("written", "read"),
    [(b"\xff", "\ufffd"), (rb"\ud83d", "\ufffd"), (rb"\udc00 \\ud83d \ud83d\ude00", "\ufffd \\ud83d 😀")],
)
def test_ill_formed_text_is_replaced(world, written, read):
    rows = denial_bytes(world, "echo HERE").replace(b"Blocked by", b"HERE")
    transcript(world).write(rows.replace(b"HERE", written))
    (denial,) = listed(scanned(world))
    assert (denial.target, denial.reason) == (f"echo {read}", f"{read} classifier")


def test_a_denial_whose_call_is_lost_is_still_listed(world, session):
    session.result("toolu_lost", BLOCKED, is_error=True)
    denial = listed(scanned(world))[0]
    assert (denial.id, denial.tool, context_of(denial).call) == ("toolu_lost", "unknown", None)


@pytest.mark.parametrize("scanned_between", [False, True])
def test_a_call_written_after_its_result_is_found(world, scanned_between):
    *earlier, request, result = denial_bytes(world, "echo late").splitlines(keepends=True)
    session = transcript(world)
    session.write(b"".join((*earlier, result)))
    if scanned_between:
        assert [denial.tool for denial in listed(scanned(world))] == ["unknown"]
    session.write(request)
    (denial,) = listed(scanned(world))
    assert denial.target == context_of(denial).call.target == "echo late"


def test_a_10_mb_row(world, session):
    call = Call("Bash", {"command": "echo " + "word " * 2_000_000})
    session.denied(call, reason="why " * 1_000_000)
    denial = listed(scanned(world))[0]
    assert len(denial.target) == len(denial.reason) == 400
    assert context_of(denial).call == call


def test_a_long_row_full_of_errors_is_read_once(world, session, monkeypatch):
    session.write({"type": "progress", "quotes": [{"is_error": True, "content": "x" * 100_000}] * 50})
    lengths = record_reads(monkeypatch)
    assert rescan(open_index(world)) == (["first"], 0)
    assert sum(lengths) < 3 * session.path.stat().st_size


def test_a_5_gb_file_yields_its_newest_denial_in_one_step(world, session):
    append_hole(session.path, 5 << 30)
    session.prompt("go on")
    session.denied("last")
    index = open_index(world)
    scan = Scan(index)
    list(scan.survey())
    scan.step(0)
    assert (targets(index), 0 < scan.fraction < 0.01) == (["last"], True)
    assert context_of(listed(index)[0]).prompt == "go on"
    session.denied("appended")
    list(scan.survey())
    scan.step(0)
    assert targets(index) == ["appended", "last"]


def test_steps_of_any_size_find_everything(world, session, monkeypatch):
    monkeypatch.setattr(reading, "_SLICE", 97)
    monkeypatch.setattr(reading, "_MOST_SIGHTINGS", 2)
    index = open_index(world)
    for batch in range(3):
        for number in range(7):
            session.denied(f"call {batch} {number}")
        scan = Scan(index)
        list(scan.survey())
        for _ in range(40):
            scan.step(0)
    assert len(set(rescan(index)[0])) == len(listed(index)) == 22


@pytest.mark.skipif(sys.platform != "linux", reason="needs RLIMIT_DATA")
def test_rows_past_the_limits_are_skipped_within_a_memory_cap(world, session):
    def padded(command, padding):
        return denial_bytes(world, command)[:-2] + b',"padding":' + padding + b"}\n"

    session.write(padded("deep", b"[" * 190 + b"]" * 190))
    session.write(padded("too deep", b"[" * 210 + b"]" * 210))
    session.write(padded("far too deep", b"[" * 5_000_000))
    session.write(padded("long", b'"%s"' % (b"x," * (ROW_LIMIT // 2 - 1000))))
    session.write(padded("too long", b'"%s"' % (b"x" * ROW_LIMIT)))
    session.write(padded("too many values", b"[%s0]" % (b"0," * (ROW_LIMIT // 2 - 2000))))
    session.write(b'{"is_error":true')
    append_hole(session.path, 400 << 20)
    capped = "import resource as r, permdash.cli as c; r.setrlimit(r.RLIMIT_DATA, (300 << 20,) * 2); c.main()"
    done = subprocess.run(
        [sys.executable, "-c", capped, "denials", "--json"], capture_output=True, timeout=120
    )
    commands = [json.loads(line)["input"]["command"] for line in done.stdout.splitlines()]
    assert commands == ["long", "deep", "first"]
    assert done.stderr == b"permdash: skipped 5 unreadable rows or files\n"


def places_in(value):
    keys = value if isinstance(value, dict) else range(len(value)) if isinstance(value, list) else ()
    for key in keys:
        yield value, key
        yield from places_in(value[key])


@settings(max_examples=150)
@given(data=st.data())
def test_no_mangled_row_costs_another(world, data):
    shutil.rmtree(world.config, ignore_errors=True)
    rows = [json.loads(line) for line in denial_bytes(world, "mangled").splitlines()]
    for _ in range(data.draw(st.integers(1, 4))):
        places = [place for row in rows for place in places_in(row)]
        holder, key = places[data.draw(st.integers(0, 1000)) % len(places)]
        holder[key] = data.draw(JSON)
    mangled = io.BytesIO("\n".join(map(json.dumps, rows)).encode())
    mangled.seek(data.draw(st.integers(0, 1500)))
    mangled.write(data.draw(st.binary(max_size=2)))
    session = transcript(world)
    session.denied("before")
    session.write(mangled.getvalue() + b"\n")
    session.denied("after")
    index = scanned(world)
    assert {"before", "after"} <= set(targets(index))
    assert index.generation == 0
    for denial in listed(index):
        assert context_of(denial).title is None
        assert Followup(denial).moments() == []
