"""Which part of a call is taken for the act. The expected values are model-labelled."""

import json
from pathlib import Path

import pytest

from permdash.claude.calls import Call
from permdash.denials.act import act_of, shorten

BLOCKED = [
    json.loads(line)
    for line in (Path(__file__).parents[1] / "cases/blocked.jsonl").read_text("utf-8").splitlines()
]


@pytest.mark.parametrize("case", BLOCKED, ids=lambda case: case["act"][0])
def test_a_row_shows_the_act(case):
    row = shorten(act_of(Call(case["tool"], case["input"]), None, case["reason"]).masked, 44)
    assert len(row) <= 44
    assert any(words in row for words in case["act"])
