"""Takes the date fields of Obsidian's plugins, Logseq and Org out of a task's text. `notes.parse` calls it."""

import re
from datetime import date, datetime, time

from subconscious.core.base.clock import DateOrder
from subconscious.core.sources.notes.dates import find_date

_CLOCK = r"(?P<hour>\d\d?):(?P<minute>[0-5]\d)(?::\d\d)?(?: ?(?P<half>[AaPp])[Mm])?"
_ISO = r"\d{4}-\d\d-\d\d(?:[ T]\d\d?:\d\d(?::\d\d)?)?"


def _field(names: str) -> list[str]:
    """Dataview's field in brackets or without them, which is also Logseq's property."""
    return [rf"[\[(](?:{names})::([^\[\]()]{{1,40}})[\])]", rf"\b(?:{names}):: ?({_ISO}|\w{{3,9}} \w{{1,4}}, \d{{4}})"]


# The first of these that a task has gives its due date: a deadline, a card's date, a reminder, or a planned day.
_DUE = [
    re.compile(pattern)
    for pattern in (
        rf"[📅📆🗓]\ufe0f? ?({_ISO})",
        r"\bDEADLINE: <([^<>]{10,60})>",
        *_field("[Dd]ue|[Dd]eadline"),
        r"(?<!@)@\{([^{}]{6,40})\}",
        r"@\[([^\[\]]{6,40})\]\([^()]{1,300}\)",
        r"\(@([^()]{6,40})\)",
        rf"(?<!\S)(?:@|⏰\ufe0f? ?)({_ISO})",
        rf"[⏳⌛]\ufe0f? ?({_ISO})",
        r"\bSCHEDULED: <([^<>]{10,60})>",
        *_field("scheduled"),
    )
]
_NOT_DUE = re.compile(
    "|".join([rf"[🛫➕] ?{_ISO}", r"\bCLOSED: \[[^\[\]]{10,60}\]", *_field("start|created|completion|cancelled")])
)
_CARD_TIME = re.compile(rf"@@\{{{_CLOCK}\}}")
_TIME = re.compile(_CLOCK)


def split_due(text: str, order: DateOrder | None) -> tuple[str, str | None]:
    """Return the text and its due date in ISO form. A field whose date is not clear stays in the text."""
    found: list[tuple[date, time | None]] = []

    def take(field: re.Match[str]) -> str:
        if (day := _day(field[1], order)) is None:
            return field[0]
        found.append((day, _time(_TIME.search(field[1]))))
        return ""

    for pattern in _DUE:
        text = pattern.sub(take, text)
    text = _NOT_DUE.sub("", text)
    if not found:
        return text, None
    day, at = found[0]
    at = at or _time(_CARD_TIME.search(text))
    return _CARD_TIME.sub("", text), datetime.combine(day, at).isoformat() if at else day.isoformat()


def _day(field: str, order: DateOrder | None) -> date | None:
    written = find_date(field)
    if written is None or written.year is None or (written.ambiguous and order is None):
        return None
    return date(written.year, *written.readings.get(order or "dmy", next(iter(written.readings.values()))))


def _time(clock: re.Match[str] | None) -> time | None:
    if clock is None or (hour := int(clock["hour"])) > 23:
        return None
    return time(hour % 12 + 12 * (clock["half"] in "Pp") if clock["half"] else hour, int(clock["minute"]))
