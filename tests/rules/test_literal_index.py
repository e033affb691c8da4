"""The index that spares a look-up the scan of many alike patterns."""

from hypothesis import given
from hypothesis import strategies as st

from permdash.rules.matching.literal_index import LiteralIndex

TEXT = st.text("ab ", max_size=12)


@given(st.lists(st.lists(TEXT, max_size=3), min_size=13, max_size=40), TEXT)
def test_no_pattern_whose_literals_occur_is_left_out(patterns, text):
    index = LiteralIndex()
    for number, literals in enumerate(patterns):
        index.add(number, literals)
    found = index.candidates(text)
    assert found == sorted(set(found))
    assert {at for at, literals in enumerate(patterns) if all(each in text for each in literals)} <= set(
        found
    )


def test_patterns_that_share_a_prefix_and_a_suffix_are_told_apart():
    index = LiteralIndex()
    for number in range(5000):
        index.add(number, ["kubectl --context staging ", f" pod-{number} --wait --timeout 30"])
    found = index.candidates("kubectl --context staging delete pod-4321 --wait --timeout 30")
    assert 4321 in found
    assert len(found) < 60
