"""Finds who has written to the user and whom the user has written to. Grants and waits for an answer use it."""

from datetime import datetime
from typing import NamedTuple

from subconscious.core.domain.message import Party
from subconscious.core.domain.search import Filter
from subconscious.core.store.db.database import Tables
from subconscious.core.store.db.filters import message_conditions

_SOUND = " AND ".join(f"metadata ->> '{mark}' IS NOT TRUE" for mark in ("failed_checks", "spam", "own_output"))


class Sender(NamedTuple):
    party: Party
    source_type: str
    # The first of their messages to be stored, and the earliest date on any.
    first_id: int
    first_at: float
    before_grant: bool

    @property
    def key(self) -> str:
        return self.party.address or self.party.name.lower()


class SenderStore(Tables):
    def all(self, granted_seq: int | None) -> list[Sender]:
        """Mail that is forged, spam, under a borrowed name or without an address vouches for nobody."""
        sql = f"""SELECT sender_name, sender_address, source_type, min(id) AS id, min(at) AS at,
                      (?1 IS NULL OR seq <= ?1) IS TRUE AS before_grant
                  FROM messages WHERE NOT from_me AND (source_type != 'mail' OR instr(sender_address, '@') > 1)
                  AND {_SOUND} AND coalesce(metadata ->> 'doubt', '') NOT IN ('new_address', 'chosen_name')
                  GROUP BY 1, 2, 3, before_grant"""
        rows = (row.values() for row in self._db.rows(sql, [granted_seq]))
        return [Sender(Party(name, address), *rest) for name, address, *rest in rows]

    def only_written_to(self, granted_seq: int | None) -> list[Sender]:
        """Return those whom the user has mailed, and who have not written themselves."""
        sql = f"""SELECT r.value ->> 0 AS name, r.value ->> 1 AS address, min(m.id) AS id, min(at) AS at
                  FROM messages m, json_each(m.recipients) r
                  WHERE from_me AND NOT bulk AND source_type = 'mail' AND (?1 IS NULL OR seq <= ?1) AND {_SOUND}
                  GROUP BY 1, 2 HAVING instr(address, '@') > 1
                  AND NOT EXISTS (SELECT 1 FROM messages WHERE sender_address = address)"""
        rows = self._db.rows(sql, [granted_seq])
        return [Sender(Party(row["name"], row["address"]), "mail", row["id"], row["at"], True) for row in rows]

    def since(self, where: Filter, written: datetime, seq: int) -> dict[int, Party]:
        """Return who sent each message that was written since then, or that arrived as news after `seq`."""
        conditions, values = message_conditions(where)
        sql = f"""SELECT id, sender_name, sender_address FROM messages m WHERE {conditions} AND NOT from_me AND id IN (
                      SELECT id FROM messages WHERE at >= :written
                      UNION SELECT id FROM messages WHERE (seq > :seq OR seq IS NULL) AND NOT history)"""
        rows = self._db.rows(sql, values | {"written": written.timestamp(), "seq": seq})
        return {row["id"]: Party(row["sender_name"], row["sender_address"]) for row in rows}

    def correspondents(self, since: datetime) -> list[tuple[Party, str, int]]:
        """Return who has written or was written to since then, with the type of message and a source that has it."""
        sql = """SELECT sender_name, sender_address, source_type, c.source_id
                 FROM messages m JOIN copies c ON c.message_id = m.id WHERE at >= ?1 AND NOT from_me
                 UNION SELECT r.value ->> 0, r.value ->> 1, source_type, c.source_id
                 FROM messages m JOIN copies c ON c.message_id = m.id, json_each(m.recipients) r
                 WHERE at >= ?1 AND from_me"""
        rows = (row.values() for row in self._db.rows(sql, [since.timestamp()]))
        return [(Party(name, address), source_type, source) for name, address, source_type, source in rows]

    def was_written_to(self, address: str, granted_seq: int | None) -> bool:
        sql = f"""SELECT 1 FROM messages WHERE from_me AND NOT bulk AND instr(recipients, json_quote(?1))
                  AND (?2 IS NULL OR seq <= ?2) AND {_SOUND} LIMIT 1"""
        return bool(address and self._db.value(sql, [address, granted_seq]))
