"""Works out the days on which something that ends can't be had, for `conflicts`."""

from datetime import date
from functools import cache
from typing import NamedTuple

from subconscious.core.domain.facts.fact import Fact
from subconscious.core.text.dates.spans import DAY
from subconscious.core.text.dates.stated import Period, with_dates_as
from subconscious.models.linear import WEIGHTS, LinearModel, text_features

MODEL = WEIGHTS / "endings.linear"


class Unavailable(NamedTuple):
    first: date
    # None if it doesn't come back.
    last: date | None
    # That the sentence means this.
    chance: float


def unavailable(ending: Fact, plan: Period) -> Unavailable | None:
    """Return when a thing can't be had, if the plan probably falls then.

    A small model tells whether it is gone after the sentence's date, during it or until it.
    """
    if (period := ending.period) is None:
        return Unavailable(ending.written.date(), None, 0.5)
    masked = with_dates_as(ending.quote, ending.written, "DATE" if period.first == period.last else "DAYS")
    chances = _model().probabilities(text_features(masked))
    readings = [
        Unavailable(period.last + DAY, None, chances["after"]),
        Unavailable(period.first, period.last, chances["during"]),
        Unavailable(ending.written.date(), period.first - DAY, chances["until"]),
    ]
    likeliest = max(readings, key=lambda each: each.chance)
    return likeliest if likeliest.first <= plan.last and plan.first <= (likeliest.last or date.max) else None


@cache
def _model() -> LinearModel:
    return LinearModel.load(MODEL)
