"""Queries the FTS5 index of concepts or of messages under one filter, for `index` and `questions`.

A row's key is the hour of its message followed by its id, so keys sort by time.
"""

import json
from collections.abc import Collection, Sequence
from dataclasses import replace
from datetime import datetime
from functools import cached_property

from subconscious.core.domain.search import Filter
from subconscious.core.store.db.database import Database
from subconscious.core.store.db.filters import (
    ID_BITS,
    ID_MASK,
    concept_conditions,
    facet_conditions,
    message_conditions,
    message_join,
    page,
)
from subconscious.core.store.db.relevance import rarity

# A query with no more matches than this is ranked over all of history. Of any other only the newest are ranked, so
# that a common word costs little more than a rare one.
SELECTIVE_MATCHES = 1000
# A word is not counted past this many matches.
COMMON_MATCHES = 500
# Enough to tell a narrow filter from a wide one.
SAMPLED_ROWS = 18
LAST_KEY = 2**63 - 1

# What a match counts for in each of an index's columns of text.
_COLUMNS = {"concept": (3, 1, 2), "message": (3, 1, 1)}


def first_key(moment: datetime) -> int:
    """The lowest key that a row can have in this hour."""
    return max(int(moment.timestamp() // 3600), 0) << ID_BITS


class SearchTable:
    """Matches are scores by key. `match` is an FTS5 expression, and `terms` are FTS5 phrases."""

    def __init__(self, db: Database, name: str, where: Filter) -> None:
        self._db = db
        self.name = name
        self._index = f"{name}_search"
        if name == "concept":
            # Leaving out muted and merged items would need a join for every match. `SearchIndex` drops them.
            self._conditions, self._values = concept_conditions(replace(where, hidden=True))
            self._join = "CROSS JOIN concepts c ON c.id = {id} " + message_join(where)
        else:
            self._conditions, self._values = message_conditions(where)
            self._join = "CROSS JOIN messages m ON m.id = {id}"
        self._first = first_key(where.since) if where.since else 0
        self._last = first_key(where.until) + 2**ID_BITS if where.until else LAST_KEY
        self._where = where

    def matching_all(self, terms: list[str], depth: int, recent_only: bool = False) -> dict[int, float]:
        match, weights = " AND ".join(terms), [1] * len(terms)
        scores = self._newest(match, weights, depth)
        if 0 < depth == len(scores) < SELECTIVE_MATCHES and not recent_only:
            older, room = min(scores) - 1, SELECTIVE_MATCHES - depth
            if len(self.keys(match, room + 1, last=older)) <= room:
                scores |= self._newest(match, weights, room, older)
        return scores

    def matching_some(self, terms: list[str], depth: int) -> dict[int, float]:
        """Rare words count for more, and their matches are not crowded out by newer ones of common words."""
        count = f"SELECT count(*) FROM (SELECT 1 FROM {self._index}(?) LIMIT {COMMON_MATCHES})"
        counts = [self._db.value(count, [term]) for term in terms]
        weights = [rarity(matches, self.size) for matches in counts]
        some = " OR ".join(terms)
        rare = " OR ".join(term for term, matches in zip(terms, counts, strict=True) if matches < COMMON_MATCHES)
        scores = self._newest(f"({some}) AND ({rare})", weights, depth) if rare else {}
        if rare != some and not 0 < depth <= len(scores):
            scores |= self._newest(some, weights, depth)
        return scores

    def keys(self, match: str, limit: int, first: int = 0, last: int = LAST_KEY) -> list[int]:
        """The newest matches, at a tenth of the cost of scoring them. Some may fail a wide filter: see `passing`."""
        join, conditions = (self._key_join, self._conditions) if self._is_narrow else ("", "1")
        found = self._db.value(
            f"""SELECT json_group_array(key) FROM (SELECT f.rowid AS key FROM {self._index} f {join}
                WHERE {self._index} MATCH :match AND f.rowid BETWEEN :first AND :last AND {conditions}
                ORDER BY f.rowid DESC {page(limit)})""",
            self._values
            | {"match": self._narrowed(match), "first": max(first, self._first), "last": min(last, self._last)},
        )
        keys: list[int] = json.loads(found)
        return keys

    def passing(self, keys: Sequence[int], limit: int) -> list[int]:
        """The first of these keys whose rows pass the filter."""
        if not self._values:
            return list(keys[: limit or None])
        join = self._join.format(id=f"s.value & {ID_MASK}")
        sql = f"SELECT s.value FROM json_each(:keys) s {join} WHERE {self._conditions} {page(limit)}"
        return self._db.values(sql, self._values | {"keys": keys})

    def strengths(self, term: str, keys: Collection[int], first: int) -> dict[int, float]:
        """How much each of these rows is about the term, from 0 to 1. Rows before `first` are left out."""
        # Looking each key up would open the index anew, which is slower than reading past the others.
        rows = self._db.rows(
            f"""SELECT rowid, relevance({self._index}, ?) AS score FROM {self._index}(?)
                WHERE rowid BETWEEN ? AND ? AND +rowid IN (SELECT value FROM json_each(?))""",
            [[*_COLUMNS[self.name], 1], term, max(first, min(keys)), max(keys), keys],
        )
        return {row["rowid"]: row["score"] for row in rows}

    def frequency(self, term: str, keys: list[int], limit: int) -> int:
        """How many rows hold the term, given its newest `limit` keys. Past those it is judged by how far they reach."""
        if self._is_narrow or self._where.since:
            keys = SearchTable(self._db, self.name, Filter()).keys(term, limit)
        if not 0 < limit <= len(keys):
            return len(keys)
        first, last = self._hours
        share = (max(last - (keys[-1] >> ID_BITS), 0) + 1) / (last - first + 1)
        return max(min(round(limit / share), self.size // 2), limit)

    def _newest(self, match: str, weights: Sequence[float], depth: int, last: int = LAST_KEY) -> dict[int, float]:
        """`weights` are those of the first terms in `match`."""
        span = {"first": self._first, "last": min(last, self._last)}
        rows = self._db.rows(
            f"""SELECT f.rowid AS key, relevance({self._index}, :numbers) AS score FROM {self._index} f {self._key_join}
                WHERE {self._index} MATCH :match AND f.rowid BETWEEN :first AND :last AND {self._conditions}
                ORDER BY f.rowid DESC {page(depth)}""",
            self._values | span | {"numbers": [*_COLUMNS[self.name], *weights], "match": self._narrowed(match)},
        )
        return {row["key"]: row["score"] for row in rows}

    def _narrowed(self, match: str) -> str:
        """The facets of a wide filter would only cost time."""
        return " AND ".join([f"({match})", *(facet_conditions(self._where) if self._is_narrow else ())])

    @property
    def _key_join(self) -> str:
        return self._join.format(id=f"f.rowid & {ID_MASK}") if self._values else ""

    @cached_property
    def size(self) -> int:
        return int(self._db.value(f"SELECT coalesce(max(id), 0) FROM {self.name}s"))

    @cached_property
    def _hours(self) -> tuple[int, int]:
        first, last = (self._db.value(f"SELECT {end}(at) FROM {self.name}s") for end in ("min", "max"))
        return max(int(first // 3600), 0), max(int(last // 3600), 0)

    @cached_property
    def _is_narrow(self) -> bool:
        """Whether the filter drops most rows, lately or overall. The keys alone tell which are in its span of time."""
        if self._values.keys() <= {"since", "until"}:
            return False
        spread = [self.size * (step + 1) // SAMPLED_ROWS for step in range(SAMPLED_ROWS)]
        lately = self._db.values(f"SELECT id FROM {self.name}s ORDER BY at DESC LIMIT {SAMPLED_ROWS}")
        passing = f"SELECT count(*) FROM json_each(:ids) s {self._join.format(id='s.value')} WHERE {self._conditions}"
        return any(self._db.value(passing, self._values | {"ids": ids}) < SAMPLED_ROWS / 3 for ids in (spread, lately))
