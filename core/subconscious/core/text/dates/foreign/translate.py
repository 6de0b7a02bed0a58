"""Puts the due date of a sentence in another language into English words, which `due` then resolves."""

import re
import unicodedata
from collections.abc import Callable, Sequence
from datetime import date
from functools import cache
from pathlib import Path
from typing import NamedTuple

from subconscious.core.text.dates.foreign.candidates import PLAIN, TIME, Candidate, finder
from subconscious.models.linear import LinearModel

DATES_PATH = Path(__file__).with_name("readings.linear")
# A reading has to be this likely, since no date is better than a wrong one.
SURE = 0.55
# Most bare numbers and units are no date at all, so these kinds have to be likelier.
SURER = dict.fromkeys(("number", "number word", "unit"), 0.8)
# Parts of one date, such as "el viernes de la próxima semana", have at most this many words between them.
GAP_WORDS = 2
# "Mañana por la tarde a las 5" has more between its day and its time.
TIME_GAP_WORDS = 5
_NAMES_A_DAY = ("date", "day", "weekday", "period")
_NEEDS_A_LEAD = ("number", "number word", "part")


class Translation(NamedTuple):
    start: int
    end: int
    english: str


class _Part(NamedTuple):
    start: int
    end: int
    english: str
    kind: str


def translate_due(sentence: str, language: str, resolve: Callable[[str], date | None]) -> Translation | None:
    """`resolve` gives the date of an English phrase. A sentence with two unrelated days has no due date."""
    composed = unicodedata.normalize("NFC", sentence)
    found = _translate(composed, language, resolve)
    if found and composed != sentence:
        ends = {len(unicodedata.normalize("NFC", sentence[:place])): place for place in range(len(sentence) + 1)}
        return Translation(ends[found.start], ends[found.end], found.english)
    return found


def _translate(sentence: str, language: str, resolve: Callable[[str], date | None]) -> Translation | None:
    candidates = finder(language).candidates(sentence)
    days: list[_Part] = []
    times: list[_Part] = []
    refused: list[Candidate] = []
    for candidate in candidates:
        if days and _dates_weekday(sentence, days[-1], candidate, candidates, resolve):
            days[-1] = _Part(days[-1].start, candidate.end, candidate.readings[PLAIN], "date")
            continue
        chances = _model().probabilities(finder(language).features(sentence, candidate))
        sure = SURER.get(candidate.kind, SURE)
        label = next((label for label in candidate.readings if chances.get(label, 0) >= sure), None)
        if label is None:
            refused += [candidate] if candidate.kind in _NAMES_A_DAY else []
            continue
        # "4" and "soir" say nothing without the word before them.
        lead = re.search(r"\w+ $", sentence[: candidate.start]) if candidate.kind in _NEEDS_A_LEAD else None
        start = lead.start() if lead and not (days or times) else candidate.start
        part, parts = _Part(start, candidate.end, candidate.readings[label], candidate.kind), days
        if label == TIME:
            parts = times
        if parts and _gap(sentence, parts[-1], part) <= GAP_WORDS:
            first = parts.pop()
            part = part._replace(start=first.start) if label == TIME else _joined(first, part, resolve)
        parts.append(part)
    # "Freitag letzter Woche" is past.
    past = [each for each in refused if not each.readings and each.kind == "period"]
    days = [day for day in days if not any(_gap(sentence, day, each) <= GAP_WORDS for each in past)]
    dates = {resolve(day.english) for day in days}
    if len(dates - {None}) > 1 or dates == {None}:
        return None
    day = next((day for day in days if resolve(day.english)), None)
    if day:
        times = [time for time in times if _gap(sentence, day, time) <= TIME_GAP_WORDS and "hour" not in day.english]
    elif any(_gap(sentence, time, each) <= TIME_GAP_WORDS for time in times for each in refused):
        # The time belongs to a day that is not due, as in "jeden Montag um 9".
        return None
    if len(times) != 1:
        return Translation(*day[:3]) if day else None
    time = times[0]
    halves = [each.half for each in candidates if each.half and _sets_half(sentence, each, day, time)]
    english = f"{day.english if day else ''} at {_with_half(time.english, halves)}".strip()
    return Translation(min(time.start, (day or time).start), max(time.end, (day or time).end), english)


def _gap(sentence: str, one: _Part | Candidate, other: _Part | Candidate) -> int:
    return len(re.findall(r"\w+", sentence[min(one.end, other.end) : max(one.start, other.start)]))


def _dates_weekday(
    sentence: str, day: _Part, later: Candidate, candidates: Sequence[Candidate], resolve: Callable[[str], date | None]
) -> bool:
    """Whether a date goes on a weekday's name after a time, as in "el viernes por la mañana, 20 de marzo"."""
    if (day.kind, later.kind) != ("weekday", "date") or _gap(sentence, day, later) > TIME_GAP_WORDS:
        return False
    timed = any((each.half or TIME in each.readings) and day.start <= each.start < later.start for each in candidates)
    named, dated = resolve(day.english), resolve(later.readings[PLAIN])
    return bool(timed and named and dated and named.weekday() == dated.weekday())


def _joined(first: _Part, second: _Part, resolve: Callable[[str], date | None]) -> _Part:
    """Join two neighbours: a weekday with its week or date, a day with its month, or else the ends of a range."""
    weekday, other = (first, second) if first.kind == "weekday" else (second, first)
    if weekday.kind == "weekday" and re.search(r"\bweeks?$", other.english):
        english = f"{weekday.english} {other.english.removeprefix('the end of ')}"
    elif weekday.kind == "weekday" and other.kind in ("date", "figures", "number"):
        english = f"{weekday.english.split()[-1]} {other.english}"
    elif first.kind == "number" and second.english.endswith(" month"):
        english = f"{first.english} of {' '.join(second.english.split()[-2:])}"
    elif first.kind == "number" and second.kind == "date":
        english = second.english
    else:
        english = max(first.english, second.english, key=lambda each: (resolve(each) or date.min).toordinal())
    return _Part(first.start, second.end, english, "date")


def _sets_half(sentence: str, named: Candidate, day: _Part | None, time: _Part) -> bool:
    is_tomorrow = named.kind == "morrow" and day and day.start == named.start and day.english != "today"
    return not is_tomorrow and _gap(sentence, named, time) <= GAP_WORDS


def _with_half(time: str, halves: Sequence[str]) -> str:
    hour, _, minute = time.partition(":")
    if not halves or int(hour) >= 12:
        return time
    return f"{int(hour) + 12 * ('pm' in halves):02}:{minute}"


@cache
def _model() -> LinearModel:
    return LinearModel.load(DATES_PATH)
