"""Stores facts for the index, and what the reader and the language model made of pairs of them for rumination."""

import json
from collections.abc import Collection, Iterable
from datetime import date, datetime

from subconscious.core.base.clock import iso
from subconscious.core.domain.facts.fact import Fact, FactDraft, FactLink
from subconscious.core.domain.message import Message
from subconscious.core.store.db.database import Row, Tables, moment
from subconscious.core.text.dates.stated import Period
from subconscious.core.text.quantities import Quantity

# A fact's context reaches this far to each side of it.
CONTEXT_CHARACTERS = 200

_SELECT = f"""SELECT f.*, m.subject, m.conversation,
                     substr(m.body, max(1, instr(m.body, f.quote) - {CONTEXT_CHARACTERS}),
                            length(f.quote) + {2 * CONTEXT_CHARACTERS}) AS context
              FROM facts f CROSS JOIN messages m ON m.id = f.message_id"""
_CHOSEN = "IN (SELECT value FROM json_each(?))"


def _fact(row: Row) -> Fact:
    plain = ("id", "message_id", "quote", "kind", "thing", "author", "meaning", "subject", "context", "conversation")
    period = None
    if row["period"]:
        first, last, at, unsaid = json.loads(row["period"])
        period = Period(date.fromisoformat(first), date.fromisoformat(last), moment(at), unsaid)
    return Fact(
        **{name: row[name] for name in plain},
        borrowed=bool(row["borrowed"]),
        forwarded=bool(row["forwarded"]),
        entry=bool(row["entry"]),
        quantities=tuple(Quantity(*each) for each in json.loads(row["quantities"])),
        period=period,
        written=moment(row["written"]),
        expires=moment(row["expires"]),
    )


class FactStore(Tables):
    def replace(self, message: Message, facts: Iterable[tuple[FactDraft, bytes]]) -> None:
        """Replace a message's facts, each given with its meaning. Call it in a transaction."""
        self._db.execute("DELETE FROM facts WHERE message_id = ?", [message.id])
        for fact, meaning in facts:
            self.add(message, fact, meaning)

    def add(self, message: Message, fact: FactDraft, meaning: bytes) -> None:
        if fact.quote not in message.text:
            raise ValueError("A fact's quote must be part of its message.")
        period = fact.period and [*map(iso, fact.period[:3]), fact.period.unsaid]
        values = vars(fact) | {"period": period, "expires": fact.expires.timestamp()}
        self._db.insert("facts", **values, message_id=message.id, meaning=meaning)

    def delete(self, ids: Collection[int]) -> None:
        self._db.execute(f"DELETE FROM facts WHERE id {_CHOSEN}", [ids])

    def entries(self) -> list[Fact]:
        return list(map(_fact, self._db.rows(f"{_SELECT} WHERE entry")))

    def live(self, now: datetime, limit: int) -> list[Fact]:
        """Return the facts that have not expired, those that last longest first."""
        sql = f"{_SELECT} WHERE expires > :now AND m.at <= :now ORDER BY expires DESC LIMIT :limit"
        return list(map(_fact, self._db.rows(sql, {"now": now.timestamp(), "limit": limit})))

    def unpaired(self, now: datetime, limit: int) -> list[Fact]:
        """Newest first."""
        sql = f"{_SELECT} WHERE NOT paired AND expires > :now AND m.at <= :now ORDER BY m.at DESC, f.id LIMIT :limit"
        return list(map(_fact, self._db.rows(sql, {"now": now.timestamp(), "limit": limit})))

    def mark_paired(self, ids: Collection[int]) -> None:
        self._db.execute(f"UPDATE facts SET paired = 1 WHERE id {_CHOSEN}", [ids])

    def add_link(self, link: FactLink) -> None:
        """Does nothing if either fact was erased while the reader ran."""
        self._db.execute(
            """INSERT OR REPLACE INTO fact_links SELECT a.id, b.id, ?, ? FROM facts a, facts b
               WHERE a.id = ? AND b.id = ?""",
            [link.relation, link.chance, link.earlier.id, link.later.id],
        )

    def has_link(self, earlier: Fact, later: Fact) -> bool:
        return bool(self._db.value("SELECT 1 FROM fact_links WHERE earlier = ? AND later = ?", [earlier.id, later.id]))

    def links(self, now: datetime, earlier: Fact | None = None) -> list[FactLink]:
        """Return the pairs of live facts that the reader found to be related, or those that start with `earlier`."""
        wanted = f"earlier = {earlier.id:d}" if earlier else "1"
        rows = self._db.rows(
            f"SELECT * FROM fact_links WHERE relation != 'unrelated' AND {wanted} ORDER BY later, earlier"
        )
        ids = {row[side] for row in rows for side in ("earlier", "later")}
        found = self._db.rows(f"{_SELECT} WHERE f.id {_CHOSEN} AND expires > ?", [ids, now.timestamp()])
        facts = {row["id"]: _fact(row) for row in found}
        return [
            FactLink(facts[row["earlier"]], facts[row["later"]], row["relation"], row["chance"])
            for row in rows
            if row["earlier"] in facts and row["later"] in facts
        ]

    def judgement(self, question: str) -> bool | None:
        confirmed = self._db.value("SELECT confirmed FROM clash_judgements WHERE question = ?", [question])
        return None if confirmed is None else bool(confirmed)

    def add_judgement(self, question: str, confirmed: bool, now: datetime) -> None:
        sql = "INSERT OR REPLACE INTO clash_judgements VALUES (?, ?, ?)"
        self._db.execute(sql, [question, confirmed, now.timestamp()])

    def last_changes(self) -> list[int]:
        """Return numbers that differ after any fact or event was added."""
        return self._db.values("SELECT max(id) FROM facts UNION ALL SELECT max(id) FROM event_versions")

    def prune(self, expired: datetime, judged: datetime) -> None:
        self._db.execute("DELETE FROM facts WHERE expires < ?", [expired.timestamp()])
        self._db.execute("DELETE FROM clash_judgements WHERE at < ?", [judged.timestamp()])
