"""Applies the choices, notes and writes made since a backup to the restored copy. The restore code calls it."""

from collections.abc import Sequence
from dataclasses import replace
from datetime import datetime

from subconscious.core.domain.message import Party, typed_note
from subconscious.core.domain.source import REMEMBER_KIND, TYPED_KIND
from subconscious.core.store.db.database import Row
from subconscious.core.store.db.state import TablesWithState
from subconscious.core.store.memory.actions import UNDO_AFTER
from subconscious.core.store.memory.messages import MessageStore
from subconscious.core.store.recovery.choices import MARK

# Windows, agents and running jobs still hold ids from the lost data, so ids skip ahead and none is reused.
ID_GAP = 1_000_000
LOST = "Its content was lost with the damaged database."

_SKIPPING_IDS = ("messages", "concepts", "activity", "insights", "threads", "actions")
_MAYBE_SENT = ("sending", "sent", "unknown")


class CatchUp(TablesWithState):
    """Call its methods in one transaction."""

    def apply_choices(self, choices: Row) -> int:
        """Returns the number of messages erased, with the sources that are gone."""
        erased = self._apply_sources(choices["sources"])
        tasks = choices["tasks"]
        self._db.execute(
            "DELETE FROM tasks WHERE system = '' AND id NOT IN (SELECT value FROM json_each(?))",
            [[task["id"] for task in tasks]],
        )
        for task in tasks:
            self._save("tasks", task)
        for task in choices["system_tasks"]:
            self._db.update("tasks", task["id"], enabled=task["enabled"])
        for last in choices["last_ids"]:
            self._skip_ids(last["name"], at_least=last["seq"])
        self._state.set(MARK, choices[MARK])
        return erased

    def withhold(self, now: datetime) -> None:
        """Turn off sharing and sending until the user enables them again. Used when the later choices are unknown."""
        self._db.execute("UPDATE sources SET share = 0, remote_ok = 0")
        self._db.execute("UPDATE tasks SET enabled = 0 WHERE grants != '[]'")
        self._db.execute(
            """UPDATE approvals SET status = 'withdrawn', note = 'The database was restored.', settled = ?,
               settled_at = ? WHERE status IN ('pending', 'failed')""",
            [now, now.timestamp()],
        )
        self._skip_ids("approvals", gap=ID_GAP)

    def apply_writes(self, writes: Sequence[Row], tasks: Sequence[Row]) -> None:
        """Record the writes made since the backup, so that none is sent again."""
        for write in reversed(writes):
            outcome = {name: write[name] for name in ("status", "settled", "settled_at")}
            sql = "SELECT id, status FROM approvals WHERE key = ? AND timestamp = ? AND task_id = ?"
            if known := self._db.row(sql, [write["key"], write["timestamp"], write["task_id"]]):
                if known["status"] != write["status"] and (
                    known["status"] not in _MAYBE_SENT or write["status"] in _MAYBE_SENT
                ):
                    self._db.update("approvals", known["id"], **outcome, note=None)
                continue
            taken = self._db.value("SELECT 1 FROM approvals WHERE id = ?", [write["id"]])
            blank = dict.fromkeys(("subject", "text", "reason"), "") | dict.fromkeys(("evidence", "flags"), ())
            values = write | blank | {"id": None if taken else write["id"]}
            self._db.insert("approvals", **values, erased=True, note=LOST, concepts=(), last_message=0)
        for task in tasks:
            # A task's round is part of what makes two writes the same.
            self._db.execute(
                """UPDATE tasks SET rounds = :rounds, counted_from = :counted_from
                   WHERE id = :id AND title = :title AND rounds < :rounds""",
                task,
            )

    def apply_notes(self, notes: Sequence[Row]) -> None:
        """Store the missing notes and typed items. They count as history, since tasks may have acted on them."""
        for note in reversed(notes):
            kind = self._db.value("SELECT kind FROM sources WHERE id = ?", [note["source_id"]])
            item = typed_note(note["remote_id"], datetime.fromisoformat(note["timestamp"]), note["body"])
            if kind == REMEMBER_KIND:
                item = replace(item, sender=Party("agent"), from_me=False, metadata={})
            if kind in (REMEMBER_KIND, TYPED_KIND):
                MessageStore(self._db).add(note["source_id"], item, from_me=item.from_me, to_me=False, history=True)

    def apply_verdicts(self, verdicts: Sequence[Row]) -> None:
        """Put back the latest word on each thread. One that the user dismissed is kept from starting again."""
        thread = "(SELECT thread_id FROM thread_anchors WHERE anchor = :anchor)"
        for verdict in reversed(verdicts):
            self._db.execute(
                f"""UPDATE threads SET ended_reason = NULL, tier = 'fresh'
                    WHERE id = {thread} AND ended_reason IN ('dismissed', 'not_useful');
                    UPDATE thread_anchors SET dismissed = 0 WHERE anchor = :anchor;
                    UPDATE threads SET feedback = :feedback, ended_reason = coalesce(:ended_reason, ended_reason),
                        tier = iif(:ended_reason IS NULL, tier, 'faded') WHERE id = {thread};
                    UPDATE insights SET feedback = :feedback WHERE thread_id = {thread};
                    INSERT INTO thread_anchors SELECT :anchor, NULL, 1, :at WHERE :ended_reason IS NOT NULL
                    ON CONFLICT DO UPDATE SET dismissed = 1;
                    INSERT OR REPLACE INTO verdicts VALUES (NULL, :anchor, :at, :feedback, :ended_reason)""",
                verdict,
            )

    def missing_imports(self, imports: Sequence[Row]) -> list[str]:
        """Describe each import that this database lacks, oldest first."""
        known = self._db.rows("SELECT source_id, path, last_message FROM imports")
        names = {row["id"]: row["name"] for row in self._db.rows("SELECT id, name FROM sources")}
        missing = (row for row in reversed(imports) if row not in known and row["source_id"] in names)
        return list(dict.fromkeys(f"{row['path']} (into {names[row['source_id']]})" for row in missing))

    def reset_after_restore(self) -> None:
        """Make every job due, keep pending notices off the screen, and skip ids so that none is reused."""
        self._db.execute("DELETE FROM jobs; DELETE FROM run_requests")
        self._db.execute("UPDATE notices SET state = 'window' WHERE state = 'pending'")
        self._db.execute("UPDATE sources SET failures = 0")
        for table in _SKIPPING_IDS:
            self._skip_ids(table, gap=ID_GAP)
        # Undoing an action that the backup holds would also undo whatever was done to its items since.
        self._state.set(UNDO_AFTER, self._db.value("SELECT coalesce(max(id), 0) FROM actions"))
        for counter in ("seq", "person"):
            self._state.set(counter, self._state.get(counter, 0) + ID_GAP)

    def count_all_as_history(self, now: datetime) -> None:
        """For an empty database: treat the messages that are collected again as history, so that tasks ignore them."""
        self._db.execute("UPDATE sources SET added = ?", [now])

    def _apply_sources(self, sources: Sequence[Row]) -> int:
        chosen = {source["id"]: source for source in sources}
        erased = 0
        for old in self._db.rows("SELECT * FROM sources"):
            if old["id"] not in chosen:
                erased += MessageStore(self._db).release(old["id"])
                self._db.execute("DELETE FROM sources WHERE id = ?", [old["id"]])
            elif any(old[name] != chosen[old["id"]][name] for name in ("options", "exclude", "added")):
                self._db.update("sources", old["id"], cursor={})
        for source in sources:
            self._save("sources", source)
        return erased

    def _save(self, table: str, row: Row) -> None:
        if self._db.value(f"SELECT 1 FROM {table} WHERE id = ?", [row["id"]]):
            self._db.update(table, row["id"], **{name: value for name, value in row.items() if name != "id"})
        else:
            self._db.insert(table, **row)

    def _skip_ids(self, table: str, *, gap: int = 0, at_least: int = 0) -> None:
        last = self._db.value("DELETE FROM sqlite_sequence WHERE name = ? RETURNING seq", [table]) or 0
        self._db.insert("sqlite_sequence", name=table, seq=max(last + gap, at_least))
