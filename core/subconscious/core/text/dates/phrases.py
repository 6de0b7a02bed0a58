"""Finds every date phrase in a sentence and joins days with their times. `due` chooses among the results."""

import re
from dataclasses import dataclass, replace
from datetime import date, datetime, timedelta
from functools import lru_cache

from subconscious.core.text.calendar_words import WEEKDAY
from subconscious.core.text.dates.arithmetic import FRIDAY, coming, in_week
from subconscious.core.text.dates.clock import Clock, find_clocks, with_zone_at
from subconscious.core.text.dates.days import DAY_RULES
from subconscious.core.text.dates.periods import PERIOD_RULES, shifted
from subconscious.core.text.dates.rule import Match, Resolver
from subconscious.core.text.dates.vocabulary import SPAN, Context

_JOINS = re.compile(r"[ ,(]*(?:(?:at|by|on|before|around|about|no later than|until|@|-|–) ?)?")
# From a day to the end of a span of hours, as in "Thursday 2-4pm".
_HOURS_FROM = re.compile(r",? (?:(?:from|between) )?\d\d?(?::\d\d)?(?: ?[ap]m)?(?: ?[-–] ?| to | and )")
_OFFSET = re.compile(
    rf"\b(?:{SPAN} (?P<way>from|after|before|prior to|ahead of)|a (?P<whole>week|fortnight)(?: on)?) $"
)
_WEEK_OF = re.compile(r"\b(?:(?:the )?end of )?(?:the )?(?:week (?:of|commencing|beginning|starting)|wc)(?: on)? $")
_RESTATES = re.compile(r" ?(?:[,(–—]|--?)? ?(?:on )?")
# What stands before and after a time that is in the middle of a day's name: "Friday, the morning of 20 March".
_INTO_TIME = re.compile(rf"\.?(?:{_JOINS.pattern}(?:the )?|{_HOURS_FROM.pattern})")
_OUT_OF_TIME = re.compile(r"\)?[ ,(–—-]*(?:on |of )?")
# In "8am on the 3 o'clock train" only one time belongs to the day; two allows "morning at 9".
MAX_CLOCKS = 2
# The rest of a day's name, with the words that show it to be one, is no longer than this.
MAX_NAME_CHARACTERS = 80


@dataclass(frozen=True)
class Phrase:
    start: int
    end: int
    value: date
    # False for a time or part of the day that was given no day, and so was taken as the next one.
    names_day: bool = True
    # The time that was given no day, or that stands in the middle of the day's name.
    clock: Clock | None = None


def find_phrases(context: Context) -> list[Phrase]:
    days = _days(context)
    clocks = sorted(
        (c for c in find_clocks(context) if not any(c.start < d.end and d.start < c.end for d in days)),
        key=lambda clock: clock.start,
    )
    days = _joined_across_times(days, clocks, context)
    phrases = [_with_offset(_with_time(day, clocks, context), context) for day in days]
    phrases += filter(None, (_time_without_day(clock, context) for clock in clocks))
    return sorted(phrases, key=lambda phrase: phrase.start)


@lru_cache(maxsize=64)  # a sentence is asked in turn for its due date, its meeting and its absences
def _day_matches(text: str) -> tuple[tuple[Match, Resolver], ...]:
    rules = (*DAY_RULES, *PERIOD_RULES)
    return tuple((match, resolve) for pattern, resolve in rules for match in pattern.finditer(text))


def _days(context: Context) -> list[Phrase]:
    """Find the phrases that name a day. Where matches overlap, the longest wins."""
    found = [
        Phrase(match.start(), match.end(), value)
        for match, resolve in _day_matches(context.text)
        if (value := resolve(match, context))
    ]
    kept: list[Phrase] = []
    for phrase in sorted(found, key=lambda p: p.start - p.end):
        if not any(phrase.start < other.end and other.start < phrase.end for other in kept):
            kept.append(phrase)
    days: list[Phrase] = []
    for phrase in sorted(kept, key=lambda p: p.start):
        if days and _restates(days[-1], phrase, context):
            first = days.pop()
            exact = first if re.search(r"\d", context.text[first.start : first.end]) else phrase
            phrase = Phrase(first.start, phrase.end, exact.value)
        elif days and (way := _relative_direction(days[-1], phrase, context)):
            first, step = days.pop(), timedelta(days=1 if way == "after" else -7)
            phrase = Phrase(first.start, phrase.end, coming(phrase.value + step, first.value.weekday()))
        elif days and re.match(
            rf"{WEEKDAY},? (?:in \w+ weeks?|\w+ weeks? from now)", context.text[days[-1].start : phrase.end]
        ):
            first = days.pop()
            phrase = Phrase(first.start, phrase.end, in_week(phrase.value, first.value.weekday()))
        days.append(phrase)
    return days


def _joined_across_times(days: list[Phrase], clocks: list[Clock], context: Context) -> list[Phrase]:
    """Make one day of "Friday morning, March 20". The times within it are taken out of `clocks`."""
    joined: list[Phrase] = []
    for day in days:
        if not joined or day.start >= joined[-1].end:
            joined.append(whole := _across_times(day, clocks, context) or day)
            clocks[:] = [clock for clock in clocks if clock.end <= whole.start or whole.end <= clock.start]
    return joined


