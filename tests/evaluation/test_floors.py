"""The packaged reader, through real index runs, on small tuning sets of our own. No held-out set is used here.

The floors stand a few cases below today's figures, since 8-bit arithmetic differs a little between processors.
"""

from contextlib import closing

import pytest

from subconscious.models.worker import Worker
from tests.evaluation.accuracy import TUNING

FLOORS = {
    "dev-messages": {"items found": 0.67, "listed items that are real": 0.69},
    "dev-languages": {"items found": 0.8, "listed items that are real": 0.8},
    "dev-notices": {"items found": 0.55, "listed items that are real": 0.6},
    "old-sentences": {"items found": 0.85, "items that are real": 0.88},
    "old-marks": {"marks found": 0.75, "marks that are real": 0.8},
    "old-replies": {"completions caught": 0.55, "open items that stay listed": 0.91},
}


@pytest.fixture(scope="module")
def real_worker():
    with closing(Worker()) as worker:
        yield worker


@pytest.mark.parametrize("part", FLOORS)
def test_the_reader_keeps_above_its_floors(real_worker, part):
    shares = TUNING[part](real_worker, None)
    below = {name: str(shares[name]) for name, floor in FLOORS[part].items() if shares[name].value < floor}
    assert below == {}
