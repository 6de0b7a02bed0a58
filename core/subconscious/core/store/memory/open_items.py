"""Lists open items for recall and tasks. The lists can be long, so they are selected in SQL and loaded lazily."""

import json
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import datetime, timedelta
from functools import cache, partial
from typing import Any, NamedTuple, overload

from subconscious.core.domain.concept import Concept
from subconscious.core.domain.message import ME
from subconscious.core.domain.search import Filter
from subconscious.core.store.db.database import Database
from subconscious.core.store.db.filters import (
    EDITED,
    RECEIPT_SEEN,
    SHOWN,
    concept_conditions,
    message_join,
    page,
    without_others,
)

# An undated item moves to the Older list when no message has mentioned it for this long.
QUIET = timedelta(days=14)
DUE_SOON = timedelta(days=7)
# "Did this get done?" is asked for this long.
ASKING = timedelta(days=7)
READ_AT_ONCE = 200
# A list is selected up to this length at first. Few callers go further.
HEAD = 1000

# Reads concepts by their ids.
Load = Callable[[Collection[int]], Mapping[int, Concept]]

_USERS = f"c.kind = 'action_item' AND (c.owner = '{ME}' OR c.counterpart = '{ME}')"
# Each index's condition, word for word. Otherwise SQLite would read every concept to check it.
OPEN = f"c.status = 'open' AND (c.kind = 'deadline' OR ({_USERS}))"
_PROBABLY_DONE = f"c.status = 'probably_done' AND {_USERS}"
# `due` is text in its writer's offset. Two that are this far apart are in the same order as their moments.
_ZONE_MARGIN = "3 days"
# SQLite answers the first half once, which spares a long list two look-ups for each item.
_SHOWN = f"(NOT EXISTS (SELECT 1 FROM merges UNION ALL SELECT 1 FROM muted_messages) OR ({SHOWN}))"
_NOT_SNOOZED = "(c.snoozed_until IS NULL OR unixepoch(c.snoozed_until) <= :now)"
# This matches `Concept.has_lapsed`.
_LAPSED = f"coalesce(moment AND due_at < :now AND id NOT IN ({EDITED} AND edits -> 'due' IS NOT NULL), 0)"
# This matches `Concept.is_unsure`.
_DEMOTED = "id IN (SELECT concept_id FROM leanings WHERE demoted IS NOT NULL)"
_DOUBTED = f"({_DEMOTED} OR (unsure AND id NOT IN (SELECT concept_id FROM leanings WHERE lifted)))"
_UNSURE = f"coalesce({_DOUBTED} AND touched_at <= at AND snoozed_until IS NULL AND id NOT IN ({EDITED}), 0)"
_RECENTLY_ACTIVE = "(touched_at >= :quiet OR coalesce(due_at >= :quiet OR unixepoch(snoozed_until) >= :quiet, 0))"
# An item that the user owes by a date, or has edited or added, stays in the main lists until it is settled.
_CURRENT = f"({_RECENTLY_ACTIVE} OR (owner IS '{ME}' AND due IS NOT NULL AND NOT {_UNSURE}) OR id IN ({EDITED}))"
_REOPENED = "SELECT concept_id FROM corrections WHERE overruled_at IS NOT NULL AND concept_id IS NOT NULL"
_DEADLINE = "kind = 'deadline' AND due_at BETWEEN :now AND :soon"
_LISTS = {
    "owed": f"kind != 'deadline' AND owner IS '{ME}' AND {_CURRENT}",
    "waiting": f"kind != 'deadline' AND owner IS NOT '{ME}' AND {_CURRENT}",
    "due": f"due IS NOT NULL AND (({_DEADLINE}) OR (kind != 'deadline' AND due_at <= :soon AND {_CURRENT}))",
    "older": f"kind != 'deadline' AND NOT {_CURRENT}",
    "deadlines": f"due IS NOT NULL AND {_DEADLINE}",
    "unsure": f"{_UNSURE} AND {_CURRENT}",
    "stale": f"kind != 'deadline' AND NOT {_RECENTLY_ACTIVE} AND id NOT IN ({EDITED} UNION ALL {_REOPENED})",
    "woken": "unixepoch(snoozed_until) > :now - 86400",
}
# Every item that is recently active, snoozed or edited is among these, which stay few however large the store is.
_LIVELY = f"""SELECT id FROM concepts c INDEXED BY concepts_touched WHERE {OPEN} AND touched_at >= :quiet
    UNION ALL SELECT id FROM concepts c INDEXED BY concepts_open
        WHERE {OPEN} AND due >= date(:quiet, 'unixepoch', '-{_ZONE_MARGIN}')
    UNION ALL SELECT id FROM concepts INDEXED BY concepts_snoozed WHERE snoozed_until IS NOT NULL
    UNION ALL {EDITED}"""
