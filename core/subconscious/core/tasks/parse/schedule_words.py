"""Parses a schedule from plain words or cron, and describes it. `timing` and `proposal` call it."""

import re
from calendar import monthrange
from dataclasses import dataclass, field
from datetime import UTC, datetime, time

from cronsim import CronSim, CronSimError

from subconscious.core.base.errors import UserError
from subconscious.core.domain.schedule import Schedule
from subconscious.core.tasks.parse.phrases import GAP, Phrases
from subconscious.core.tasks.parse.wording import LIKELY, chance_of
from subconscious.core.text.calendar_words import (
    HOUR_WORD,
    MONTH,
    MONTHS,
    NUMBERS,
    ORDINALS,
    WEEKDAY,
    WEEKDAYS,
    month_number,
    weekday_number,
)

USUAL_HOUR = 8
# Runs that come several times a day are spread over this many hours.
WAKING_HOURS = 10
DAY_MINUTES = 24 * 60
SHORTEST_MINUTES = 5
LEAP_YEAR = 2000
# Keeps "every other day" from slipping into the next day when the clocks change.
CLOCK_CHANGE_MINUTES = 120

# Sunday first, as cron counts them.
_DAYS = [name.title() for name in (WEEKDAYS[-1], *WEEKDAYS[:-1])]
_WORKDAYS, _WEEKEND = {1, 2, 3, 4, 5}, {0, 6}
_HOURS = {"morning": 8, "lunchtime": 12, "noon": 12, "midday": 12, "afternoon": 15, "evening": 18, "night": 21}
_HOURS |= {"midnight": 0, "end of day": 17, "end of the day": 17, "eod": 17}
_NUMBERS = NUMBERS | {"other": 2, "second": 2, "once": 1, "twice": 2}
_ORDINALS = (*ORDINALS[:4], "last")
_UNITS = {"m": 1, "h": 60, "d": DAY_MINUTES, "w": 7 * DAY_MINUTES, "f": 14 * DAY_MINUTES}
_ADVERBS = {
    "hourly": 60,
    "daily": DAY_MINUTES,
    "nightly": DAY_MINUTES,
    "weekly": _UNITS["w"],
    "fortnightly": _UNITS["f"],
}
_CRON_NAMES = {"@hourly": "0 * * * *", "@daily": "0 0 * * *", "@weekly": "0 0 * * 0", "@monthly": "0 0 1 * *"}

EVERY = r"\b(?:every|each)"
NUMBER = rf"\d{{1,4}}|{'|'.join(_NUMBERS)}"
DAY = rf"{WEEKDAY}(?:(?<=day)s)?\b"
WORKDAY = r"(?:week ?day|work(?:ing)? ?day|business day|weekend)"
DAY_LIST = rf"{DAY}(?: ?(?:,? and|,|&|/|-|–|to|through|thru) ?{DAY})*"
NTH = r"\d{1,2}(?:st|nd|rd|th)"
_MONTH_DAY = rf"(?:{NTH}|\d{{1,2}}(?![:.]\d| ?[ap]m)|first|start|last|end)\b(?: day)?"
_MONTH_DAYS = rf"{_MONTH_DAY}(?:(?:,? and|,| &) (?:on )?(?:the )?{_MONTH_DAY})*"
PART = "morning|lunchtime|afternoon|evening|night"
_PARTS = rf"(?:{PART})s?(?: and (?:{PART})s?)?"
_CLOCK = rf"(?:\d{{1,2}}(?:[:.h]\d\d|[0-5]\d)?|{HOUR_WORD})(?: ?[ap]\.?m\b\.?| o'?clock)?(?![\w%])"
_TIME = rf"(?:{_CLOCK}|noon|midday|midnight|lunchtime|(?:the )?end of (?:the )?day|eod)"
_TIMES = rf"{_TIME}(?:(?:,? and|,| &) (?:at )?{_TIME})*"
_CRON = r"(?:[\d*][\d*,/-]* ){2}[\d*L][\d*,/LW-]* [\w*][\w*,/-]* [\w*][\w*,/#-]*"
_PRODUCT = r"summar|digest|recap|brief|overview|round-?up|list|report|update|remind|check|review|rundown"
_AFTER_PRODUCT = "|".join(f"(?<={word})" for word in ("summary", "digest", "recap", "briefing", "overview", "report"))
HAS_TOPIC = r"\b(?:when|whenever|if|mention\w*|about)\b"


