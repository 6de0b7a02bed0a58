"""Works out the days on which something that ends can't be had, for `conflicts`."""

from datetime import date
from functools import cache
from typing import NamedTuple

from subconscious.core.domain.fact import Fact
from subconscious.core.text.dates.spans import DAY
from subconscious.core.text.dates.stated import with_dates_as
from subconscious.models.linear import WEIGHTS, LinearModel, text_features

MODEL = WEIGHTS / "endings.linear"


class Unavailable(NamedTuple):
    first: date
    # None if it doesn't come back.
    last: date | None


def unavailable(fact: Fact) -> Unavailable:
    """A small model tells whether it is gone after the sentence's date, during it or until it."""
    if (period := fact.period) is None:
        return Unavailable(fact.written.date(), None)
    masked = with_dates_as(fact.quote, fact.written, "DATE" if period.first == period.last else "DAYS")
    chances = _model().probabilities(text_features(masked))
    return {
        "after": Unavailable(period.last + DAY, None),
        "during": Unavailable(period.first, period.last),
        "until": Unavailable(min(fact.written.date(), period.first - DAY), period.first - DAY),
    }[max(chances, key=chances.__getitem__)]


@cache
def _model() -> LinearModel:
    return LinearModel.load(MODEL)
