"""Runs three small models that read what only a clash needs of a text. `training.clashes` fits them."""

import re
from datetime import date
from functools import cache
from pathlib import Path
from typing import NamedTuple

from subconscious.core.domain.facts.fact import Fact
from subconscious.core.domain.identity import name_words
from subconscious.core.text.dates.spans import DAY
from subconscious.core.text.dates.stated import Period, with_dates_as
from subconscious.core.text.words import fold, words_of
from subconscious.models.linear import WEIGHTS, LinearModel, text_features

# A calendar's entry or a sentence must be this likely to be an absence.
CLEAR_ABSENCE = 0.7
CLEAR_LEAVING = 0.6

_EMPHASIS = 3
_MASKS = re.compile(r"NAME|DATE|DAYS")


class Unavailable(NamedTuple):
    first: date
    # None if it doesn't come back.
    last: date | None
    # That the sentence means this.
    chance: float

    def covers(self, plan: Period) -> bool:
        return self.first <= plan.last and plan.first <= (self.last or date.max)


def unavailable(ending: Fact) -> Unavailable:
    """Return when a thing can't be had: after the sentence's date, during it or until it."""
    if (period := ending.period) is None:
        return Unavailable(ending.written.date(), None, 0.5)
    chances = _chances("endings", _dated(ending))
    readings = [
        Unavailable(period.last + DAY, None, chances["after"]),
        Unavailable(period.first, period.last, chances["during"]),
        Unavailable(ending.written.date(), period.first - DAY, chances["until"]),
    ]
    return max(readings, key=lambda each: each.chance)


def chance_needed(plan: Fact, name: str) -> float:
    """How likely a plan is to need the person whom it names, who may only be spoken of or stood in for."""
    return _chances("roles", with_dates_as(_masked(plan.quote, name), plan.written, "DATE"))["needed"]


def is_absence(title: str, name: str) -> bool:
    """Whether an all-day entry of a calendar says that someone is away. `name` is the one that it holds, if any."""
    return _chances("entries", _masked(title, name))["away"] >= CLEAR_ABSENCE


def states_absence(fact: Fact) -> bool:
    return _chances("entries", _dated(fact))["away"] >= CLEAR_ABSENCE


def states_leaving(fact: Fact) -> bool:
    """Whether it gives someone's last day."""
    return _chances("entries", _dated(fact))["leaves"] >= CLEAR_LEAVING


def features(text: str) -> list[str]:
    """The few words that lead up to a name or a date, or follow it, say the most. They are given more weight."""
    beside = []
    for mask in _MASKS.finditer(text):
        before, after = words_of(text[: mask.start()]), words_of(text[mask.end() :])
        beside += [f"{before[-count:]} {mask[0]}" for count in (1, 2, 3)] + [f"{before[-2:-1]} _ {mask[0]}"]
        beside += [f"{mask[0]} {after[:count]}" for count in (1, 2)]
    return [*text_features(text), *(f"{copy} {each}" for each in beside for copy in range(_EMPHASIS))]


def weights_of(model: str) -> Path:
    return WEIGHTS / f"clash_{model}.linear"


def _dated(fact: Fact) -> str:
    is_one_day = fact.period is None or fact.period.first == fact.period.last
    return with_dates_as(fact.quote, fact.written, "DATE" if is_one_day else "DAYS")


def _masked(text: str, name: str) -> str:
    """The text may give all of the name, or only its first word."""
    words = list(map(re.escape, name_words(name)))
    pattern = rf"\b{words[0]}(?: (?:{'|'.join(words)}))*\b" if words else "(?!)"
    return re.sub(pattern, "NAME", fold(text))


def _chances(model: str, text: str) -> dict[str, float]:
    return _load(model).probabilities(features(text))


@cache
def _load(model: str) -> LinearModel:
    return LinearModel.load(weights_of(model))
