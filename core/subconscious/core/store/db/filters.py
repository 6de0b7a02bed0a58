"""Turns a `Filter` into SQL over messages `m` and concepts `c`, for the store classes."""

import json
from typing import Any

from subconscious.core.domain.search import Filter
from subconscious.core.store.db.database import Database

# A search index's row id is the hour of the message, followed by this many bits of the record's id.
ID_BITS = 36
ID_MASK = 2**ID_BITS - 1
FEW_MESSAGES = 5000

_FACET = "\ue000"
# Asking this way reads only the few edited concepts, so the lists are still chosen from their indexes alone.
EDITED = "SELECT id FROM concepts INDEXED BY concepts_edited WHERE edits IS NOT NULL"
_NOT_MUTED = "message_id NOT IN (SELECT message_id FROM muted_messages)"
# A mute hides no person, nothing that the user asked to track, and no item that someone else's was merged into.
SHOWN = f"""c.id NOT IN (SELECT id FROM merges) AND (c.{_NOT_MUTED} OR c.kind = 'person'
            OR c.id IN ({EDITED} AND edits -> 'tracked' IS NOT NULL)
            OR c.id IN (SELECT into_id FROM merges CROSS JOIN concepts USING (id) WHERE {_NOT_MUTED}))"""


def _clauses(row: str, message_id: str) -> dict[str, str]:
    return {
        "sources": f"""EXISTS (SELECT 1 FROM copies WHERE message_id = {message_id}
                               AND +source_id IN (SELECT value FROM json_each(:sources)))""",
        "source_type": "+m.source_type = :source_type",
        "since": f"{row}.at >= :since",
        "until": f"{row}.at <= :until",
        "person": f"{message_id} IN (SELECT message_id FROM appearances WHERE person_id = :person)",
        "conversation": "m.conversation = :conversation",
        "message": f"{message_id} = :message",
    }


_MESSAGE_CLAUSES = _clauses("m", "m.id")
_CONCEPT_CLAUSES = _clauses("c", "c.message_id") | {"statuses": "c.status IN (SELECT value FROM json_each(:statuses))"}
# One of `:sources` brought the receipt `r`.
RECEIPT_SEEN = _clauses("r", "r.message_id")["sources"]


def message_conditions(where: Filter) -> tuple[str, dict[str, Any]]:
    holding = f"EXISTS (SELECT 1 FROM concepts c WHERE c.message_id = m.id AND {_of_kind(where)} AND {SHOWN})"
    return _conditions(where, _MESSAGE_CLAUSES | {"kind": holding})


def concept_conditions(where: Filter) -> tuple[str, dict[str, Any]]:
    conditions, values = _conditions(where, _CONCEPT_CLAUSES | {"kind": _of_kind(where)})
    return conditions if where.hidden else f"{conditions} AND {SHOWN}", values


def few_messages(db: Database, where: Filter) -> list[int] | None:
    """Return the message ids of the filter's sources, if there are few. Starting from them avoids a full scan."""
    if where.sources is None or where.message or where.conversation:
        return None
    held = "SELECT message_id FROM copies WHERE source_id IN (SELECT value FROM json_each(?))"
    ids = json.loads(
        db.value(f"SELECT json_group_array(message_id) FROM ({held} LIMIT {FEW_MESSAGES})", [where.sources])
    )
    return ids if len(ids) < FEW_MESSAGES else None


def message_join(where: Filter) -> str:
    """Return the join that `concept_conditions` needs. It is usually empty, since reading messages is slow."""
    needed = where.source_type is not None or where.conversation is not None
    return "CROSS JOIN messages m ON m.id = c.message_id" if needed else ""


def facet_conditions(where: Filter) -> list[str]:
    """Return FTS5 expressions that every row passing the filter matches. See `facets` in the schema."""
    choices = (where.sources, where.statuses, *([one] for one in (where.source_type, where.kind) if one))
    # An empty choice asks for a facet that nothing has.
    words = ([f'"{_FACET}{each}"'.replace("_", "") for each in some or [0]] for some in choices if some is not None)
    return [f"({' OR '.join(some)})" for some in words]


def without_others(column: str) -> str:
    """The `due` or `owner` that a concept would have with only the receipts and merged items of `:sources`."""
    seen = _clauses("part", "part.message_id")["sources"]
    merged = f"""(SELECT min({_as_seen("part", "due", "NULL")}) FROM merges CROSS JOIN concepts part USING (id)
                  WHERE into_id = c.id AND {seen})"""
    return _as_seen("c", column, merged if column == "due" else "NULL")


def _as_seen(row: str, column: str, otherwise: str) -> str:
    return f"""iif({row}.edits -> '{column}' IS NOT NULL, {row}.{column}, coalesce((
                   SELECT r.{column} FROM dated_receipts r
                   WHERE r.concept_id = {row}.id AND r.{column} IS NOT NULL AND {RECEIPT_SEEN}
                   ORDER BY r.at DESC, r.message_id DESC), {row}.first_{column}, {otherwise}))"""


def page(limit: int, offset: int = 0) -> str:
    """A limit of 0 is all."""
    return f"LIMIT {min(limit, 2**62) or -1:d} OFFSET {offset:d}"


def _of_kind(where: Filter) -> str:
    return "c.due IS NOT NULL" if where.kind == "deadline" else "c.kind = :kind"


def _conditions(where: Filter, clauses: dict[str, str]) -> tuple[str, dict[str, Any]]:
    values = {name: value for name in clauses if (value := getattr(where, name)) is not None}
    values |= {name: values[name].timestamp() for name in ("since", "until") if name in values}
    return " AND ".join(clauses[name] for name in values) or "1", values
