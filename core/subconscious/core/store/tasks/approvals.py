"""Stores approval cards and the record of every write, for the send gate and the task service."""

import json
from collections.abc import Collection
from datetime import datetime
from typing import Any

from subconscious.core.domain.approval import NO_TASK, Approval, ApprovalStatus, Evidence, Reply, Write
from subconscious.core.domain.message import Message
from subconscious.core.domain.task import Task
from subconscious.core.store.db.database import Parameters, Row, Tables, moment
from subconscious.core.store.db.filters import page

_SELECT = "SELECT a.*, s.name AS account FROM approvals a LEFT JOIN sources s ON s.id = a.account_id"
_CONTENT = ("action", "destination", "subject", "text", "reason", "about")
_CARD = "under_grant IS NULL AND NOT erased"
_OPEN = "under_grant IS NULL AND status IN ('pending', 'failed')"
_MAYBE_SENT = "status IN ('sending', 'sent', 'unknown')"


def _approval(row: Row) -> Approval:
    return Approval(
        **{name: row[name] for name in (*_CONTENT, "id", "task_title", "status", "account", "note")},
        **{name: moment(row[name]) for name in ("timestamp", "expires", "settled")},
        task=row["task_id"],
        evidence=tuple(Evidence(*pair) for pair in json.loads(row["evidence"])),
        flags=tuple(json.loads(row["flags"])),
        granted=row["under_grant"] is not None,
        erased=bool(row["erased"]),
        reply=row["reply"] and _reply(json.loads(row["reply"])),
    )


def _reply(stored: dict[str, Any]) -> Reply:
    return Reply(**stored)._replace(ways=tuple(stored["ways"]), others=tuple(stored["others"]))


class ApprovalStore(Tables):
    def add(self, origin: Task | Reply, write: Write, messages: Collection[int], **values: Any) -> int:
        """Store a task's write, or a reply. Erasing any of `messages` erases its content too."""
        if isinstance(origin, Reply):
            values |= {"task_id": NO_TASK, "task_title": origin.purpose.capitalize(), "reply": origin._asdict()}
        else:
            values |= {"task_id": origin.id, "task_title": origin.title}
        with self._db.transaction():
            approval_id = self._db.insert(
                "approvals",
                evidence=[[each.quote, each.message_id] for each in write.evidence],
                flags=write.flags,
                last_message=self._db.value("SELECT coalesce(max(id), 0) FROM messages"),
                **{name: getattr(write, name) for name in _CONTENT} | values,
            )
            self._db.execute(
                "INSERT OR IGNORE INTO approval_messages SELECT ?, value FROM json_each(?)", [approval_id, messages]
            )
        return approval_id

    def get(self, approval_id: int) -> Approval | None:
        return next(iter(self._find("a.id = ?", [approval_id])), None)

    def cards(self, limit: int, offset: int, open_only: bool) -> list[Approval]:
        return self._find(_OPEN if open_only else _CARD, paging=page(limit, offset))

    def sent(self, limit: int, offset: int) -> list[Approval]:
        return self._find(_MAYBE_SENT, paging=page(limit, offset), order="settled_at DESC, a.id DESC")

    def sending(self) -> list[Approval]:
        return self._find("status = 'sending'")

    def with_key(self, key: str) -> list[Approval]:
        return self._find("key = ?", [key])

    def with_fingerprint(self, fingerprint: str) -> list[Approval]:
        return self._find("fingerprint = ?", [fingerprint])

    def replies_to(self, concept_id: int) -> list[Approval]:
        return self._find("reply IS NOT NULL AND reply ->> 'concept_id' = ?", [concept_id])

    def replies_before(self, message: Message, since: datetime) -> list[Approval]:
        """Return the cards of Reply and Nudge that were made since that time, and before the message was stored."""
        where = "reply IS NOT NULL AND last_message < ? AND unixepoch(a.timestamp) >= ?"
        return self._find(where, [message.id, since.timestamp()])

    def was_sent(self, fingerprint: str) -> bool:
        return bool(self._db.value(f"SELECT 1 FROM approvals WHERE fingerprint = ? AND {_MAYBE_SENT}", [fingerprint]))

    def key(self, approval_id: int) -> str:
        return str(self._db.value("SELECT key FROM approvals WHERE id = ?", [approval_id]))

    def background(self, approval_id: int) -> tuple[list[int], int]:
        """Return the items that were open when the approval was made, and the id of the last message then."""
        row = self._db.rows("SELECT concepts, last_message FROM approvals WHERE id = ?", [approval_id])[0]
        return json.loads(row["concepts"]), row["last_message"]

    def count_granted(self, grant: str, since: datetime) -> int:
        sql = (
            f"SELECT count(*) FROM approvals WHERE under_grant = ? COLLATE NOCASE AND {_MAYBE_SENT} AND settled_at >= ?"
        )
        return int(self._db.value(sql, [grant, since.timestamp()]))

    def settle(self, approval_id: int, status: ApprovalStatus, now: datetime, note: str | None = None) -> None:
        self.update(approval_id, status=status, note=note, settled=now, settled_at=now.timestamp())

    def update(self, approval_id: int, **values: Any) -> None:
        self._db.update("approvals", approval_id, **values)

    def delete(self, approval_id: int) -> None:
        self._db.execute("DELETE FROM approvals WHERE id = ?", [approval_id])

    def in_headers(self, address: str, *, from_me: bool = False) -> bool:
        """Whether any message, or any of the user's own, has this address among its parties."""
        sql = """SELECT 1 FROM messages WHERE from_me >= ?2 AND (sender_address = ?1
                 OR instr(recipients, json_quote(?1)) OR instr(copied, json_quote(?1))) LIMIT 1"""
        return bool(self._db.value(sql, [address.lower(), from_me]))

    def _find(self, where: str, values: Parameters = (), paging: str = "", order: str = "a.id DESC") -> list[Approval]:
        return [_approval(row) for row in self._db.rows(f"{_SELECT} WHERE {where} ORDER BY {order} {paging}", values)]