@dataclass
class _Parts:
    minutes: int = 0
    days: set[int] = field(default_factory=set)
    times: list[time] = field(default_factory=list)
    parts_of_day: list[str] = field(default_factory=list)
    times_a_day: int = 1
    # The day-of-month and day-of-week fields of a monthly run, and their words.
    monthly: tuple[str, str, str] | None = None
    # The month field of such a run, and its words.
    months: tuple[str, str] = ("*", "every month")
    hours: tuple[int, int] | None = None


def take_schedule(phrases: Phrases) -> Schedule:
    """Takes the schedule out of a task's words. Without one, it runs at every tick."""
    if cron := phrases.take(rf"(?:^|\bcron:? )({_CRON})(?!\S*\w)"):
        return _from_cron(cron[1])
    parts = _Parts()
    _take_year(phrases, parts)
    _take_month(phrases, parts)
    _take_interval(phrases, parts)
    _take_days(phrases, parts)
    _take_times(phrases, parts)
    return Schedule() if parts == _Parts() else _build(parts)


def read_schedule(words: str) -> Schedule:
    """Parse text that holds only a schedule, so every word must be understood."""
    words = " ".join(words.split())
    if words.lower() in ("every tick", "each tick", "tick", "always"):
        return Schedule()
    if words.lower() in _CRON_NAMES or ("*" in words or re.fullmatch(r"(?:[\d,/-]+ ){4}\S+", words)):
        return _from_cron(_CRON_NAMES.get(words.lower(), words))
    for attempt in (words, f"every {words}", f"at {words}"):
        phrases = Phrases(attempt)
        schedule = take_schedule(phrases)
        if schedule.timed and not phrases.find(r"\b(?!(?:and|on|at|only)\b)\w"):
            return schedule
    raise UserError(
        f"{words!r} is not a schedule.", 'Write it like "weekdays at 8:30", "every 2 hours" or "0 9 * * 1".'
    )


def usual_time(words: str) -> time:
    """Return the default time for words that name a day or a part of a day, but no hour."""
    part = re.search(PART, words.lower())
    return time(_HOURS[part[0]] if part else USUAL_HOUR)


def _from_cron(cron: str) -> Schedule:
    try:
        valid = len(cron.split()) == 5 and next(CronSim(cron, datetime(2000, 1, 1, tzinfo=UTC)), None)
    except CronSimError:
        valid = False
    if not valid:
        raise UserError(f"{cron!r} is not a cron schedule that ever runs.", 'It has five fields, like "30 8 * * 1-5".')
    return Schedule(cron, (cron,))


def number_of(word: str | None) -> int:
    return 1 if not word else int(word) if word.isdecimal() else _NUMBERS[word.lower()]


def _day_number(name: str) -> int:
    return (weekday_number(name) + 1) % 7


def _take_adverb(phrases: Phrases, adverbs: str) -> str | None:
    for found in re.finditer(rf"\b(?:{adverbs})\b", phrases.rest, re.IGNORECASE):
        # "The weekly report" is a thing that mail can be about, and "a weekly report" one that a task can make.
        if not found.start() or chance_of("rhythm", phrases.rest, found.start()) > LIKELY:
            phrases.cut(*found.span())
            return found[0].lower()
    return None


def _take_year(phrases: Phrases, parts: _Parts) -> None:
    day = r"(\d{1,2})(?:st|nd|rd|th)?\b"
    date = rf"(?:the )?(?:{day} (?:of )?({MONTH}\b)|({MONTH}\b) (?:the )?{day})"
    found = phrases.take(rf"{EVERY} {date}")
    if not found and phrases.find(date) and _take_period(phrases, "year", "yearly|annually"):
        found = phrases.take(rf"\b(?:on )?{date}(?: of(?= {GAP}))?")
    if found:
        month = month_number(found[2] or found[3])
        if int(found[1] or found[4]) > monthrange(LEAP_YEAR, month)[1]:
            raise UserError(f"{MONTHS[month - 1].title()} has no day {found[1] or found[4]}.", "Name another day.")
        parts.monthly, parts.months = (
            _month_days(found[1] or found[4]),
            (str(month), f"{MONTHS[month - 1].title()} every year"),
        )


