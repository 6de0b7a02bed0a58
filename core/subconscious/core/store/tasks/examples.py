"""Stores the messages that the user marked as examples for a judged task. `Tasks`, the judge and a restore use it."""

from collections.abc import Sequence
from datetime import datetime

from subconscious.core.domain.message import Message
from subconscious.core.domain.task import Example
from subconscious.core.store.db.database import Row, Tables, moment
from subconscious.core.store.memory.messages import MessageStore

_SAVE = """INSERT OR REPLACE INTO task_examples
           SELECT NULL, id, :source_type, :remote_id, :variant, :wanted, :span_start, :span_end, :timestamp
           FROM tasks WHERE id = :task_id"""


def _key(task_id: int, message: Message) -> Row:
    return {"task_id": task_id} | {name: getattr(message, name) for name in ("source_type", "remote_id", "variant")}


class ExampleStore(Tables):
    def of_task(self, task_id: int) -> list[Example]:
        """Newest first."""
        sql = """SELECT e.*, m.id AS message FROM task_examples e
                 JOIN messages m USING (source_type, remote_id, variant) WHERE task_id = ? ORDER BY e.id DESC"""
        rows = self._db.rows(sql, [task_id])
        messages = MessageStore(self._db).by_ids([row["message"] for row in rows])
        return [
            Example(
                task=task_id,
                message=message,
                wanted=bool(row["wanted"]),
                sentence=message.text[row["span_start"] : row["span_end"]],
                timestamp=moment(row["timestamp"]),
            )
            for row in rows
            if (message := messages.get(row["message"]))
        ]

    def save(self, task_id: int, message: Message, wanted: bool, span: tuple[int, int], now: datetime) -> None:
        values = {"wanted": wanted, "span_start": span[0], "span_end": span[1], "timestamp": now}
        self._db.execute(_SAVE, _key(task_id, message) | values)

    def delete(self, task_id: int, message: Message) -> None:
        key = _key(task_id, message)
        self._db.execute(f"DELETE FROM task_examples WHERE {' AND '.join(f'{name} = :{name}' for name in key)}", key)

    def restore(self, saved: Sequence[Row]) -> None:
        """Make the examples those that were saved, which are later than any backup."""
        self._db.execute("DELETE FROM task_examples WHERE true")
        for row in reversed(saved):
            self._db.execute(_SAVE, row)
