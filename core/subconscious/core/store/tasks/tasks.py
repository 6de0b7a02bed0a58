"""Stores tasks and what each has already reported, and finds their new messages. The `tasks` package uses it."""

import json
from collections.abc import Collection, Mapping
from dataclasses import asdict
from datetime import datetime, timedelta
from typing import Any, NamedTuple

from subconscious.core.domain.approval import Grant
from subconscious.core.domain.message import Message
from subconscious.core.domain.schedule import Schedule
from subconscious.core.domain.search import Filter
from subconscious.core.domain.task import Cursor, Task
from subconscious.core.store.db.database import Row, moment
from subconscious.core.store.db.filters import message_conditions
from subconscious.core.store.db.state import TablesWithState

_SELECT = """SELECT t.*, (SELECT json_group_array(name) FROM sources
                          WHERE id IN (SELECT value FROM json_each(t.source_ids))) AS sources FROM tasks t"""
_PLAIN = ("id", "title", "system", "waiting", "error", "failures", "rounds", "added_seq", "pinned_seq", "plan")
_TIMES = ("last_run", "retry", "counted_from")
_HELD = "task_told WHERE task_id = ? AND key GLOB 'held:*'"
_READABLE = "m.seq <= :last_seq AND m.metadata ->> 'own_output' IS NOT TRUE"


class Held(NamedTuple):
    """A result that has not been reported yet: its log entry, its message, and the span of its quote."""

    entry: int
    message: int
    start: int
    end: int


class Pause(NamedTuple):
    began: datetime
    length: timedelta


def judged_key(message: Message) -> str:
    """Marks a message that an unfinished run has settled. An edit gives it a new `seq`, and so opens it again."""
    return f"judged:{message.id}:{message.seq}"


def _task(row: Row) -> Task:
    schedule = json.loads(row["schedule"])
    return Task(
        **{name: row[name] for name in _PLAIN} | {name: moment(row[name]) for name in _TIMES},
        enabled=bool(row["enabled"]),
        schedule=Schedule(**schedule | {name: tuple(schedule.get(name, ())) for name in ("crons", "guests")}),
        source_ids=None if row["source_ids"] is None else tuple(json.loads(row["source_ids"])),
        sources=tuple(json.loads(row["sources"])),
        grants=tuple(Grant(**grant) for grant in json.loads(row["grants"])),
        senders=None if row["senders"] is None else tuple(json.loads(row["senders"])),
        cursor=Cursor(row["seq"], moment(row["horizon"])),
    )