# The list that an item ends up in when it is left alone. This is `concepts_resting`'s expression, word for word.
_RESTS_IN = f"""CASE WHEN c.kind = 'deadline' THEN 0 WHEN c.due IS NULL THEN 2 WHEN c.metadata ->> 'moment' THEN 0
    WHEN c.owner IS NOT '{ME}' OR (c.metadata ->> 'unsure' AND c.touched_at <= c.at) THEN 2 ELSE 1 END"""
_OWED, _OLDER = 1, 2
# The lists that hold such items, and so can be long. The others hold only lively ones.
_RESTING = {"owed": [_OWED], "due": [_OWED], "older": [_OLDER], "stale": [_OWED, _OLDER]}
# Only these items can be somewhere else than `_RESTS_IN` says.
_EXCEPTIONS = f"""{_LIVELY} UNION ALL {_REOPENED} UNION ALL SELECT id FROM merges
    UNION ALL SELECT concept_id FROM leanings WHERE demoted IS NOT NULL OR lifted
    UNION ALL SELECT id FROM concepts WHERE message_id IN (SELECT message_id FROM muted_messages)
    UNION ALL SELECT value FROM json_each(:without)"""
# A snooze postpones the question. `touched_at` is never before a receipt, so checking it first skips old items.
_ASKED = """(touched_at > :asking OR snoozed_until IS NOT NULL) AND (unixepoch(snoozed_until) > :asking OR EXISTS (
    SELECT 1 FROM dated_receipts r WHERE r.concept_id = item.id AND r.status = 'probably_done' AND r.at > :asking))"""


class ConceptList(Sequence[Concept]):
    """A lazy list. It queries its ids on first use, slicing loads nothing, and erased concepts are skipped."""

    def __init__(self, find: Callable[[], list[int]], load: Load) -> None:
        self.ids = cache(find)
        self._load = load

    def above(self, number: int) -> "ConceptList":
        """Keep those with a higher id, which were found later."""
        return ConceptList(lambda: [each for each in self.ids() if each > number], self._load)

    def without(self, ids: Collection[int]) -> "ConceptList":
        return ConceptList(lambda: [each for each in self.ids() if each not in ids], self._load)

    def __len__(self) -> int:
        return len(self.ids())

    def __iter__(self) -> Iterator[Concept]:
        for start in range(0, len(self.ids()), READ_AT_ONCE):
            ids = self.ids()[start : start + READ_AT_ONCE]
            yield from filter(None, map(self._load(ids).get, ids))

    @overload
    def __getitem__(self, index: int) -> Concept: ...

    @overload
    def __getitem__(self, index: slice) -> "ConceptList": ...

    def __getitem__(self, index: int | slice) -> "Concept | ConceptList":
        if isinstance(index, slice):
            return self._slice(index)
        number = self.ids()[index]
        return self._load([number])[number]

    def _slice(self, index: slice) -> "ConceptList":
        return ConceptList(lambda: self.ids()[index], self._load)


