"""Stores each message once, tracks its indexing, and erases it with all derived data. Jobs use `Store.messages`."""

import json
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from dataclasses import astuple, replace
from datetime import datetime
from typing import Any

from subconscious.core.base.clock import iso
from subconscious.core.domain.message import Document, ForwardedPart, Item, Message, Party
from subconscious.core.domain.search import Filter
from subconscious.core.store.db.database import Row, moment
from subconscious.core.store.db.filters import few_messages, message_conditions, page
from subconscious.core.store.db.state import TablesWithState
from subconscious.core.store.db.traces import Traces
from subconscious.core.store.memory.corrections import Corrections
from subconscious.core.store.memory.strangers import is_honest

# After this many failed attempts to index it, a message stays searchable but gets no concepts.
MAX_FAILURES = 3
# Whether an item is (from me, to me), given whether an agent wrote it.
Relate = Callable[[Item, bool], tuple[bool, bool]]

_SELECT = """SELECT m.*, s.name AS source, s.agent_written, m.id IN (SELECT message_id FROM muted_messages) AS muted
             FROM messages m JOIN sources s ON s.id = m.source_id"""
_SAME_ITEM = "source_type = ? AND remote_id = ? AND variant = ?"
# The parts of an item whose change is an edit.
_EDITABLE = ("checkbox", "assignee", "due")
_AS_NEW = {"unread": True, "seq": None, "history": False, "failures": 0, "marks": None}
# Retention keeps every message about an event that isn't over, or else a cancelled event could come back.
_ABOUT_CURRENT_EVENT = """id IN (SELECT message_id FROM event_versions WHERE code IN (
    SELECT code FROM event_versions
    WHERE (expanded_until IS NOT NULL OR ends_at >= :oldest) AND version ->> 'method' IS NOT 'spoken'))"""
# It also keeps an open item that the user typed, which no source could bring back.
_OPEN_OWN_ITEM = """id IN (SELECT message_id FROM concepts
    WHERE edits IS NOT NULL AND status = 'open' AND metadata ->> 'label' = 'typed')"""

_OVERRULED = """EXISTS (SELECT 1 FROM receipts r CROSS JOIN concepts c ON c.id = r.concept_id
    WHERE r.message_id = messages.id AND c.corrected_seq)"""


def _pairs(parties: tuple[Party, ...]) -> list[list[str]]:
    return [[party.name, party.address] for party in parties]


def _parties(pairs: list[list[str]]) -> tuple[Party, ...]:
    return tuple(Party(*pair) for pair in pairs)


def _message(row: Row) -> Message:
    plain = ("id", "source_id", "source", "source_type", "remote_id", "variant", "seq", "subject", "body")
    switches = ("from_me", "to_me", "bulk", "history", "agent_written", "muted")
    values: Row = {name: row[name] for name in (*plain, "place", "conversation", "link", "audience")}
    values |= {name: bool(row[name]) for name in switches}
    metadata = json.loads(row["metadata"])
    if "tool" in metadata and metadata.get("doubt"):
        # Its sender chose the link, and may be posing as a colleague.
        values["link"] = ""
    return Message(
        **values,
        sender=Party("agent") if row["agent_written"] else Party(row["sender_name"], row["sender_address"]),
        timestamp=moment(row["timestamp"]),
        group=bool(row["in_group"]),
        recipients=_parties(json.loads(row["recipients"])),
        copied=_parties(json.loads(row["copied"])),
        forwarded_parts=tuple(
            ForwardedPart(start, end, Party(*author), moment(written), _parties(recipients))
            for start, end, author, written, recipients in json.loads(row["credits"])
        ),
        documents=tuple(Document(*each) for each in json.loads(row["documents"])),
        metadata=metadata,
        marks=json.loads(row["marks"] or "{}"),
    )


def _is_for_reader(item: Item) -> bool:
    return not (item.traits.calendar or item.metadata.get("typed"))


