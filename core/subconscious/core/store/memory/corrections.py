"""Records the user's corrections, and puts them back on the items that are found again after a restore or an edit."""

import json
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager

from subconscious.core.domain.message import Message
from subconscious.core.store.db.database import Row, Tables
from subconscious.core.store.memory.concepts import ConceptStore
from subconscious.core.store.memory.edits import EditStore, origin_of, tracked_draft
from subconscious.core.store.memory.replies import ReplyStore
from subconscious.core.text.words import one_line

_ITEMS = """SELECT c.id, c.at, c.status, c.corrected, c.corrected_seq, c.snoozed_until, c.quote, c.edits, c.message_id,
                m.source_type, m.remote_id, m.variant, c.metadata ->> 'invitation' AS invitation
            FROM concepts c CROSS JOIN messages m ON m.id = c.message_id"""
_SAVE = """INSERT OR REPLACE INTO corrections
               (key, status, corrected, snoozed_until, overruled_at, edits, waiting, concept_id, message_id)
           VALUES (:key, :status, :corrected, :snoozed_until, :overruled_at, :edits, :waiting, :id, :message_id)"""
_TRACKED = "SELECT key, edits -> 'tracked' AS tracked FROM corrections WHERE waiting AND tracked IS NOT NULL"


def _hash(parts: Sequence[str]) -> str:
    from hashlib import sha256  # the prompt hook imports this module and needs no hash

    return sha256(json.dumps(parts).encode()).hexdigest()[:32]


def _key(item: Row) -> str:
    # An invitation is the same item whichever message it comes from.
    names = ("invitation",) if item["invitation"] else ("source_type", "remote_id", "variant", "quote")
    return _hash([item[name] for name in names])


def _sentences(passage: Message) -> list[str]:
    """Return what an item of this passage could quote."""
    from subconscious.core.text.sentences import MAX_SENTENCE_CHARS, sentence_spans

    if passage.is_checkbox:
        return [passage.checkbox_text(MAX_SENTENCE_CHARS)]
    return [passage.body[start:end] for start, end in sentence_spans(passage.body)]