@dataclass(frozen=True)
class _Query:
    """Selects a long list in two parts, so that the undated items (the majority) come from an index in order."""

    db: Database
    # Each is the FROM and WHERE of a part.
    dated: str
    undated: str
    # The FROM and WHERE of the items that would be in the list if all were left alone.
    resting: str
    # The items for which that may be wrong, and the conditions for one to be in the list and to be among `resting`.
    exceptions: str
    is_listed: str
    is_resting: str
    values: Mapping[str, Any]
    without: frozenset[int] = frozenset()
    above: int = 0
    backwards: bool = False

    def count(self) -> int:
        later = "AND +id > :above" if self.above else ""
        mend = f"count(*) FILTER (WHERE {self._narrowed(self.is_listed)}) - count(*) FILTER (WHERE {self.is_resting})"
        return int(self._ask(f"SELECT (SELECT count(*) {self.resting} {later}) + {mend} {self.exceptions} {later}"))

    def ids(self, limit: int = 0) -> list[int]:
        up, down = ("DESC", "ASC") if self.backwards else ("ASC", "DESC")
        dated, newest, after = self._narrowed(self.dated), f"at {down}, id {down}", ""
        # Only the days as far as that of the last item wanted are sorted.
        edge = self._edge(dated, limit) if limit else None
        if edge and self.backwards:
            after = edge
        elif edge:
            dated += " AND due < :edge"
        parts = [f"{dated} ORDER BY due_at {up}, {newest}", f"{self._narrowed(self.undated)} ORDER BY {newest}"]
        found: list[int] = []
        for part in reversed(parts) if self.backwards else parts:
            if not limit or len(found) < limit:
                rows = f"SELECT id {part} {page(limit and limit - len(found))}"
                found += json.loads(self._ask(f"SELECT json_group_array(id) FROM ({rows})", after=after, edge=edge))
        return found

    def _edge(self, dated: str, limit: int) -> str | None:
        """A day that is safely past the first `limit` dated items, if there are more than those."""
        order, sign = ("DESC", "-") if self.backwards else ("ASC", "+")
        sql = f"SELECT date(substr(due, 1, 10), '{sign}{_ZONE_MARGIN}') {dated} ORDER BY due {order} {page(1, limit)}"
        day: str | None = self._ask(sql)
        return day

    def _narrowed(self, part: str) -> str:
        part += " AND +id > :above" if self.above else ""
        return part + (" AND id NOT IN (SELECT value FROM json_each(:without))" if self.without else "")

    def _ask(self, sql: str, **bounds: str | None) -> Any:
        return self.db.value(sql, {**self.values, "above": self.above, "without": self.without, "after": "", **bounds})


class _Selection(ConceptList):
    """A list that may be very long. Its length, its start and its end are found without listing all of it."""

    def __init__(self, query: _Query, load: Load) -> None:
        super().__init__(query.ids, load)
        self._query = query
        self._head = cache(partial(query.ids, HEAD))
        self._count = cache(query.count)

    def above(self, number: int) -> ConceptList:
        return _Selection(replace(self._query, above=max(number, self._query.above)), self._load)

    def without(self, ids: Collection[int]) -> ConceptList:
        return _Selection(replace(self._query, without=self._query.without.union(ids)), self._load) if ids else self

    def __bool__(self) -> bool:
        return bool(self._head())

    def __len__(self) -> int:
        return self._count()

    def _slice(self, index: slice) -> ConceptList:
        if index == slice(None, None, -1):
            return _Selection(replace(self._query, backwards=not self._query.backwards), self._load)
        if index.step is None and index.stop is not None and 0 <= (index.start or 0) <= index.stop <= HEAD:
            return ConceptList(lambda: self._head()[index], self._load)
        return super()._slice(index)


class OpenItems(NamedTuple):
    """Soonest due first, then newest. Snoozed items are in none of the lists, nor are those that have lapsed."""

    owed: ConceptList
    waiting: ConceptList
    # Overdue or due within a week: from the two lists above, and `deadlines`.
    due: ConceptList
    older: ConceptList
    # Dates within a week that are not anyone's request or promise.
    deadlines: ConceptList
    # Those of `owed` and `waiting` that may be no jobs at all.
    unsure: ConceptList
    # Those that no message, due date or action of the user's has touched for `QUIET`.
    stale: ConceptList
    # Those whose snooze ended within a day.
    woken: ConceptList
    # Owed or awaited, until a recent reply seemed to settle it. The user is asked whether it did.
    probably_done: ConceptList

    def json(self, limit: int = 0) -> dict[str, list[dict[str, object]]]:
        names = ("owed", "waiting", "due", "older", "probably_done")
        return {name: [each.json() for each in getattr(self, name)[: limit or None]] for name in names}

    def users_json(self, limit: int = 0) -> dict[str, list[dict[str, object]]]:
        """The reason for a demotion counts items of every source, so it is not part of the JSON that agents get."""
        maybe = list(self.unsure)
        demoted = {each.id for each in maybe if each.demoted}
        kept = self._replace(**{name: getattr(self, name).without(demoted) for name in ("owed", "waiting", "due")})
        shown = [each.json() | {"demoted": each.demoted} for each in maybe[: limit or None]]
        return kept.json(limit) | {"maybe": shown}


def snoozed_ids(db: Database, where: Filter, now: datetime) -> list[int]:
    """The items that `open_items` leaves out only because they are snoozed."""
    conditions, values = concept_conditions(where)
    sql = f"""SELECT c.id FROM concepts c INDEXED BY concepts_snoozed {message_join(where)}
              WHERE c.snoozed_until IS NOT NULL AND {OPEN} AND NOT {_NOT_SNOOZED} AND {conditions}
              ORDER BY c.due, c.at, c.id"""
    return db.values(sql, values | {"now": now.timestamp()})


