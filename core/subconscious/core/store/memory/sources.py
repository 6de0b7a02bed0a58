"""Stores the sources, with their switches, cursors and health. Callers reach it as `Store.sources`."""

import json
from itertools import count
from pathlib import Path
from typing import Any

from subconscious.core.domain.source import Source, StoredEvent
from subconscious.core.store.db.database import Row, Tables, moment
from subconscious.core.text.words import storable

_SWITCHES = ("paused", "share", "agent_written", "remote_ok", "removed")
_TIMES = ("added", "since", "last_attempt", "last_success")
_PLAIN = ("id", "name", "kind", "error", "failures")
_SELECT = f"SELECT options, exclude, {', '.join(_SWITCHES + _TIMES + _PLAIN)} FROM sources"


def _source(row: Row) -> Source:
    converted: Row = {name: bool(row[name]) for name in _SWITCHES} | {name: moment(row[name]) for name in _TIMES}
    converted |= {"options": json.loads(row["options"]), "exclude": tuple(json.loads(row["exclude"]))}
    return Source(**row | converted)


class SourceStore(Tables):
    def all(self) -> list[Source]:
        """Newest first, removed ones included."""
        return [_source(row) for row in self._db.rows(f"{_SELECT} ORDER BY id DESC")]

    def get(self, source_id: int) -> Source | None:
        row = self._db.row(f"{_SELECT} WHERE id = ?", [source_id])
        return _source(row) if row else None

    def named(self, name: str) -> Source | None:
        row = self._db.row(f"{_SELECT} WHERE name = ?", [name.strip()])
        return _source(row) if row else None

    def free_name(self, name: str) -> str:
        """Return the name, with a number after it if a source has it already."""
        names = (name if number == 1 else f"{name} {number}" for number in count(1))
        return next(each for each in names if self.named(each) is None)

    def save(self, name: str, **values: Any) -> Source:
        """Add the source, or change the one of that name."""
        with self._db.transaction():
            if existing := self.named(name):
                self.update(existing.id, **values)
            else:
                self._db.insert("sources", name=name, **values)
            return _source(self._db.rows(f"{_SELECT} WHERE name = ?", [name])[0])

    def update(self, source_id: int, **values: Any) -> None:
        self._db.update("sources", source_id, **values)

    def cursor(self, source_id: int) -> dict[str, Any]:
        return dict(json.loads(self._db.value("SELECT cursor FROM sources WHERE id = ?", [source_id]) or "{}"))

    def with_link(self, source_id: int, ending: str) -> list[str]:
        """The remote ids of the source's messages whose link ends like this."""
        sql = """SELECT remote_id FROM copies JOIN messages m ON m.id = copies.message_id
                 WHERE copies.source_id = ?1 AND substr(link, -length(?2)) = ?2"""
        return self._db.values(sql, [source_id, ending])

    def events(self, source_id: int) -> list[StoredEvent]:
        rows = self._db.rows(
            """SELECT remote_id, place, CASE WHEN count(expanded_until) = 0 THEN max(ends_at) END AS ends_at
               FROM copies JOIN messages m ON m.id = copies.message_id LEFT JOIN event_versions v ON v.message_id = m.id
               WHERE copies.source_id = ? AND source_type = 'calendar' GROUP BY m.id""",
            [source_id],
        )
        return [StoredEvent(row["remote_id"], row["place"], moment(row["ends_at"])) for row in rows]

    def add_import(self, source_id: int, path: Path) -> None:
        sql = "INSERT INTO imports SELECT NULL, id, ?, (SELECT max(id) FROM messages) FROM sources WHERE id = ?"
        self._db.execute(sql, [storable(str(path.absolute())), source_id])

    def delete(self, source_id: int) -> None:
        self._db.execute("DELETE FROM sources WHERE id = ?", [source_id])
