"""Stores every insight that rumination scored, whether it was kept or dropped."""

from collections.abc import Iterable
from datetime import datetime
from typing import Any

from subconscious.core.domain.insight import Evidence, Feedback, Insight
from subconscious.core.store.db.database import Tables, moment
from subconscious.core.store.db.filters import page
from subconscious.core.store.rumination.evidence import add_evidence, evidence_of


class InsightStore(Tables):
    def add(self, now: datetime, evidence: Iterable[Evidence], **values: Any) -> None:
        insight_id = self._db.insert("insights", at=now.timestamp(), timestamp=now, **values)
        add_evidence(self._db, "insight_id", insight_id, evidence)

    def has(self, fingerprint: str) -> bool:
        return bool(self._db.value("SELECT 1 FROM insights WHERE fingerprint = ?", [fingerprint]))

    def get(self, insight_id: int) -> Insight | None:
        return next(iter(self._find("id = ?", [insight_id])), None)

    def find(self, limit: int, offset: int, min_score: int) -> list[Insight]:
        muted = """SELECT 1 FROM evidence WHERE insight_id = insights.id AND role IN ('sign', 'usual')
                   AND message_id IN (SELECT message_id FROM muted_messages)"""
        return self._find(f"score >= ? AND NOT EXISTS ({muted})", [min_score], page(limit, offset))

    def count_by_score(self) -> dict[int, int]:
        rows = self._db.rows("SELECT score, count(*) AS number FROM insights GROUP BY score")
        return {row["score"]: row["number"] for row in rows}

    def set_feedback(self, insight_id: int, feedback: Feedback) -> None:
        self._db.update("insights", insight_id, feedback=feedback)

    def set_thread_feedback(self, thread_id: int, feedback: Feedback) -> None:
        self._db.execute("UPDATE insights SET feedback = ? WHERE thread_id = ?", [feedback, thread_id])

    def prune(self, oldest: datetime, most: int) -> None:
        """Delete old insights, except those that have feedback or belong to a thread."""
        self._db.execute(
            """DELETE FROM insights WHERE feedback IS NULL AND thread_id IS NULL
               AND (at < ? OR id <= (SELECT id FROM insights ORDER BY id DESC LIMIT 1 OFFSET ?))""",
            [oldest.timestamp(), most],
        )

    def _find(self, condition: str, values: list[Any], paging: str = "") -> list[Insight]:
        rows = self._db.rows(f"SELECT * FROM insights WHERE {condition} ORDER BY at DESC, id DESC {paging}", values)
        evidence = evidence_of(self._db, "insight_id", [row["id"] for row in rows])
        return [
            Insight(
                **{name: row[name] for name in ("id", "signal", "text", "score", "reason", "thread_id", "feedback")},
                timestamp=moment(row["timestamp"]),
                kept=bool(row["kept"]),
                evidence=evidence[row["id"]],
            )
            for row in rows
        ]