def _take_period(phrases: Phrases, period: str, adverbs: str) -> bool:
    return bool(phrases.take(rf"(?:{EVERY}|\bonce (?:a|per)) {period}\b") or _take_adverb(phrases, adverbs))


def _take_month(phrases: Phrases, parts: _Parts) -> None:
    if parts.monthly:
        return
    before = phrases.rest
    period = r"(?:of )?(?:every|each|the) (?:month|quarter)\b"
    nth_day = rf"\b(?:on |every )?(?:the )?({'|'.join(_ORDINALS)}) ({DAY})"
    dates = rf"\b(?:on |at )?the ({_MONTH_DAYS})"
    if not (found := phrases.take(rf"{nth_day} {period}") or phrases.take(rf"{dates} {period}")):
        if _take_period(phrases, "(?:month|quarter)", "monthly|quarterly"):
            found = phrases.take(nth_day) or phrases.take(rf"(?=on |at |the \d){dates}")
        elif phrases.find(HAS_TOPIC) or not (found := phrases.take(rf"(?=on the {NTH}(?:,| and| &) ){dates}")):
            return
    if found and found.lastindex == 2:
        nth, day = found[1].lower(), _day_number(found[2])
        parts.monthly = "*", f"{day}L" if nth == "last" else f"{day}#{_ORDINALS.index(nth) + 1}", f"{nth} {_DAYS[day]}"
    else:
        parts.monthly = _month_days(found[1] if found else "1")
    if before.lower().count("quarter") > phrases.rest.lower().count("quarter"):
        parts.months = "3,6,9,12" if parts.monthly[2].startswith("last") else "1,4,7,10", "every quarter"


def _month_days(words: str) -> tuple[str, str, str]:
    days: dict[str, str] = {}
    for word in re.findall(r"\d+|first|start|last|end", words.lower()):
        day = int(word) if word.isdecimal() else 1
        if not 1 <= day <= 31:
            raise UserError(f"No month has a day {day}.", "Name a day from 1 to 31, or the last day.")
        ending = "th" if day in (11, 12, 13) else {1: "st", 2: "nd", 3: "rd"}.get(day % 10, "th")
        days |= {"L": "last day"} if word in ("last", "end") else {str(day): f"{day}{ending}"}
    return ",".join(days), "*", _listed(list(days.values()))


