"""Stores the log of task runs. The tick writes it, and the task service reads it."""

import json
from collections.abc import Collection, Sequence
from datetime import datetime

from subconscious.core.domain.task import LogEntry, LogState, Task
from subconscious.core.store.db.database import Row, Tables, moment
from subconscious.core.store.db.filters import page

_SELECT = "SELECT id, task_id, task_title, timestamp, since, runs, state, result, cited FROM activity"


def _entry(row: Row) -> LogEntry:
    return LogEntry(
        **{name: row[name] for name in ("id", "task_title", "state", "result", "runs")},
        task=row["task_id"],
        timestamp=moment(row["timestamp"]),
        since=moment(row["since"]),
        messages=tuple(json.loads(row["cited"])),
    )


class ActivityStore(Tables):
    def find(self, task_id: int | None, limit: int, offset: int = 0) -> list[LogEntry]:
        """Newest first."""
        sql = f"{_SELECT} WHERE ?1 IS NULL OR task_id = ?1 ORDER BY at DESC, id DESC {page(limit, offset)}"
        return [_entry(row) for row in self._db.rows(sql, [task_id])]

    def get(self, entry_id: int) -> LogEntry | None:
        row = self._db.row(f"{_SELECT} WHERE id = ?", [entry_id])
        return _entry(row) if row else None

    def report(self, entry_id: int) -> str:
        return str(self._db.value("SELECT report FROM activity WHERE id = ?", [entry_id]) or "")

    def begin(self, task: Task, now: datetime) -> int:
        times = {"at": now.timestamp(), "timestamp": now, "since": now}
        return self._db.insert("activity", task_id=task.id, task_title=task.title, state="in_progress", **times)

    def attach(self, entry_id: int, messages: Collection[int], report: str | None) -> None:
        """Link the entry to `messages`, so that erasing any of them erases it too."""
        with self._db.transaction():
            if report is not None:
                self._db.update("activity", entry_id, report=report)
            self._db.execute(
                """INSERT OR IGNORE INTO activity_messages SELECT a.id, value FROM activity a, json_each(?)
                   WHERE a.id = ?""",
                [messages, entry_id],
            )

    def finish(self, entry_id: int, state: LogState, result: str, cited: Sequence[int] = ()) -> None:
        self._db.update("activity", entry_id, state=state, result=result, cited=cited)

    def collapse(self, entry_id: int, *, idle: bool) -> None:
        """Merge this entry with the task's previous one, if both are noops or have the same result.

        An `idle` run read nothing, so the earlier report is kept.
        """
        entry = self.get(entry_id)
        sql = f"{_SELECT} WHERE task_id = ? AND id < ? ORDER BY id DESC LIMIT 1"
        earlier = entry and self._db.row(sql, [entry.task, entry.id])
        if not (entry and earlier and earlier["state"] == entry.state):
            return
        if entry.state != "noop" and earlier["result"] != entry.result:
            return
        # A result that cites a message is erased with it, so it stands alone.
        if entry.messages or json.loads(earlier["cited"]):
            return
        kept, dropped = (earlier["id"], entry.id) if idle else (entry.id, earlier["id"])
        self._db.execute("DELETE FROM activity WHERE id = ?", [dropped])
        self._db.update(
            "activity",
            kept,
            at=entry.timestamp.timestamp(),
            timestamp=entry.timestamp,
            since=earlier["since"],
            runs=earlier["runs"] + 1,
            result=entry.result,
        )

    def cancel_unfinished(self, why: str) -> None:
        self._db.execute("UPDATE activity SET state = 'cancelled', result = ? WHERE state = 'in_progress'", [why])

    def prune(self, oldest: datetime, most: int) -> None:
        self._db.execute(
            "DELETE FROM activity WHERE at < ? OR id IN (SELECT id FROM activity ORDER BY at DESC LIMIT -1 OFFSET ?)",
            [oldest.timestamp(), most],
        )
