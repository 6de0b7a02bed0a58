"""Finds two of the user's events that take the same time, for `watch`."""

from collections.abc import Iterable, Iterator
from datetime import date, datetime, timedelta
from itertools import product
from typing import NamedTuple

from subconscious.core.domain.event import Event
from subconscious.core.domain.identity import name_words
from subconscious.core.rumination.candidate import because
from subconscious.core.rumination.clashes import wording
from subconscious.core.rumination.clashes.clash import Clash, Side
from subconscious.core.rumination.clashes.scene import Scene, is_one_discussion
from subconscious.core.rumination.lines import Line
from subconscious.core.rumination.themes import topic_words
from subconscious.core.text.dates.spans import USUAL_LENGTH, find_absences, without_dates
from subconscious.core.text.dates.stated import find_hours, find_period
from subconscious.core.text.quantities import find_quantities
from subconscious.core.text.quoting import day_name, quoted
from subconscious.core.text.subjects import split_subject
from subconscious.core.text.words import key_words

# One can leave a meeting a little early.
MIN_OVERLAP = timedelta(minutes=15)
# A meeting whose end nobody gave is sure to last only this long.
SHORTEST_MEETING = timedelta(minutes=45)
# "Thursday morning" leaves room for a short event, but not for one that takes this share of it.
MOST_OF_IT = 0.5
# A longer event is a conference or a shift, and other events take place inside it.
LONGEST_EVENT = timedelta(hours=7)
# What is said to take a whole working day, as jury service is, leaves no room for anything else.
LONGEST_BOOKING = timedelta(hours=10)
# Two events that start this close together may be one, told twice.
CLOSE = timedelta(minutes=30)
# Each event is compared with at most this many that start during it.
MAX_AT_ONCE = 8


class Slot(NamedTuple):
    event: Event
    start: datetime
    end: datetime
    # "exact", "open" if only its start is known, or "rough" for a part of the day.
    precision: str


def overlaps(scene: Scene, events: Iterable[Event]) -> Iterator[Clash]:
    slots = sorted(filter(None, (_slot(scene, each) for each in events)), key=lambda slot: slot.start)
    for number, first in enumerate(slots, 1):
        for second in slots[number : number + MAX_AT_ONCE]:
            if _collide(first, second) and not (first.event.recurring and second.event.recurring):
                yield from _clash(scene, first, second)


def topic_of(side: Side, event: Event) -> set[str]:
    """Return the words that may name the event, its place or its people."""
    subjects = [split_subject(line.message.subject)[0] for line in side.lines if line.message.traits.mail]
    return key_words(without_dates(" ".join([event.title, event.location, *subjects])))


def _slot(scene: Scene, event: Event) -> Slot | None:
    if event.kind == "away" or not scene.is_attended(event):
        return None
    start, end = event.span(scene.zone)
    if event.kind == "event":
        is_busy = event.busy and not event.all_day and end - start <= LONGEST_EVENT
        return Slot(event, start, end, "exact") if is_busy else None
    for line in reversed(scene.side_of(event).lines):
        if event.all_day:
            for part in find_absences(line.text, line.message.timestamp, scene.context.settings.due_order):
                if isinstance(part.start, datetime) and isinstance(part.end, datetime) and start <= part.start < end:
                    return Slot(event, part.start.astimezone(scene.zone), part.end.astimezone(scene.zone), "rough")
        elif end - start == USUAL_LENGTH and (finish := _finish(_with_details(scene, line, start.date()), start)):
            return Slot(event, start, finish, "exact")
    if event.all_day:
        return None
    return (
        Slot(event, start, start + SHORTEST_MEETING, "open")
        if end - start == USUAL_LENGTH
        else Slot(event, start, end, "exact")
    )


def _with_details(scene: Scene, line: Line, day: date) -> list[str]:
    """A booking may give its end in another row, as a ticket does. A person's next sentence may be another matter."""
    beside = scene.lines_beside(line) if line.message.audience != "personal" else []
    named = ((each.text, find_period(each.text, each.when)) for each in beside)
    return [line.text, *(text for text, period in named if period is None or period.first == day)]


