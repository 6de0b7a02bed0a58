"""Stores the versions of events with their messages, and finds them by time. Callers reach it as `Store.events`."""

from collections import defaultdict
from collections.abc import Collection, Sequence
from datetime import datetime

from subconscious.core.base.clock import iso
from subconscious.core.domain.event import (
    Attendee,
    EventItem,
    Expansion,
    Span,
    SpokenEvent,
    SpokenPlan,
    StoredVersion,
    Version,
)
from subconscious.core.domain.event.version import DAY_SECONDS, code_of, seconds
from subconscious.core.domain.message import Message, Party
from subconscious.core.domain.search import Filter
from subconscious.core.domain.who import ME
from subconscious.core.store.calendar.encoding import decode, encode, parse_time
from subconscious.core.store.db.database import Row, Tables
from subconscious.core.store.db.traces import Traces

# Times that last longer than this have an index of their own. The schema has the same number.
_LONG = 2 * DAY_SECONDS

_NEAR = f"""
    SELECT version_id, start_at FROM event_times
    WHERE start_at BETWEEN :start - {_LONG} AND :end AND end_at >= :start
    UNION ALL SELECT version_id, start_at FROM event_times INDEXED BY event_times_long
    WHERE end_at - start_at > {_LONG} AND end_at >= :start AND start_at < :start - {_LONG}"""
_SHARED = "FROM copies WHERE message_id = m.id AND +source_id IN (SELECT value FROM json_each(:sources))"
# A calendar is a picture of the present, so a replay of history doesn't hide its entries.
_LOAD = f"""
    SELECT v.id, v.version, v.expanded_until, v.code, v.message_id, m.source_type, m.sender_name, m.sender_address,
        m.from_me, m.at, m.metadata ->> 'unconfirmed' AS unconfirmed,
        m.source_type != 'calendar' AND m.id IN (SELECT message_id FROM muted_messages) AS muted,
        iif(m.metadata -> 'doubt' IS NULL AND m.metadata ->> 'failed_checks', 'failed_checks', m.metadata ->> 'doubt')
            AS doubt,
        (SELECT name FROM sources WHERE id = iif(:sources IS NULL, m.source_id, (SELECT min(source_id) {_SHARED})))
            AS source,
        EXISTS (SELECT 1 FROM deleted_events d
                WHERE d.code = v.code AND d.sequence >= coalesce(v.version ->> 'sequence', 0)
                    AND (:sources IS NULL OR +d.source_id IN (SELECT value FROM json_each(:sources)))) AS deleted
    FROM event_versions v CROSS JOIN messages m ON m.id = v.message_id
    WHERE v.id IN (SELECT value FROM json_each(:ids)) AND (:sources IS NULL OR EXISTS (SELECT 1 {_SHARED}))
        AND (:until IS NULL OR m.at <= :until OR m.source_type = 'calendar')"""


