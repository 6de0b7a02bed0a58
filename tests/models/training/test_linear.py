from math import log

import pytest

from subconscious.models.linear import log_odds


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