class TaskStore(TablesWithState):
    def all(self) -> list[Task]:
        """Newest first."""
        return [_task(row) for row in self._db.rows(f"{_SELECT} ORDER BY id DESC")]

    def get(self, task_id: int) -> Task | None:
        row = self._db.row(f"{_SELECT} WHERE id = ?", [task_id])
        return _task(row) if row else None

    def add(self, task: Task) -> int:
        return self._db.insert(
            "tasks",
            title=task.title,
            schedule=asdict(task.schedule),
            source_ids=task.source_ids,
            grants=[grant.json() for grant in task.grants],
            senders=task.senders,
            plan=task.plan,
            counted_from=task.counted_from,
            added_seq=task.added_seq,
        )

    def update(self, task_id: int, **values: Any) -> None:
        self._db.update("tasks", task_id, **values)

    def delete(self, task_id: int) -> None:
        with self._db.transaction():
            self._db.execute("DELETE FROM tasks WHERE id = ?", [task_id])
            self._db.execute("DELETE FROM state WHERE key GLOB ?", [f"task:{task_id}:*"])

    def pause(self, task_id: int) -> Pause | None:
        """Return the pause that began with the task's last notification."""
        kept = self._state.get(f"task:{task_id}:pause")
        return Pause(datetime.fromisoformat(kept["began"]), timedelta(seconds=kept["seconds"])) if kept else None

    def set_pause(self, task_id: int, pause: Pause) -> None:
        kept = {"began": pause.began.isoformat(), "seconds": pause.length.total_seconds()}
        self._state.set(f"task:{task_id}:pause", kept)

    def expected_words(self, task_id: int, model: str) -> str | None:
        """Return the cached words that this model expects in messages that match the task."""
        kept = self._state.get(f"task:{task_id}:related")
        return kept["words"] if kept and kept["model"] == model else None

    def set_expected_words(self, task_id: int, model: str, words: str) -> None:
        if self.get(task_id):
            self._state.set(f"task:{task_id}:related", {"model": model, "words": words})

    def hold(self, task_id: int, results: Collection[Held]) -> None:
        self.tell(task_id, {":".join(map(str, ("held", *each))): each.message for each in results})

    def held(self, task_id: int) -> list[Held]:
        """Newest first."""
        keys = self._db.values(f"SELECT key FROM {_HELD}", [task_id])
        return sorted((Held(*map(int, key.split(":")[1:])) for key in keys), reverse=True)

    def take_held(self, task_id: int) -> list[Held]:
        held = self.held(task_id)
        self._db.execute(f"DELETE FROM {_HELD}", [task_id])
        return held

    def told(self, task_id: int) -> set[str]:
        return set(self._db.values("SELECT key FROM task_told WHERE task_id = ?", [task_id]))

    def told_by_user_tasks(self, message_id: int, since: datetime) -> bool:
        sql = """SELECT 1 FROM activity_messages l JOIN activity a ON a.id = l.entry_id JOIN tasks t ON t.id = a.task_id
                 WHERE l.message_id = ?1 AND a.at >= ?2 AND t.system = ''
                 AND ?1 IN (SELECT value FROM json_each(cited))"""
        return bool(self._db.value(sql, [message_id, since.timestamp()]))

    def tell(self, task_id: int, keys: Mapping[str, int | None]) -> None:
        """Record these keys as reported. Erasing a key's message erases the key."""
        for key, message_id in keys.items():
            self._db.execute("INSERT OR IGNORE INTO task_told VALUES (?, ?, ?)", [key, task_id, message_id])

    def forget(self, task_id: int, key: str) -> None:
        self._db.execute("DELETE FROM task_told WHERE task_id = ? AND key = ?", [task_id, key])

    def forget_judged(self, task_id: int) -> None:
        self._db.execute("DELETE FROM task_told WHERE task_id = ? AND key GLOB 'judged:*'", [task_id])

    def drop_held(self, task_id: int, message_id: int) -> None:
        self._db.execute(f"DELETE FROM {_HELD} AND message_id = ?", [task_id, message_id])

    def concept_ids(self, messages: Collection[int]) -> list[int]:
        """Return the concepts of these messages, except for people and dismissed items."""
        sql = """SELECT id FROM concepts WHERE message_id IN (SELECT value FROM json_each(?))
                 AND +kind != 'person' AND status != 'dismissed'"""
        return self._db.values(sql, [messages])

    def latest_times(self, where: Filter, last_seq: int, limit: int) -> list[datetime]:
        """When the newest indexed messages were written, newest first."""
        conditions, values = message_conditions(where)
        sql = f"SELECT at FROM messages m WHERE {conditions} AND +{_READABLE} ORDER BY at DESC LIMIT {limit:d}"
        return [moment(at) for at in self._db.values(sql, values | {"last_seq": last_seq})]

    def unseen(self, task: Task, where: Filter, last_seq: int, recent: datetime | None) -> list[int]:
        """Return the messages past the task's cursor. Those that predate the task are included only if `recent`."""
        conditions, values = message_conditions(where)
        horizon = task.cursor.horizon
        values |= {"last_seq": last_seq, "seq": task.cursor.seq, "added_seq": task.added_seq}
        values |= {"horizon": horizon and horizon.timestamp(), "recent": recent and recent.timestamp()}
        return self._db.values(
            f"""SELECT id FROM messages m WHERE {conditions} AND {_READABLE}
                AND (m.seq > :seq {"OR m.at > :horizon" if horizon else ""})
                AND (:recent IS NULL OR +m.at >= :recent OR (NOT m.history AND m.seq > :added_seq))""",
            values,
        )
