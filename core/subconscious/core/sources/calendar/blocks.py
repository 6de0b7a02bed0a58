"""Splits iCalendar text into events, so that each can be skipped or fail alone. The calendar readers call it."""

import codecs
import hashlib
import re
from dataclasses import dataclass, field

from subconscious.core.base.errors import SourceError
from subconscious.core.sources.text_file import COLOUR_CODE

MAX_CALENDAR_BYTES = 100 * 1024**2
MAX_LINES = 5_000_000
MAX_EVENTS = 200_000

# Outlook's own properties. What an invitation intends comes before how it shows while it is unanswered.
ALL_DAY = "X-MICROSOFT-CDO-ALLDAYEVENT"
SHOWN_AS = ("X-MICROSOFT-CDO-INTENDEDSTATUS", "X-MICROSOFT-CDO-BUSYSTATUS")
TIMING = frozenset({"DTSTART", "DTEND", "DURATION", "RRULE", "RDATE", "EXDATE", "RECURRENCE-ID", ALL_DAY})
STAMPS = frozenset({"DTSTAMP", "LAST-MODIFIED", "CREATED"})
_WORDS = frozenset({"SUMMARY", "DESCRIPTION", "LOCATION", "COMMENT"})
_KEPT = TIMING | STAMPS | _WORDS | {"UID", "SEQUENCE", "ORGANIZER", "ATTENDEE", "STATUS", "TRANSP", *SHOWN_AS}
_OF_CALENDAR = frozenset({"METHOD", "X-WR-CALNAME", "X-WR-TIMEZONE"})
# Some programs fold a line in the middle of a character, so lines are joined before they are decoded.
_FOLD = re.compile(rb"\n[ \t]")
_BREAK = re.compile(rb"\r+\n?")
_NAME = re.compile(r"[A-Za-z-]+(?=[;:])")
_TZID = re.compile(r';TZID=(?:"([^"]*)"|([^;:]*))', re.IGNORECASE)
_START = re.compile(r"[\s\ufeff]*BEGIN:VCALENDAR", re.IGNORECASE)


@dataclass
class CalendarBlock:
    """One VCALENDAR's own properties, and the text of its VTIMEZONEs by name."""

    values: dict[str, str] = field(default_factory=dict)
    zones: dict[str, str] = field(default_factory=dict)

    @property
    def method(self) -> str:
        return self.values.get("METHOD", "").upper()


@dataclass
class EventBlock:
    """The unparsed lines of one VEVENT, by property name."""

    calendar: CalendarBlock
    lines: dict[str, list[str]] = field(default_factory=dict)

    def raw(self, name: str) -> str:
        return self.lines.get(name, [""])[0].partition(":")[2].strip()

    @property
    def uid(self) -> str:
        return self.raw("UID") or f"{digest([self.raw(name) for name in ('SUMMARY', 'DTSTART')])}@no-id.invalid"

    def timing(self) -> list[str]:
        return [line for name in sorted(TIMING) for line in self.lines.get(name, ())]

    def zones(self) -> dict[str, str]:
        """Return the definition of each zone that it names, or "" where the calendar has none."""
        names = {quoted or plain for line in self.timing() for quoted, plain in _TZID.findall(line)}
        return {name: self.calendar.zones.get(name, "") for name in sorted(names)}

    def content(self) -> str:
        """Return what it says. Feeds renew their stamps and reorder their lines at every request."""
        lines = sorted(line for name, lines in self.lines.items() if name not in STAMPS for line in lines)
        return "\n".join([*lines, self.calendar.values.get("X-WR-TIMEZONE", "")])


def digest(texts: list[str]) -> str:
    return hashlib.sha256("\0".join(texts).encode()).hexdigest()[:16]


def starts_calendar(head: bytes) -> bool:
    return bool(_START.match(_in_utf8(head).decode(errors="replace")))


def check_size(size: int) -> None:
    if size > MAX_CALENDAR_BYTES:
        raise SourceError(f"The calendar is larger than {MAX_CALENDAR_BYTES // 1024**2} MB.", "Export less of it.")


def split_events(data: bytes) -> tuple[list[EventBlock], bool]:
    """Return the events, and whether the data is whole. An event that is cut off is left out."""
    events: list[EventBlock] = []
    calendar, whole = CalendarBlock(), False
    event: EventBlock | None = None
    zone: list[str] | None = None
    in_alarm = False
    for line in _lines(data):
        name = found[0].upper() if (found := _NAME.match(line)) else ""
        mark = line.upper().rstrip() if name in ("BEGIN", "END") else ""
        if mark == "BEGIN:VCALENDAR":
            calendar, event, zone, whole = CalendarBlock(), None, None, False
        elif mark in ("BEGIN:VEVENT", "END:VEVENT", "END:VCALENDAR"):
            if event:
                events.append(event)
            event, zone, in_alarm = EventBlock(calendar) if name == "BEGIN" else None, None, False
            whole = mark == "END:VCALENDAR"
        elif event:
            if mark:
                in_alarm = name == "BEGIN"
            elif name in _KEPT and not in_alarm:
                event.lines.setdefault(name, []).append(line)
        elif mark == "BEGIN:VTIMEZONE":
            zone = []
        elif zone is not None:
            if name == "TZID":
                zone_name = line.partition(":")[2].strip().replace("\\", "").strip('"')
                zone.insert(0, zone_name)
            elif mark == "END:VTIMEZONE":
                calendar.zones["".join(zone[:1])], zone = "\n".join(zone[1:]), None
            elif mark or name in TIMING or name in ("TZOFFSETFROM", "TZOFFSETTO"):
                zone.append(line)
        elif name in _OF_CALENDAR:
            calendar.values.setdefault(name, line.partition(":")[2].strip())
    if len(events) > MAX_EVENTS:
        raise SourceError(f"The calendar has more than {MAX_EVENTS:,} events.", "Export less of it.")
    return events, whole


def _in_utf8(data: bytes) -> bytes:
    if data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        return data.decode("utf-16", errors="replace").encode()
    # A calendar starts with a Latin letter, which shows UTF-16 that has no mark.
    if b"\0" in data[:2]:
        return data.decode("utf-16-le" if data[0] else "utf-16-be", errors="replace").encode()
    return data


def _lines(data: bytes) -> list[str]:
    check_size(len(data))
    if not starts_calendar(data[:4096]):
        raise SourceError("It is not a calendar: it doesn't start with BEGIN:VCALENDAR.", "Export it again as .ics.")
    if max(data.count(b"\n"), data.count(b"\r")) > MAX_LINES:
        raise SourceError(f"The calendar has more than {MAX_LINES:,} lines.", "Export less of it.")
    data = _FOLD.sub(b"", _BREAK.sub(b"\n", _in_utf8(data).replace(codecs.BOM_UTF8, b"").strip()))
    return [COLOUR_CODE.sub("", _decoded(line)) for line in data.split(b"\n")]


def _decoded(line: bytes) -> str:
    """The format asks for UTF-8, but some Windows programs write their own encoding."""
    try:
        return line.decode()
    except UnicodeDecodeError:
        return line.decode("cp1252", errors="replace")
