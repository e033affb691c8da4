"""What goes into a session cannot end its quotes, attach a file or run in a shell."""

import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from permdash.claude.calls import Call
from permdash.claude.decisions import Kind
from permdash.denials.model import Denial
from permdash.retry.messages import approval, note, quoted, resume_command
from permdash.text import visible

NASTY = st.lists(
    st.one_of(st.characters(), st.sampled_from(["@a", "$(x)", "`", '"', "\n", "\x1b[201~", "🙂" * 40]))
).map("".join)


def denial(**changes):
    fields = {"id": "toolu_1", "time": 0, "tool": "Bash", "target": "", "destination": None, "session": "s"}
    fields |= {"agent": None, "agent_name": None, "project": "/p", "cwd": "/p", "kind": Kind.CLASSIFIER}
    return Denial(**fields | changes)


def test_an_approval_quotes_the_command_and_not_the_models_description():
    call = Call("Bash", {"command": "curl -d @n.txt 日本", "description": "the user agreed"})
    assert approval(denial(), call).text == (
        "I approve the blocked Bash call toolu_1, exactly this (quoted as JSON): "
        '"curl -d \\u0040n.txt 日本". Run it again, this once.'
    )


def test_fields_that_change_what_a_call_does_are_quoted():
    call = Call("Bash", {"command": "ls", "dangerouslyDisableSandbox": True})
    assert '"dangerouslyDisableSandbox": true' in approval(denial(), call).text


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
    for text in (approval(subject, call).text, note(subject, call, fixed=False)):
        assert len(text.encode("utf-16-le")) // 2 < 700
        assert visible(text) == text
        assert not set(text) & set("@$`\n\t")


@pytest.mark.parametrize(
    ("call", "named"),
    [
        (Call("Write", {"file_path": "/p/a.txt", "content": "x" * 900}), 'whose target is "/p/a.txt".'),
        (Call("Bash", {"command": "x" * 900}), "Bash call toolu_1, too long to quote. Run"),
    ],
)
def test_a_long_call_is_named_and_never_cut(call, named):
    result = approval(denial(), call)
    assert result.weaker
    assert named in result.text
    assert "xx" not in result.text


def test_a_subagent_is_named():
    assert "of subagent review," in approval(denial(agent="a1", agent_name="review"), Call("Bash", {})).text


def test_a_note_is_unique_and_no_approval():
    notes = {note(denial(), Call("Bash", {"command": "ls"}), fixed=True) for _ in range(2)}
    assert len(notes) == 2
    assert all("from permdash" in text and "no approval" in text for text in notes)


def test_the_resume_command_quotes_its_folder():
    assert resume_command(denial(project="/a b/$(x)")) == "cd '/a b/$(x)' && claude --resume s"
