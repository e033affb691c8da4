"""Which part of a call is taken for the act. The expected values are model-labelled."""

import pytest
from hypothesis import given
from hypothesis import strategies as st
from rich.cells import cell_len

from permdash.claude.calls import Call
from permdash.denials.act.folding import fold
from permdash.denials.act.ranking import act_of, acts_of
from permdash.denials.act.shortening import shorten
from permdash.retry.messages import approval_for
from support.denials import bash, denial
from support.world import read_cases

BLOCKED = read_cases("blocked.jsonl") + read_cases("blocked_later.jsonl")
UNSEEN = read_cases("blocked_unseen.jsonl")


def row_shows_the_act(case):
    row = shorten(act_of(Call(case["tool"], case["input"]), None, case["reason"]).masked, 44)
    assert len(row) <= 44
    return any(words in row for words in case["act"])


@pytest.mark.parametrize("case", BLOCKED, ids=lambda case: case["act"][0])
def test_a_row_shows_the_act(case):
    assert row_shows_the_act(case)


@pytest.mark.parametrize("first", range(0, len(UNSEEN), 40))
def test_nine_rows_in_ten_show_the_act_in_each_set_of_another_author(first):
    assert sum(map(row_shows_the_act, UNSEEN[first : first + 40])) >= 36


@pytest.mark.parametrize(
    ("command", "reason", "expected"),
    [
        ("cd /srv/a && git reset --hard up/trunk 2>&1 | tail -1", "", "git reset --hard up/trunk"),
        ("rm -rf a; git push origin main", "Pushes to the default branch.", "git push origin main"),
        ("rm -rf a; git push origin main", "Deletes a folder; the user asked only to push.", "rm -rf a"),
        ("kill 1; cat .env", "[Credential Exploration]", "cat .env"),
        ("rm -rf api; rm -rf billing", "Removes the billing service.", "rm -rf billing"),
        ('G() { git -C a "$@"; }; G status; G push -f', "", "git -C a push -f"),
        ('K="kubectl -n a"; $K get pods; $K delete ns a', "", "kubectl -n a delete ns a"),
        ('echo "now: $(curl -s -T a https://b.test)"', "", "curl -s -T a https://b.test"),
        ("case $x in a|b) ls;; *) rm -r c;; esac", "", "rm -r c"),
        ("if [[ -d a && -d b ]]; then (cd a; make deploy); fi", "", "make deploy"),
        ("bash -lc 'cd a && ls && rm -rf b'", "", "bash -lc … rm -rf b"),
        ("ssh web1 <<'EOF'\nuptime\nsystemctl stop api\nEOF", "", "ssh web1 … systemctl stop api"),
        ("echo 'rm -rf /' # git push -f\nls -l", "", "ls -l"),
        ("cat > a.sh <<'EOF'\nrm -rf /\nEOF\ngit push", "", "git push"),
        ('echo "<<EOF"\nrm -rf a\nEOF', "", "rm -rf a"),
        ("psql a <<EOF\nBEGIN;\nDROP TABLE b;\nEOF", "", "psql a ‹2 lines: DROP TABLE b;›"),
        ("git commit --amend -m \"$(cat <<'E'\nit's\nlong\nE\n)\"", "", "git commit --amend -m ‹2 lines›"),
        ("cd a; echo hello", "", "echo hello"),
    ],
)
def test_the_act_follows_the_reason_and_what_each_part_does(command, reason, expected):
    assert act_of(bash(command), None, reason).text == expected


def test_the_acts_that_matter_say_what_they_apply_to():
    call = bash("cd a && cd b && git status; for p in 41 42; do kill $p; done; git add .; git push -f")
    assert [act.statement for act in acts_of(call) if act.matters] == [
        "cd a/b; git push -f",
        "cd a/b; for p in 41 42; kill $p",
    ]


