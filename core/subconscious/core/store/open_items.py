"""The lists of open items. Years of mail make them long, so they are chosen in SQL and read as far as they are used."""

import json
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta
from functools import cache, partial
from typing import overload

from subconscious.core.records import ME, Concept, Filter
from subconscious.core.store.database import Database
from subconscious.core.store.filters import RECEIPT_SEEN, concept_conditions, message_join, without_others

# An undated item moves to the Older list after this long without a word about it.
QUIET = timedelta(days=14)
DUE_SOON = timedelta(days=7)
READ_AT_ONCE = 200

# Reads concepts by their ids.
Load = Callable[[Collection[int]], Mapping[int, Concept]]

# As the index `concepts_open` has it.
_OPEN = f"""c.status = 'open'
    AND (c.kind = 'deadline' OR (c.kind = 'action_item' AND (c.owner = '{ME}' OR c.counterpart = '{ME}')))"""
_AWAKE = "(c.snoozed_until IS NULL OR unixepoch(c.snoozed_until) <= :now)"
_HEARD_OF = "(touched_at >= :quiet OR coalesce(due_at >= :quiet OR unixepoch(snoozed_until) >= :quiet, 0))"
# What the user owes by a date stays in sight until it is settled.
_IN_SIGHT = f"({_HEARD_OF} OR (owner IS '{ME}' AND due IS NOT NULL))"
_DEADLINE = "kind = 'deadline' AND due_at BETWEEN :now AND :soon"
_LISTS = {
    "owed": f"kind != 'deadline' AND owner IS '{ME}' AND {_IN_SIGHT}",
    "waiting": f"kind != 'deadline' AND owner IS NOT '{ME}' AND {_IN_SIGHT}",
    "due": f"due IS NOT NULL AND (({_DEADLINE}) OR (kind != 'deadline' AND due_at <= :soon AND {_IN_SIGHT}))",
    "older": f"kind != 'deadline' AND NOT {_IN_SIGHT}",
    "deadlines": f"due IS NOT NULL AND {_DEADLINE}",
}


class ConceptList(Sequence[Concept]):
    """Its ids are found at its first use. A slice reads nothing, and what has been erased since is skipped."""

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


@dataclass(frozen=True)
class OpenItems:
    """Soonest due first, then newest. Snoozed items are in none of the lists."""

    owed: ConceptList
    waiting: ConceptList
    # Overdue or due within a week: from the two lists above, and `deadlines`.
    due: ConceptList
    older: ConceptList
    # Within a week, and nobody's request or promise.
    deadlines: ConceptList

    def json(self, limit: int = 0) -> dict[str, list[dict[str, object]]]:
        lists = {"owed": self.owed, "waiting": self.waiting, "due": self.due, "older": self.older}
        return {name: [each.json() for each in listed[: limit or None]] for name, listed in lists.items()}


def open_items(db: Database, where: Filter, now: datetime, load: Load, *, others_unseen: bool = False) -> OpenItems:
    """The user's to do or to wait for, and deadlines. `now` is in their zone.

    With `others_unseen`, an item's list and place follow from the date and owner that `where.sources` give it.
    """
    conditions, values = concept_conditions(where)
    seconds = now.timestamp()
    values |= {"now": seconds, "quiet": seconds - QUIET.total_seconds(), "soon": seconds + DUE_SOON.total_seconds()}
    # A plain date lasts to the end of the user's day.
    values["day_end"] = (timedelta(days=1, seconds=-1) - (now.utcoffset() or timedelta())).total_seconds()

    def select(index: str, due: str, owner: str, which: str) -> str:
        return f"""SELECT c.id, c.kind, c.at, c.touched_at, c.snoozed_until, {due} AS due, {owner} AS owner,
                   unixepoch({due}) + iif(length({due}) = 10, :day_end, 0) AS due_at
                   FROM concepts c {index} {message_join(where)}
                   WHERE {which} AND {_OPEN} AND {_AWAKE} AND {conditions}"""

    index = f"INDEXED BY {'concepts_by_message' if where.person or where.message else 'concepts_open'}"
    if others_unseen and where.sources is not None:
        swayed = f"c.id IN (SELECT concept_id FROM receipts r WHERE NOT {RECEIPT_SEEN})"
        items = f"""{select(index, "c.due", "c.owner", f"NOT {swayed}")} UNION ALL
                    {select("NOT INDEXED", without_others("due"), without_others("owner"), swayed)}"""
    else:
        items = select(index, "c.due", "c.owner", "1")

    def find(condition: str) -> list[int]:
        # Apart, so that the undated, which are most, come from the index in their order.
        parts = (
            f"SELECT json_group_array(id) FROM (SELECT id FROM ({items}) WHERE {part} AND {condition} ORDER BY {order})"
            for part, order in (("due > ''", "due_at, at DESC, id DESC"), ("due IS NULL", "at DESC, id DESC"))
        )
        return [number for ids in db.values(" UNION ALL ".join(parts), values) for number in json.loads(ids)]

    return OpenItems(**{name: ConceptList(partial(find, condition), load) for name, condition in _LISTS.items()})
