"""Connections, transactions and copies. Each thread gets its own connection."""

import json
import threading
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from datetime import UTC, date, datetime
from pathlib import Path
from typing import Any, cast

import apsw

from subconscious.core.errors import StoreError
from subconscious.core.records import iso
from subconscious.core.store.relevance import relevance
from subconscious.core.words import searchable

Row = dict[str, Any]
Parameters = Sequence[Any] | Mapping[str, Any]

BUSY_TIMEOUT_MS = 60_000


def moment(value: str | float | None) -> Any:
    """A stored time, of either form, as a datetime. None stays None."""
    if value is None:
        return None
    return datetime.fromisoformat(value) if isinstance(value, str) else datetime.fromtimestamp(value, UTC)


def _stored(cursor: apsw.Cursor, position: int, value: Any) -> Any:
    """Binds what SQLite has no type for: times as ISO text, collections as JSON."""
    if isinstance(value, date):
        return iso(value)
    return json.dumps(dict(value) if isinstance(value, Mapping) else list(value), ensure_ascii=False)


class Database:
    def __init__(self, path: Path) -> None:
        self.path = path
        self._local = threading.local()

    def rows(self, sql: str, parameters: Parameters = ()) -> list[Row]:
        with self._explained():
            cursor = self._connection.cursor()
            cursor.convert_binding = _stored
            found = []
            names: list[str] = []
            for values in cursor.execute(sql, parameters):
                names = names or [name for name, _ in cursor.get_description()]
                found.append(dict(zip(names, values, strict=True)))
            return found

    def row(self, sql: str, parameters: Parameters = ()) -> Row | None:
        return next(iter(self.rows(sql, parameters)), None)

    def values(self, sql: str, parameters: Parameters = ()) -> list[Any]:
        """The first column."""
        return [next(iter(row.values())) for row in self.rows(sql, parameters)]

    def value(self, sql: str, parameters: Parameters = ()) -> Any:
        return next(iter(self.values(sql, parameters)), None)

    def execute(self, sql: str, parameters: Parameters = ()) -> int:
        """Returns the number of rows changed."""
        self.rows(sql, parameters)
        return self._connection.changes()

    def insert(self, table: str, **values: Any) -> int:
        marks = ", ".join("?" * len(values))
        self.rows(f"INSERT INTO {table} ({', '.join(values)}) VALUES ({marks})", list(values.values()))
        return self._connection.last_insert_rowid()

    def update(self, table: str, row_id: int, **values: Any) -> None:
        changes = ", ".join(f"{column} = ?" for column in values)
        self.rows(f"UPDATE {table} SET {changes} WHERE id = ?", [*values.values(), row_id])

    @contextmanager
    def transaction(self) -> Iterator[None]:
        """Takes the write lock at once, so it waits for other writers and never fails halfway. Nests."""
        with self._explained(), self._connection:
            yield

    def version(self) -> int:
        """Changes whenever another thread or process has written. Compare it within one thread."""
        return int(self.value("PRAGMA data_version"))

    def check(self) -> str | None:
        """What is damaged, if anything. Reads the whole file."""
        verdict = self.value("PRAGMA quick_check(1)")
        return None if verdict == "ok" else str(verdict)

    def copy_to(self, path: Path) -> None:
        """A consistent copy, even while others write."""
        draft = path.with_name(path.name + ".part")
        try:
            draft.unlink(missing_ok=True)
            draft.touch(mode=0o600)
            self.execute("VACUUM INTO ?", [str(draft)])
            draft.replace(path)
        finally:
            draft.unlink(missing_ok=True)

    def scrub(self) -> None:
        """Leave no trace of deleted rows in the search indexes, the file or its write-ahead log."""
        for index in ("message_search", "concept_search"):
            self.execute(f"INSERT INTO {index} ({index}) VALUES ('optimize')")
        self.execute("VACUUM")
        self.execute("PRAGMA wal_checkpoint(TRUNCATE)")

    def close(self) -> None:
        """Closes this thread's connection. Other threads' close when those threads end."""
        if connection := self._local.__dict__.pop("connection", None):
            connection.close()

    @property
    def _connection(self) -> apsw.Connection:
        connection: apsw.Connection | None = getattr(self._local, "connection", None)
        if connection is None:
            if not self.path.exists():
                # SQLite gives its side files the same permissions.
                self.path.touch(mode=0o600)
            connection = apsw.Connection(str(self.path))
            connection.set_busy_timeout(BUSY_TIMEOUT_MS)
            connection.transaction_mode = "IMMEDIATE"
            connection.create_scalar_function("searchable", cast(Any, searchable), 1, deterministic=True)
            # If the file is damaged this says so, where the next line would blame FTS5.
            connection.execute("SELECT count(*) FROM sqlite_schema").fetchall()
            connection.register_fts5_function("relevance", relevance)
            connection.pragma("foreign_keys", True)
            # Sorting and vacuuming must not spill messages into a shared temporary folder.
            connection.pragma("temp_store", "memory")
            connection.pragma("journal_size_limit", 16 * 1024 * 1024)
            self._local.connection = connection
        return connection

    @contextmanager
    def _explained(self) -> Iterator[None]:
        try:
            yield
        except apsw.FullError as error:
            raise StoreError("The disk is full.", "Free some space; nothing has been lost.") from error
        except (apsw.CorruptError, apsw.NotADBError) as error:
            raise StoreError(
                f"The database {self.path} is damaged.", "Put a backup in its place, or move it away."
            ) from error
        except apsw.BusyError as error:
            raise StoreError("Another program is holding the database.", "Try again shortly.") from error
        except (apsw.CantOpenError, apsw.ReadOnlyError, apsw.IOError) as error:
            raise StoreError(
                f"The database {self.path} can't be used ({error}).", "Check its disk and permissions."
            ) from error
