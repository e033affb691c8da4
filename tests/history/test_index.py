"""Listing, sighting, grouping and marking denials."""

import subprocess
import sys
import time
from contextlib import closing
from datetime import date, datetime, timedelta

import pytest

from permdash.claude.calls import Call
from permdash.claude.decisions import Kind
from permdash.denials.model import GroupBy, Query
from permdash.history.deny_rules import group_by_deny_rule
from permdash.history.scan import Scan, scan_everything
from support.history import listed, matchers, open_index, scanned, transcript
from support.transcripts import bash

ALL = Query()


def noon(days_ago):
    return datetime.combine(date.today() - timedelta(days_ago), datetime.min.time()).timestamp() + 43200


def shown(index, query=ALL):
    return [(row.event.target, row.count) for row in index.rows(query, 100)]


@pytest.fixture
def index(world):
    shop = transcript(world, "/code/shop", clock=noon(20))
    shop.denied("git push -f", label="Git Destructive")
    shop.clock = noon(2)
    shop.denied(bash("git push -f", "Reworded"), label="Git Destructive")
    shop.subagent("Reviewer").denied("curl https://files.example.com/[ab]*", reason="Sends the Straße data")
    transcript(world, "/code/shop/web", clock=noon(1)).denied("git push -f", label="git destructive")
    transcript(world, "/code/shopping", clock=noon(1) + 5).denied(
        Call("Read", {"file_path": "/key"}), Kind.RULE
    )
    with closing(scanned(world)) as index:
        yield index


def test_repeats_fold_within_a_session_and_cause(world):
    session = transcript(world)
    session.denied("deploy")
    index = scanned(world)
    (first,) = index.rows(ALL, 10)
    session.denied("deploy", Kind.NO_VERDICT)
    session.denied(Call("Write", {"file_path": "a", "content": "1"}))
    session.denied(Call("Write", {"file_path": "a", "content": "2"}))
    newest = session.denied(bash("deploy", "Try again"))
    scan_everything(index)
    assert shown(index) == [("deploy", 2), ("a", 1), ("a", 1), ("deploy", 1)]
    (top,) = index.rows(ALL, 1)
    assert (top.key, top.event.id) == (first.key, newest)


@pytest.mark.parametrize(
    ("query", "rows", "denials"),
    [
        (ALL, 4, 5),
        (Query(kinds=frozenset({Kind.RULE, Kind.HOOK})), 1, 1),
        (Query(kinds=frozenset()), 0, 0),
        (Query(project="/code/shop"), 3, 4),
        (Query(project="/code/shop/web/"), 1, 1),
        (Query(project="/"), 4, 5),
        (Query(text="PUSH  web"), 1, 1),
        (Query(text="destruct"), 2, 3),
        (Query(text="reviewer STRASSE classifier bash"), 1, 1),
        (Query(text="[ab]*"), 1, 1),
        (Query(text="p?sh"), 0, 0),
        (Query(text="% _ ' \" \0 \ud800"), 0, 0),
        (Query(text=" ".join(map(str, range(5000))) + "x" * 100_000), 0, 0),
        (Query(group=(GroupBy.DESTINATION, "files.example.com")), 1, 1),
        (Query(group=(GroupBy.RULE, "rule")), 1, 1),
        (Query(group=(GroupBy.PROJECT, "/code/shop")), 2, 3),
        (Query(project="/\udcff", group=(GroupBy.PROJECT, "/\udcff")), 0, 0),
    ],
)
def test_queries(index, query, rows, denials):
    found = index.rows(query, 100)
    assert (len(found), sum(row.count for row in found), index.unseen(query)) == (rows, denials, denials)
    assert len(list(index.with_inputs(query))) == denials
    assert index.generation == 0


def test_groups_count_by_day_and_lead_back_to_their_rows(index):
    top, *others = index.groups(ALL, GroupBy.RULE)
    assert (top.key.lower(), top.count, top.days) == ("git destructive", 3, (*[0] * 11, 1, 1, 0))
    assert top.newest.project == "/code/shop/web"
    assert [group.key for group in others] == ["rule", "classifier"]
    for by in GroupBy:
        groups = index.groups(ALL, by)
        assert sum(sum(group.days) for group in groups) == 4
        assert [group.count for group in groups] == [
            index.unseen(Query(group=(by, each.key))) for each in groups
        ]
    assert [row.count for row in index.labelled("Git Destructive")] == [1, 2]