def _across_times(day: Phrase, clocks: list[Clock], context: Context) -> Phrase | None:
    """Read the words again without the times that follow the day, and see whether its name goes on."""
    if not (inner := _times_after(day.end, clocks, context)):
        return None
    gap = _OUT_OF_TIME.match(context.text, inner[-1].end)
    resume = gap.end() if gap else inner[-1].end
    text, typed = (
        f"{each[day.start : day.end]} {each[resume : resume + MAX_NAME_CHARACTERS]}"
        for each in (context.text, context.typed)
    )
    whole = next(iter(_days(replace(context, text=text, typed=typed))), None)
    rest = text[day.end - day.start + 1 : whole.end] if whole and whole.start == 0 else ""
    # A bare number is another hour, as in "Friday at 9, 10 or 11".
    if whole is None or not rest or rest.isdigit():
        return None
    end = resume + len(rest)
    exact = next((clock for clock in reversed(inner) if clock.at), None)
    # "Monday at 3, next Monday at 4" has two days.
    if exact and any(clock.at for clock in _times_after(end, clocks, context)):
        return None
    return Phrase(day.start, end, whole.value, clock=exact)


def _times_after(position: int, clocks: list[Clock], context: Context) -> list[Clock]:
    found = []
    for clock in clocks:
        if clock.start >= position and _INTO_TIME.fullmatch(context.text, position, clock.start):
            found.append(clock)
            position = clock.end
    return found[:MAX_CLOCKS]


def _relative_direction(first: Phrase, second: Phrase, context: Context) -> str | None:
    """Return "before" or "after" if the two phrases are joined as in "the Friday before Christmas"."""
    found = re.fullmatch(rf"{WEEKDAY} (before|after) ", context.text[first.start : second.start])
    return found[1] if found and context.before(first.start).endswith("the ") else None


def _restates(first: Phrase, second: Phrase, context: Context) -> bool:
    """Whether two phrases name the same day, as in "tomorrow, March 3"."""
    if not _RESTATES.fullmatch(context.text, first.end, second.start):
        return False
    if context.text.endswith(" week", 0, first.end) and in_week(second.value, FRIDAY) == first.value:
        return True
    if re.fullmatch(WEEKDAY, context.text[second.start : second.end]) and first.value > second.value:
        return first.value.weekday() == second.value.weekday()
    return abs(first.value.toordinal() - second.value.toordinal()) in (0, 7)


def _with_time(day: Phrase, clocks: list[Clock], context: Context) -> Phrase:
    """Extend a day over the times beside it, which are taken out of `clocks`."""
    if isinstance(day.value, datetime):
        return day
    start, end, exact = day.start, day.end, day.clock
    hours = _HOURS_FROM.match(context.text, end)
    if hours and any(clock.start == hours.end() for clock in clocks):
        clocks[:] = [clock for clock in clocks if not end <= clock.start < hours.end()]
        end = hours.end()
    for _ in range(MAX_CLOCKS):
        beside = (
            clock
            for clock in clocks
            if (clock.start >= end and _JOINS.fullmatch(context.text, end, clock.start))
            or (clock.end <= start and _JOINS.fullmatch(context.text, clock.end, start))
        )
        if (clock := next(beside, None)) is None:
            break
        clocks.remove(clock)
        start, end = min(start, clock.start), max(end, clock.end)
        exact = exact or (clock if clock.at else None)
    if exact:
        exact, end = with_zone_at(exact, context.text, end)
    value = exact.on(day.value, context.written, context.text[start:end]) if exact else day.value
    return Phrase(start, end, value)


def _with_offset(phrase: Phrase, context: Context) -> Phrase:
    """Apply "two days before", "a week from" or "the week of" to the day that follows it."""
    before = context.before(phrase.start)
    if week := _WEEK_OF.search(before):
        # A week that is named by its Sunday is the one that follows.
        day = date.fromordinal(phrase.value.toordinal() + 1)
        return Phrase(phrase.start - len(week[0]), phrase.end, in_week(day, FRIDAY))
    if not (match := _OFFSET.search(before)):
        return phrase
    start = phrase.start - len(match[0])
    if not match["way"]:
        return Phrase(start, phrase.end, phrase.value + timedelta(weeks=1 if match["whole"] == "week" else 2))
    return Phrase(start, phrase.end, shifted(phrase.value, match, 1 if match["way"] in ("from", "after") else -1))


def _time_without_day(clock: Clock, context: Context) -> Phrase | None:
    if clock.at is None:
        if clock.days_ahead is None:
            return None
        return Phrase(clock.start, clock.end, context.today + timedelta(days=clock.days_ahead), False)
    words = context.text[clock.start : clock.end + len(" in the afternoon")]
    value = clock.on(context.today, context.written, words)
    if value < context.written:
        value = clock.on(context.today + timedelta(days=1), context.written, words)
    return Phrase(clock.start, clock.end, value, False, clock)
