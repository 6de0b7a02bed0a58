"""A `Filter` as SQL, over messages `m` and concepts `c`."""

from typing import Any

from subconscious.core.records import Filter

_FACET = "\ue000"
_IN_SOURCES = """EXISTS (SELECT 1 FROM copies WHERE message_id = m.id
                        AND +source_id IN (SELECT value FROM json_each(:sources)))"""

_MESSAGE_CLAUSES = {
    "sources": _IN_SOURCES,
    "source_type": "+m.source_type = :source_type",
    "since": "m.at >= :since",
    "until": "m.at <= :until",
    "person": "m.id IN (SELECT message_id FROM appearances WHERE person_id = :person)",
    "conversation": "m.conversation = :conversation",
    "message": "m.id = :message",
}
_CONCEPT_CLAUSES = _MESSAGE_CLAUSES | {
    "since": "c.at >= :since",
    "until": "c.at <= :until",
    "statuses": "c.status IN (SELECT value FROM json_each(:statuses))",
}


def message_conditions(where: Filter) -> tuple[str, dict[str, Any]]:
    holding = f"EXISTS (SELECT 1 FROM concepts c WHERE c.message_id = m.id AND {_of_kind(where)})"
    return _conditions(where, _MESSAGE_CLAUSES | {"kind": holding})


def concept_conditions(where: Filter) -> tuple[str, dict[str, Any]]:
    return _conditions(where, _CONCEPT_CLAUSES | {"kind": _of_kind(where)})


def facet_conditions(where: Filter) -> list[str]:
    """FTS5 expressions that all a filter lets through will match. See `facets` in the schema."""
    choices = (where.sources, where.statuses, *([one] for one in (where.source_type, where.kind) if one))
    # An empty choice asks for a facet that nothing has.
    words = ([f'"{_FACET}{each}"'.replace("_", "") for each in some or [0]] for some in choices if some is not None)
    return [f"({' OR '.join(some)})" for some in words]


def page(limit: int, offset: int = 0) -> str:
    """A limit of 0 is all."""
    return f"LIMIT {min(limit, 2**62) or -1:d} OFFSET {offset:d}"


def _of_kind(where: Filter) -> str:
    return "c.due IS NOT NULL" if where.kind == "deadline" else "c.kind = :kind"


def _conditions(where: Filter, clauses: dict[str, str]) -> tuple[str, dict[str, Any]]:
    values = {name: value for name in clauses if (value := getattr(where, name)) is not None}
    values |= {name: values[name].timestamp() for name in ("since", "until") if name in values}
    return " AND ".join(clauses[name] for name in values) or "1", values
