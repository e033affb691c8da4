"""Making hidden characters visible."""

from hypothesis import given
from hypothesis import strategies as st

from permdash.text import editable, from_editable, safe


def test_hidden_characters_are_spelt_out():
    assert (
        safe("a\x1b[2J\u202e\u200b\x9b\ud800\t日本🙂\n")
        == "a‹U+001B›[2J‹U+202E›‹U+200B›‹U+009B›‹U+D800›⇥日本🙂\n"
    )


@given(st.lists(st.one_of(st.characters(), st.sampled_from(["‹U+", "‹U+001B›", "›", "\r\n"]))).map("".join))
def test_editing_form_is_lossless(text):
    assert from_editable(editable(text)) == text
    assert "\x1b" not in editable(text)