def _location(item: Item) -> dict[str, str]:
    return {"place": item.place, "conversation": item.conversation or item.remote_id, "link": item.link}


def _content(item: Item) -> dict[str, Any]:
    return {
        "subject": item.subject,
        "body": item.body,
        "recipients": _pairs(item.recipients),
        "copied": _pairs(item.copied),
        "credits": [
            [part.start, part.end, *_pairs((part.author,)), iso(part.timestamp), _pairs(part.recipients)]
            for part in item.forwarded_parts
        ],
        "documents": list(map(astuple, item.documents)),
        "metadata": item.metadata,
    }


class MessageStore(TablesWithState):
    def add(self, source_id: int, item: Item, *, from_me: bool, to_me: bool, history: bool) -> bool:
        """Store an item, or its edit. Returns whether anything was new. Call it in a transaction."""
        known = self._db.row(f"{_SELECT} WHERE {_SAME_ITEM}", [item.source_type, item.remote_id, item.variant])
        if not known and (earlier := item.metadata.get("list_variant")):
            # Earlier releases stored a list's post under the list's address.
            known = self._db.row(f"{_SELECT} WHERE {_SAME_ITEM}", [item.source_type, item.remote_id, earlier])
        if known:
            message_id, new = known["id"], self._edit(_message(known), item)
            if item.from_me and not known["marked_from_me"]:
                # First seen as a list's copy, say, and now in the Sent folder.
                self._db.update("messages", message_id, marked_from_me=True, from_me=from_me, unread=True)
                if not known["from_me"]:
                    # Nothing showed that the first copy was the user's, so its words give way to the ones they sent.
                    self._db.update("messages", message_id, **_content(item))
                    self._db.execute("DELETE FROM event_versions WHERE message_id = ?", [message_id])
        else:
            new = True
            message_id = self._db.insert(
                "messages",
                source_id=source_id,
                source_type=item.source_type,
                remote_id=item.remote_id,
                variant=item.variant,
                at=item.timestamp.timestamp(),
                timestamp=item.timestamp,
                history=history or item.traits.calendar,
                unread=_is_for_reader(item),
                sender_name=item.sender.name,
                sender_address=item.sender.address,
                marked_from_me=item.from_me,
                marked_to_me=item.to_me,
                from_me=from_me,
                to_me=to_me,
                in_group=item.group,
                bulk=item.bulk,
                **_location(item),
                **_content(item),
            )
        self._db.execute("INSERT OR IGNORE INTO copies VALUES (?, ?)", [message_id, source_id])
        return new

    def _edit(self, stored: Message, item: Item) -> bool:
        if item.traits.mail:
            self._add_automation(stored, item)
            self._add_documents(stored, item)
            return False
        if item.documents:
            return self._edit_file(stored, item)
        if item.traits.calendar:
            return self._edit_entry(stored, item)
        if (stored.place, stored.link) != (item.place, item.link) and item.link:
            self._db.update("messages", stored.id, **_location(item))
        if stored.body == item.body and all(stored.metadata.get(k) == item.metadata.get(k) for k in _EDITABLE):
            if stored.subject != item.subject or stored.metadata.get("heading") != item.metadata.get("heading"):
                # Renaming a page or a heading doesn't make its passages new.
                kept = {key: value for key, value in stored.metadata.items() if key != "heading"}
                self._db.update("messages", stored.id, subject=item.subject, metadata={**kept, **item.metadata})
                # The search index holds each concept with its message's subject.
                self._db.execute("UPDATE concepts SET kind = kind WHERE message_id = ?", [stored.id])
                Traces(self._db).note()
            return False
        Traces(self._db).note()
        self._db.update("messages", stored.id, **_content(item), **_AS_NEW)
        # A quote that was edited away is no receipt any more.
        sql = "DELETE FROM receipts WHERE message_id = ? AND reaction_at IS NULL AND NOT instr(?, quote)"
        self._db.execute(sql, [stored.id, item.body])
        return True

    def _add_automation(self, stored: Message, item: Item) -> None:
        """An older release stored a mail without what it says to programs. A forged copy must add none of it."""
        keys = {"schema", "tool", "machine_answer"} & (item.metadata.keys() - stored.metadata.keys())
        missing = {key: item.metadata[key] for key in keys}
        if missing and stored.body == item.body and is_honest(item.metadata):
            found = {"metadata": {**stored.metadata, **missing}, "link": item.link or stored.link}
            self._update_quietly(stored, **found, bulk=item.bulk, in_group=item.group)

    def _add_documents(self, stored: Message, item: Item) -> None:
        """A mail gains the files that an older release, or a failed attempt, left unread. A forged copy adds none."""
        had, has = ({each for each in mail.documents if each.text} for mail in (stored, item))
        gains = has > had or (item.documents and not stored.documents)
        same_files = stored.metadata.get("attachments") == item.metadata.get("attachments")
        if gains and same_files and (is_honest(item.metadata) or not is_honest(stored.metadata)):
            self._update_quietly(stored, documents=list(map(astuple, item.documents)))

    def _edit_file(self, stored: Message, item: Item) -> bool:
        """A file that can't be read just now, as while it is saved, keeps its last text and so its items."""
        [known], [document] = stored.documents, item.documents
        document = replace(document, text=document.text or known.text)
        values = {**_location(item), "subject": item.subject, "documents": [astuple(document)]}
        if document.text == known.text:
            if (document, item.link) != (known, stored.link):
                # Its items show its name.
                self._update_quietly(stored, **values)
            return False
        Traces(self._db).note()
        self._db.update("messages", stored.id, **values, **_AS_NEW)
        self._db.execute(
            "DELETE FROM receipts WHERE message_id = ? AND NOT instr(?, quote)", [stored.id, document.text]
        )
        return True

    def _update_quietly(self, stored: Message, **values: Any) -> None:
        """Have a message indexed again as after a new reader, which keeps corrections and notifies nobody."""
        self._db.update("messages", stored.id, **values, unread=True, audience=None, failures=0)
        if stored.seq:
            self._state.set("reader_since_seq", self.last_seq())

    def _edit_entry(self, stored: Message, item: Item) -> bool:
        """A live calendar always has the last word, but an old export doesn't undo a newer one."""
        if item.metadata.get("export") and item.metadata["revision"] < stored.metadata["revision"]:
            return False
        if stored.place != item.place:
            self._db.update("messages", stored.id, place=item.place)
        if stored.metadata["digest"] == item.metadata["digest"]:
            return False
        Traces(self._db).note()
        self._db.update("messages", stored.id, **_content(item))
        return True

    def get(self, message_id: int) -> Message | None:
        return self.by_ids([message_id]).get(message_id)

    def by_remote_id(self, source_type: str, remote_id: str, variant: str = "") -> Message | None:
        row = self._db.row(f"{_SELECT} WHERE {_SAME_ITEM}", [source_type, remote_id, variant])
        return _message(row) if row else None

    def by_ids(self, ids: Collection[int]) -> dict[int, Message]:
        rows = self._db.rows(f"{_SELECT} WHERE m.id IN (SELECT value FROM json_each(?))", [ids])
        return {row["id"]: _message(row) for row in rows}

    def find(self, where: Filter, limit: int = 0, offset: int = 0) -> list[Message]:
        """Newest first."""
        ids = self.ids(where, limit, offset)
        return list(filter(None, map(self.by_ids(ids).get, ids)))

    def ids(self, where: Filter, limit: int = 0, offset: int = 0) -> list[int]:
        """Newest first."""
        conditions, values = message_conditions(where)
        if (few := few_messages(self._db, where)) is not None:
            conditions, values["few"] = f"m.id IN (SELECT value FROM json_each(:few)) AND {conditions}", few
        sql = f"SELECT m.id FROM messages m WHERE {conditions} ORDER BY m.at DESC, m.id DESC {page(limit, offset)}"
        return self._db.values(sql, values)

    def before(self, message: Message, limit: int) -> list[Message]:
        """The messages just before this one in its conversation, oldest first."""
        rows = self._db.rows(
            f"{_SELECT} WHERE conversation = ? AND (at, m.id) < (?, ?) ORDER BY at DESC, m.id DESC LIMIT ?",
            [message.conversation, message.timestamp.timestamp(), message.id, limit],
        )
        return [_message(row) for row in reversed(rows)]

    def count(self, where: Filter) -> int:
        conditions, values = message_conditions(where)
        return int(self._db.value(f"SELECT count(*) FROM messages m WHERE {conditions}", values))

    def last_seq(self) -> int:
        return int(self._state.get("seq", 0))

    def unread(self, where: Filter, limit: int, skip: Collection[int] = ()) -> list[Message]:
        """Oldest first, so that a reply is read after what it answers."""
        conditions, values = message_conditions(where)
        rows = self._db.rows(
            f"""{_SELECT} WHERE unread AND {conditions} AND m.id NOT IN (SELECT value FROM json_each(:skip))
                ORDER BY m.at, m.id {page(limit)}""",
            values | {"skip": skip},
        )
        return [_message(row) for row in rows]

    def count_unread(self, since: datetime | None = None) -> int:
        conditions, values = message_conditions(Filter(since=since))
        return int(self._db.value(f"SELECT count(*) FROM messages m WHERE unread AND {conditions}", values))

    def begin_preview(self, sources: Collection[int]) -> None:
        """Note that what is read of these sources from now on must be read again. The note outlasts a crash."""
        begun = dict.fromkeys(sources, self.last_seq()) | dict(self._state.get("previews", []))
        self._state.set("previews", list(begun.items()))

    def end_preview(self, sources: Collection[int] | None) -> None:
        """Queue the previewed messages of these sources, or of all, to be read again in their turn.

        Each gives up its `seq`, unless that tells a task that it has seen it, or an item that the user overruled it.
        """
        begun = dict(self._state.get("previews", []))
        for source in [each for each in begun if sources is None or each in sources]:
            with self._db.transaction():
                self._db.execute(
                    f"""UPDATE messages SET unread = 1, seq = iif(history AND NOT {_OVERRULED}, NULL, seq)
                        WHERE seq > ? AND EXISTS (
                            SELECT 1 FROM copies WHERE message_id = messages.id AND source_id = ?)""",
                    [begun.pop(source), source],
                )
                self._state.set("previews", list(begun.items()))

    def is_unchanged(self, message: Message) -> bool:
        """False if it was erased or edited since it was loaded."""
        stored = self.get(message.id)
        return stored is not None and replace(stored, muted=message.muted) == message

    def mark_read(self, message: Message, audience: str, marks: Mapping[str, Sequence[str]]) -> None:
        read = {"unread": False, "seq": message.seq or self._state.next("seq"), "error": None, "failures": 0}
        self._db.update("messages", message.id, **read, audience=audience, marks=marks or None)
        Corrections(self._db).reapply(message)

    def mark_history(self, message: Message) -> None:
        self._db.update("messages", message.id, history=True)

    def read_again(self, since: datetime) -> None:
        """Queue messages for reindexing, with new item titles. They keep their `seq`, so no task sees them as new."""
        self._db.execute(
            """UPDATE concepts SET phrased = 0 WHERE at >= :since AND metadata ->> 'label' != 'checkbox';
               UPDATE messages SET unread = 1, audience = NULL WHERE at >= :since AND seq IS NOT NULL""",
            {"since": since.timestamp()},
        )

    def mark_own_output(self, message: Message) -> None:
        self._db.update("messages", message.id, metadata={**message.metadata, "own_output": True})

    def mark_failed(self, message_id: int, error: str) -> None:
        self._db.execute(
            "UPDATE messages SET error = ?, failures = failures + 1, unread = failures + 1 < ? WHERE id = ?",
            [error, MAX_FAILURES, message_id],
        )

    def failed(self) -> dict[int, str]:
        rows = self._db.rows("SELECT id, error FROM messages WHERE error IS NOT NULL")
        return {row["id"]: row["error"] for row in rows}

    def recheck_user_identity(self, relate: Relate, involves: Callable[[Message], bool]) -> None:
        """After the `me` setting changes, queue the affected messages for indexing again."""
        for rows in self._scan():
            with self._db.transaction():
                for row in rows:
                    marked = _message(row | {"from_me": row["marked_from_me"], "to_me": row["marked_to_me"]})
                    from_me, to_me = relate(marked, marked.agent_written)
                    changed = (from_me, to_me) != (row["from_me"], row["to_me"])
                    if _is_for_reader(marked) and (changed or involves(marked)):
                        self._db.update("messages", row["id"], from_me=from_me, to_me=to_me, unread=True)

    def release(self, source_id: int, matches: Callable[[Message], bool] | None = None) -> int:
        """Erase a source's messages, or those that match. A message that another source also brought is kept."""
        ids = self._db.values("SELECT message_id FROM copies WHERE source_id = ?", [source_id])
        if matches:
            held = set(ids)
            ids = [row["id"] for rows in self._scan() for row in rows if row["id"] in held and matches(_message(row))]
        return self._release(source_id, ids)

    def withdraw(self, source_id: int, source_type: str, remote_id: str) -> None:
        sql = "SELECT id FROM messages WHERE source_type = ? AND remote_id = ?"
        ids = self._db.values(sql, [source_type, remote_id])
        for old in self.by_ids(ids).values():
            if old.traits.document:
                Corrections(self._db).follow_passage(old, self._newly_written)
        self._release(source_id, ids)

    def _newly_written(self, old: Message) -> list[Message]:
        """Return the passages of the same page that have not been read yet."""
        sql = f"{_SELECT} WHERE conversation = ? AND seq IS NULL AND m.id != ?"
        return [_message(row) for row in self._db.rows(sql, [old.conversation, old.id])]

    def erase_before(self, oldest: datetime) -> int:
        with self._db.transaction():
            expired = f"at < :oldest AND NOT {_ABOUT_CURRENT_EVENT} AND NOT {_OPEN_OWN_ITEM}"
            return self._erase(expired, {"oldest": oldest.timestamp()})

    def _erase(self, condition: str, values: Row) -> int:
        # A question to a remote model may quote any part of a note that was open to it.
        self._db.execute(
            f"""UPDATE remote_questions SET text = '' WHERE text != '' AND EXISTS (
                    SELECT 1 FROM messages WHERE {condition} AND source_type = 'note'
                        AND (source_id IN (SELECT id FROM sources WHERE remote_ok) OR instr(text, body)))""",
            values,
        )
        if erased := self._db.execute(f"DELETE FROM messages WHERE {condition}", values):
            Traces(self._db).note()
        return erased

    def _release(self, source_id: int, ids: list[int]) -> int:
        chosen = "IN (SELECT value FROM json_each(:ids))"
        other = "(SELECT min(source_id) FROM copies WHERE message_id = messages.id)"
        values = {"source": source_id, "ids": ids}
        with self._db.transaction():
            self._db.execute(f"DELETE FROM copies WHERE source_id = :source AND message_id {chosen}", values)
            erased = self._erase(f"id {chosen} AND {other} IS NULL", values)
            self._db.execute(
                f"UPDATE messages SET source_id = {other} WHERE id {chosen} AND source_id = :source", values
            )
        return erased

    def _scan(self) -> Iterator[list[Row]]:
        last = 0
        while rows := self._db.rows(f"{_SELECT} WHERE m.id > ? ORDER BY m.id LIMIT 500", [last]):
            yield rows
            last = rows[-1]["id"]
