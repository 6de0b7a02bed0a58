"""Lists open items for recall and tasks. The lists can be long, so they are selected in SQL and loaded lazily."""

import json
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from datetime import datetime, timedelta
from functools import cache, partial
from typing import NamedTuple, overload

from subconscious.core.domain.concept import Concept
from subconscious.core.domain.message import ME
from subconscious.core.domain.search import Filter
from subconscious.core.store.db.database import Database
from subconscious.core.store.db.filters import EDITED, RECEIPT_SEEN, concept_conditions, message_join, without_others

# An undated item moves to the Older list when no message has mentioned it for this long.
QUIET = timedelta(days=14)
DUE_SOON = timedelta(days=7)
# "Did this get done?" is asked for this long.
ASKING = timedelta(days=7)
READ_AT_ONCE = 200

# Reads concepts by their ids.
Load = Callable[[Collection[int]], Mapping[int, Concept]]

_USERS = f"c.kind = 'action_item' AND (c.owner = '{ME}' OR c.counterpart = '{ME}')"
# Each index's condition, word for word. Otherwise SQLite would read every concept to check it.
OPEN = f"c.status = 'open' AND (c.kind = 'deadline' OR ({_USERS}))"
_INDEXES = {
    "concepts_open": OPEN,
    "concepts_probably_done": f"c.status = 'probably_done' AND {_USERS}",
}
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
# A snooze postpones the question. `touched_at` is never before a receipt, so checking it first skips old items.
_ASKED = """(unixepoch(snoozed_until) > :asking OR (touched_at > :asking AND EXISTS (
    SELECT 1 FROM dated_receipts r WHERE r.concept_id = item.id AND r.status = 'probably_done' AND r.at > :asking)))"""


class ConceptList(Sequence[Concept]):
    """A lazy list. It queries its ids on first use, slicing loads nothing, and erased concepts are skipped."""

    def __init__(self, find: Callable[[], list[int]], load: Load) -> None:
        self.ids = cache(find)
        self._load = load

    def without(self, ids: Collection[int]) -> "ConceptList":
        return ConceptList(lambda: [each for each in self.ids() if each not in ids], self._load)

    def __len__(self) -> int:
        return len(self.ids())

    def __iter__(self) -> Iterator[Concept]:
        for start in range(0, len(self), READ_AT_ONCE):
            ids = self.ids()[start : start + READ_AT_ONCE]
            yield from filter(None, map(self._load(ids).get, ids))

    @overload
    def __getitem__(self, index: int) -> Concept: ...

    @overload
    def __getitem__(self, index: slice) -> "ConceptList": ...

    def __getitem__(self, index: int | slice) -> "Concept | ConceptList":
        if isinstance(index, slice):
            return ConceptList(lambda: self.ids()[index], self._load)
        number = self.ids()[index]
        return self._load([number])[number]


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
    sql = f"""SELECT c.id FROM concepts c INDEXED BY concepts_open {message_join(where)}
              WHERE {_INDEXES["concepts_open"]} AND NOT {_NOT_SNOOZED} AND {conditions}"""
    return db.values(sql, values | {"now": now.timestamp()})


def open_items(
    db: Database, where: Filter, now: datetime, load: Load, *, ignore_other_sources: bool = False
) -> OpenItems:
    """List what the user owes or awaits, and deadlines. `now` is in the user's zone.

    With `ignore_other_sources`, an item's list and place follow from the date and owner that `where.sources` give it.
    """
    conditions, values = concept_conditions(where)
    seconds = now.timestamp()
    values |= {"now": seconds, "quiet": seconds - QUIET.total_seconds(), "soon": seconds + DUE_SOON.total_seconds()}
    values["asking"] = seconds - ASKING.total_seconds()
    # A plain date lasts to the end of the user's day.
    values["day_end"] = (timedelta(days=1, seconds=-1) - (now.utcoffset() or timedelta())).total_seconds()

    def select(how: str, due: str, owner: str, which: str) -> str:
        return f"""SELECT c.id, c.kind, c.at, c.touched_at, c.snoozed_until, {due} AS due, {owner} AS owner,
                   unixepoch({due}) + iif(length({due}) = 10, :day_end, 0) AS due_at,
                   c.metadata ->> 'moment' AS moment, c.metadata ->> 'unsure' AS unsure
                   FROM concepts c {how} {message_join(where)} WHERE {which} AND {_NOT_SNOOZED} AND {conditions}"""

    def items(index: str) -> str:
        held, how = _INDEXES[index], f"INDEXED BY {'concepts_by_message' if where.person or where.message else index}"
        if not ignore_other_sources or where.sources is None:
            return select(how, "c.due", "c.owner", held)
        affected = (
            f"c.id IN (SELECT concept_id FROM receipts r WHERE NOT {RECEIPT_SEEN} UNION SELECT into_id FROM merges)"
        )
        return f"""{select(how, "c.due", "c.owner", f"NOT {affected} AND {held}")} UNION ALL
                   {select("NOT INDEXED", without_others("due"), without_others("owner"), f"{affected} AND {held}")}"""

    def find(index: str, condition: str) -> list[int]:
        # Two queries, so that the undated items (the majority) come from the index already in order.
        orders = {f"due > '' AND NOT {_LAPSED}": "due_at, at DESC, id DESC", "due IS NULL": "at DESC, id DESC"}
        parts = (
            f"""SELECT json_group_array(id)
                FROM (SELECT id FROM ({items(index)}) item WHERE {part} AND {condition} ORDER BY {order})"""
            for part, order in orders.items()
        )
        return [number for ids in db.values(" UNION ALL ".join(parts), values) for number in json.loads(ids)]

    lists = {name: ConceptList(partial(find, "concepts_open", condition), load) for name, condition in _LISTS.items()}
    return OpenItems(**lists, probably_done=ConceptList(partial(find, "concepts_probably_done", _ASKED), load))
