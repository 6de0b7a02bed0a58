"""Stores concepts and loads them with their receipts. Callers reach it as `Store.concepts`."""

import json
from collections.abc import Collection
from datetime import date
from typing import Any

from subconscious.core.base.clock import parse_due
from subconscious.core.domain.concept import Concept, Draft, Receipt
from subconscious.core.domain.message import Message
from subconscious.core.domain.search import Filter
from subconscious.core.domain.who import warning_of
from subconscious.core.store.db.database import Row, Tables, moment
from subconscious.core.store.db.filters import (
    SHOWN,
    concept_conditions,
    few_messages,
    message_conditions,
    message_join,
    page,
)
from subconscious.core.text.words import one_line

_SENDER = "m.sender_address, m.metadata ->> 'doubt' AS doubt"
_SELECT = f"""SELECT c.*, {_SENDER}, m.timestamp, m.subject, m.source_type, s.name AS source,
                 l.weight, l.demoted, l.lifted
             FROM concepts c JOIN messages m ON m.id = c.message_id JOIN sources s ON s.id = m.source_id
                 LEFT JOIN leanings l ON l.concept_id = c.id"""

_ALL = Filter(hidden=True)
_UNPHRASED = "NOT c.phrased AND c.edits -> 'body' IS NULL"
# The quote of an item that the user merged into another is shown as that one's receipt.
_RECEIPTS = """SELECT concept_id, message_id, role, quote, due, reaction_at FROM receipts WHERE concept_id {ids}
               UNION ALL SELECT into_id, message_id, 'repeated', quote, NULL, NULL
               FROM merges CROSS JOIN concepts USING (id) WHERE into_id {ids}""".format(
    ids="IN (SELECT value FROM json_each(:ids))"
)


def _concept(row: Row, rows: list[Row]) -> Concept:
    """`rows` are its receipts. A `context` row is an earlier message that explains the quote; it becomes metadata."""
    receipts = [Receipt(each["role"], each["message_id"], each["quote"], moment(each["timestamp"])) for each in rows]
    metadata = json.loads(row["metadata"])
    for each in rows:
        if each["role"] == "context":
            metadata |= {"about": each["quote"], "about_message": each["message_id"]}
    warnings = (warning_of(each["doubt"], each["sender_address"]) for each in (row, *reversed(rows)))
    edits = json.loads(row["edits"] or "{}")
    stated = next((each["due"] for each in reversed(rows) if each["due"]), row["first_due"])
    plain = ("id", "kind", "quote", "body", "owner", "counterpart", "status", "message_id")
    return Concept(
        **{name: row[name] for name in (*plain, "source", "source_type", "subject")},
        due=parse_due(row["due"]),
        timestamp=moment(row["timestamp"]),
        touched=moment(row["touched_at"]),
        snoozed_until=moment(row["snoozed_until"]),
        corrected=bool(row["corrected"]),
        edited=frozenset(edits.keys() & {"body", "due", "owner"}),
        stated_due=parse_due(stated) if "due" in edits and stated != row["due"] else None,
        is_tracked="tracked" in edits,
        is_vouched_for=bool(edits),
        until_reply="reply_after" in edits,
        weight=row["weight"] or 1.0,
        demoted=row["demoted"],
        lifted=bool(row["lifted"]),
        metadata=metadata,
        warning=next(filter(None, warnings), None),
        receipts=tuple(receipt for receipt, each in zip(receipts, rows, strict=True) if each["role"] != "context"),
    )


