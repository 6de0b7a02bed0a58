"""Finds times of day ("3pm ET", "by 17:30", "noon") and parts of the day ("EOD") for `phrases`."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from datetime import UTC, date, datetime, time, timedelta, timezone, tzinfo
from zoneinfo import ZoneInfo

from subconscious.core.text.calendar_words import HOUR_WORD, NUMBERS, WEEKDAY
from subconscious.core.text.dates.vocabulary import Context
from subconscious.models.reader.figure_roles import roles_of

# People write "EST" all year, so an abbreviation stands for the place. IST is left out, as it names three places.
_ZONES = {
    name: place
    for place, names in {
        "America/New_York": "et est edt eastern ny nyc",
        "America/Chicago": "ct cst cdt central",
        "America/Denver": "mt mst mdt mountain",
        "America/Los_Angeles": "pt pst pdt pacific",
        "Europe/London": "bst uk london",
        "Europe/Paris": "cet cest paris berlin madrid amsterdam",
        "Etc/GMT+12": "aoe",
        "Asia/Tokyo": "jst tokyo",
        "Asia/Singapore": "sgt singapore",
        "Australia/Sydney": "aest aedt sydney",
    }.items()
    for name in names.split()
}
# Without am or pm, an hour below this is in the afternoon.
FIRST_MORNING_HOUR = 8
_FRACTIONS = {"half": 30, "half past": 30, "quarter past": 15, "quarter after": 15, "quarter to": -15}
_LAST_MINUTE = time(23, 59)

_ZONE = (
    rf" ?\(?(?:(?P<zone>{'|'.join(_ZONES)})|(?P<utc>utc|gmt)(?P<offset>[+-]\d\d?(?::[0-5]\d)?)?)"
    r"\b(?: time)?\)?"
)
_TIME = re.compile(
    r"(?<![\w/#$£€.:])(?:(?P<word>(?:12 ?)?(?:noon|mid[ -]?day|midnight))"
    r"|(?:(?P<fraction>half past|half|quarter past|quarter after|quarter to) )?"
    rf"(?P<hour>\d\d??|{HOUR_WORD})"
    r"(?:(?P<mark>[:.h]?)(?P<minute>[0-5]\d)(?::[0-5]\d)?|[ -](?P<spoken>fifteen|thirty))?"
    r"(?P<oclock> ?o['’]? ?clock|(?<=\d{4}) ?h(?:(?:ou)?rs)?|(?<=:\d\d) ?hrs)?"
    r"(?: ?(?P<half>[ap])(?:\.m\.|\.?m)|(?<=\d)(?P<letter>[ap]))?)(?:-?ish)?"
    rf"(?:{_ZONE})?(?![\w/%]|[.:,]\d)"
)
_DAY_PART = re.compile(
    r"\b(?:(?P<today>eod|cob|eob|eop|cop|(?:the )?(?:end|close) of (?:the )?(?:business"
    r"|work(?:ing)?(?! ?week)|play)(?: ?day)?"
    r"|(?:the )?end of (?:the )?day"
    r"|(?<=by )(?:lunch|(?:lunch|tea|dinner|bed|home) ?time)|(?<=before )lunch|(?<=after )lunch)"
    r"|(?P<next>first thing(?: in the morning)?|in the (?:morning|a\.?m)|(?<=by )(?:the )?morning(?! of))"
    r"|(?:in the )?(?:early |late |mid[ -]?)?(?:morning|afternoon|evening)|night"
    r"|(?<=day )(?:lunch ?time|[ap]m(?! i\b)))\b"
)
_LED = re.compile(r"(?:\b(?:by|at|before|until|till?|than|nlt|around)|@) ?$")
_AFTER_DAY = re.compile(rf"\b(?:{WEEKDAY}|today|tonight|tomorrow),? $")
_BARE_HOUR_ENDS = re.compile(
    rf"$| ?[,.?!;)]| (?:today|tonight|tomorrow|{WEEKDAY}|on|this|next|in the|please|pls|if|so|sharp"
    r"|at the latest|latest)\b"
)
_BEFORE_DAY = re.compile(rf" (?:today|tonight|tomorrow|this (?:morning|afternoon|evening)|(?:on )?{WEEKDAY})\b")
_LATE_IN_THE_DAY = re.compile(r"\b(?:(?:to|over)?night|nite|evening|afternoon)")
_NIGHT = rf"(?:tonight|{WEEKDAY} night|tomorrow night)"
_TWELVE_AT_NIGHT = re.compile(rf"(?:12|twelve)(?::00)? (?:on )?{_NIGHT}$|^{_NIGHT},? (?:at|by) (?:12|twelve)(?::00)?$")
_QUARTERS = ("00", "15", "30", "45")


@dataclass(frozen=True)
class Clock:
    start: int
    end: int
    at: time | None = None
    zone: tzinfo | None = None
    # No am or pm was given, so "at 9" can also be 21:00.
    either_half: bool = False
    # For a part of the day with no date next to it: days from today, or None if it means nothing on its own.
    days_ahead: int | None = None

    def on(self, day: date, written: datetime, words: str) -> date:
        """This time on that day, in the message's zone; `words` is the whole phrase around it."""
        if self.at is None:
            return day
        at = self.at
        if at == time(12) and _TWELVE_AT_NIGHT.search(words):
            at = _LAST_MINUTE
        elif self.either_half and _LATE_IN_THE_DAY.search(words):
            at = at.replace(hour=at.hour % 12 + 12)
        elif self.either_half and "morning" in words:
            at = at.replace(hour=at.hour % 12)
        moment = datetime.combine(day, at, self.zone or written.tzinfo)
        may_be_pm = self.either_half and "morning" not in words and at.hour < 12
        if may_be_pm and moment < written < moment + timedelta(hours=12):
            moment += timedelta(hours=12)
        return moment.astimezone(written.tzinfo)


