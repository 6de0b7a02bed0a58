"""Hashes of our own words."""

from collections.abc import Collection
from datetime import datetime

from subconscious.core.store.database import Database


class EchoStore:
    def __init__(self, db: Database) -> None:
        self._db = db

    def add(self, shingles: Collection[int], now: datetime) -> None:
        sql = "INSERT OR IGNORE INTO echoes SELECT value, ? FROM json_each(?)"
        self._db.execute(sql, [now.timestamp(), shingles])

    def count_known(self, shingles: Collection[int], before: datetime) -> int:
        sql = "SELECT count(*) FROM echoes WHERE shingle IN (SELECT value FROM json_each(?)) AND at <= ?"
        return int(self._db.value(sql, [shingles, before.timestamp()]))
