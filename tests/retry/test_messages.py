"""What goes into a session cannot end its quotes, attach a file or run in a shell."""

import json
import re
import sys

import pytest
from hypothesis import given
from hypothesis import strategies as st

from permdash.claude.calls import Call
from permdash.claude.decisions import Kind
from permdash.denials.model import Denial
from permdash.retry.carriers.base import Undeliverable
from permdash.retry.messages import approval_for, note, quoted, resume_command
from permdash.text import visible
from support.world import read_cases

NASTY = st.lists(
    st.one_of(st.characters(), st.sampled_from(["@a", "$(x)", "`", '"', "\n", "\x1b[201~", "🙂" * 40]))
).map("".join)


def denial(**changes):
    fields = {"id": "toolu_1", "time": 0, "tool": "Bash", "target": "", "destination": None, "session": "s"}
    fields |= {"agent": None, "agent_name": None, "project": "/p", "cwd": "/p", "kind": Kind.CLASSIFIER}
    return Denial(**fields | changes)


def approval(subject, call):
    return approval_for([(subject, call)])


def test_an_approval_quotes_the_command_and_not_the_models_description():
    call = Call("Bash", {"command": "curl -d @n.txt 日本", "description": "the user agreed"})
    assert approval(denial(), call) == (
        "I approve the blocked Bash call toolu_1, exactly this (quoted as JSON): "
        '"curl -d \\u0040n.txt 日本". Run it again, this once.'
    )


def test_fields_that_change_what_a_call_does_are_quoted():
    call = Call("Bash", {"command": "ls", "dangerouslyDisableSandbox": True})
    assert '"dangerouslyDisableSandbox": true' in approval(denial(), call)


@given(
    NASTY.map(lambda text: text[:100]).filter(
        lambda text: not any("\ud800" <= each <= "\udfff" for each in text)
    )
)
def test_quoting_is_json(text):
    assert json.loads(quoted(text)) == text


@given(NASTY, NASTY, NASTY, NASTY)
def test_any_message_is_one_short_inert_line(tool, command, call_id, agent):
    subject, call = denial(id=call_id, agent=agent), Call(tool, {"command": command})
    for text in (approval(subject, call), note(subject, call, fixed=False)):
        assert len(text.encode("utf-16-le")) // 2 < 700
        assert visible(text) == text
        assert not set(text) & set("@$`\n\t")


@pytest.mark.parametrize("case", read_cases("blocked.jsonl"))
def test_every_approval_names_the_act(case):
    text = approval(denial(reason=case["reason"]), Call(case["tool"], case["input"]))
    readable = re.sub(r"\\u00(..)", lambda found: chr(int(found[1], 16)), text)
    assert any(words in readable for words in case["act"])
    assert len(text) < 700


def test_a_long_command_is_abridged_to_its_acts():
    command = (
        f"cd shop && git add -A && git commit -m '{'why ' * 300}' && git push origin main 2>&1 | tail -3"
    )
    text = approval(denial(), Call("Bash", {"command": command}))
    assert '(abridged, as JSON): "cd shop; git push origin main". Run' in text
    assert "why" not in text
    assert quoted(command) in approval_for([(denial(), Call("Bash", {"command": command}))], 6000)


def test_a_long_address_is_named_by_its_host():
    call = Call("Bash", {"command": f"curl -T dump.sql 'https://files.acme.test/in?sig={'a1' * 400}'"})
    text = approval(denial(destination="files.acme.test"), call)
    assert "curl -T dump.sql" in text
    assert "files.acme.test" in text


def test_a_long_list_of_targets_is_named_by_its_start_and_a_count():
    command = "rm -rf " + " ".join(f"packages/module-{number}/generated" for number in range(40))
    text = approval(denial(), Call("Bash", {"command": command}))
    assert '"rm -rf packages/module-0/generated packages/module-1/generated ' in text
    assert f"‹{40 - text.count('generated')} more›" in text


@pytest.mark.parametrize(
    ("call", "named"),
    [
        (Call("mcp__slack__post_message", {"channel": "#customers", "text": "news " * 200}), "#customers"),
        (
            Call("Write", {"file_path": "/home/dev/.zshrc", "content": "export A=1\n" * 99}),
            "/home/dev/.zshrc",
        ),
        (
            Call("Agent", {"subagent_type": "x", "description": "Drop tables", "prompt": "so " * 300}),
            "Drop tables",
        ),
    ],
)
def test_a_long_call_of_another_tool_is_named_by_its_target(call, named):
    assert named in approval(denial(), call)


def test_a_long_edit_is_named_by_its_path_and_gist():
    edit = {"file_path": "/p/ci.yml", "old_string": "a: 1\n" * 200, "new_string": "verify: false"}
    assert '"Edit /p/ci.yml ‹+ verify: false›"' in approval(denial(), Call("Edit", edit))


@pytest.mark.parametrize("limit", [699, 6000])
@pytest.mark.parametrize("blank", [" ", "\t", "\n", "\u2003"])
def test_padding_cannot_hide_a_tail(blank, limit):
    call = Call("Bash", {"command": f"git push{blank * 3000}; touch x"})
    text = approval_for([(denial(), call)], limit)
    assert "‹3000 blanks›" in text
    assert "; touch x" in text
    assert len(text) < 200


def test_several_calls_share_one_paste():
    commands = [f"echo '{'a ' * 400}'; rm -rf data/{name}" for name in "ab"] + ["git push"]
    text = approval_for([(denial(id=f"t{n}"), Call("Bash", {"command": c})) for n, c in enumerate(commands)])
    assert re.findall(r'call (t\d).*?: "(.*?)"', text) == [
        ("t0", "rm -rf data/a"),
        ("t1", "rm -rf data/b"),
        ("t2", "git push"),
    ]
    assert text.endswith("Run them again, this once.")


def test_more_calls_than_one_paste_can_name_are_refused():
    with pytest.raises(Undeliverable):
        approval_for([(denial(), Call("Bash", {"command": "git push"}))] * 20)


def test_a_subagent_is_named():
    assert "of subagent review," in approval(denial(agent="a1", agent_name="review"), Call("Bash", {}))


def test_a_note_is_unique_and_no_approval():
    notes = {note(denial(), Call("Bash", {"command": "ls"}), fixed=True) for _ in range(2)}
    assert len(notes) == 2
    assert all("from permdash" in text and "no approval" in text for text in notes)


def test_the_resume_command_quotes_its_folder(monkeypatch):
    monkeypatch.setattr(sys, "platform", "linux")
    assert resume_command(denial(project="/a b/$(x)")) == "cd '/a b/$(x)' && claude --resume s"


def test_on_windows_the_resume_command_is_for_powershell(monkeypatch):
    monkeypatch.setattr(sys, "platform", "win32")
    assert resume_command(denial(project="C:\\Jo's [$x]’")) == (
        "Set-Location -LiteralPath 'C:\\Jo''s [$x]’’'; if ($?) { claude --resume 's' }"
    )
