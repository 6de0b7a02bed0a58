"""Formats dates, sizes and the engine's messages for the pages, dialogs and tray."""

import re
from datetime import date, datetime

from subconscious.core.app import SOURCE_KINDS, counted
from subconscious.core.domain.event import Event

# Around the new year, a date this near needs its weekday more than its year.
YEARLESS_DAYS = 31
# The engine's error messages suggest commands. This maps each to its equivalent in the window.
_PLACES = {
    "source reconnect": "Sources › Reconnect",
    "source test": "Sources › Test",
    "source add": "Sources › Add Source",
    "source": "Sources",
    "import": "Sources › Import",
    "model": "Settings › Models",
    "config": "Settings",
    "doctor": "Activity › Check Health",
    "approvals": "Approval Needed",
    "task": "Tasks",
    "log": "Activity",
    "run": "Run Now",
    "concepts": "Search",
}
_COMMAND = re.compile(r"(?:\b([Rr])un )?`subconscious ([^`]{1,300})`")
_FLAG = re.compile(r"(?<![\w-])--([a-z-]{1,20})")


def for_window(message: str) -> str:
    """Rewrites an engine message so that it names pages and fields instead of commands and flags."""

    def place(found: re.Match[str]) -> str:
        where = next((where for start, where in _PLACES.items() if found[2].startswith(start)), None)
        return {"R": "Use ", "r": "use "}.get(found[1], "") + where if where else found[0]

    def field(found: re.Match[str]) -> str:
        key, fields = found[1].replace("-", "_"), (each for kind in SOURCE_KINDS.values() for each in kind.fields)
        return next((f"“{each.label}”" for each in fields if each.key == key), found[0])

    return _FLAG.sub(field, _COMMAND.sub(place, message))


def joined(*parts: str | None) -> str:
    return " · ".join(part for part in parts if part)


def size(byte_count: int) -> str:
    return f"{byte_count / 1e9:.1f} GB" if byte_count >= 1e9 else f"{byte_count / 1e6:.0f} MB"


def duration(seconds: float) -> str:
    return counted(round(seconds), "second") if seconds < 90 else counted(round(seconds / 60), "minute")


def day(when: date, now: datetime) -> str:
    if near := {-1: "yesterday", 0: "today", 1: "tomorrow"}.get((when - now.date()).days):
        return near
    is_plain = when.year == now.year or abs((when - now.date()).days) <= YEARLESS_DAYS
    return f"{when:%a} {when.day} {when:%b}" if is_plain else f"{when.day} {when:%b %Y}"


def moment(when: date, now: datetime) -> str:
    """Formats a date, or a datetime with its time in the user's zone."""
    if not isinstance(when, datetime):
        return day(when, now)
    when = when.astimezone(now.tzinfo)
    return f"{day(when.date(), now)} at {when:%H:%M}"


def event_time(event: Event, now: datetime) -> str:
    start, end = event.start, event.end
    if not (isinstance(start, datetime) and isinstance(end, datetime)):
        return capital(day(start, now)) + (f" to {day(event.last_day, now)}" if event.last_day > start else "")
    if end <= start:
        return capital(moment(start, now))
    if event.last_day > start.date():
        return f"{capital(moment(start, now))} to {moment(end, now)}"
    return f"{capital(day(start.date(), now))}, {start:%H:%M}–{end:%H:%M}"


def stamp(when: datetime, now: datetime) -> str:
    """Formats a timestamp for a list row: the time if it is today, otherwise the day."""
    when = when.astimezone(now.tzinfo)
    return f"{when:%H:%M}" if when.date() == now.date() else capital(day(when.date(), now))


def capital(text: str) -> str:
    return text[:1].upper() + text[1:]
