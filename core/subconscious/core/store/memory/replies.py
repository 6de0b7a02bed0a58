"""Stores each message's reading, match keys and effects on earlier items. `index.replies` uses it to link replies."""

import json
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field, replace
from datetime import date, datetime, timedelta
from typing import Any

from subconscious.core.base.clock import iso, parse_due
from subconscious.core.domain.concept import Draft, Kind, ReceiptRole, Status
from subconscious.core.domain.message import Message
from subconscious.core.domain.source_types import SOURCE_TYPES
from subconscious.core.domain.who import Who, writer_of
from subconscious.core.store.db.database import Row, Tables, moment

# A message can affect items this far back, from at most this many earlier messages per match key.
REACH = timedelta(days=60)
REACH_MESSAGES = 30
# When a message arrives out of order, at most this many later messages per match key are linked again.
MAX_FOLLOWERS = 300

_IN = "IN (SELECT value FROM json_each(:ids))"
_SENDER = "m.sender_name, m.sender_address, m.from_me, m.metadata ->> 'doubt' AS doubt"
_EARLIER = "tie = :tie AND at >= :first AND (at, message_id) < (:at, :id) ORDER BY at DESC, message_id DESC"


@dataclass(frozen=True)
class Reading:
    """The sender's own opening sentences, and all that was found in the message."""

    said: Sequence[str]
    drafts: Sequence[Draft]


@dataclass(frozen=True)
class Turn:
    """An earlier message of a thread."""

    message_id: int
    at: datetime
    author: Who
    said: Sequence[str]


@dataclass(frozen=True)
class Effect:
    """A receipt, and what it changes."""

    concept_id: int
    role: ReceiptRole
    quote: str
    status: Status | None = None
    due: date | None = None
    owner: Who | None = None


@dataclass(kw_only=True)
class TrackedItem:
    """An item as it stood just before some message."""

    id: int
    kind: Kind
    label: str
    quote: str
    subject: str
    # What a quote such as "can you do it?" refers to.
    about: str
    # The event in whose invitation it stands.
    event: str | None = None
    author: str
    owner: str | None
    counterpart: str | None
    due: date | None
    status: Status = "open"
    # The user had marked it done before that message came.
    ticked_off: bool
    # Its own message, then those of its receipts.
    messages: list[int]
    written: datetime
    last_heard: datetime
    # The message, time, author and quote of each receipt.
    receipts: list[tuple[int, datetime, str, str]] = field(default_factory=list)
    metadata: Mapping[str, Any] = field(default_factory=dict)


def tie_of(kind: str, key: str) -> int:
    """Return the match key that ties together the messages that share this thread, person or firm."""
    import hashlib  # the hook loads this module, and the user waits for it

    digest = hashlib.blake2b(f"{kind}\n{key}".encode(errors="replace"), digest_size=8).digest()
    return int.from_bytes(digest, signed=True)


def _writer(row: Row) -> Who:
    return writer_of(row["sender_name"], row["sender_address"], row["from_me"], row["doubt"])


