"""Runs SQL, transactions and copies for the store classes, and translates SQLite's errors into `StoreError`."""

import json
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, ExitStack, contextmanager, suppress
from datetime import UTC, date, datetime
from pathlib import Path
from typing import Any

import apsw

from subconscious.core.base.clock import iso
from subconscious.core.base.errors import NO_ROOM, DamagedError, DiskFullError, StoreError
from subconscious.core.store.db.connections import Connections

Row = dict[str, Any]
Parameters = Sequence[Any] | Mapping[str, Any]
# Called with the watched tables that a transaction changed. Its context is entered before the commit and left after.
CommitHook = Callable[[Collection[str]], AbstractContextManager[None]]

BUSY_TIMEOUT_MS = 60_000
# The tables that hold what no source can bring back: what the user chose, what agents noted, and what was sent.
WATCHED_TABLES = frozenset(
    {
        "sources",
        "tasks",
        "task_examples",
        "approvals",
        "corrections",
        "lessons",
        "verdicts",
        "remembered",
        "imports",
        "mutes",
    }
)
# The messages of plain SQL errors that really mean a damaged file.
_UNREADABLE = ("unsupported file format", "invalid fts5 file format", "vtable constructor failed")


def moment(value: str | float | None) -> Any:
    """Convert a stored time (ISO text or Unix seconds) to a datetime. None stays None."""
    if value is None:
        return None
    return datetime.fromisoformat(value) if isinstance(value, str) else datetime.fromtimestamp(value, UTC)


def _bind_value(cursor: apsw.Cursor, position: int, value: Any) -> Any:
    """Binds what SQLite has no type for: times as ISO text, collections as JSON."""
    if isinstance(value, date):
        return iso(value)
    return json.dumps(dict(value) if isinstance(value, Mapping) else list(value), ensure_ascii=False)


