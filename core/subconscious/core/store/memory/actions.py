"""Records each of the user's actions with what undoes it. `recall.corrections` writes it, and learning reads it."""

import json
from datetime import datetime
from typing import Any

from subconscious.core.domain.reports.change import Action, ActionKind
from subconscious.core.store.db.database import Row, moment
from subconscious.core.store.db.state import TablesWithState
from subconscious.core.store.memory.edits import Standing

# A state key. Only the actions after this id can be undone.
UNDO_AFTER = "undo_after"

_SELECT = """SELECT id, kind, at, who,
                 (SELECT json_group_array(concept_id) FROM action_items WHERE action_id = a.id) AS ids
             FROM actions a WHERE NOT undone"""
# An action whose items and insights were all erased has nothing left to undo.
_HAS_SUBJECT = """(who IS NOT NULL OR EXISTS (SELECT 1 FROM action_items WHERE action_id = a.id)
                   OR EXISTS (SELECT 1 FROM action_threads WHERE action_id = a.id))"""


def _action(row: Row) -> Action:
    return Action(row["id"], row["kind"], moment(row["at"]), row["who"], tuple(json.loads(row["ids"])))


class ActionStore(TablesWithState):
    def add(self, kind: ActionKind, now: datetime, who: str | None = None, before: Row | None = None) -> int:
        return self._db.insert("actions", kind=kind, at=now.timestamp(), who=who, before=before)

    def add_item(self, action_id: int, concept_id: int, before: Standing | None) -> None:
        """`before` is None if the action made the item. Only an action's first word on an item is kept."""
        sql = "INSERT OR IGNORE INTO action_items VALUES (?, ?, ?)"
        self._db.execute(sql, [action_id, concept_id, before and before._asdict()])

    def add_thread(self, action_id: int, thread_id: int) -> None:
        self._db.execute(
            """INSERT OR IGNORE INTO action_threads
               SELECT ?, id, json_object('tier', tier, 'ended_reason', ended_reason, 'feedback', feedback)
               FROM threads WHERE id = ?""",
            [action_id, thread_id],
        )

    def standing(self) -> list[Action]:
        """Return the actions that were not undone, oldest first."""
        return [_action(row) for row in self._db.rows(f"{_SELECT} AND {_HAS_SUBJECT} ORDER BY id")]

    def version(self) -> tuple[int, ...]:
        """It changes with every action, undo and erased item."""
        sql = "SELECT count(*), total(undone), (SELECT count(*) FROM action_items) FROM actions"
        return tuple(map(int, self._db.rows(sql)[0].values()))

    def get(self, action_id: int | None) -> Action | None:
        """Return an action that can be undone. None asks for the latest."""
        sql = f"{_SELECT} AND {_HAS_SUBJECT} AND coalesce(id = ?, 1) AND id > ? ORDER BY id DESC LIMIT 1"
        row = self._db.row(sql, [action_id, self._state.get(UNDO_AFTER, 0)])
        return _action(row) if row else None

    def is_built_on(self, action: Action) -> bool:
        """Whether a later action that still stands changed the same item, thread or mute."""
        return bool(
            self._db.value(
                """SELECT 1 FROM actions WHERE id > :id AND NOT undone AND (who = :who OR id IN (
                       SELECT later.action_id FROM action_items mine JOIN action_items later USING (concept_id)
                       WHERE mine.action_id = :id UNION ALL
                       SELECT later.action_id FROM action_threads mine JOIN action_threads later USING (thread_id)
                       WHERE mine.action_id = :id))""",
                {"id": action.id, "who": action.who},
            )
        )

    def items_before(self, action_id: int) -> dict[int, Standing | None]:
        rows = self._db.rows("SELECT concept_id, before FROM action_items WHERE action_id = ?", [action_id])
        return {row["concept_id"]: row["before"] and Standing(**json.loads(row["before"])) for row in rows}

    def mute_before(self, action_id: int) -> dict[str, Any]:
        return dict(json.loads(self._db.value("SELECT before FROM actions WHERE id = ?", [action_id])))

    def mark_undone(self, action_id: int) -> None:
        """The action's threads are put back with it, along with the marks that kept them from coming up again."""
        for row in self._db.rows("SELECT thread_id, before FROM action_threads WHERE action_id = ?", [action_id]):
            self._db.execute(
                """UPDATE threads SET (tier, ended_reason, feedback) = (:tier, :ended_reason, :feedback) WHERE id = :id;
                   UPDATE insights SET feedback = :feedback WHERE thread_id = :id;
                   UPDATE thread_anchors SET dismissed = coalesce(:ended_reason IN ('dismissed', 'not_useful'), 0)
                   WHERE thread_id = :id;
                   INSERT OR REPLACE INTO verdicts (anchor, at, feedback, ended_reason)
                   SELECT anchor, at, :feedback, iif(dismissed, :ended_reason, NULL)
                   FROM thread_anchors WHERE thread_id = :id""",
                json.loads(row["before"]) | {"id": row["thread_id"]},
            )
        self._db.update("actions", action_id, undone=True)
