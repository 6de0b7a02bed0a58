"""Stores threads, and the anchors (keys) that identify a repeated finding. Rumination and recall use it."""

import json
from collections.abc import Collection, Iterable
from datetime import datetime
from typing import Any, NamedTuple

from subconscious.core.domain.concept import Concept
from subconscious.core.domain.insight import Evidence, Thread
from subconscious.core.domain.thread_lifecycle import PERMANENT_ENDINGS, State, age, end
from subconscious.core.store.db.database import Row, Tables, moment
from subconscious.core.store.db.filters import page
from subconscious.core.store.memory.concepts import ConceptStore
from subconscious.core.store.rumination.evidence import add_evidence, evidence_of

_SELECT = "SELECT t.* FROM threads t LEFT JOIN concepts c ON c.id = t.concept_id"
# A thread that rests on a muted message, or is about a merged item, is set aside. It comes back as it was.
_SHOWN = """NOT EXISTS (SELECT 1 FROM evidence e WHERE e.thread_id = t.id AND e.role IN ('sign', 'usual')
                        AND e.message_id IN (SELECT message_id FROM muted_messages))
            AND NOT EXISTS (SELECT 1 FROM merges WHERE id = t.concept_id)"""
_FOR_AGENTS = f"""t.tier = 'preconscious' AND (c.snoozed_until IS NULL OR unixepoch(c.snoozed_until) <= ?) AND {_SHOWN}
    AND NOT EXISTS (SELECT 1 FROM evidence e WHERE e.thread_id = t.id AND NOT EXISTS (
        SELECT 1 FROM copies JOIN sources s ON s.id = source_id WHERE message_id = e.message_id AND s.share))"""


class Earlier(NamedTuple):
    """The thread that an earlier finding led to, and whether the user dismissed it."""

    # None once the thread is erased.
    thread_id: int | None
    dismissed: bool


def _state(row: Row, item: Concept | None, now: datetime | None) -> State:
    plain = {name: row[name] for name in ("tier", "cycles", "absences", "ended_reason")}
    times = {name: moment(row[name]) for name in ("last_evidence", "holds_until")}
    state = State(**plain, **times, shown=bool(row["shown"]))
    if now is None:
        return state
    if row["concept_id"] and (item is None or item.status != "open" or item.has_lapsed(now)):
        state = end(state, "settled")
    return age(state, now)


class ThreadStore(Tables):
    """Reads that are given `now` (in the user's zone) show a thread as ended without waiting for the next cycle.

    That applies to a thread that has timed out, or whose item is closed or has lapsed.
    """

    def add(self, state: State, **values: Any) -> int:
        return self._db.insert("threads", **vars(state), **values)

    def update(self, thread_id: int, **values: Any) -> None:
        self._db.update("threads", thread_id, **values)

    def set_state(self, thread_id: int, state: State) -> None:
        self.update(thread_id, **vars(state))
        if state.ended_reason in PERMANENT_ENDINGS:
            self._db.execute("UPDATE thread_anchors SET dismissed = 1 WHERE thread_id = ?", [thread_id])

    def add_evidence(self, thread_id: int, evidence: Iterable[Evidence]) -> None:
        add_evidence(self._db, "thread_id", thread_id, evidence)

    def anchor(self, anchors: Collection[str], earlier: Earlier, now: datetime) -> None:
        sql = "INSERT OR REPLACE INTO thread_anchors SELECT value, ?, ?, ? FROM json_each(?)"
        self._db.execute(sql, [earlier.thread_id, earlier.dismissed, now.timestamp(), anchors])

    def anchored(self, anchors: Collection[str]) -> Earlier | None:
        row = self._db.row(
            """SELECT thread_id, dismissed FROM thread_anchors WHERE anchor IN (SELECT value FROM json_each(?))
               ORDER BY dismissed DESC, thread_id DESC LIMIT 1""",
            [anchors],
        )
        return Earlier(row["thread_id"], bool(row["dismissed"])) if row else None

    def get(self, thread_id: int, now: datetime | None = None) -> Thread | None:
        return next(iter(self._find("t.id = ?", [thread_id], now)), None)

    def find(self, now: datetime, limit: int, offset: int) -> list[Thread]:
        return self._find(_SHOWN, [], now, page(limit, offset))

    def alive(self) -> list[Thread]:
        """Return the threads that had not faded as of the last cycle."""
        return self._find(f"t.tier != 'faded' AND {_SHOWN}", [], None)

    def for_agents(self, now: datetime) -> list[Thread]:
        """Return the preconscious threads that are not snoozed and quote only shared sources."""
        return [thread for thread in self._find(_FOR_AGENTS, [now.timestamp()], now) if not thread.ended_reason]

    def prune(self, oldest: datetime) -> None:
        self._db.execute(
            """DELETE FROM threads WHERE tier = 'faded' AND feedback IS NULL AND unixepoch(last_evidence) < :oldest;
               DELETE FROM thread_anchors WHERE thread_id IS NULL AND at < :oldest""",
            {"oldest": oldest.timestamp()},
        )

    def _find(self, condition: str, values: list[Any], now: datetime | None, paging: str = "") -> list[Thread]:
        rows = self._db.rows(f"{_SELECT} WHERE {condition} ORDER BY t.id DESC {paging}", values)
        evidence = evidence_of(self._db, "thread_id", [row["id"] for row in rows])
        items = ConceptStore(self._db).by_ids([row["concept_id"] for row in rows if now and row["concept_id"]])
        plain = ("id", "signal", "title", "text", "score", "feedback", "missed", "concept_id")
        return [
            Thread(
                **{name: row[name] for name in plain},
                topic=frozenset(json.loads(row["topic"])),
                started=moment(row["started"]),
                state=_state(row, items.get(row["concept_id"]), now),
                evidence=evidence[row["id"]],
                notified=bool(row["notified"]),
            )
            for row in rows
            # A thread that was erased between the two reads has no evidence left.
            if evidence[row["id"]]
        ]
