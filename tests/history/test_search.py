"""Find, beyond the call itself: the prompt, the session's title and the date."""

import time
from datetime import datetime

import pytest

from permdash.denials.context import context_of
from permdash.denials.model import Query
from permdash.history.scan import scan_everything
from support.history import scanned, transcript


def found(index, text):
    return sorted(row.event.target for row in index.rows(Query(text=text), 99))


def test_a_denial_is_found_by_the_prompt_that_its_detail_shows(world):
    session = transcript(world, clock=time.time() - 100)
    session.denied("zero")
    session.prompt("Mend the Rounding")
    session.denied("one")
    helper = session.subagent()
    helper.prompt("Delegated wording")
    helper.denied("two")
    session.clock += 5
    session.mid_turn_message("now the invoices")
    session.denied("three")
    helper.clock += 10
    helper.denied("four")
    index = scanned(world)
    assert found(index, "rounding") == ["one", "two"]
    assert found(index, "invoices") == ["four", "three"]
    assert (found(index, "invoices three"), found(index, "delegated")) == (["three"], [])
    assert {context_of(row.event).prompt for row in index.rows(Query(text="invoices"), 9)} == {
        "now the invoices"
    }


def test_the_title_is_the_latest(world):
    session = transcript(world)
    session.subagent().denied("one")
    transcript(world).denied("other")
    index = scanned(world)
    assert found(index, "ledger") == []
    for title, earlier in (("Ledger work", "nothing"), ("Audit trail", "ledger")):
        session.title(title)
        scan_everything(index)
        assert (found(index, title), found(index, earlier)) == (["one"], [])
    session.ran("ls")
    scan_everything(index)
    assert found(index, "audit") == ["one"]


def test_what_was_asked_is_masked_and_goes_with_its_transcript(world):
    session = transcript(world)
    session.prompt("Migrate zanzibar with DB_PASSWORD=Zq7pw9")
    session.title("Try DB_PASSWORD=Zq7pw9")
    session.denied("deploy")
    index = scanned(world)
    assert (found(index, "zanzibar"), found(index, "zq7")) == (["deploy"], [])
    session.path.unlink()
    scan_everything(index)
    assert index._select("SELECT words FROM prompts UNION SELECT words FROM titles") == []


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("2024-03-05", ["fifth"]),
        ("2024-03-", ["fifth", "sixth"]),
        ("March sixth", ["sixth"]),
        ("mar 6", ["sixth"]),
        ("tuesday 2024", ["fifth"]),
        ("today", ["now"]),
        ("yesterday", []),
    ],
)
def test_dates(world, text, expected):
    for day, command in ((5, "fifth"), (6, "sixth")):
        transcript(world, "/code", clock=datetime(2024, 3, day, 12).timestamp()).denied(command)
    transcript(world, "/code").denied("now")
    assert found(scanned(world), text) == expected