class ReplyStore(Tables):
    def save(self, message: Message, reading: Reading, match_keys: Collection[int]) -> None:
        at = message.timestamp.timestamp()
        drafts = [{**vars(draft), "due": iso(draft.due), "metadata": dict(draft.metadata)} for draft in reading.drafts]
        self._db.execute("DELETE FROM readings WHERE message_id = ?", [message.id])
        self._db.insert("readings", message_id=message.id, at=at, said=reading.said, drafts=drafts)
        self._db.execute("INSERT INTO ties SELECT value, ?, ?, 0 FROM json_each(?)", [at, message.id, match_keys])

    def forget(self, message: Message) -> None:
        """Delete the message's receipts and reading, so that it no longer affects other messages."""
        sql = "DELETE FROM receipts WHERE message_id = ? AND agenda_seq IS NULL AND reaction_at IS NULL"
        self._db.execute(sql, [message.id])
        self._db.execute("DELETE FROM readings WHERE message_id = ?", [message.id])

    def next_stale(self, skip: Collection[int]) -> tuple[int, Reading] | None:
        """Return the oldest reading that needs linking. An edited message is skipped until it is indexed again."""
        row = self._db.row(
            f"""SELECT r.* FROM readings r CROSS JOIN messages m ON m.id = r.message_id
                WHERE stale AND NOT m.unread AND m.error IS NULL
                    AND m.id NOT {_IN} ORDER BY r.at, r.message_id LIMIT 1""",
            {"ids": skip},
        )
        if row is None:
            return None
        drafts = [Draft(**values | {"due": parse_due(values["due"])}) for values in json.loads(row["drafts"])]
        return row["message_id"], Reading(json.loads(row["said"]), drafts)

    def mark_linked(self, message: Message, bearing: bool) -> None:
        self._db.execute("UPDATE readings SET stale = 0 WHERE message_id = ? AND stale", [message.id])
        self._db.execute("UPDATE ties SET bearing = ?1 WHERE message_id = ?2 AND bearing != ?1", [bearing, message.id])

    def mark_stale(self, message: Message) -> None:
        self._db.execute("UPDATE readings SET stale = 1 WHERE message_id = ?", [message.id])

    def mark_followers(self, message: Message, match_keys: Collection[int], limit: int = MAX_FOLLOWERS) -> None:
        """Queue the messages that come after this one to be linked again."""
        for match_key in match_keys:
            self._mark_followers(match_key, message.timestamp.timestamp(), message.id, limit)

    def turns(self, message: Message, match_keys: Collection[int], limit: int) -> list[Turn]:
        """Newest first."""
        rows = self._db.rows(
            f"""SELECT m.id, m.at, {_SENDER}, r.said
                FROM readings r CROSS JOIN messages m ON m.id = r.message_id
                WHERE r.message_id {_IN} ORDER BY m.at DESC, m.id DESC LIMIT :limit""",
            {"ids": self._earlier(message, match_keys, "1", limit), "limit": limit},
        )
        return [Turn(row["id"], moment(row["at"]), _writer(row), json.loads(row["said"])) for row in rows]

    def bearing(self, message: Message, match_keys: Collection[int]) -> set[int]:
        """Return the earlier messages within `REACH` that hold an item or a receipt."""
        return self._earlier(message, match_keys, "bearing", REACH_MESSAGES)

    def tied(self, message: Message, match_key: int, limit: int, reach: timedelta) -> set[int]:
        """Return the latest earlier messages that have this match key."""
        return self._earlier(message, [match_key], "1", limit, reach)

    def tracked_items(self, message: Message, earlier: Collection[int]) -> list[TrackedItem]:
        """The items of those messages, oldest first, without what this message or a later one did to them."""
        rows = self._db.rows(
            f"""SELECT c.id, message_id, at, kind, quote, counterpart, first_due,
                    edits -> 'owner' IS NOT NULL AS assigned,
                    iif(edits -> 'owner' IS NULL, first_owner, owner) AS owner,
                    (SELECT iif(source_type IN (SELECT value FROM json_each(:mail)), subject, '')
                     FROM messages WHERE id = message_id) AS subject,
                    status = 'done' AND corrected AND coalesce(:seq > corrected_seq, 1) AS ticked_off,
                    metadata ->> 'label' AS label, metadata ->> 'author' AS author, metadata ->> 'about' AS about,
                    metadata ->> 'event' AS event, metadata
                FROM concepts c WHERE c.id IN (
                    SELECT id FROM concepts WHERE message_id {_IN} AND +kind != 'person'
                    UNION SELECT concept_id FROM receipts WHERE message_id {_IN} AND role != 'context'
                        AND agenda_seq IS NULL) AND metadata ->> 'invitation' IS NULL
                    AND (:any OR message_id NOT IN (SELECT message_id FROM muted_messages) OR edits IS NOT NULL)
                ORDER BY at, message_id, c.id""",
            {
                "ids": earlier,
                "seq": message.seq,
                "mail": [name for name, each in SOURCE_TYPES.items() if each.mail],
                # What someone else asks must not vanish into a muted item.
                "any": message.muted or message.from_me,
            },
        )
        assigned = {row["id"] for row in rows if row["assigned"]}
        items = {
            row["id"]: TrackedItem(
                **{name: row[name] for name in ("id", "kind", "label", "quote", "subject", "counterpart", "event")},
                about=row["about"] or "",
                author=row["author"] or "",
                metadata=json.loads(row["metadata"]),
                owner=row["owner"],
                due=parse_due(row["first_due"]),
                ticked_off=bool(row["ticked_off"]),
                messages=[row["message_id"]],
                written=moment(row["at"]),
                last_heard=moment(row["at"]),
            )
            for row in rows
        }
        for row in self._db.rows(
            f"""SELECT r.*, r.seq <= c.corrected_seq AND coalesce(:seq > c.corrected_seq, 1) AS overruled,
                    {_SENDER}
                FROM dated_receipts r CROSS JOIN concepts c ON c.id = r.concept_id
                    CROSS JOIN messages m ON m.id = r.message_id
                WHERE concept_id {_IN} AND agenda_seq IS NULL AND (r.at, r.message_id) < (:at, :id)
                ORDER BY r.at, r.message_id""",
            {"ids": list(items), "at": message.timestamp.timestamp(), "id": message.id, "seq": message.seq},
        ):
            item = items[row["concept_id"]]
            if row["role"] == "context":
                item.about = row["quote"]
                continue
            if row["status"] and not row["overruled"]:
                item.status = row["status"]
            if row["reaction_at"] is not None:
                # It has no words for the reader, and its message is not the reactor's.
                continue
            item.receipts.append((row["message_id"], moment(row["at"]), _writer(row), row["quote"]))
            item.owner = item.owner if item.id in assigned else row["owner"] or item.owner
            item.due = parse_due(row["due"]) or item.due
            item.messages.append(row["message_id"])
            item.last_heard = moment(row["at"])
        return list(items.values())

    def set_effects(self, message: Message, effects: Collection[Effect]) -> bool:
        """Replace what a message does to earlier items. Returns whether that changed."""
        effects = self._redirected(message, effects)
        stored = {
            Effect(row["concept_id"], row["role"], row["quote"], row["status"], parse_due(row["due"]), row["owner"])
            for row in self._db.rows("SELECT * FROM receipts WHERE message_id = ? AND role != 'context'", [message.id])
            if row["agenda_seq"] is None and row["reaction_at"] is None
        }
        # A new effect takes the place of a receipt that the agenda gave with the same message.
        for gone in stored ^ set(effects):
            sql = "DELETE FROM receipts WHERE concept_id = ? AND message_id = ? AND role = ?"
            self._db.execute(sql, [gone.concept_id, message.id, gone.role])
        for effect in set(effects) - stored:
            # The item may have been erased while the reader was at work.
            if self._db.value("SELECT 1 FROM concepts WHERE id = ?", [effect.concept_id]):
                self._db.insert("receipts", message_id=message.id, **vars(effect))
                self.settle(effect.concept_id)
        return stored != set(effects)

    def restate(self, concept_id: int, draft: Draft) -> bool:
        """Update a concept from a new reading of its own message. Returns whether that changed it."""
        changed = self._db.execute(
            """UPDATE concepts SET (kind, first_owner, counterpart, first_due, metadata) = (?1, ?2, ?3, ?4, ?5)
               WHERE id = ?6 AND (kind, first_owner, counterpart, first_due, metadata) IS NOT (?1, ?2, ?3, ?4, ?5)""",
            [draft.kind, draft.owner, draft.counterpart, draft.due, draft.metadata, concept_id],
        )
        if changed:
            self.settle(concept_id)
        return bool(changed)

    def set_title(self, concept_id: int, title: str, borrowed: tuple[int, str] | None, *, restated: bool) -> bool:
        """Set a title. `borrowed` is the earlier message and sentence that it uses. Returns whether that changed.

        If it didn't, a title that the language model has seen is kept, unless its item was `restated`.
        """
        mine = "FROM receipts WHERE concept_id = ? AND role = 'context'"
        row = self._db.row(f"SELECT message_id, quote {mine}", [concept_id])
        if changed := borrowed != (row and (row["message_id"], row["quote"])):
            self._db.execute(f"DELETE {mine}", [concept_id])
            if borrowed and not self._db.execute(
                """INSERT INTO receipts (concept_id, message_id, role, quote)
                   SELECT ?, id, 'context', ? FROM messages WHERE id = ?""",
                [concept_id, borrowed[1], borrowed[0]],
            ):
                # That message was erased while the reader was at work, and its words must not outlive it.
                title = self._db.value("SELECT quote FROM concepts WHERE id = ?", [concept_id])
        sql = "UPDATE concepts SET body = ?1, phrased = 0 WHERE id = ?2 AND body != ?1 AND (?3 OR NOT phrased)"
        self._db.execute(sql, [title, concept_id, changed or restated])
        return changed

    def origins(self, message: Message, concept_ids: Collection[int]) -> set[int]:
        """The messages that hold these items, and those that this message is a receipt of."""
        sql = """SELECT message_id FROM concepts WHERE id IN (
                      SELECT value FROM json_each(:ids) UNION SELECT concept_id FROM receipts WHERE message_id = :id)"""
        return set(self._db.values(sql, {"ids": concept_ids, "id": message.id}))

    def seq_of(self, concept_id: int) -> int:
        """Return the `seq` of the concept's message, or 0 if it is gone."""
        sql = "SELECT seq FROM messages WHERE id = (SELECT message_id FROM concepts WHERE id = ?)"
        return int(self._db.value(sql, [concept_id]) or 0)

    def was_corrected_by_user(self, concept_id: int) -> bool:
        """Whether the user has closed, reopened, snoozed, edited, merged or tracked it."""
        sql = """SELECT corrected OR corrected_seq OR snoozed_until IS NOT NULL OR edits IS NOT NULL
                     OR id IN (SELECT into_id FROM merges) FROM concepts WHERE id = ?"""
        return bool(self._db.value(sql, [concept_id]))

    def follow(self, message_id: int) -> None:
        """Have the later messages linked again, since the user has changed what this one holds."""
        self._db.execute("UPDATE ties SET bearing = 1 WHERE message_id = ?", [message_id])
        for row in self._db.rows("SELECT tie, at FROM ties WHERE message_id = ?", [message_id]):
            self._mark_followers(row["tie"], row["at"], message_id, MAX_FOLLOWERS)

    def has_reading(self, message_id: int) -> bool:
        return bool(self._db.value("SELECT 1 FROM readings WHERE message_id = ?", [message_id]))

    def settle(self, concept_id: int) -> None:
        """Bring an item's status, date and owner in line with its receipts."""
        self._db.execute(
            """UPDATE concepts SET (status, due, owner, touched_at) = (o.status, o.due, o.owner, o.touched_at)
               FROM concept_outcomes o WHERE o.id = ?1 AND concepts.id = ?1""",
            [concept_id],
        )

    def _mark_followers(self, match_key: int, at: float, message_id: int, limit: int) -> None:
        self._db.execute(
            """UPDATE readings SET stale = 1 WHERE NOT stale AND message_id IN (
                   SELECT message_id FROM ties WHERE tie = ? AND (at, message_id) > (?, ?) AND at <= ?
                   ORDER BY at, message_id LIMIT ?)""",
            [match_key, at, message_id, at + REACH.total_seconds(), limit],
        )

    def _redirected(self, message: Message, effects: Collection[Effect]) -> list[Effect]:
        """A reply to an item that has been merged counts for the item that was kept, unless that has its own."""
        rows = self._db.rows("SELECT id, into_id FROM merges WHERE at <= ?", [message.timestamp.timestamp()])
        kept = {row["id"]: row["into_id"] for row in rows}
        moved = [replace(each, concept_id=kept[each.concept_id]) for each in effects if each.concept_id in kept]
        own = [each for each in effects if each.concept_id not in kept]
        return list({(each.concept_id, each.role): each for each in (*moved, *own)}.values())

    def _earlier(
        self, message: Message, match_keys: Collection[int], condition: str, limit: int, reach: timedelta = REACH
    ) -> set[int]:
        at = message.timestamp.timestamp()
        values = {"at": at, "id": message.id, "first": at - reach.total_seconds(), "limit": limit}
        index = "INDEXED BY ties_bearing" if condition == "bearing" else ""
        sql = f"SELECT message_id FROM ties {index} WHERE {condition} AND {_EARLIER} LIMIT :limit"
        return {found for match_key in match_keys for found in self._db.values(sql, values | {"tie": match_key})}