def _finish(sentences: list[str], start: datetime) -> datetime | None:
    """Return when something that starts then is over, if the sentences give a later hour or a length."""
    lengths = [each.high for text in sentences for each in find_quantities(text) if each.dimension == "time"]
    ends = [each for text in sentences for each in find_hours(text, start)]
    ends += [start + timedelta(hours=each) for each in lengths if 1 <= each < 24]
    return max((each for each in ends if start < each <= start + LONGEST_BOOKING), default=None)


def _collide(first: Slot, second: Slot) -> bool:
    shared = min(first.end, second.end) - second.start
    rough = [slot.end - slot.start for slot in (first, second) if slot.precision == "rough"]
    return len(rough) < 2 and shared >= (MOST_OF_IT * rough[0] if rough else MIN_OVERLAP)


def _clash(scene: Scene, first: Slot, second: Slot) -> Iterator[Clash]:
    sides = scene.side_of(first.event), scene.side_of(second.event)
    if min(first.end, second.end) <= scene.now or not scene.are_trusted(*sides) or _may_be_one(first, second, sides):
        return
    events = first.event, second.event
    in_view = all(side.lines[0].message.traits.calendar for side in sides)
    asked = [each for each in events if each.awaits_answer]
    advice = (
        f"Decline {wording.short(asked[0].title)}, or move one of them." if asked else "Move or cancel one of them."
    )
    yield Clash(
        pattern="two events take the same time",
        sides=sides,
        title=f"Two places at once on {day_name(second.start)}",
        text=f"On {day_name(second.start)}, {' overlaps '.join(map(_described, (first, second), sides))}. {advice}",
        at=first.start,
        until=min(first.end, second.end),
        known=because(any(each.response == "tentative" for each in events), "you answered only maybe")
        or because(any(map(_is_hearsay, events, sides)), "one was only announced to a group")
        or because(in_view and any(each.recurring for each in events), "you booked it over a regular event"),
    )


def _may_be_one(first: Slot, second: Slot, sides: tuple[Side, Side]) -> bool:
    """The agenda joins what is surely one event. What only may be one is no clash either."""
    one, other = first.event, second.event
    if one.kind == other.kind == "event":
        # Two calendars hold it under different UIDs.
        shorter, longer = sorted((key_words(one.title), key_words(other.title)), key=len)
        return shorter <= longer or bool(set(one.message_ids) & set(other.message_ids))
    if any(is_one_discussion(*pair) for pair in product(sides[0].lines, sides[1].lines)):
        return True
    topics, people = [topic_of(*pair) for pair in zip(sides, (one, other), strict=True)], [_people(one), _people(other)]
    quotes = [key_words(without_dates(" ".join(line.text for line in side.lines))) for side in sides]
    named = len(topics[0] & (topics[1] | quotes[1]) | topics[1] & quotes[0])
    if first.start == second.start:
        named += bool(topic_words(sides[0].lines[-1].text) & topic_words(sides[1].lines[-1].text))
    together = bool(people[0] & (people[1] | topics[1] | quotes[1]) or people[1] & (topics[0] | quotes[0]))
    close = second.start - first.start <= CLOSE or "rough" in (first.precision, second.precision)
    return named + together >= (1 if close else 2)


def _people(event: Event) -> set[str]:
    return key_words(" ".join(word for party in event.people for word in name_words(party.name)[:1]))


def _is_hearsay(event: Event, side: Side) -> bool:
    """Whether it is known only from mail that went to many, and that the user never answered."""
    messages = [line.message for line in side.lines]
    return event.kind != "event" and all(not each.from_me and len(each.recipients) > 3 for each in messages)


def _described(slot: Slot, side: Side) -> str:
    hours = {"exact": f", {slot.start:%H:%M} to {slot.end:%H:%M}", "open": f" at {slot.start:%H:%M}"}
    when = hours.get(slot.precision, f" in the {'morning' if slot.start.hour < 12 else 'afternoon'}")
    return f"{quoted(slot.event.title, 60)}{when} ({wording.origin(slot.event, side)})"
