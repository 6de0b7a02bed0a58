"""Defines what one message says of an event. Readers produce these records, and the agenda merges them."""

import base64
import hashlib
from dataclasses import dataclass, field
from datetime import UTC, date, datetime, time
from typing import Literal, NamedTuple

from subconscious.core.domain.event.occurrence import Attendee, EventKind, EventStatus
from subconscious.core.domain.message import Item, Party
from subconscious.core.domain.who import ME, Doubt, Who

# An invitation, a booking and a calendar's entry all publish an event.
Method = Literal["publish", "cancel", "reply", "spoken"]

DAY_SECONDS = 86_400


def seconds(when: date) -> float:
    """Place a time on one scale. Dates and floating times count as UTC, so they are up to 14 hours out."""
    moment = when if isinstance(when, datetime) else datetime.combine(when, time())
    return (moment if moment.tzinfo else moment.replace(tzinfo=UTC)).timestamp()


def code_of(text: str) -> str:
    """Return eight letters and digits that stand for a UID in an event's id."""
    return base64.b32encode(hashlib.sha256(text.encode()).digest()[:5]).decode().lower()


class Span(NamedTuple):
    """Dates, floating times, or times with the offset of the event's own zone. `end` is exclusive."""

    start: date
    end: date


class Expansion(NamedTuple):
    spans: tuple[Span, ...] = ()
    # The series goes on after this time, in `seconds`. None if `spans` is all of it.
    until: float | None = None


@dataclass(frozen=True, kw_only=True)
class Version:
    """One VEVENT, or one sentence that speaks of an event."""

    uid: str
    method: Method = "publish"
    sequence: int = 0
    # When it was written, in `seconds`.
    stamp: float = 0
    # The original start of the one occurrence that it is about, and whether it covers the later ones too.
    recurrence: date | None = None
    this_and_future: bool = False
    title: str = ""
    location: str = ""
    organiser: Party | None = None
    # The address that it names as sending for the organiser.
    sent_by: str = ""
    attendees: tuple[Attendee, ...] = ()
    # It was sent as a REQUEST, and the addresses from which it wants no answer.
    request: bool = False
    unasked: tuple[str, ...] = ()
    status: EventStatus = "confirmed"
    free: bool = False
    # A cancellation or a reply may leave its time out.
    span: Span | None = None
    # What `sources.calendar.recurrence` needs to expand it. Empty unless it has rules or covers later occurrences.
    timing: str = ""
    several_a_day: bool = False
    # Its EXDATEs.
    skipped: tuple[date, ...] = ()
    quote: str = ""
    kind: EventKind = "event"
    whose: Who = ME
    # A spoken time that counts only once a later version agrees to it.
    proposed: bool = False
    # The store keeps this apart, and doesn't load it with the version.
    expansion: Expansion = field(default=Expansion(), compare=False)

    @property
    def is_series(self) -> bool:
        return bool(self.timing) and self.recurrence is None

    def is_over(self, moment: datetime) -> bool:
        """Whether it can say nothing about any later time. A cancellation or a reply may, whatever time it gives."""
        spans, until = self.expansion
        times = [*(each.end for each in spans), *filter(None, [self.recurrence])]
        open_ended = self.method != "publish" or self.this_and_future or until is not None
        return not open_ended and max(map(seconds, times), default=0) + DAY_SECONDS < moment.timestamp()


@dataclass(frozen=True, kw_only=True)
class EventItem(Item):
    """A mail or a calendar's entry, with the versions that it holds."""

    versions: tuple[Version, ...]
    # The events of a mail that could not be read, each named.
    problems: tuple[str, ...] = ()


class SpokenEvent(NamedTuple):
    """Time that a sentence speaks of. `start` and `end` are dates or aware times, and `end` is exclusive."""

    quote: str
    # A yes or a no to an earlier plan has no title or time of its own.
    title: str
    start: date | None
    end: date | None
    kind: EventKind = "appointment"
    whose: Who = ME
    location: str = ""
    # The others who are to come.
    people: tuple[Party, ...] = ()
    # The uid of the earlier plan that it accepts, moves or cancels.
    plan: str = ""
    proposed: bool = False
    cancelled: bool = False


@dataclass(frozen=True, kw_only=True, eq=False)
class StoredVersion:
    """A version, with what is known of the message that holds it."""

    id: int
    version: Version
    # The version as it is stored, which settles a tie in the same way whatever arrived first.
    text: str
    expanded_until: float | None
    message_id: int
    source: str
    # It is from one of the user's own calendars, not from mail.
    in_calendar: bool
    sender: Party
    from_me: bool
    sent_at: float
    doubt: Doubt | None
    # The receiving server checked where the mail came from, and nothing ties that to its sender.
    unconfirmed: bool
    # The event has since left one of the user's connected calendars.
    deleted: bool = False
    # The user muted its sender, channel or chat.
    muted: bool = False
