"""Words the names, times and quotations in a clash's text, for the finders. Other people's words stay in quotes."""

from datetime import date, datetime, tzinfo

from subconscious.core.domain.event import Event
from subconscious.core.domain.who import ME
from subconscious.core.rumination.clashes.clash import Side
from subconscious.core.rumination.lines import Line
from subconscious.core.text.dates.stated import Period
from subconscious.core.text.quoting import day_name, plain_name, quoted

TITLE_CHARACTERS = 40
QUOTE_CHARACTERS = 140


def name(who: str) -> str:
    return "you" if who == ME else plain_name(who)


def short(text: str) -> str:
    return quoted(text, TITLE_CHARACTERS)


def said(line: Line) -> str:
    """Return a sentence with who wrote the line, to whom and when."""
    message = line.message
    if message.traits.calendar:
        return f"Your calendar has {quoted(line.text, QUOTE_CHARACTERS)}."
    if message.traits.document:
        verb = "noted"
    elif line.author == ME and len(message.recipients) == 1 and not message.group:
        verb = f"told {name(message.recipients[0].label)}"
    else:
        verb = f"wrote in {plain_name(message.place)}" if message.group and message.traits.chat else "wrote"
    quotation = quoted(line.text, QUOTE_CHARACTERS)
    return f"On {day_name(line.day)} {name(line.author)} {verb}: {quotation}{'' if quotation[-2] in '.!?…' else '.'}"


def days(first: date, last: date) -> str:
    """With its preposition."""
    return f"on {day_name(first)}" if first == last else f"from {day_name(first)} to {day_name(last)}"


def period(when: Period, zone: tzinfo) -> str:
    if when.at:
        return moment(when.at.astimezone(zone))
    return day_name(when.last) if when.first == when.last else f"{day_name(when.first)} to {day_name(when.last)}"


def moment(when: date) -> str:
    return f"{day_name(when)} at {when:%H:%M}" if isinstance(when, datetime) else day_name(when)


def origin(event: Event, side: Side) -> str:
    """Say where an event is known from."""
    line = side.lines[0 if event.kind == "event" else -1]
    if line.message.traits.calendar:
        return "in your calendar"
    whose = "your" if line.author == ME else f"{name(line.author)}'s"
    sort = "invitation" if event.kind == "event" else "note" if line.message.traits.document else "message"
    return f"{whose} {sort} of {day_name(line.day)}"