def find_clocks(context: Context) -> Iterator[Clock]:
    for match in _TIME.finditer(context.text):
        if match["word"]:
            at = _LAST_MINUTE if match["word"].endswith("midnight") else time(12)
            yield Clock(match.start(), match.end(), at, _zone(match))
        elif _is_time(match, context) and (clock := _read(match)):
            yield clock
    for match in _DAY_PART.finditer(context.text):
        before = context.before(match.start())
        days = 0 if match["today"] else 1 if match["next"] else None
        idiom = before.endswith("at ") and match[0] == "the end of the day" and match.end() < len(context.text) - 1
        if idiom or (match[0] == "cop" and not before.endswith("by ")):
            continue
        if match[0] == "first thing" and re.search(r"\b(?:the|my|our) $", before):
            continue
        yield Clock(match.start(), match.end(), days_ahead=days)


def with_zone_at(clock: Clock, text: str, position: int) -> tuple[Clock, int]:
    """Attach a zone that is written apart from the time ("3pm Thursday ET"). Also returns where the phrase ends."""
    match = re.compile(_ZONE).match(text, position)
    return (replace(clock, zone=_zone(match)), match.end()) if match else (clock, position)


def is_count(text: str, start: int, end: int) -> bool:
    """Whether a bare number is no hour, as in "raise it by 5"."""
    return roles_of("hour", text, [(start, end)])[0].among("count")


def _is_time(match: re.Match[str], context: Context) -> bool:
    before = context.before(match.start())
    led = bool(_LED.search(before) or _AFTER_DAY.search(before))
    on_a_day = _BEFORE_DAY.match(context.text, match.end())
    if match["minute"] and not match["mark"] and not match["half"]:
        # "1700" is mostly an amount or a year.
        four = len(match["hour"]) == 2 and match["minute"] in _QUARTERS
        return four and bool(match["zone"] or match["utc"] or (led and (match["oclock"] or on_a_day)))
    if match["half"] or match["oclock"] or match["fraction"] not in (None, "half"):
        return True
    led = led or bool(on_a_day and before.endswith("for ") and on_a_day[0] != " today")
    if match["letter"]:
        # "5p" is pence too.
        return match["mark"] == ":" or (led and not is_count(context.text, *match.span()))
    if match["mark"] in (":", "h"):
        return led or bool(match["zone"] or match["utc"] or re.search(r"(?:\d|st|nd|rd|th),? $|\b(?:to|for) $", before))
    if match["minute"] not in (None, *_QUARTERS) or not led:
        return False
    if match["zone"] or match["utc"]:
        return True
    ends = _BARE_HOUR_ENDS.match(context.text, match.end())
    if not ends or (not match["minute"] and match["hour"].isdigit() and int(match["hour"]) > 12):
        return False
    return bool(ends[0].strip().isalpha()) or not is_count(context.text, *match.span())


def _read(match: re.Match[str]) -> Clock | None:
    hour = NUMBERS.get(match["hour"]) or int(match["hour"])
    if hour > 23:
        return None
    half = match["half"] or match["letter"]
    either_half = not half and 0 < hour < 12 and not match["hour"].startswith("0")
    if half and hour <= 12:
        hour = hour % 12 + 12 * (half == "p")
    elif either_half and hour < FIRST_MORNING_HOUR:
        hour += 12
    shift = _FRACTIONS.get(match["fraction"]) or NUMBERS.get(match["spoken"], 0)
    hour, minute = divmod(hour * 60 + int(match["minute"] or 0) + shift, 60)
    return Clock(match.start(), match.end(), time(hour % 24, minute), _zone(match), either_half)


def _zone(match: re.Match[str]) -> tzinfo | None:
    if match["zone"]:
        return ZoneInfo(_ZONES[match["zone"]])
    if not match["offset"]:
        return UTC if match["utc"] else None
    hours, _, minutes = match["offset"][1:].partition(":")
    offset = timedelta(hours=int(hours) % 24, minutes=int(minutes or 0))
    return timezone(-offset if match["offset"][0] == "-" else offset)