def _take_interval(phrases: Phrases, parts: _Parts) -> None:
    unit = r"(m(?:in(?:ute)?s?)?|h(?:(?:ou)?rs?)?|d(?:ays?)?|w(?:eeks?)?|fortnight)\b(?! ?day)"
    if phrases.take(rf"{EVERY} half(?: an)?[ -]hour\b"):
        parts.minutes = 30
    elif phrases.take(r"\bat the end of (?:each|every) day\b"):
        parts.minutes, parts.times = DAY_MINUTES, [time(_HOURS["eod"])]
    elif found := phrases.take(rf"(?:\bonce )?{EVERY} ?({NUMBER})? ?{unit}"):
        parts.minutes = max(number_of(found[1]) * _UNITS[found[2][0].lower()], SHORTEST_MINUTES)
    elif found := phrases.take(rf"\b(?:(once|twice)|({NUMBER}) times) (?:(?:an?|per) (hour|day|week)|(daily))\b"):
        count, period = max(number_of(found[1] or found[2]), 1), _UNITS[(found[3] or found[4])[0].lower()]
        if period == DAY_MINUTES and count <= 4:
            parts.minutes, parts.times_a_day = period, count
        elif period > DAY_MINUTES:
            parts.minutes = max(7 // count, 1) * DAY_MINUTES
        else:
            parts.minutes = max(period // count, SHORTEST_MINUTES)
    elif adverb := _take_adverb(phrases, "|".join(_ADVERBS)):
        parts.minutes = _ADVERBS[adverb]
        parts.parts_of_day += ["night"] * (adverb == "nightly")
    if 0 < parts.minutes < DAY_MINUTES:
        if found := phrases.take(rf"\b(?:between|from) ({_TIME}) ?(?:and|to|until|-|–) ?({_TIME})"):
            parts.hours = _time(found[1], []).hour, _time(found[2], []).hour
        elif phrases.take(r"\b(?:during|in) (?:work(?:ing)?|office|business) hours\b"):
            parts.hours, parts.days = (9, 17), set(_WORKDAYS)


def _take_days(phrases: Phrases, parts: _Parts) -> None:
    left_out = phrases.take(rf"\b(?:except|but not|excluding)(?: on| at)? ({DAY_LIST}|{WORKDAY}s?)")
    # "On Friday" is one day, unless a week was named.
    lead = rf"(?:{EVERY}(?: (other|second))?|\bon)" if parts.minutes else rf"{EVERY}(?: (other|second))?"
    found = (
        phrases.take(rf"{lead} (?P<days>{DAY_LIST}|{WORKDAY}s?\b)(?: (?P<part>{_PARTS}))?")
        or phrases.take(rf"()\b(?:on |at )?(?P<days>(?=\w+days\b){DAY_LIST}|{WORKDAY}s\b)(?: (?P<part>{_PARTS}))?")
        or phrases.take(rf"()\b(?:on )?(?P<days>{DAY_LIST}|{WORKDAY}) (?P<part>(?:{PART})s)\b")
        or phrases.take(rf"()\b(?:on |from )?(?P<days>{DAY} ?(?:-|–|to|through) ?{DAY})(?P<part>)(?= at\b|,| \d|$)")
        or phrases.take(rf"(){EVERY} (?P<days>)(?P<part>{_PARTS})\b")
    )
    if found:
        parts.days = _days(found["days"]) if found["days"] else set(range(7))
        parts.parts_of_day += re.findall(PART, (found["part"] or "").lower())
        parts.minutes = _UNITS["f"] if found[1] else parts.minutes
    if left_out:
        parts.days = (parts.days or set(range(7))) - _days(left_out[1])
        if not parts.days:
            raise UserError("That schedule leaves no day to run on.", "Name the days that it should run on.")


def _days(words: str) -> set[int]:
    if re.match(WORKDAY, words, re.IGNORECASE):
        return set(_WEEKEND if "end" in words.lower() else _WORKDAYS)
    days: set[int] = set()
    for first, last in re.findall(rf"\b({DAY})(?: ?(?:-|–|to|through|thru) ?({DAY}))?", words, re.IGNORECASE):
        start = _day_number(first)
        days |= {(start + step) % 7 for step in range((_day_number(last or first) - start) % 7 + 1)}
    return days


def _take_times(phrases: Phrases, parts: _Parts) -> None:
    recurs = parts != _Parts()
    # With a condition in the words, a time belongs to the schedule only where it stands beside it.
    beside = rf"(?:^|{GAP},? )"
    lead = beside if phrases.find(HAS_TOPIC) else r"\b"
    found = phrases.take(rf"{lead}(?:at|@|around) ({_TIMES})") or (
        phrases.take(rf"{beside}({_TIMES})(?:(?=,| ?{GAP}|\.?$)|(?<=[:.]\d\d)|(?<=m))")
        or phrases.take(rf"\bat ({_TIMES})[ {GAP}.]*$")
        or phrases.take(rf"(?:{_AFTER_PRODUCT}) (\d[\d:]* ?[ap]m)\.?$")
        if recurs
        else None
    )
    if (recurs or found) and (part := phrases.take(rf"{lead}(?:in the|at) ({_PARTS})\b")):
        parts.parts_of_day += re.findall(PART, part[1].lower())
    elif not (recurs or found) and (part := phrases.find(rf"\b(?:a|my) ({PART}) (?:{_PRODUCT})")):
        parts.parts_of_day.append(part[1].lower())
        phrases.cut(*part.span(1))
    if found:
        parts.times = [_time(each, parts.parts_of_day) for each in re.findall(_TIME, found[1], re.IGNORECASE)]


def _time(words: str, parts_of_day: list[str]) -> time:
    words = words.lower().removeprefix("the ")
    if words in _HOURS:
        return time(_HOURS[words])
    found = re.fullmatch(r"(\d{1,2}|[a-z]+)[:.h]?(\d\d)? ?(?:([ap])\.?m\.?|o'?clock)?", words)
    hour, minute, half = (number_of(found[1]), int(found[2] or 0), found[3]) if found else (24, 0, None)
    if hour > 23 or minute > 59 or (half == "a" and hour > 12):
        raise UserError(f"{words!r} is not a time of day.", "Write it like 8:30, 17:00 or 5pm.")
    if not half and 0 < hour < 12 and not words.startswith("0") and parts_of_day != ["morning"]:
        # Nobody means five in the morning by "at 5".
        half = "p" if hour < 7 or (parts_of_day and "morning" not in parts_of_day) else None
    return time(hour % 12 + 12 * (half == "p") if half else hour, minute)


def _build(parts: _Parts) -> Schedule:
    days = sorted(parts.days) if len(parts.days) < 7 else []
    if 0 < parts.minutes < DAY_MINUTES:
        return _within_day(parts, days)
    every = parts.minutes // DAY_MINUTES
    weeks = every // 7 if every % 7 == 0 else 0
    spread = [
        time(USUAL_HOUR + WAKING_HOURS * step // max(parts.times_a_day - 1, 1)) for step in range(parts.times_a_day)
    ]
    named = sorted(set(parts.times or [time(_HOURS[part]) for part in parts.parts_of_day]))
    loose = not (named or days or parts.monthly or parts.times_a_day > 1)
    times, days = named or spread, days or [1] * bool(weeks)
    date, weekday, month_words = parts.monthly or ("*", ",".join(map(str, days)) or "*", "")
    if month_words:
        words, gap = f"on the {month_words} of {parts.months[1]}", 0
    elif weeks > 1:
        words, gap = f"every {weeks} weeks on {_day_words(days)}", every - 7
    elif every > 1 and not weeks:
        words, gap = f"every {every} days" + _on(days), every - 1
    else:
        words, gap = f"every {_day_words(days)}", 0
    return Schedule(
        f"{words} at {' and '.join(f'{each:%H:%M}' for each in times)}",
        tuple(f"{each.minute} {each.hour} {date} {parts.months[0]} {weekday}" for each in times),
        minutes=gap and gap * DAY_MINUTES + CLOCK_CHANGE_MINUTES,
        starts_at_once=loose,
    )


def _within_day(parts: _Parts, days: list[int]) -> Schedule:
    hours, minutes = divmod(parts.minutes, 60)
    words = f"every {parts.minutes} minutes" if minutes else f"every {hours} hours" if hours > 1 else "every hour"
    if not (days or parts.hours):
        return Schedule(words, minutes=parts.minutes, starts_at_once=True)
    first, last = parts.hours or (0, 23)
    if (hours and minutes) or first >= last:
        raise UserError("That interval can't be fitted to those hours or days.", "Write the schedule as cron.")
    words += f" from {first:02}:00 to {last:02}:00" * bool(parts.hours) + _on(days)
    clock = f"0 {first}-{last}/{hours}" if hours else f"*/{minutes} {first}-{last - bool(parts.hours)}"
    return Schedule(words, (f"{clock} * * {','.join(map(str, days)) or '*'}",))


def _day_words(days: list[int]) -> str:
    if not days or set(days) == _WORKDAYS:
        return "weekday" if days else "day"
    return _listed([_DAYS[day] for day in sorted(days, key=lambda day: (day - 1) % 7)])


def _listed(words: list[str]) -> str:
    *names, last = words
    return f"{', '.join(names)} and {last}" if names else last


def _on(days: list[int]) -> str:
    return f" on {_day_words(days)}".replace("weekday", "weekdays") if days else ""
