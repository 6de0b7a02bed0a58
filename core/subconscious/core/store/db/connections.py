"""Gives `Database` one connection per thread, and reopens it when a restore replaces the file."""

import os
import sys
import threading
from pathlib import Path
from typing import Any, cast
from weakref import WeakSet

import apsw

from subconscious.core.base.errors import DamagedError
from subconscious.core.store.db.relevance import relevance
from subconscious.core.text.words import searchable

MAX_IDLE_LOG_BYTES = 16 * 1024 * 1024


def pending_restore_path(path: Path) -> Path:
    """Return the path of a restored database that is about to replace this one. While it exists, neither is used."""
    return path.with_name(f"{path.name}.restored")


def is_empty(path: Path) -> bool:
    return not (path.exists() and path.stat().st_size)


def connect(path: Path) -> apsw.Connection:
    connection = apsw.Connection(str(path), apsw.SQLITE_OPEN_READWRITE)
    # A limit also empties a log that is kept on closing. Its old pages would damage a copy put in the file's place.
    connection.pragma("journal_size_limit", MAX_IDLE_LOG_BYTES)
    if sys.platform == "win32":
        import ctypes

        # In AppData, a packaged app's child would create a write-ahead log that no one else sees. It shares one that
        # is already there, so the log is kept when the last connection closes.
        keep = ctypes.c_int(1)
        connection.file_control("main", apsw.SQLITE_FCNTL_PERSIST_WAL, ctypes.addressof(keep))
    return connection


class Link:
    """One thread's connection and its state."""

    def __init__(self) -> None:
        self.connection: apsw.Connection | None = None
        # Held during each use, so that another thread can close an idle connection.
        self.in_use = threading.RLock()
        self.inode: int | None = None
        # The thread has read a file that was replaced since, so what it holds in memory may be out of date.
        self.outdated = False
        self.changed_tables: set[str] = set()

    def close(self) -> None:
        if self.connection:
            self.connection.close()
            self.connection = None


class Connections:
    def __init__(self, path: Path, busy_timeout_ms: int) -> None:
        self._path = path
        self._busy_timeout_ms = busy_timeout_ms
        self._successor = str(pending_restore_path(path))
        self._local = threading.local()
        self._links: WeakSet[Link] = WeakSet()
        self._listing = threading.Lock()
        # Once the file has existed, a missing file counts as damage and no new one is created.
        self.established = False

    @property
    def link(self) -> Link:
        link: Link | None = getattr(self._local, "link", None)
        if link is None:
            link = self._local.link = Link()
            with self._listing:
                self._links.add(link)
        return link

    def current(self, link: Link) -> apsw.Connection:
        """Return a connection to the file that is at the path now. An open transaction keeps its connection."""
        if link.connection and link.connection.in_transaction:
            return link.connection
        inode = self.inode()
        if inode != link.inode:
            link.close()
            link.outdated |= link.inode is not None
        if link.connection is None:
            link.connection, link.inode = self._open(link), inode
            # The file may have been replaced between the check and the opening.
            return self.current(link)
        return link.connection

    def close_own(self) -> None:
        if link := self._local.__dict__.pop("link", None):
            with link.in_use:
                link.close()

    def close_idle(self) -> None:
        """Close the idle connections of every thread, since Windows can't move an open file."""
        with self._listing:
            links = list(self._links)
        for link in links:
            if link.in_use.acquire(blocking=False):
                try:
                    link.close()
                finally:
                    link.in_use.release()

    def inode(self) -> int:
        if os.access(self._successor, os.F_OK):
            raise DamagedError(self._path)
        try:
            facts = self._path.stat()
        except FileNotFoundError:
            if self.established:
                raise DamagedError(self._path) from None
            # SQLite gives its side files the same permissions.
            self._path.touch(mode=0o600)
            facts = self._path.stat()
        # SQLite would take an emptied file for a new one, and delete its write-ahead log.
        if self.established and not facts.st_size:
            raise DamagedError(self._path)
        return facts.st_ino

    def _open(self, link: Link) -> apsw.Connection:
        connection = connect(self._path)
        try:
            connection.set_busy_timeout(self._busy_timeout_ms)
            connection.transaction_mode = "IMMEDIATE"
            connection.create_scalar_function("searchable", cast(Any, searchable), 1, deterministic=True)
            # If the file is damaged this says so, where the next line would blame FTS5.
            connection.execute("SELECT count(*) FROM sqlite_schema").fetchall()
            connection.register_fts5_function("relevance", cast(Any, relevance))
            connection.pragma("foreign_keys", True)
            # Sorting and vacuuming must not spill messages into a shared temporary folder.
            connection.pragma("temp_store", "memory")
            changed = link.changed_tables
            connection.set_update_hook(lambda kind, schema, table, row: changed.add(table))
        except BaseException:
            # The traceback would keep the file open.
            connection.close()
            raise
        return connection
