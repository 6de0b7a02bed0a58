"""Gathers what recurs into series, although its wording varies."""

from collections import Counter, defaultdict
from collections.abc import Hashable, Iterable
from dataclasses import dataclass, field
from datetime import date
from typing import Generic, TypeVar

T = TypeVar("T")

# Twice the shared words over all words.
MIN_LIKENESS = 0.5
# Two wordings that turn up on the same days are two things, however alike.
MAX_SHARED_DAYS = 0.2
# A wording is compared with no more series than this for each of its words.
MAX_COMPARED = 25


@dataclass(frozen=True)
class Shape:
    channel: str
    words: frozenset[str]
    # Only shapes of one sort are joined. None goes with any.
    sort: Hashable | None
    # Tells apart equal words, as in two columns or under two headings.
    setting: Hashable = None


@dataclass
class Series(Generic[T]):
    # That of its commonest wording.
    shape: Shape
    # The last of each day.
    by_day: dict[date, T]
    word_days: Counter[str] = field(default_factory=Counter)

    @property
    def members(self) -> list[T]:
        return [self.by_day[day] for day in sorted(self.by_day)]

    @property
    def core(self) -> frozenset[str]:
        """The words that most of its members have."""
        return frozenset(word for word, days in self.word_days.items() if 2 * days > len(self.by_day))


def gather(entries: Iterable[tuple[Shape, date, T]], min_days: int) -> list[Series[T]]:
    """`entries` come oldest first."""
    wordings: dict[Shape, dict[date, T]] = defaultdict(dict)
    for shape, day, entry in entries:
        if shape.words:
            wordings[shape][day] = entry
    found: list[Series[T]] = []
    by_word: dict[tuple[str, str], list[Series[T]]] = defaultdict(list)
    for shape, days in sorted(wordings.items(), key=lambda pair: (pair[0].sort is None, -len(pair[1]))):
        near = {id(each): each for word in sorted(shape.words) for each in by_word[shape.channel, word]}
        likeness, series = max(
            ((_likeness(shape, days.keys(), each), each) for each in near.values()),
            key=lambda pair: pair[0],
            default=(0, None),
        )
        if series is None or likeness < MIN_LIKENESS:
            series = Series(shape, {})
            found.append(series)
            for word in shape.words:
                if len(by_word[shape.channel, word]) < MAX_COMPARED:
                    by_word[shape.channel, word].append(series)
        series.by_day = days | series.by_day
        series.word_days.update(dict.fromkeys(shape.words, len(days)))
    return [series for series in found if len(series.by_day) >= min_days]


def _likeness(shape: Shape, days: Iterable[date], series: Series[T]) -> float:
    if shape.sort is not None and shape.sort != series.shape.sort:
        return 0
    taken = [day in series.by_day for day in days]
    if sum(taken) > MAX_SHARED_DAYS * len(taken):
        return 0
    likeness = max(
        2 * len(shape.words & words) / (len(shape.words) + len(words)) for words in (series.shape.words, series.core)
    )
    # Of two that are equally alike, the one in the same setting.
    return likeness + 0.01 * (shape.setting == series.shape.setting)
