"""Reads the day, hour or stretch of days that a fact is about, and compares two of them. Facts and clashes use it."""

import re
from datetime import date, datetime, time, timedelta
from typing import Literal, NamedTuple

from subconscious.core.base.clock import DateOrder
from subconscious.core.text.calendar_words import MONTH, WEEKDAY
from subconscious.core.text.dates.clock import find_clocks
from subconscious.core.text.dates.due import DateFigure, Due, dates_in, find_due, is_ahead, prepare
from subconscious.core.text.dates.phrases import find_phrases
from subconscious.core.text.dates.spans import DAY, day_of, find_absences, find_meeting
from subconscious.core.text.dates.spelling import respelled

# People round the hour when they speak of it.
SAME_HOUR = timedelta(minutes=15)
# A period that is given by its end alone, as "in two weeks" or "by the end of March" is, may start this much earlier.
_VAGUE_DAYS = timedelta(days=4)
_SURELY_AHEAD = 150
_ONE_DAY = re.compile(
    rf"\b(?:{WEEKDAY}|to(?:day|night|morrow))\b|\d(?:st|nd|rd|th\b|[/.-]\d)|{MONTH}\.? \d\d?\b|\b\d\d? {MONTH}"
)
_WHOLE_MONTH = re.compile(rf"(?:\w+ )?(?:{MONTH}|month)(?: \d{{4}})?")

# What the words leave to the reader: the month of "the 10th", or the week of "Thursday".
Unsaid = Literal["", "month", "week"]


class Period(NamedTuple):
    first: date
    last: date
    # With its offset, if an hour was given.
    at: datetime | None = None
    unsaid: Unsaid = ""


def find_period(
    sentence: str, written: datetime, order: DateOrder | None = None, day: date | None = None
) -> Period | None:
    """Return the time ahead that the sentence is about. `day` is used for an hour that has no day."""
    ahead = (each for each in dates_in(sentence, written, order) if _is_to_come(each, written))
    due = find_due(sentence, written, order) or max(ahead, key=lambda each: each.value.toordinal(), default=None)
    meeting = find_meeting(sentence, written, order, day)
    if meeting and not (meeting.has_day or day):
        meeting = None
    if meeting and isinstance(meeting.start, datetime):
        return Period(meeting.start.date(), meeting.start.date(), meeting.start, _unsaid(sentence))
    stretches = [each for each in find_absences(sentence, written, order) if each.has_start]
    named = day_of(due.value) if due else day_of(meeting.start) if meeting else None
    is_one_day = meeting is not None and meeting.start == named == meeting.end - DAY
    for each in () if is_one_day else stretches:
        first, last = day_of(each.start), day_of(each.end) - DAY
        if first < last and (named is None or first <= named <= last):
            return Period(first, last)
    if due is None:
        return Period(named, named, None, _unsaid(sentence)) if named else None
    return _of_due(due, written)


def find_hours(sentence: str, day: datetime) -> list[datetime]:
    """Return each hour that the sentence gives, on that day."""
    context, _ = prepare(sentence, day, None)
    hours = (each.on(day.date(), day, context.text) for each in find_clocks(context) if each.at)
    return [each for each in hours if isinstance(each, datetime)]


def with_dates_as(sentence: str, written: datetime, word: str) -> str:
    context, _ = prepare(sentence, written, "mdy")
    text = context.typed
    for phrase in reversed(find_phrases(context)):
        text = f"{text[: phrase.start]}{word}{text[phrase.end :]}"
    return text


def are_same_time(first: Period, second: Period) -> bool:
    """Whether the two can be one time, as "the 10th" and "10 March" can, or "next week" and a day in it."""
    unsaid = {first.unsaid, second.unsaid}
    same_day = (
        (first.first <= second.last and second.first <= first.last)
        or ("month" in unsaid and first.last.day == second.last.day)
        or ("week" in unsaid and first.last.weekday() == second.last.weekday())
    )
    if not (first.at and second.at):
        return same_day
    # Writers in two zones may both mean the hour at the place.
    same_clock = abs(_clock(first.at) - _clock(second.at)) <= SAME_HOUR
    return abs(first.at - second.at) <= SAME_HOUR or (same_day and same_clock)


def _is_to_come(figure: DateFigure, written: datetime) -> bool:
    """The role of a day gone by is trusted only where the words leave room for it, as a weekday's name does."""
    days = figure.value.toordinal() - written.toordinal()
    is_plain = _unsaid(figure.phrase) == "" and any(map(str.isdigit, figure.phrase)) and 0 < days < _SURELY_AHEAD
    return is_ahead(figure.value, written) and not figure.roles.among("former", "not", *([] if is_plain else ["past"]))


def _of_due(due: Due, written: datetime) -> Period | None:
    """A due date is the last day of whatever its words cover."""
    day, words = day_of(due.value), respelled(due.phrase)[0].lower()
    if _ONE_DAY.search(words):
        return Period(day, day, due.value if isinstance(due.value, datetime) else None, _unsaid(words))
    if isinstance(due.value, datetime):
        # An hour alone may be on any day.
        return None
    first = day.replace(day=1) if _WHOLE_MONTH.fullmatch(words) else day - _VAGUE_DAYS
    return Period(max(first, min(written.date(), day)), day)


def _unsaid(words: str) -> Unsaid:
    if re.search(rf"\b{MONTH}\b|\d[/.-]\d", words, re.IGNORECASE):
        return ""
    if re.search(r"\d(?:st|nd|rd|th)\b", words):
        return "month"
    return "week" if re.search(rf"\b{WEEKDAY}\b", words, re.IGNORECASE) else ""


def _clock(moment: datetime) -> timedelta:
    return moment - datetime.combine(moment.date(), time(), moment.tzinfo)
