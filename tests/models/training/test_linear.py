from math import log

import pytest

from subconscious.models.linear import log_odds
from training.linear import fit_named


@pytest.mark.parametrize(
    ("chance", "options", "odds"),
    [
        (0.8, {}, 4),
        (0.8, {"clamp": 0.01}, 4),
        (1, {"clamp": 0.01}, 99),
        (0, {"clamp": 1e-4}, 1 / 9999),
        (0.8, {"smoothing": 0.005}, 805 / 205),
        (0, {"smoothing": 0.005}, 1 / 201),
    ],
)
def test_a_clamp_changes_only_extreme_odds_and_smoothing_changes_all(chance, options, odds):
    assert log_odds(chance, **options) == pytest.approx(log(odds))


def test_named_weights_are_the_log_odds_that_the_counts_give():
    rows = [{"bias": 1}, {"bias": 1}, {"bias": 1, "late": 1}, {"bias": 1, "late": 1}]
    weights = fit_named(rows, [True, False, True, False], 1e-6, [1, 3, 3, 1])
    assert weights == pytest.approx({"bias": -log(3), "late": 2 * log(3)}, abs=1e-3)