def test_the_ends_of_the_history(index):
    assert index.rows(ALL, 2, oldest=True) == index.rows(ALL, 100)[-2:]
    assert len(list(index.with_inputs(ALL, since=noon(3)))) == 4


@pytest.mark.posix("deleting an open file")
def test_marks_are_shared_and_outlive_the_index(world, index):
    other_pane = open_index(world)
    index.mark_seen(Query(project="/code/shop"), True)
    assert [row.seen for row in other_pane.rows(ALL, 10)] == [False, True, True, True]
    other_pane.mark_seen(other_pane.rows(Query(text="push"), 10)[-1], False)
    assert index.unseen(ALL) == 3
    for file in world.storage.cache.iterdir():
        file.unlink()
    scan_everything(index)
    assert index.unseen(ALL) == other_pane.unseen(ALL) == 3
    world.state.set_seen([denial.id for denial in listed(index)], True)
    assert index.unseen(ALL) == 0


def test_a_repeat_is_unseen_even_if_it_beats_the_key(world):
    session = transcript(world)
    session.denied("deploy")
    index = scanned(world)
    (drawn,) = index.rows(ALL, 10)
    session.denied("deploy")
    scan_everything(index)
    index.mark_seen(drawn, True)
    assert (index.unseen(ALL), index.rows(ALL, 10)[0].seen) == (1, False)


@pytest.mark.parametrize("fork_is_read_first", [True, False])
def test_a_fork_counts_once_and_survives_its_original(world, fork_is_read_first):
    original = transcript(world, clock=time.time() - 100)
    original.denied("deploy")
    fork = original.fork()
    if fork_is_read_first:
        hidden = original.path.rename(world.root / "hidden")
        scanned(world)
        hidden.rename(original.path)
    index = scanned(world)
    assert [denial.session for denial in listed(index)] == [original.session]
    assert (shown(index), index.unseen(ALL)) == ([("deploy", 1)], 1)
    index.mark_seen(ALL, True)
    original.path.unlink()
    scan_everything(index)
    assert [(row.event.session, row.seen) for row in index.rows(ALL, 10)] == [(fork.session, True)]


def test_each_config_folder_has_its_own_index(world, index):
    assert shown(scanned(world, world.root / "elsewhere")) == []
    assert len(shown(index)) == 4


def test_listing_imports_nothing_slow(world, index):
    script = """if True:
        import sys, pathlib
        from permdash.denials import model
        from permdash.history import index
        from permdash.storage import Storage
        import permdash.live.history
        rows = index.Index(Storage.default(), None, pathlib.Path(sys.argv[1])).rows(model.Query(), 9)
        print(len(rows), {"pydantic", "watchfiles", "stringzilla"} & set(sys.modules))"""
    assert subprocess.check_output([sys.executable, "-c", script, world.config], text=True) == "4 set()\n"


def test_grouping_by_rule_tells_deny_rules_apart(world):
    world.write("user", {"permissions": {"deny": ["Bash(git push *)", "Bash(rm *)"]}})
    session = transcript(world)
    for command in ("git push a", "git push b", "git push b", "rm x", "rm y", "since allowed"):
        session.denied(command, Kind.RULE)
    index = scanned(world)

    def groups():
        group_by_deny_rule(index, matchers(world))
        return {group.key: group.count for group in index.groups(ALL, GroupBy.RULE)}

    assert groups() == {"Bash(git push *)": 3, "Bash(rm *)": 2, "rule": 1}
    assert shown(index, Query(group=(GroupBy.RULE, "Bash(rm *)"))) == [("rm y", 1), ("rm x", 1)]
    world.write("user", {"permissions": {"deny": ["Bash(rm *)"]}})
    assert groups() == {"Bash(rm *)": 2, "rule": 4}


@pytest.mark.skipif(sys.platform != "win32", reason="elsewhere paths differ by case")
def test_a_drive_letter_may_come_in_either_case(world):
    for folder in (r"c:\code\shop", r"C:\code\shop", "C:/code/shop"):
        transcript(world, folder).denied("deploy")
    index = scanned(world)
    assert index.unseen(Query(project=r"C:\code\shop")) == 3
    assert [group.count for group in index.groups(ALL, GroupBy.PROJECT)] == [3]


def test_a_file_that_was_read_does_not_look_changed_at_the_next_survey(index):
    scan = Scan(index)
    assert len(list(scan.survey())) == 4
    assert scan.fraction is None