class EventStore(Tables):
    def set_spoken(self, message: Message, events: Sequence[SpokenEvent]) -> None:
        """Replace the events that a message's sentences speak of. Call it in a transaction."""
        self._delete(message.id, spoken=True)
        for event in events:
            if not event.quote or event.quote not in message.text:
                raise ValueError("A spoken event's quote must be part of its message.")
            span = Span(event.start, event.end) if event.start and event.end else None
            # One sentence may say that several people are away.
            said = event.quote + ("" if event.whose == ME else event.whose)
            version = Version(
                uid=event.plan or f"{code_of(message.remote_id + message.variant + said)}/{iso(event.start)}",
                method="spoken",
                stamp=message.timestamp.timestamp(),
                title=event.title,
                location=event.location,
                attendees=tuple(map(Attendee, event.people)),
                status="cancelled" if event.cancelled else "tentative",
                proposed=event.proposed,
                span=span,
                expansion=Expansion((span,) if span else ()),
                quote=event.quote,
                kind=event.kind,
                whose=event.whose,
            )
            self._add(message.id, version, False)

    def plans_before(self, message: Message, message_ids: Collection[int]) -> list[SpokenPlan]:
        """Return the spoken plans that those messages have a part in, as they stood just before this one."""
        codes = self._db.values(
            """SELECT DISTINCT code FROM event_versions
               WHERE message_id IN (SELECT value FROM json_each(?)) AND version ->> 'method' = 'spoken'""",
            [message_ids],
        )
        place = (message.timestamp.timestamp(), message.id)
        groups = self.with_codes(codes, Filter()).values() if codes else ()
        plans = (SpokenPlan.of(each for each in group if (each.sent_at, each.message_id) < place) for group in groups)
        return [plan for plan in plans if plan]

    def has_invitation(self, message_id: int) -> bool:
        sql = "SELECT 1 FROM event_versions WHERE message_id = ? AND version ->> 'method' IS NOT 'spoken'"
        return bool(self._db.value(sql, [message_id]))

    def attach(self, item: EventItem, changed: bool) -> None:
        """Store the versions of an item that was just added, or met again. Call it in the same transaction."""
        known = self._db.rows(
            """SELECT id, EXISTS (SELECT 1 FROM event_versions WHERE message_id = m.id
                                  AND version ->> 'method' IS NOT 'spoken') AS has_versions
               FROM messages m WHERE source_type = ? AND remote_id = ? AND variant = ?""",
            [item.source_type, item.remote_id, item.variant],
        )[0]
        # An older release stored a mail without its events. A forged copy must not add any to the real mail.
        doubted = item.metadata.get("failed_checks") or item.metadata.get("unconfirmed")
        if changed or (item.traits.mail and not (known["has_versions"] or doubted)):
            self._replace(known["id"], item)

    def note_deleted(self, source_id: int, remote_id: str, now: datetime) -> None:
        """Call it before a calendar's entry is withdrawn. One that is over may just have left a feed's window."""
        self._db.execute(
            """INSERT OR REPLACE INTO deleted_events
               SELECT code, :source, max(coalesce(version ->> 'sequence', 0))
               FROM messages m JOIN event_versions v ON v.message_id = m.id
               WHERE source_type = 'calendar' AND remote_id = :remote_id AND source_id = :source
               GROUP BY code HAVING count(expanded_until) OR max(ends_at) >= :now""",
            {"source": source_id, "remote_id": remote_id, "now": now.timestamp()},
        )

    def _replace(self, message_id: int, item: EventItem) -> None:
        self._delete(message_id, spoken=False)
        has_series = item.traits.calendar and any(version.is_series for version in item.versions)
        for version in item.versions:
            self._add(message_id, version, has_series)
        if item.traits.calendar:
            self._db.execute(
                """DELETE FROM deleted_events WHERE code IN (SELECT code FROM event_versions WHERE message_id = :id)
                   AND source_id = (SELECT source_id FROM messages WHERE id = :id)""",
                {"id": message_id},
            )

    def near(self, start: float, end: float, where: Filter) -> dict[str, list[StoredVersion]]:
        """Return, by code, the versions that decide what happens between two times."""
        values = {"start": start, "end": end}
        touched = self._db.rows(
            f"""SELECT code, min(coalesce(exception_at, start_at)) AS first,
                    max(coalesce(exception_at, start_at)) AS last
                FROM ({_NEAR}) CROSS JOIN event_versions ON id = version_id GROUP BY code
                UNION ALL SELECT code, -1e18, 1e18 FROM event_versions WHERE expanded_until < :end
                UNION ALL SELECT code, -1e18, 1e18 FROM event_versions WHERE onward""",
            values,
        )
        ids = self._db.values(
            f"""SELECT v.id FROM json_each(:touched) t CROSS JOIN event_versions v ON v.code = t.value ->> 'code'
                WHERE exception_at IS NULL OR exception_at BETWEEN min(t.value ->> 'first', :start) - {DAY_SECONDS}
                    AND max(t.value ->> 'last', :end) + {DAY_SECONDS}""",
            values | {"touched": touched},
        )
        return self._load(ids, where)

    def with_codes(self, codes: Collection[str], where: Filter) -> dict[str, list[StoredVersion]]:
        sql = "SELECT id FROM event_versions WHERE code IN (SELECT value FROM json_each(?))"
        return self._load(self._db.values(sql, [codes]), where)

    def of_message(self, message_id: int) -> list[Version]:
        return list(
            map(decode, self._db.values("SELECT version FROM event_versions WHERE message_id = ?", [message_id]))
        )

    def codes_of(self, message_id: int) -> list[str]:
        return self._db.values("SELECT DISTINCT code FROM event_versions WHERE message_id = ?", [message_id])

    def any_from(self, sources: Collection[int], source_type: str) -> bool:
        """Whether these sources hold a calendar's entry or an invitation, by the type of message that it is in."""
        sql = """SELECT 1 FROM event_versions v CROSS JOIN copies c ON c.message_id = v.message_id
                 CROSS JOIN messages m ON m.id = c.message_id
                 WHERE +c.source_id IN (SELECT value FROM json_each(?)) AND m.source_type = ?
                     AND (m.source_type = 'calendar' OR v.version ->> 'method' IS NOT 'spoken')"""
        return bool(self._db.value(f"{sql} LIMIT 1", [sources, source_type]))

    def spans(self, version_id: int, start: float, end: float) -> list[Span]:
        """Return the stored occurrences of a series that start between two times, earliest first."""
        sql = (
            "SELECT start, finish FROM event_times WHERE version_id = ? AND start_at BETWEEN ? AND ? ORDER BY start_at"
        )
        rows = self._db.rows(sql, [version_id, start, end])
        return [Span(parse_time(row["start"]), parse_time(row["finish"])) for row in rows]

    def extent(self, version_id: int) -> tuple[float, float]:
        """Return when a version's first stored occurrence starts, and when its last one does."""
        sql = "SELECT min(start_at) AS first, max(start_at) AS last FROM event_times WHERE version_id = ?"
        row = self._db.rows(sql, [version_id])[0]
        return row["first"] or 0, row["last"] or 0

    def running_out(self, before: datetime) -> list[tuple[int, Version]]:
        """Return the series whose stored occurrences stop before a time, though they go on."""
        rows = self._db.rows("SELECT id, version FROM event_versions WHERE expanded_until < ?", [before.timestamp()])
        return [(row["id"], decode(row["version"])) for row in rows]

    def extend(self, version_id: int, version: Version, expansion: Expansion) -> None:
        """Add occurrences to a series, unless it has been replaced meanwhile."""
        with self._db.transaction():
            if self._db.value(
                "SELECT 1 FROM event_versions WHERE id = ? AND version = ?", [version_id, encode(version)]
            ):
                self._add_times(version_id, expansion)

    def _add(self, message_id: int, version: Version, has_series: bool) -> None:
        exception = version.recurrence if has_series and not version.this_and_future else None
        version_id = self._db.insert(
            "event_versions",
            message_id=message_id,
            code=code_of(version.uid),
            exception_at=seconds(exception) if exception else None,
            onward=version.this_and_future,
            version=encode(version),
        )
        self._add_times(version_id, version.expansion)

    def _add_times(self, version_id: int, expansion: Expansion) -> None:
        rows = [(seconds(start), seconds(end), start.isoformat(), end.isoformat()) for start, end in expansion.spans]
        self._db.execute(
            """INSERT OR IGNORE INTO event_times
               SELECT :id, value ->> 0, value ->> 1, value ->> 2, value ->> 3 FROM json_each(:rows);
               UPDATE event_versions SET expanded_until = :until,
                   ends_at = (SELECT max(end_at) FROM event_times WHERE version_id = :id) WHERE id = :id""",
            {"id": version_id, "rows": rows, "until": expansion.until},
        )

    def _delete(self, message_id: int, *, spoken: bool) -> None:
        sql = "DELETE FROM event_versions WHERE message_id = ? AND (version ->> 'method' IS 'spoken') = ?"
        if self._db.execute(sql, [message_id, spoken]):
            Traces(self._db).note()

    def _load(self, ids: Collection[int], where: Filter) -> dict[str, list[StoredVersion]]:
        values = {"ids": ids, "sources": where.sources, "until": where.until and where.until.timestamp()}
        found = defaultdict(list)
        for row in self._db.rows(_LOAD, values):
            found[row["code"]].append(_stored(row))
        return found


def _stored(row: Row) -> StoredVersion:
    return StoredVersion(
        id=row["id"],
        version=decode(row["version"]),
        text=row["version"],
        expanded_until=row["expanded_until"],
        message_id=row["message_id"],
        source=row["source"],
        in_calendar=row["source_type"] == "calendar",
        sender=Party(row["sender_name"], row["sender_address"]),
        from_me=bool(row["from_me"]),
        sent_at=row["at"],
        doubt=None if row["from_me"] else row["doubt"],
        deleted=bool(row["deleted"]),
        muted=bool(row["muted"]),
        unconfirmed=bool(row["unconfirmed"]) and not row["from_me"],
    )
