"""Reads the agenda for commands, Today, briefs and tasks. It merges only the versions that a filter may see."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import replace
from datetime import date, datetime
from functools import cache

from subconscious.core.agenda.authority import Authority
from subconscious.core.agenda.events import ClaimEvents, local
from subconscious.core.agenda.spoken import with_spoken
from subconscious.core.agenda.times import SeriesTimes
from subconscious.core.base.errors import UserError
from subconscious.core.domain.event import Event, SpokenPlan, StoredVersion
from subconscious.core.domain.event.occurrence import moment_in
from subconscious.core.domain.event.version import DAY_SECONDS, seconds
from subconscious.core.domain.search import Filter
from subconscious.core.runtime.context import Context
from subconscious.core.store.memory.known_senders import KnownSenders

EVERYTHING = Filter()
FIRST_DAY, LAST_DAY = date(1000, 1, 1), date(9000, 12, 31)
# A date or a floating time is stored as if in UTC, which no zone is further from than this.
_MARGIN = 15 * 3600
# How far to look for a series' next occurrence, in days, nearest first.
_LOOK_AHEAD = (8, 70, 380)
_ID = re.compile(r"([a-z2-7]{8})(?:[a-z2-7]{4})?(?:-(\d{8})(?:-\d{6})?)?")

Versions = Mapping[str, Sequence[StoredVersion]]


class Agenda:
    """Of a filter, it uses `sources`, `until` and `hidden`. It reads the settings once, so create one per request."""

    def __init__(self, context: Context) -> None:
        self._context = context
        self._store = context.store.events
        self._zone = context.settings.zone
        self._identity = context.identity
        self._times = SeriesTimes(self._store)
        self._authority = Authority(self._identity, cache(KnownSenders(context.store.db).was_written_to))

    def agenda(self, first_day: date, last_day: date, where: Filter = EVERYTHING) -> list[Event]:
        """Return the occurrences that take any part of these days, earliest first, with cancelled and declined ones."""
        if last_day < first_day:
            raise UserError(f"The last day, {last_day}, is before the first, {first_day}.")
        first_day, last_day = (min(max(day, FIRST_DAY), LAST_DAY) for day in (first_day, last_day))
        start, end = seconds(first_day) - _MARGIN, seconds(last_day) + DAY_SECONDS + _MARGIN
        versions = self._store.near(start, end, self._visible(where))
        if not where.hidden:
            # An event that the user answered or has in a calendar stays, and a muted sender can still call it off.
            versions = {code: group for code, group in versions.items() if not all(each.muted for each in group)}
        events = self._merged(versions, start, end)
        if spoken := _spoken(versions):
            events = with_spoken(events, self._superseded(events, versions), spoken, self._zone)
        return sorted((each for each in events if self._days(each, first_day, last_day)), key=self._order)

    def event(self, event_id: str, where: Filter = EVERYTHING) -> Event:
        """A series' id without its date gives the next occurrence, or the last one if it is over."""
        wanted = event_id.strip().lower()
        found: list[Event] = []
        if parts := _ID.fullmatch(wanted):
            versions = self._store.with_codes([parts[1]], self._visible(where))
            if parts[2] is None:
                found = [each for each in self._current(versions) if each.id.partition("-")[0] == wanted]
            elif day := _day(parts[2]):
                # A change to "this and future" occurrences can move one far from its original day.
                reach = 2 * DAY_SECONDS + max(map(_shift, versions.get(parts[1], ())), default=0)
                found = self._merged(versions, seconds(day) - reach, seconds(day) + reach)
                found = [each for each in found if each.id == wanted]
        if not found:
            raise UserError(f"There is no event {event_id!r}.", "`subconscious agenda --json` shows their ids.")
        return self._with_mentions(found[0], where)

    def of_message(self, message_id: int, where: Filter = EVERYTHING) -> list[Event]:
        """Return the events that a message counts for, as they are now. Of a series, the next occurrence."""
        versions = self._store.with_codes(self._store.codes_of(message_id), self._visible(where))
        events = [self._with_mentions(each, where) for each in self._current(versions, message_id)]
        return sorted({each.id: each for each in events}.values(), key=self._order)

    def occurrences(self, code: str, start: datetime, end: datetime) -> list[Event]:
        """Return one event's occurrences, earliest first: at least those between two times, and the only one."""
        versions = self._store.with_codes([code], self._visible(EVERYTHING))
        found = self._merged(versions, start.timestamp() - _MARGIN, end.timestamp() + _MARGIN)
        return sorted(found, key=self._order)

    def _visible(self, where: Filter) -> Filter:
        return where if where.until else replace(where, until=self._context.horizon())

    def _merged(self, versions: Versions, start: float, end: float) -> list[Event]:
        events: list[Event] = []
        for group in versions.values():
            claims = self._authority.claims([each for each in group if each.version.method != "spoken"])
            for position, claim in enumerate(claims):
                builder = ClaimEvents(claim, position, len(claims) > 1, self._identity, self._zone)
                events += builder.between(start, end, self._times)
        return events

    def _superseded(self, events: Sequence[Event], versions: Versions) -> list[Event]:
        by_uid = {each.uid: each for each in events}
        return [
            replace(event, start=local(span.start, self._zone), end=local(span.end, self._zone))
            for group in versions.values()
            for each in group
            if (event := by_uid.get(each.version.uid)) and (span := each.version.span)
            if each.message_id in event.message_ids
        ]

    def _current(self, versions: Versions, message_id: int | None = None) -> list[Event]:
        """Return one occurrence of each event: the next that is on, or else the next, or else the last."""
        now = self._context.now()
        chosen: dict[str, Event] = {}
        for code, group in versions.items():
            stored = [at for each in group if each.version.span for at in self._store.extent(each.id)]
            windows = [(now.timestamp() - _MARGIN, now.timestamp() + days * DAY_SECONDS) for days in _LOOK_AHEAD]
            for start, end in [*windows, (min(stored, default=0), max(stored, default=0))]:
                found = self._merged({code: group}, start, end)
                found = sorted((each for each in found if message_id in (None, *each.message_ids)), key=self._order)
                coming = [each for each in found if each.span(self._zone)[1] >= now]
                on = [each for each in coming if each.status != "cancelled" and seconds(each.start) <= end]
                if on or (found and not any(each.version.is_series for each in group)):
                    break
            for event in [*on, *coming, *reversed(found)]:
                chosen.setdefault(event.id.partition("-")[0], event)
        return [
            *chosen.values(),
            *(each for plan in _spoken(versions) for each in with_spoken([], [], [plan], self._zone)),
        ]

    def _with_mentions(self, event: Event, where: Filter) -> Event:
        """Return the event as the agenda shows it, where sentences are joined to it or it is joined to another."""
        for each in self.agenda(event.last_day, event.last_day, where):
            if each.id == event.id or (event.mentions and event.mentions[0] in each.mentions):
                return each
        return event

    def _days(self, event: Event, first_day: date, last_day: date) -> bool:
        return event.last_day >= first_day and moment_in(event.start, self._zone).date() <= last_day

    def _order(self, event: Event) -> tuple[float, bool, float, str, str]:
        start, end = event.span(self._zone)
        return start.timestamp(), not event.all_day, end.timestamp(), event.title, event.id


def _spoken(versions: Versions) -> list[SpokenPlan]:
    return [plan for group in versions.values() if (plan := SpokenPlan.of(group))]


def _day(digits: str) -> date | None:
    try:
        day = date.fromisoformat(digits)
    except ValueError:
        return None
    return day if FIRST_DAY <= day <= LAST_DAY else None


def _shift(stored: StoredVersion) -> float:
    version = stored.version
    if version.this_and_future and version.span and version.recurrence:
        return abs(seconds(version.span.start) - seconds(version.recurrence))
    return 0
