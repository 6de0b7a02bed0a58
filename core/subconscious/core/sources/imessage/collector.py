"""Collects iMessage and SMS from the Messages database on a Mac. `kinds.open_collector` creates it."""

import re
from collections.abc import Iterator
from contextlib import AbstractContextManager, suppress
from dataclasses import replace
from datetime import datetime
from functools import partial
from pathlib import Path
from typing import Any
from zlib import crc32

from subconscious.core.base.errors import SourceError
from subconscious.core.domain.message import THUMBS_UP, Item, Party, Reaction
from subconscious.core.domain.who import ME
from subconscious.core.sources.imessage.tapbacks import standing
from subconscious.core.sources.imessage.text_reactions import find_reaction
from subconscious.core.sources.imessage.typedstream import archived_text
from subconscious.core.sources.protocol import MAX_ITEM_CHARACTERS, Batch, SourceConfig
from subconscious.core.store.apple_messages import Chat, ChatDatabase, ChatRow, open_chat_db
from subconscious.core.text.words import caseless

DEFAULT_PATH = "~/Library/Messages/chat.db"
BATCH_SIZE = 500
# The message that a reaction quotes is looked for among this many before it.
MAX_QUOTED_BACK = 300

# A mail address or a full number. Short codes and company names are neither.
_PERSONAL = re.compile(r"[^@\s:]+@[^@\s]+|\+?\d{7,15}")
_HANDLE_PREFIX = re.compile(r"^(?:e|p|tel|mailto):")
# These characters mark the position of an attachment or an app's card.
_OBJECTS = re.compile("[\ufffc\ufffd]+")


class IMessageCollector:
    def __init__(self, config: SourceConfig) -> None:
        self._config = config
        self._path = Path(config.options.get("path") or DEFAULT_PATH).expanduser()

    def check(self) -> list[str]:
        with self._open() as database:
            return _own_addresses(database)

    def collect(self) -> Iterator[Batch]:
        since = self._config.since
        with self._open() as database:
            edits = {str(number): changed for number, changed in database.edits(since).items()}
            cursor = self._resume(database) or {"row": 0, "guid": None, "edits": edits}
            cursor["since"] = since.isoformat()
            # Read before the messages, so that the message of each is stored by the end of this run.
            tapbacks = standing(database.tapbacks(since), _address)
            edited = [int(number) for number in edits if edits[number] != cursor["edits"].get(number)]
            deleted = database.recently_deleted()
            # A message that was deleted since the last run is withdrawn, and one that was recovered is read again.
            changed = sorted({*edited, *deleted.symmetric_difference(cursor.get("deleted", ()))})
            rows = [row for number in changed if number <= cursor["row"] for row in database.numbered(number)]
            rows = [row for row in rows if row.number in deleted or row.sent >= since or row.number in edited]
            # A message that was recovered has lost its reactions.
            again = {row.guid for row in rows}
            cursor |= {"edits": edits, "deleted": sorted(deleted)}
            # One that an earlier release stored must still be withdrawn.
            written = {row.number for row in _without_reactions(rows, database, {})} | deleted
            batch = self._batch([row for row in rows if row.number in written], database.chats(), deleted, edited=True)
            yield replace(batch, cursor=dict(cursor), me=_own_addresses(database))
            while rows := database.after(cursor["row"], since, BATCH_SIZE):
                cursor |= {"row": rows[-1].number, "guid": rows[-1].guid}
                rows = _without_reactions(rows, database, cursor)
                yield replace(self._batch(rows, database.chats(), deleted, edited=False), cursor=dict(cursor))
            for guid in cursor.get("liked", ()):
                tapbacks[guid] = sorted({*tapbacks.get(guid, ()), Reaction(ME, THUMBS_UP)})
            # Messages may remove a tapback by deleting its row, so the last run's are kept for comparison.
            before = cursor.get("tapbacks", {})
            now = {guid: crc32(repr(reactions).encode()) for guid, reactions in tapbacks.items()}
            differing = {guid for guid in {*before, *now} if before.get(guid) != now.get(guid) or guid in again}
            if differing:
                reactions = {("imessage", guid): tapbacks.get(guid, ()) for guid in differing}
                yield Batch(reactions=reactions, cursor=cursor | {"tapbacks": now})

    def _resume(self, database: ChatDatabase) -> dict[str, Any] | None:
        """Return the cursor, or None if more history is wanted or Messages has renumbered its rows."""
        cursor = dict(self._config.cursor)
        if not cursor or database.guid(cursor["row"]) != cursor["guid"]:
            return None
        return None if self._config.since < datetime.fromisoformat(cursor["since"]) else cursor

    def _open(self) -> AbstractContextManager[ChatDatabase]:
        # SQLite gives the same error for a missing file and a forbidden one.
        try:
            path = self._path / "chat.db" if self._path.is_dir() else self._path
            path.open("rb").close()
        except PermissionError as error:
            raise SourceError(
                f"Reading {self._path} is not allowed.",
                "Give Subconscious (or your terminal) Full Disk Access in System Settings, "
                "Privacy & Security, and start it again.",
            ) from error
        except OSError as error:
            raise SourceError(
                f"There is no Messages database at {self._path}.",
                "Sign in to Messages on this Mac, or give the path of a chat.db.",
            ) from error
        return open_chat_db(path)

    def _batch(self, rows: list[ChatRow], chats: dict[int, Chat], deleted: set[int], *, edited: bool) -> Batch:
        items, problems = [], []
        unsent: list[tuple[str, str]] = []
        for row in rows:
            if row.number in deleted:
                unsent.append(("imessage", row.guid))
                continue
            try:
                text = _text(row)
            except ValueError:
                problems.append(f"Message {row.guid} is damaged and was left out. Read it in Messages.")
                continue
            if len(text) > MAX_ITEM_CHARACTERS:
                problems.append(f"Message {row.guid} has over {MAX_ITEM_CHARACTERS:,} characters and was left out.")
            elif text:
                items.append(self._item(row, text, chats.get(row.chat or 0)))
            elif edited:
                unsent.append(("imessage", row.guid))
        items = [item for item in items if caseless(item.place) not in self._config.excluded]
        return Batch(items=items, withdrawn=unsent, problems=problems)

    def _item(self, row: ChatRow, text: str, chat: Chat | None) -> Item:
        members = [_address(member) for member in chat.members] if chat else []
        other = _address(row.handle) or next(iter(members), "")
        own = _address(row.own_handle)
        me = Party("me", own if _PERSONAL.fullmatch(own) else "")
        group = chat if chat and chat.group else None
        them = Party(address=other)
        sender, recipient = (me, them) if row.from_me else (them, me)
        return Item(
            source_type="imessage",
            remote_id=row.guid,
            sender=sender,
            timestamp=row.sent.astimezone(self._config.zone),
            subject=row.subject,
            body=text,
            recipients=(recipient,) if recipient.label and not group else (),
            from_me=row.from_me,
            to_me=not (row.from_me or group),
            group=bool(group),
            bulk=not row.from_me and (row.spam or bool(other and not _PERSONAL.fullmatch(other))),
            place=(group.name or ", ".join(members)) if group else other,
            # Messages keeps a person's SMS and iMessage as separate chats. They become one conversation.
            conversation=f"imessage:{group.guid if group else other}",
            metadata={"spam": True} if row.spam and not row.from_me else {},
        )


