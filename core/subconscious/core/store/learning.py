"""Stores what the user's corrections teach, and its effect on each item. `recall.learning` and the restore call it."""

from collections.abc import Collection, Mapping, Sequence
from datetime import datetime
from typing import NamedTuple

from subconscious.core.store.db.database import Row
from subconscious.core.store.db.state import TablesWithState
from subconscious.core.store.memory.open_items import OPEN

# Clearing stale items is left out, since it says nothing of any one of them.
UNWANTED = ("dismiss", "not_useful")
WANTED = ("done", "reopen", "track", "edit", "snooze")


class Leaning(NamedTuple):
    weight: float = 1.0
    demoted: str | None = None
    lifted: bool = False


class LearningStore(TablesWithState):
    def record(self, action_id: int) -> None:
        """Call it in the action's transaction, once its items are changed."""
        self._db.execute(
            """INSERT INTO lessons (key, action_id, kind, at)
               SELECT k.key, a.id, a.kind, a.at FROM actions a CROSS JOIN action_items i ON i.action_id = a.id
                   CROSS JOIN concepts c ON c.id = i.concept_id
                   CROSS JOIN corrections k ON k.message_id = c.message_id AND k.concept_id = c.id
               WHERE a.id = ? AND a.kind IN (SELECT value FROM json_each(?))""",
            [action_id, UNWANTED + WANTED],
        )

    def verdicts(self, limit: int) -> dict[int, bool]:
        """Return whether each item was wanted, by the user's last word on it. The latest come first."""
        sql = """SELECT k.concept_id, l.kind, max(l.id) AS latest FROM lessons l CROSS JOIN corrections k USING (key)
                 WHERE k.concept_id IS NOT NULL GROUP BY k.concept_id ORDER BY latest DESC LIMIT ?"""
        return {row["concept_id"]: row["kind"] in WANTED for row in self._db.rows(sql, [limit])}

    def open_ids(self, limit: int) -> dict[int, int]:
        """Return the newest open items of those that the user's lists hold, each with its message."""
        sql = f"""SELECT c.id, c.message_id FROM concepts c INDEXED BY concepts_open
                  WHERE {OPEN} ORDER BY c.at DESC LIMIT ?"""
        return {row["id"]: row["message_id"] for row in self._db.rows(sql, [limit])}

    def answers(self, message_ids: Collection[int], since: datetime) -> dict[int, tuple[int, int]]:
        """Count the user's messages to each message's sender since that time, and those of them since the reset."""
        rows = self._db.rows(
            """WITH senders AS (SELECT message_id, person_id FROM appearances
                                WHERE message_id IN (SELECT value FROM json_each(?1)) AND role = 'sender'),
               written AS MATERIALIZED (
                   SELECT a.person_id, count(*) AS ever, count(*) FILTER (
                       WHERE m.at > (SELECT coalesce(max(at), 0) FROM lessons WHERE key IS NULL)) AS lately
                   FROM messages m INDEXED BY messages_by_time CROSS JOIN appearances a ON a.message_id = m.id
                   WHERE m.at >= ?2 AND m.from_me AND NOT m.bulk AND a.role = 'recipient' GROUP BY a.person_id)
               SELECT message_id, ever, lately FROM senders JOIN written USING (person_id)""",
            [message_ids, since.timestamp()],
        )
        return {row["message_id"]: (row["ever"], row["lately"]) for row in rows}

    def topics(self, message_ids: Collection[int], reader: int) -> dict[int, bytes]:
        sql = "SELECT * FROM topics WHERE reader = ? AND message_id IN (SELECT value FROM json_each(?))"
        return {row["message_id"]: row["meaning"] for row in self._db.rows(sql, [reader, message_ids])}

    def add_topics(self, meanings: Mapping[int, bytes], reader: int) -> None:
        sql = "INSERT OR REPLACE INTO topics SELECT id, ?, ? FROM messages WHERE id = ?"
        with self._db.transaction():
            for message_id, meaning in meanings.items():
                self._db.execute(sql, [reader, meaning, message_id])

    def learned_up_to(self) -> int | None:
        """Return what `set_leanings` was given, or None if a lesson or a message has come or gone since."""
        last_seq: int | None = self._state.get("learned")
        return last_seq

    def set_leanings(self, leanings: Mapping[int, Leaning], last_seq: int) -> None:
        """Call it in the transaction in which they were worked out."""
        self._db.execute("DELETE FROM leanings WHERE true")
        for concept_id, leaning in leanings.items():
            if leaning != Leaning():
                self._db.insert("leanings", concept_id=concept_id, **leaning._asdict())
        self._state.set("learned", last_seq)

    def reset(self, now: datetime) -> None:
        with self._db.transaction():
            # Without a condition, SQLite would empty a table unseen by the hook that saves the user's choices.
            self._db.execute("DELETE FROM lessons WHERE true; DELETE FROM topics; DELETE FROM leanings")
            self._db.insert("lessons", action_id=0, kind="reset", at=now.timestamp())

    def restore(self, saved: Sequence[Row]) -> None:
        """Replace a backup's lessons with the latest, which are given newest first."""
        self._db.execute("DELETE FROM lessons WHERE true; DELETE FROM leanings")
        for row in reversed(saved):
            self._db.insert("lessons", **row)