class ConceptStore(Tables):
    def add(self, message: Message, draft: Draft, title: str = "") -> int:
        """The language model may shorten its title later. A checkbox is already in the user's own words."""
        if draft.quote not in message.text:
            raise ValueError("a concept's quote must be part of its message")
        return self._db.insert(
            "concepts",
            message_id=message.id,
            kind=draft.kind,
            at=message.timestamp.timestamp(),
            touched_at=message.timestamp.timestamp(),
            status=draft.status,
            owner=draft.owner,
            counterpart=draft.counterpart,
            due=draft.due,
            first_due=draft.due,
            first_owner=draft.owner,
            phrased=draft.metadata.get("label") == "checkbox",
            quote=draft.quote,
            body=title or draft.quote,
            metadata=draft.metadata,
        )

    def update(self, concept_id: int, **values: Any) -> None:
        self._db.update("concepts", concept_id, **values)

    def delete(self, concept_id: int) -> None:
        self._db.execute("DELETE FROM concepts WHERE id = ?", [concept_id])

    def get(self, concept_id: int, where: Filter | None = None) -> Concept | None:
        """Without a filter, it finds muted and merged items too, as `by_ids` does."""
        if not 0 < concept_id < 2**63:
            return None
        return next(iter(self._find(where or _ALL, "c.id = :id", {"id": concept_id})), None)

    def by_ids(self, ids: Collection[int], where: Filter | None = None) -> dict[int, Concept]:
        """Newest first."""
        found = self._find(where or _ALL, "c.id IN (SELECT value FROM json_each(:ids))", {"ids": ids})
        return {concept.id: concept for concept in found}

    def find(self, where: Filter, limit: int = 0, offset: int = 0) -> list[Concept]:
        """Newest first."""
        return list(self.by_ids(self.ids(where, limit, offset), Filter(sources=where.sources, hidden=True)).values())

    def ids(self, where: Filter, limit: int = 0, offset: int = 0) -> list[int]:
        """Newest first."""
        return self._select("c.id", where, f"ORDER BY c.at DESC, c.id DESC {page(limit, offset)}")

    def count(self, where: Filter) -> int:
        if where == Filter() and not self._db.value("SELECT 1 FROM merges UNION ALL SELECT 1 FROM mutes"):
            return int(self._db.value("SELECT count(*) FROM concepts"))
        return self._select("count(*)", where)[0]

    def due_between(self, first: date, last: date, where: Filter) -> list[Concept]:
        """Return the open items due on these days, in each writer's time zone."""
        span = "c.due IS NOT NULL AND c.status = 'open' AND c.due >= :first AND c.due < :last || 'U'"
        return self._find(where, span, {"first": first, "last": last})

    def unphrased(self, where: Filter, limit: int) -> list[Concept]:
        return self._find(where, _UNPHRASED, {}, page(limit))

    def count_unphrased(self) -> int:
        return int(self._db.value(f"SELECT count(*) FROM concepts c WHERE {_UNPHRASED} AND {SHOWN}"))

    def set_body(self, concept: Concept, body: str | None) -> None:
        """Set the final title. None keeps the current one."""
        self.update(concept.id, body=one_line(body) if body else concept.body, phrased=True)

    def _select(self, column: str, where: Filter, order: str = "") -> list[int]:
        conditions, values = concept_conditions(where)
        if (few := few_messages(self._db, where)) is not None:
            conditions, values["few"] = f"c.message_id IN (SELECT value FROM json_each(:few)) AND {conditions}", few
        # Without the hint, SQLite would scan every concept of the kind.
        index = "INDEXED BY concepts_by_message" if few is not None or where.message or where.person else ""
        sql = f"SELECT {column} FROM concepts c {index} {message_join(where)} WHERE {conditions} {order}"
        return self._db.values(sql, values)

    def _find(self, where: Filter, extra: str, extra_values: Row, paging: str = "") -> list[Concept]:
        conditions, values = concept_conditions(where)
        sql = f"{_SELECT} WHERE {extra} AND {conditions} ORDER BY c.at DESC, c.id DESC {paging}"
        rows = self._db.rows(sql, values | extra_values)
        receipts = self._receipts([row["id"] for row in rows], Filter(sources=where.sources))
        return [_concept(row, receipts.get(row["id"], [])) for row in rows]

    def _receipts(self, ids: list[int], where: Filter) -> dict[int, list[Row]]:
        conditions, values = message_conditions(where)
        found: dict[int, list[Row]] = {}
        for row in self._db.rows(
            f"""SELECT r.*, {_SENDER}, m.timestamp FROM ({_RECEIPTS}) r CROSS JOIN messages m ON m.id = r.message_id
                WHERE {conditions} ORDER BY coalesce(r.reaction_at, m.at), m.id""",
            values | {"ids": ids},
        ):
            found.setdefault(row["concept_id"], []).append(row)
        return found
