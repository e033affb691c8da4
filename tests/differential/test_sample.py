"""A small seeded sample of the comparison."""

import pytest

from differential.comparison import Comparison
from differential.everyday import generate_day


@pytest.mark.real_client
def test_generated_calls_and_rules_agree_with_the_client(world):
    comparison = Comparison(world)
    for seed in range(16):
        comparison.compare_calls(seed)
    for seed in range(4):
        comparison.compare_rules(seed)
    assert not comparison.wrong, comparison.report()
    counts = comparison.counts
    # One doubtful rule meets many calls of its round, so a sample strays from the 2% of a long run.
    assert counts["unknown"] <= 0.05 * counts["calls"]
    assert all(counts[decision] > 30 for decision in ("allow", "ask", "deny", "none"))


@pytest.mark.real_client
def test_realistic_calls_are_seldom_unknown(world):
    comparison = Comparison(world)
    for seed in range(12):
        comparison.compare_calls(seed, generate_day)
    assert not comparison.wrong, comparison.report()
    assert comparison.counts["calls"] > 900
    assert comparison.counts["unknown"] <= 0.01 * comparison.counts["calls"]