def _text(row: ChatRow) -> str:
    # An edit rewrites the attributed body, and can leave the plain text as it was.
    try:
        text = archived_text(row.attributed_body) if row.attributed_body else row.text
    except ValueError:
        if not row.text:
            raise
        text = row.text
    return "\n".join(_OBJECTS.sub(" ", text).splitlines()).strip()


def _without_reactions(rows: list[ChatRow], database: ChatDatabase, cursor: dict[str, Any]) -> list[ChatRow]:
    """Leave out the reactions that arrived as text. The cursor keeps the messages that have the user's thumbs-up."""
    kept, liked = [], set(cursor.get("liked", ()))
    for row in rows:
        reaction = None
        # A damaged message is reported with its batch.
        with suppress(ValueError):
            reaction = find_reaction(_text(row), partial(_texts_before, row, database))
        if reaction is None:
            kept.append(row)
        elif row.from_me and reaction.target:
            liked = liked | {reaction.target} if reaction.thumbs_up else liked - {reaction.target}
    cursor["liked"] = sorted(liked)
    return kept


def _texts_before(row: ChatRow, database: ChatDatabase) -> dict[str, str]:
    texts = {}
    for earlier in database.before(row, MAX_QUOTED_BACK):
        with suppress(ValueError):
            texts[earlier.guid] = _text(earlier)
    return texts


def _address(handle: str) -> str:
    return _HANDLE_PREFIX.sub("", handle.strip().lower())


def _own_addresses(database: ChatDatabase) -> list[str]:
    return sorted(filter(_PERSONAL.fullmatch, set(map(_address, database.own_handles()))))
