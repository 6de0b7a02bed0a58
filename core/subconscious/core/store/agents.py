"""Logs what agents were given, and runs the lookups that must be fast for the prompt hook. `recall` uses it."""

from collections.abc import Collection, Iterator
from contextlib import closing, contextmanager
from datetime import date, datetime
from pathlib import Path
from typing import Any, NamedTuple

import apsw

from subconscious.core.base.clock import iso, parse_due
from subconscious.core.domain.message import ME
from subconscious.core.domain.search import Filter
from subconscious.core.store.db.connections import connect
from subconscious.core.store.db.database import BUSY_TIMEOUT_MS, Tables, moment
from subconscious.core.store.db.filters import (
    RECEIPT_SEEN,
    concept_conditions,
    message_join,
    page,
    without_others,
)
from subconscious.core.store.db.migrate import MIGRATIONS, steps_in

KEPT_ENTRIES = 500
KEPT_TOLD = 20_000
# The longest that the hook waits for another process's lock.
BRIEF_WAIT_MS = 30

_LISTED = "IN (SELECT value FROM json_each(?))"
_TOLD = {"agent_told": "concept_id", "agent_told_messages": "message_id"}


class AgentLogEntry(NamedTuple):
    id: int
    timestamp: datetime
    # "start" or "prompt" for the hook, "update_item" for an agent's change.
    event: str
    conversation: str
    text: str

    def json(self) -> dict[str, Any]:
        return self._asdict() | {"timestamp": iso(self.timestamp)}


class Told(NamedTuple):
    """The ids of what a conversation has been given."""

    concepts: set[int]
    messages: set[int]


def is_ready(path: Path) -> bool:
    """Whether the database can be read as it is: opening it would neither create, upgrade nor wait for it."""
    try:
        with closing(connect(path)) as connection:
            connection.set_busy_timeout(BRIEF_WAIT_MS)
            version = connection.pragma("user_version")
    except apsw.Error:
        return False
    return bool(version == max(steps_in(MIGRATIONS)))


class AgentStore(Tables):
    def skip_syncing(self) -> None:
        """Stop this thread's commits from waiting for the disk. A power cut may lose the last, but damages nothing."""
        self._db.execute("PRAGMA synchronous = NORMAL")

    @contextmanager
    def brief_transaction(self) -> Iterator[None]:
        """Raises `StoreError` rather than wait for another writer."""
        self._db.execute(f"PRAGMA busy_timeout = {BRIEF_WAIT_MS}")
        try:
            with self._db.transaction():
                yield
        finally:
            self._db.execute(f"PRAGMA busy_timeout = {BUSY_TIMEOUT_MS}")

    def add_entry(
        self, concepts: Collection[int], threads: Collection[int], messages: Collection[int], **values: Any
    ) -> None:
        """Add a log entry, unless something that it quotes has just been erased. Call it in a transaction."""
        entry = self._db.insert("agent_log", **values)
        quoted = sum(
            self._db.execute(
                f"INSERT INTO agent_log_quotes (entry_id, {name}_id) SELECT ?, id FROM {name}s WHERE id {_LISTED}",
                [entry, ids],
            )
            for name, ids in (("concept", concepts), ("thread", threads), ("message", messages))
        )
        stale = entry if quoted < len(concepts) + len(threads) + len(messages) else None
        self._db.execute("DELETE FROM agent_log WHERE id <= ? OR id = ?", [entry - KEPT_ENTRIES, stale])

    def entries(self, limit: int) -> list[AgentLogEntry]:
        rows = self._db.rows(f"SELECT * FROM agent_log ORDER BY id DESC {page(limit)}")
        return [AgentLogEntry(**row | {"timestamp": moment(row["timestamp"])}) for row in rows]

    def told(self, conversation: str) -> Told:
        queries = (f"SELECT {column} FROM {table} WHERE conversation = ?" for table, column in _TOLD.items())
        return Told(*(set(self._db.values(sql, [conversation])) for sql in queries))

    def add_told(self, conversation: str, concepts: Collection[int], messages: Collection[int]) -> None:
        for (table, column), ids in zip(_TOLD.items(), (concepts, messages), strict=True):
            sql = f"INSERT OR IGNORE INTO {table} (conversation, {column}) SELECT ?, value FROM json_each(?)"
            self._db.execute(sql, [conversation, ids])
            self._db.execute(f"DELETE FROM {table} WHERE id <= (SELECT max(id) FROM {table}) - ?", [KEPT_TOLD])

    def forget_told(self, conversation: str) -> None:
        for table in _TOLD:
            self._db.execute(f"DELETE FROM {table} WHERE conversation = ?", [conversation])

    def owed(self, first: date, last: date, where: Filter, limit: int) -> list[int]:
        """Return the user's open items due on these days, in each writer's time zone. Latest first."""
        conditions, values = concept_conditions(where)
        return self._db.values(
            f"""SELECT c.id FROM concepts c INDEXED BY concepts_due {message_join(where)}
                WHERE c.due IS NOT NULL AND c.status = 'open' AND c.due >= :first AND c.due < :last || 'U'
                AND c.owner = :me AND c.kind = 'action_item' AND {conditions} ORDER BY c.due DESC {page(limit)}""",
            values | {"first": first, "last": last, "me": ME},
        )

    def size(self) -> int:
        """About how many messages there are. Counting them would be slow."""
        return int(self._db.value("SELECT coalesce(max(id), 0) FROM messages"))

    def sources_of(self, messages: Collection[int]) -> dict[int, list[int]]:
        """Every source that brought each message, the earliest added first."""
        found: dict[int, list[int]] = {}
        for row in self._db.rows(f"SELECT * FROM copies WHERE message_id {_LISTED} ORDER BY source_id", [messages]):
            found.setdefault(row["message_id"], []).append(row["source_id"])
        return found

    def drawn_on(self, concept_id: int) -> list[int]:
        """Return the messages, besides its own, that gave a concept its receipts or words of its title."""
        sql = """SELECT message_id FROM receipts WHERE concept_id = ?1
                 UNION SELECT message_id FROM merges CROSS JOIN concepts USING (id) WHERE into_id = ?1"""
        return self._db.values(sql, [concept_id])

    def without_others(self, concepts: Collection[int], sources: Collection[int]) -> dict[int, dict[str, Any]]:
        """For concepts that may draw on other sources: the `due`, `owner` and `body` that they would have without."""
        others = f"SELECT 1 FROM receipts r WHERE r.concept_id = c.id AND NOT {RECEIPT_SEEN}"
        rows = self._db.rows(
            f"""SELECT c.id, {without_others("due")} AS due, {without_others("owner")} AS owner,
                iif(EXISTS ({others} AND r.role = 'context'), c.quote, c.body) AS body
                FROM concepts c WHERE c.id IN (SELECT value FROM json_each(:ids))
                    AND (EXISTS ({others}) OR c.id IN (SELECT into_id FROM merges))""",
            {"ids": concepts, "sources": sources},
        )
        return {row["id"]: {"due": parse_due(row["due"]), "owner": row["owner"], "body": row["body"]} for row in rows}