def open_items(
    db: Database, where: Filter, now: datetime, load: Load, *, ignore_other_sources: bool = False
) -> OpenItems:
    """List what the user owes or awaits, and deadlines. `now` is in the user's zone.

    With `ignore_other_sources`, an item's list and place follow from the date and owner that `where.sources` give it.
    """
    conditions, values = concept_conditions(replace(where, hidden=True))
    shown = _NOT_SNOOZED if where.hidden else f"{_NOT_SNOOZED} AND {_SHOWN}"
    seconds = now.timestamp()
    values |= {"now": seconds, "quiet": seconds - QUIET.total_seconds(), "soon": seconds + DUE_SOON.total_seconds()}
    values["asking"] = seconds - ASKING.total_seconds()
    # A plain date lasts to the end of the user's day.
    values["day_end"] = (timedelta(days=1, seconds=-1) - (now.utcoffset() or timedelta())).total_seconds()

    def select(how: str, due: str, owner: str, which: str) -> str:
        return f"""SELECT c.id, c.kind, c.at, c.touched_at, c.snoozed_until, {due} AS due, {owner} AS owner,
                   unixepoch({due}) + iif(length({due}) = 10, :day_end, 0) AS due_at,
                   c.metadata ->> 'moment' AS moment, c.metadata ->> 'unsure' AS unsure,
                   {shown} AS shown, {_RESTS_IN} AS rests_in
                   FROM concepts c {how} {message_join(where)} WHERE {which} AND {conditions}"""

    narrow_index = _narrow_index(where, now)

    def items(among: str = "", index: str = "concepts_open", held: str = OPEN) -> str:
        """`among` selects the ids of the only items that need be read."""
        how, only = f"INDEXED BY {narrow_index or index}", ""
        if among and not narrow_index:
            how, only = "NOT INDEXED", f" AND c.id IN ({among})"
        if not ignore_other_sources or where.sources is None:
            return f"FROM ({select(how, 'c.due', 'c.owner', held + only)}) item"
        affected = (
            f"c.id IN (SELECT concept_id FROM receipts r WHERE NOT {RECEIPT_SEEN} UNION SELECT into_id FROM merges)"
        )
        as_seen = select("NOT INDEXED", without_others("due"), without_others("owner"), f"{affected} AND {held}")
        return f"FROM ({select(how, 'c.due', 'c.owner', f'NOT {affected} AND {held}{only}')} UNION ALL {as_seen}) item"

    def short(found: str, condition: str) -> ConceptList:
        sql = f"""SELECT id {found} WHERE {condition} AND shown AND NOT {_LAPSED}
                  ORDER BY due IS NULL, due_at, at DESC, id DESC"""
        return ConceptList(lambda: json.loads(db.value(f"SELECT json_group_array(id) FROM ({sql})", values)), load)

    def listed(condition: str, resting: Collection[int]) -> ConceptList:
        # A narrow index is not in the lists' order, so part of a list costs as much as all of it.
        if narrow_index or not resting:
            return short(items(_LIVELY), condition)
        is_listed, places = f"{condition} AND shown AND NOT {_LAPSED}", ", ".join(map(str, resting))
        query = _Query(
            db,
            dated=f"{items()} WHERE due > :after AND {is_listed}",
            undated=f"{items('' if _OLDER in resting else _LIVELY)} WHERE due IS NULL AND {is_listed}",
            resting=f"""FROM (SELECT c.id FROM concepts c INDEXED BY concepts_resting {message_join(where)}
                              WHERE {OPEN} AND {conditions} AND {_RESTS_IN} IN ({places})) WHERE true""",
            exceptions=f"{items(_EXCEPTIONS)} WHERE true",
            is_listed=is_listed,
            is_resting=f"rests_in IN ({places})",
            values=values,
        )
        return _Selection(query, load)

    lists = {name: listed(condition, _RESTING.get(name, ())) for name, condition in _LISTS.items()}
    return OpenItems(**lists, probably_done=short(items("", "concepts_probably_done", _PROBABLY_DONE), _ASKED))


def _narrow_index(where: Filter, now: datetime) -> str | None:
    """The index to start from, if the filter itself leaves few concepts."""
    if where.person or where.message:
        return "concepts_by_message"
    return "concepts_by_time" if where.since and where.since >= now - QUIET else None