class Database:
    def __init__(self, path: Path) -> None:
        self.path = path
        # A marker file that any process creates when it meets damage, so that one that can restore will do so.
        self.suspicion = path.with_name(f"{path.name}.suspect")
        # A marker file that exists from a write that hit a full disk until one succeeds. It takes no space.
        self.no_room = path.with_name(f"{path.name}.full")
        self._connections = Connections(path, BUSY_TIMEOUT_MS)
        self._commit_hook: CommitHook | None = None

    def watch(self, commit_hook: CommitHook) -> None:
        """Make this a home's live database: commits call the hook, and damage leaves a marker file."""
        self._commit_hook = commit_hook
        self._connections.established = True

    def rows(self, sql: str, parameters: Parameters = ()) -> list[Row]:
        with self._connected() as connection:
            cursor = connection.cursor()
            cursor.convert_binding = _bind_value
            found = []
            names: list[str] = []
            for values in cursor.execute(sql, parameters):
                names = names or [name for name, _ in cursor.get_description()]
                found.append(dict(zip(names, values, strict=True)))
            return found

    def row(self, sql: str, parameters: Parameters = ()) -> Row | None:
        return next(iter(self.rows(sql, parameters)), None)

    def values(self, sql: str, parameters: Parameters = ()) -> list[Any]:
        """Return the first column of each row."""
        return [next(iter(row.values())) for row in self.rows(sql, parameters)]

    def value(self, sql: str, parameters: Parameters = ()) -> Any:
        return next(iter(self.values(sql, parameters)), None)

    def execute(self, sql: str, parameters: Parameters = ()) -> int:
        """Returns the number of rows changed."""
        return self._write(sql, parameters, apsw.Connection.changes)

    def insert(self, table: str, **values: Any) -> int:
        sql = f"INSERT INTO {table} ({', '.join(values)}) VALUES ({', '.join('?' * len(values))})"
        return self._write(sql, list(values.values()), apsw.Connection.last_insert_rowid)

    def update(self, table: str, row_id: int, **values: Any) -> None:
        changes = ", ".join(f"{column} = ?" for column in values)
        self.execute(f"UPDATE {table} SET {changes} WHERE id = ?", [*values.values(), row_id])

    @contextmanager
    def transaction(self) -> Iterator[None]:
        """Takes the write lock at once, so it waits for other writers and never fails halfway. Nests."""
        link = self._connections.link
        with self._connected() as connection, ExitStack() as committed:
            outermost = not connection.in_transaction
            if outermost and link.outdated:
                # A collector, say, would store a cursor that is past what the restored file holds.
                link.outdated = False
                raise StoreError("The database was restored from a backup meanwhile.", "Try again.")
            try:
                with connection:
                    yield
                    if outermost and self._commit_hook and (tables := link.changed_tables & WATCHED_TABLES):
                        committed.enter_context(self._commit_hook(tables))
                if outermost and link.changed_tables:
                    self.no_room.unlink(missing_ok=True)
            finally:
                if outermost:
                    link.changed_tables.clear()

    @contextmanager
    def unsynced_transaction(self) -> Iterator[None]:
        """Doesn't wait for the disk. A power cut may undo it whole, so it suits work that would then be done again."""
        self.execute("PRAGMA synchronous = NORMAL")
        try:
            with self.transaction():
                yield
        finally:
            self.execute("PRAGMA synchronous = FULL")

    def require_current(self) -> None:
        """Raises if the file that this transaction writes to has been replaced since it began."""
        if self._connections.inode() != self._connections.link.inode:
            raise DamagedError(self.path)

    def version(self) -> tuple[int | None, int]:
        """Changes whenever another thread or process has written. Compare it within one thread."""
        writes = self.value("PRAGMA data_version")
        return self._connections.link.inode, writes

    def size(self) -> int:
        """Return the size in bytes that a copy would have."""
        sql = """SELECT (page_count - freelist_count) * page_size
                 FROM pragma_page_count, pragma_freelist_count, pragma_page_size"""
        return int(self.value(sql))

    def tables(self) -> list[str]:
        """List our own tables, without SQLite's and the search indexes."""
        return self.values(
            "SELECT name FROM pragma_table_list WHERE schema = 'main' AND type = 'table' AND name NOT LIKE 'sqlite%'"
        )

    def check(self) -> str | None:
        """Describe the damage, if there is any. This reads the whole file, with the search indexes."""
        try:
            verdict = self.value("PRAGMA integrity_check(1)")
            if verdict == "ok":
                # SQLite doesn't look inside a long text, where damage shows as bytes that aren't UTF-8.
                with self._connected() as connection:
                    for table in self.tables():
                        for _ in connection.execute(f'SELECT * FROM "{table}"'):
                            pass
                return None
        except DamagedError:
            return "it can't be read through"
        self.suspect()
        return " ".join(verdict.split()[:20])

    def suspect(self) -> None:
        self._create_marker(self.suspicion)

    @contextmanager
    def copying_to(self, path: Path) -> "Iterator[Database]":
        """Make a consistent copy, even while others write. It is renamed to `path` only if the block succeeds."""
        draft = path.with_name(path.name + ".part")
        copy = Database(draft)
        try:
            remove_with_side_files(draft)
            draft.touch(mode=0o600)
            self.execute("VACUUM INTO ?", [str(draft)])
            yield copy
            copy.close()
            draft.replace(path)
        except DiskFullError:
            # It was the copy that ran out of space, perhaps on another disk.
            self.no_room.unlink(missing_ok=True)
            raise
        finally:
            copy.close()
            remove_with_side_files(draft)

    def scrub(self) -> bool:
        """Leave no trace of deleted rows in the search indexes, the file or its write-ahead log.

        Returns False if a reader kept the log from being emptied.
        """
        for index in ("message_search", "concept_search"):
            self.execute(f"INSERT INTO {index} ({index}) VALUES ('optimize')")
        self.execute("VACUUM")
        return self.empty_log()

    def empty_log(self) -> bool:
        """Move the write-ahead log into the file. Closing does this too, but doesn't report a failure."""
        return not self.value("PRAGMA wal_checkpoint(TRUNCATE)")

    def close(self) -> None:
        """Closes this thread's connection. Other threads' close when those threads end."""
        self._connections.close_own()

    def close_idle_connections(self) -> None:
        """Closes every thread's connection that is not in use. Each opens again when it is needed."""
        self._connections.close_idle()

    def _create_marker(self, sign: Path) -> None:
        if self._commit_hook:
            with suppress(OSError):
                sign.touch(mode=0o600)

    def _write(self, sql: str, parameters: Parameters, result: Callable[[apsw.Connection], int]) -> int:
        link = self._connections.link
        with self._connected() as connection:
            cursor = connection.cursor()
            cursor.convert_binding = _bind_value
            cursor.execute(sql, parameters).fetchall()
            number = result(connection)
            if (
                self._commit_hook
                and not connection.in_transaction
                and not link.changed_tables.isdisjoint(WATCHED_TABLES)
            ):
                # The statement has committed itself, so an empty transaction runs the hook afterwards.
                outdated, link.outdated = link.outdated, False
                with self.transaction():
                    link.outdated = outdated
            return number

    @contextmanager
    def _connected(self) -> Iterator[apsw.Connection]:
        link = self._connections.link
        with link.in_use:
            try:
                yield self._connections.current(link)
            except DamagedError:
                self.suspect()
                raise
            except (apsw.Error, UnicodeDecodeError) as error:
                if translated := self._translate_error(error, link.connection):
                    raise translated from error
                raise

    def _translate_error(self, error: Exception, connection: apsw.Connection | None) -> StoreError | None:
        if (
            isinstance(error, apsw.CorruptError | apsw.NotADBError | UnicodeDecodeError)
            or getattr(error, "extendedresult", None) == apsw.SQLITE_IOERR_SHORT_READ
            or (isinstance(error, apsw.SQLError) and any(words in str(error) for words in _UNREADABLE))
        ):
            self.suspect()
            return DamagedError(self.path)
        if isinstance(error, apsw.BusyError):
            return StoreError("Another program is holding the database.", "Try again shortly.")
        if isinstance(error, apsw.FullError) or (
            # With no room for the log's index, even reading fails, and it is reported as any other fault of the disk.
            getattr(error, "extendedresult", None) == apsw.SQLITE_IOERR_SHMSIZE
            or (isinstance(error, apsw.IOError) and connection and connection.system_errno in NO_ROOM)
        ):
            self._create_marker(self.no_room)
            return DiskFullError()
        if isinstance(error, apsw.CantOpenError | apsw.ReadOnlyError | apsw.IOError):
            return StoreError(f"The database {self.path} can't be used ({error}).", "Check its disk and permissions.")
        return None


class Tables:
    """The base of every class that holds the SQL of some tables."""

    def __init__(self, db: Database) -> None:
        self._db = db


def with_side_files(path: Path) -> list[Path]:
    return [path.with_name(path.name + ending) for ending in ("", "-wal", "-shm", "-journal")]


def remove_with_side_files(path: Path) -> None:
    for each in with_side_files(path):
        each.unlink(missing_ok=True)