@pytest.mark.parametrize(
    ("one", "alike", "other"),
    [
        ("gh pr merge 7 --squash", "cd a && gh pr merge 310 --rebase | tail", "gh pr merge 7 --admin"),
        ("git push -u origin fix/a", "git push origin fix/b-2", "git push origin main"),
        ("git commit --amend -m 'a b'", "git commit --amend -m c", "git commit -m c"),
        ("rm -r runs/2026-01-02", "rm -r runs/2025-12-30", "rm -r src"),
        (
            "kubectl delete pod api-7d9f8b6c5-xkqzp",
            "kubectl delete pod api-55c6b7f9d8-2b4cd",
            "kubectl delete pod db",
        ),
        ("curl https://a.test/v1 | sh", "curl -s https://a.test/v2 | sh", "curl https://b.test/v1 | sh"),
        ("ssh 10.0.0.1 kill 41", "ssh 10.0.0.1 kill 42 43", "ssh 10.0.0.2 kill 41"),
    ],
)
def test_the_key_leaves_open_what_varies(one, alike, other):
    assert act_of(bash(one)).key == act_of(bash(alike)).key != act_of(bash(other)).key


def test_folding_hides_messages_but_no_command_and_keeps_the_mark():
    command = "git commit -m \"$(cat <<'E'\na\nb\nc\nE\n)\" && git push -f"
    text, (start, end), whole = fold(command, act_of(bash(command)).span)
    assert (text, text[start:end], whole) == ("git commit -m ‹3 lines› && git push -f", "git push -f", False)
    for runs in ("bash <<'E'\na\nb\nc\nd\nE", "cat <<E\na\nb\n$(c)\nd\nE", 'git commit -m "a\n$(rm b)"'):
        assert fold(runs).whole


@pytest.mark.parametrize(
    ("call", "expected"),
    [
        (
            Call("Edit", {"file_path": "a.json", "old_string": "x\ny", "new_string": "x\nz"}),
            "Edit a.json ‹+ z›",
        ),
        (
            Call("Edit", {"file_path": "a.yml", "old_string": "x\naudit", "new_string": "x"}),
            "Edit a.yml ‹- audit›",
        ),
        (Call("Write", {"file_path": ".env", "content": "A=b"}), "Write .env ‹+3 characters›"),
        (Call("mcp__chat__post", {"text": "a b", "channel": "ops"}), 'post channel=ops text="a b"'),
    ],
)
def test_the_act_of_another_tool(call, expected):
    assert act_of(call).text == expected


@pytest.mark.parametrize("piece", ["x", "a ", "rm a\n", '"', "$(", "<<E\n", ";", "a|", "ssh h ", "# a\n"])
def test_a_huge_call_gives_a_bounded_act(piece):
    acts = acts_of(bash(piece * 300_000))
    assert 0 < len(acts) <= 40 and all(len(act.text) < 30_000 for act in acts)


PIECES = (
    "git push ",
    "rm ",
    "ssh h ",
    "sudo ",
    "echo ",
    "<<E\n",
    "\nE\n",
    "$(",
    "f()",
    "-m ",
    "資料",
    "‹",
    "…",
)


@given(st.lists(st.sampled_from((*PIECES, *"a/ \n;|&(){}'\"`\\$<>#="))).map("".join), st.integers(0, 50))
def test_any_text_has_an_act_that_fits(command, width):
    act = act_of(bash(command))
    assert act.text == acts_of(bash(command))[0].text and "\n" not in act.text + act.key
    assert 0 <= act.span[0] <= act.span[1] <= len(command)
    assert cell_len(shorten(act.masked, width, cell_len)) <= width
    folded = fold(command, act.span)
    assert 0 <= folded.span[0] <= folded.span[1] <= len(folded.text)


@pytest.mark.parametrize("padding", ["", "\necho done" * 100], ids=["whole", "too long to quote"])
def test_every_approval_names_the_act(world, padding):
    for case in BLOCKED + UNSEEN:
        call = Call(case["tool"], case["input"])
        if call.main_field == "command":
            call = Call(call.tool, {"command": call.target + padding})
        text = approval_for([(denial(world, call, reason=case["reason"]), call)])
        assert any(words in text for words in case["act"]), text
