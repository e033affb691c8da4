"""A small seeded sample of the comparison."""

import pytest

from differential.comparison import Comparison


@pytest.mark.real_client
def test_generated_calls_and_rules_agree_with_the_client(world):
    comparison = Comparison(world)
    for seed in range(16):
        comparison.compare_calls(seed)
    for seed in range(4):
        comparison.compare_rules(seed)
    assert not comparison.wrong, comparison.report()
    counts = comparison.counts
    assert counts["unknown"] <= 0.03 * counts["calls"]
    assert all(counts[decision] > 30 for decision in ("allow", "ask", "deny", "none"))
