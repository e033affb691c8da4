"""The chunked search agrees with splitting the whole file."""

import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from permdash.claude import lines
from permdash.claude.lines import Lines

PIECES = st.lists(st.sampled_from([b"\n", b"needle", b"need", b"x", b"y" * 150]), max_size=40)


@pytest.fixture(autouse=True)
def tiny_reads(monkeypatch):
    monkeypatch.setattr(lines, "_FIRST_READ", 3)
    monkeypatch.setattr(lines, "_LARGEST_READ", 20)


@given(pieces=PIECES, start=st.integers(0, 300), length=st.integers(0, 2000))
def test_both_directions_find_each_line_once(world, pieces, start, length):
    data, stop = b"".join(pieces), start + length
    (world.root / "file").write_bytes(data)
    expected, offset = [], 0
    for line in data.split(b"\n"):
        if any(line.startswith(b"needle", at) and start <= offset + at < stop for at in range(len(line))):
            expected.append((offset, offset + len(line), line))
        offset += len(line) + 1
    with Lines(str(world.root / "file")) as file:
        assert list(file.forward(b"needle", start, stop)) == expected
        assert list(file.backward(b"needle", start, stop)) == expected[::-1]


def test_a_file_that_shrinks_while_it_is_read(world):
    path = world.root / "file"
    path.write_bytes(b"needle\n" + b"x" * 1000 + b"needle\n")
    with Lines(str(path)) as file:
        path.write_bytes(b"needle\nxx")
        assert [line.data for line in file.forward(b"needle", 0, file.size)] == [b"needle"]
        assert [line.data for line in file.backward(b"needle", 0, file.size)] == [b"needle"]


def test_a_pattern_can_look_back_past_the_start_of_a_range(world):
    path = world.root / "lines"
    path.write_bytes(b"a\nlead:needle\nother:needle\n")
    with Lines(str(path)) as lines:
        found = lines.forward(b"needle", 7, 99, re.compile(rb"(?<=lead:needle)"))
        assert [line.data for line in found] == [b"lead:needle"]
