"""Runs the small models that read what only a clash needs of a text. `training.clashes` fits them."""

import re
from datetime import date, datetime
from functools import cache
from itertools import groupby
from pathlib import Path
from typing import NamedTuple

from subconscious.core.domain.facts.fact import Fact
from subconscious.core.domain.identity import name_words
from subconscious.core.rumination.lines import Line
from subconscious.core.rumination.themes import topic_words
from subconscious.core.text.calendar_words import MONTHS, SHORT_MONTHS, SHORT_WEEKDAYS, WEEKDAYS
from subconscious.core.text.dates.spans import DAY
from subconscious.core.text.dates.stated import Period, with_dates_as
from subconscious.core.text.sentences import sentence_spans
from subconscious.core.text.words import STOP_WORDS, fold, stem, words_of
from subconscious.models.linear import WEIGHTS, LinearModel, text_features
from subconscious.models.prompts import rarity
from subconscious.models.reader.event_words import token_features, tokens_in
from subconscious.models.reader.schema import Statement

# How likely a reading must be for a clash to rest on it: with other evidence, by itself, and against the reader's.
HINTED, CLEAR, VERY_CLEAR = 0.25, 0.6, 0.75
# A word of this rarity, from 0 to 1, or less says nothing of what a text is about.
EVERYDAY = 0.35
# A sentence that ties two others has words of this weight in common with one, and no more characters than this.
LEAST_TIE, LONGEST_TIE = 0.35, 160

_UNTELLING = {*STOP_WORDS, *MONTHS, *SHORT_MONTHS, *WEEKDAYS, *SHORT_WEEKDAYS}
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


def chance_needed(plan: Line, name: str) -> float:
    """How likely a plan is to need the person whom it names, who may only be spoken of or stood in for."""
    return _chances("roles", with_dates_as(_masked(plan.text, name), plan.when, "DATE"))["needed"]


def is_absence(title: str, name: str) -> bool:
    """Whether an all-day entry of a calendar says that someone is away. `name` is the one that it holds, if any."""
    return _chances("entries", _masked(title, name))["away"] >= CLEAR


def states_absence(fact: Fact, least: float = CLEAR) -> bool:
    return _chances("entries", _dated(fact))["away"] >= least


def states_leaving(fact: Fact) -> bool:
    """Whether it gives someone's last day."""
    return _chances("entries", _dated(fact))["leaves"] >= CLEAR


def begins_absence(fact: Fact, least: float = CLEAR) -> bool:
    """Whether it gives only the first day of a long absence, such as parental leave."""
    return _chances("entries", _dated(fact))["begins"] >= least


def is_still_working(line: Line) -> bool:
    """Whether its writer will only be working somewhere else."""
    return _chances("entries", with_dates_as(line.text, line.when, "DAYS"))["remote"] >= VERY_CLEAR


def states_booking(fact: Fact) -> bool:
    """Whether its reader is expected at that time, and not merely invited or informed."""
    return _chances("bookings", _dated(fact))["booked"] >= CLEAR


def leg_of(fact: Fact) -> str:
    """Whether a booking's line gives the day on which its reader "arrives" somewhere or "returns", if either."""
    chances = _chances("bookings", _dated(fact))
    return next((leg for leg in ("arrives", "returns") if chances[leg] >= CLEAR), "")


def people_in(text: str, written: datetime) -> set[str]:
    """Return the first word of each person's name in a text."""
    tokens = tokens_in(with_dates_as(text, written, "DATE"))
    are_names = [_load("names").probabilities(each)["name"] >= CLEAR for each in token_features(tokens)]
    return {token[0] for place, token in enumerate(tokens) if are_names[place] and not (place and are_names[place - 1])}


def weighed_words(text: str) -> dict[str, float]:
    """Give the stem of each telling word a weight of up to 1, by how rare it is in everyday mail and chat."""
    words = (word for word in words_of(text) if word[0].isalpha() and len(word) > 2 and word not in _UNTELLING)
    weights = {stem(word): (rarity(word.removesuffix("'s")) - EVERYDAY) / (1 - EVERYDAY) for word in words}
    return {word: weight for word, weight in weights.items() if weight > 0}


def with_tie(sentence: str, around: str, other: str) -> str:
    """Join a sentence with the one around it, if any, that best ties it to another: "Bring a valid passport"."""
    missing = weighed_words(other).keys() - weighed_words(sentence).keys()
    ties = {
        text: sum(weight for word, weight in weighed_words(text).items() if word in missing)
        for text in (around[start:end] for start, end in sentence_spans(around))
        if len(text) <= LONGEST_TIE
    }
    best = max(ties, key=ties.__getitem__, default="")
    return " ".join(sorted([sentence, best], key=around.find)) if ties.get(best, 0) >= LEAST_TIE else sentence


def chance_by_wording(first: Statement, second: Statement, *kinds: str) -> float:
    """A second opinion on whether two facts are related, from where the words that they share stand."""
    return _load("pairs").probabilities(pair_features(first, second, *kinds))["related"]


def pair_features(earlier: Statement, later: Statement, *kinds: str) -> list[str]:
    """Shared words are masked, so "removed the logo from THING" is learned apart from "removed THING"."""
    sort = "keeps" if kinds[0] == "keeps" else "ends" if "ends" in kinds else "other"
    both = earlier, later
    shared = topic_words(f"{earlier.subject}. {earlier.text}") & topic_words(f"{later.subject}. {later.text}")
    things = [topic_words(each.thing) for each in both]

    def masked(word: str) -> str:
        if stem(word) in shared:
            return "THING" if stem(word) in things[0] | things[1] else "SHARED"
        return "0" if word[0].isdigit() else stem(word)

    found = []
    for side, each, thing in zip("ab", both, things, strict=True):
        words = ["^", *(word for word, _ in groupby(map(masked, words_of(each.text)))), "$"]
        runs = (" ".join(words[start : start + size]) for size in (1, 2, 3) for start in range(len(words) - size + 1))
        found += [f"{side} {run}" for run in runs if run.count(" ") < 2 or "THING" in run]
        found += [f"only {word}" for word in thing - shared]
        sizes = f"{side} {min(len(thing & shared), 2)} of {min(len(thing), 3)}", f"{min(len(shared), 3)} shared"
        found += [f"{copy} {size}" for size in sizes for copy in range(_EMPHASIS)]
    return [f"{sort} {each}" for each in found]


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