class Corrections(Tables):
    @contextmanager
    def recording(self, concept_id: int) -> Iterator[None]:
        """Correct the item inside the block. The change and its record are one transaction."""
        with self._db.transaction():
            yield
            self.record(concept_id)

    def record(self, concept_id: int) -> None:
        item = self._item(concept_id)
        sql = "SELECT max(at) FROM dated_receipts WHERE concept_id = :id AND seq <= :corrected_seq"
        overruled = max(item["at"], self._db.value(sql, item) or 0) if item["corrected_seq"] else None
        self._db.execute(_SAVE, item | {"key": _key(item), "overruled_at": overruled, "waiting": False})

    def key_of(self, concept_id: int) -> str:
        """Return what identifies an item in any copy of the database, whatever its id there."""
        return _key(self._item(concept_id))

    def retract(self, concept_id: int) -> None:
        """Delete an item that the user made. A backup may still hold it, so it is recorded as dismissed."""
        with self.recording(concept_id):
            self._db.update("concepts", concept_id, status="dismissed", corrected=True, edits=None)
        ConceptStore(self._db).delete(concept_id)

    def restore(self, saved: Sequence[Row], load: Callable[[str, str, str], Message | None]) -> None:
        """Take in the corrections that this database lacks. Those whose items are missing wait for `reapply`.

        `load` finds a message by its type, remote id and variant.
        """
        for row in reversed(saved):
            known = self._db.row("SELECT * FROM corrections WHERE key = ?", [row["key"]])
            if not (known and row.items() <= known.items()):
                self._db.execute(_SAVE, {"edits": None, **row, "waiting": True, "id": None, "message_id": None})
        for row in self._db.rows(_TRACKED):
            if message := load(*json.loads(row["tracked"])["message"]):
                self._track_again(message, row)
        self._apply_waiting("1", [])

    def reapply(self, message: Message) -> None:
        """Call it in the transaction that marks a message as read, so that no task sees a dismissed item as open."""
        for row in self._db.rows(f"{_TRACKED} AND tracked ->> '$.message[1]' = ?", [message.remote_id]):
            self._track_again(message, row)
        self._apply_waiting("c.message_id = ?", [message.id])
        # A reply that the user had overruled is not news just because it was collected again.
        for row in self._db.rows(
            """SELECT r.concept_id, seq FROM dated_receipts r CROSS JOIN corrections ON restored_to = r.concept_id
               WHERE r.message_id = ? AND r.at <= overruled_at""",
            [message.id],
        ):
            self._db.execute("UPDATE concepts SET corrected_seq = max(corrected_seq, :seq) WHERE id = :concept_id", row)
            EditStore(self._db).settle_status(row["concept_id"])
        self._wake(message)

    def inherit(self, concept_id: int) -> None:
        """Give a new item for an invitation the correction that the user made to an earlier one."""
        item = self._item(concept_id)
        if row := self._db.row("SELECT * FROM corrections WHERE key = ?", [_key(item)]):
            self._apply(row, item)

    def transfer(self, concept_id: int, successor_id: int) -> None:
        """Copy the user's word from an item to the older item that it turned out to repeat."""
        edits = EditStore(self._db)
        old, new = edits.standing(concept_id), edits.standing(successor_id)
        if not (old.corrected or old.corrected_seq or old.snoozed_until or old.edits or edits.parts(concept_id)):
            return
        if old.corrected and not new.corrected:
            self._db.update("concepts", successor_id, status=old.status, corrected=True)
        if old.corrected_seq or old.snoozed_until:
            snooze = new.snoozed_until or old.snoozed_until
            self._db.update("concepts", successor_id, corrected_seq=old.corrected_seq, snoozed_until=snooze)
        carried = {name: value for name, value in old.edits.items() if name not in ("tracked", "merged", "merged_at")}
        edits.change(successor_id, {**carried, **new.edits})
        self._repoint(edits.parts(concept_id), successor_id)

    def follow_passage(self, old: Message, newly_written: Callable[[Message], Sequence[Message]]) -> None:
        """An edited passage of a note is a new message. The items that the user acted on go with their sentence."""
        acted = "c.corrected OR c.snoozed_until OR c.id IN (SELECT concept_id FROM corrections WHERE message_id = ?1)"
        items = self._db.rows(f"{_ITEMS} WHERE c.message_id = ?1 AND ({acted})", [old.id])
        passages = newly_written(old) if items else ()
        for item in items:
            if found := self._successor(item, old, passages):
                self._move(item, *found)

    def _successor(self, item: Row, old: Message, passages: Sequence[Message]) -> tuple[Message, str] | None:
        """Find an item's sentence, or else its rewording, among the new passages' sentences that have no item yet."""
        from subconscious.core.text.rewording import rewording_of  # the prompt hook imports this module

        def is_free(new: Message, quote: str) -> bool:
            return not self._db.value("SELECT 1 FROM concepts WHERE message_id = ? AND quote = ?", [new.id, quote])

        quote = item["quote"]
        if same := next((new for new in passages if quote in new.body and not new.is_checkbox), None):
            return (same, quote) if is_free(same, quote) else None
        written = {each: new for new in passages for each in _sentences(new) if is_free(new, each)}
        # A sentence that stood beside it is no rewording of it.
        others = set(_sentences(old)) - {quote}
        # "Pay the April rent" must not be hidden because "Pay the March rent" was done.
        is_hidden = item["corrected"] or item["snoozed_until"] or "merged" in json.loads(item["edits"] or "{}")
        found = rewording_of(quote, [each for each in written if each not in others], strictly=bool(is_hidden))
        return (written[found], found) if found else None

    def _move(self, item: Row, new: Message, quote: str) -> None:
        edits = EditStore(self._db)
        parts = edits.parts(item["id"])
        wording = (
            {} if quote == item["quote"] else {"quote": quote, "body": one_line(quote), "phrased": new.is_checkbox}
        )
        self._db.update("concepts", item["id"], message_id=new.id, at=new.timestamp.timestamp(), **wording)
        self._db.execute("DELETE FROM corrections WHERE key = ?", [_key(item)])
        if tracked := edits.standing(item["id"]).edits.get("tracked"):
            edits.change(item["id"], {"tracked": tracked | origin_of(new, quote)})
        self._repoint(parts, item["id"])

    def _repoint(self, parts: Sequence[int], concept_id: int) -> None:
        """Record an item under its present key, which the items that were merged into it then refer to."""
        self.record(concept_id)
        for part in set(parts) - {concept_id}:
            with self.recording(part):
                EditStore(self._db).change(part, {"merged": self.key_of(concept_id)})

    def _wake(self, message: Message) -> None:
        """End the snoozes that waited for this reply. In a group chat, only the other party's message is one."""
        if message.seq or message.from_me or message.bulk or message.doubt == "failed_checks":
            return
        for concept_id in self._db.values(
            """SELECT c.id FROM concepts c INDEXED BY concepts_awaiting_reply
                   CROSS JOIN messages m ON m.id = c.message_id
               WHERE c.edits ->> 'reply_after' IS NOT NULL AND c.edits ->> 'reply_after' < :at AND (
                   EXISTS (SELECT 1 FROM receipts WHERE concept_id = c.id AND message_id = :id)
                   OR (m.id != :id AND (m.conversation = :conversation
                                        OR m.remote_id IN (SELECT value FROM json_each(:earlier)))
                       AND (NOT :crowd OR :writer IN (c.owner, c.counterpart))))""",
            {
                "id": message.id,
                "at": message.timestamp.timestamp(),
                "conversation": message.conversation,
                "earlier": message.metadata.get("references", ()),
                "crowd": message.group and message.traits.chat,
                "writer": message.writer,
            },
        ):
            with self.recording(concept_id):
                self._db.update("concepts", concept_id, snoozed_until=message.timestamp)
                EditStore(self._db).change(concept_id, {}, without="reply_after")

    def _track_again(self, message: Message, row: Row) -> None:
        draft = tracked_draft(message, json.loads(row["tracked"]))
        same = row["key"] == _hash([message.source_type, message.remote_id, message.variant, draft.quote])
        known = "SELECT 1 FROM concepts WHERE message_id = ? AND quote = ? AND kind != 'person'"
        if same and not self._db.value(known, [message.id, draft.quote]):
            ConceptStore(self._db).add(message, draft, one_line(draft.quote))
            ReplyStore(self._db).follow(message.id)

    def _item(self, concept_id: int) -> Row:
        return self._db.rows(f"{_ITEMS} WHERE c.id = ?", [concept_id])[0]

    def _apply_waiting(self, condition: str, values: list[int]) -> None:
        if not self._db.value("SELECT 1 FROM corrections WHERE waiting LIMIT 1"):
            return
        for item in self._db.rows(f"{_ITEMS} WHERE {condition}", values):
            if row := self._db.row("SELECT * FROM corrections WHERE key = ? AND waiting", [_key(item)]):
                self._apply(row, item)

    def _apply(self, row: Row, item: Row) -> None:
        overruled, edits = row["overruled_at"] is not None, EditStore(self._db)
        # A snooze says nothing of the status: a checkbox may have been ticked since.
        if overruled or row["corrected"] or item["corrected"] or item["corrected_seq"]:
            self._db.update("concepts", item["id"], status=row["status"], corrected=row["corrected"])
        sql = "SELECT seq FROM messages WHERE +at <= ? AND seq IS NOT NULL ORDER BY seq DESC LIMIT 1"
        seq = self._db.value(sql, [row["overruled_at"]]) if overruled else None
        self._db.update("concepts", item["id"], corrected_seq=seq or int(overruled), snoozed_until=row["snoozed_until"])
        edits.replace(item["id"], json.loads(row["edits"] or "{}"))
        found = {"restored_to": item["id"], "concept_id": item["id"], "message_id": item["message_id"]}
        self._db.update("corrections", row["id"], waiting=False, **found)
        edits.settle_status(item["id"])
        if edits.parts(item["id"]):
            # They were found first, and it may take their date.
            ReplyStore(self._db).settle(item["id"])
