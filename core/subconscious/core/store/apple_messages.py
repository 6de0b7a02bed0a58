"""Runs read-only queries on the database of Apple's Messages for the iMessage collector."""

import shutil
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, closing, contextmanager
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import apsw

from subconscious.core.base.errors import SourceError

EPOCH = datetime(2001, 1, 1, tzinfo=UTC)
BUSY_MILLISECONDS = 5000
GROUP_STYLE = 43

# Nanoseconds since macOS 10.13, and seconds before.
_SECONDS = "(CASE WHEN m.date > 100000000000 THEN m.date / 1e9 ELSE coalesce(m.date, 0) END)"


@dataclass(frozen=True)
class Chat:
    guid: str
    name: str
    members: tuple[str, ...]
    group: bool


@dataclass(frozen=True)
class ChatRow:
    number: int
    guid: str
    sent: datetime
    from_me: bool
    # The other person's address or number, and the user's own.
    handle: str
    own_handle: str
    subject: str
    text: str
    attributed_body: bytes
    spam: bool
    chat: int | None


@dataclass(frozen=True)
class Tapback:
    """The addition or the removal of a tapback, which Messages stores as a row of its own."""

    target: str
    code: int
    emoji: str
    from_me: bool
    handle: str


class ChatDatabase:
    """Columns come and go between releases of macOS, and one that is absent reads as NULL."""

    def __init__(self, connection: apsw.Connection) -> None:
        self._connection = connection
        self._columns = {
            f"{table[0]}.{name}"
            for table in ("message", "chat")
            for (name,) in self._rows("SELECT name FROM pragma_table_info(?)", [table])
        }

    def own_handles(self) -> list[str]:
        """Return the user's handles as they are stored, such as "E:ana@example.org" and "P:+15550100123"."""
        columns = [("message m", "m.account"), ("message m", "m.destination_caller_id"), ("chat c", "c.account_login")]
        sql = " UNION ".join(f"SELECT {self._column(column)} FROM {table}" for table, column in columns)
        return [str(handle) for (handle,) in self._rows(sql) if handle]

    def chats(self) -> dict[int, Chat]:
        members = defaultdict(list)
        for chat, handle in self._rows(
            "SELECT DISTINCT chat_id, h.id FROM chat_handle_join JOIN handle h ON h.ROWID = handle_id ORDER BY h.id"
        ):
            members[chat].append(handle)
        rows = self._rows(
            f"SELECT ROWID, guid, {self._column('c.display_name')}, {self._column('c.style')} FROM chat c"
        )
        return {
            chat: Chat(guid, name or "", tuple(members[chat]), style == GROUP_STYLE or len(members[chat]) > 1)
            for chat, guid, name, style in rows
        }

    def guid(self, number: int) -> str | None:
        return next((guid for (guid,) in self._rows("SELECT guid FROM message WHERE ROWID = ?", [number])), None)

    def edits(self, since: datetime) -> dict[int, int]:
        """When each message that was edited or unsent last changed, by row number."""
        changed = f"max(coalesce({self._column('m.date_edited')}, 0), coalesce({self._column('m.date_retracted')}, 0))"
        sql = f"SELECT ROWID, {changed} FROM message m WHERE {changed} > 0 AND {_SECONDS} >= ?"
        return dict(self._rows(sql, [(since - EPOCH).total_seconds()]))

    def recently_deleted(self) -> set[int]:
        """Return the row numbers in Recently Deleted, which macOS has had since release 13."""
        if not self._rows("SELECT 1 FROM pragma_table_info('chat_recoverable_message_join')"):
            return set()
        return {number for (number,) in self._rows("SELECT message_id FROM chat_recoverable_message_join")}

    def tapbacks(self, since: datetime) -> list[Tapback]:
        """Oldest first."""
        target, code, emoji = (self._column(f"m.associated_message_{name}") for name in ("guid", "type", "emoji"))
        rows = self._rows(
            f"""SELECT {target}, {code}, {emoji}, m.is_from_me, h.id
                FROM message m LEFT JOIN handle h ON h.ROWID = m.handle_id
                WHERE {code} BETWEEN 2000 AND 3999 AND {target} IS NOT NULL AND {_SECONDS} >= ?
                ORDER BY m.date, m.ROWID""",
            [(since - EPOCH).total_seconds()],
        )
        return [Tapback(str(on), code, str(emoji or ""), bool(mine), by or "") for on, code, emoji, mine, by in rows]

    def after(self, number: int, since: datetime, limit: int) -> list[ChatRow]:
        return self._messages(f"m.ROWID > ? AND {_SECONDS} >= ?", [number, (since - EPOCH).total_seconds()], limit)

    def numbered(self, number: int) -> list[ChatRow]:
        return self._messages("m.ROWID = ?", [number], 1)

    def before(self, row: ChatRow, limit: int) -> list[ChatRow]:
        """Return the earlier messages of its chat, and of the same person's other chats, newest first."""
        condition = """m.ROWID < ? AND m.ROWID IN (
            SELECT message_id FROM chat_message_join WHERE chat_id IN (
                SELECT ?
                UNION SELECT chat_id FROM chat_handle_join JOIN handle ON handle.ROWID = handle_id WHERE id = ?))"""
        return self._messages(condition, [row.number, row.chat, row.handle], limit, order="DESC")

    def _messages(self, condition: str, values: Sequence[Any], limit: int, order: str = "ASC") -> list[ChatRow]:
        """Return messages, without system rows, stickers (type 1000) and tapbacks (2000 to 3999)."""
        column = self._column
        rows = self._rows(
            f"""SELECT m.ROWID, m.guid, {_SECONDS}, m.is_from_me, h.id,
                       coalesce(nullif({column("m.destination_caller_id")}, ''), {column("m.account")}),
                       {column("m.subject")}, CAST(m.text AS BLOB), CAST({column("m.attributedBody")} AS BLOB),
                       {column("m.is_spam")},
                       (SELECT min(chat_id) FROM chat_message_join WHERE message_id = m.ROWID)
                FROM message m LEFT JOIN handle h ON h.ROWID = m.handle_id
                WHERE {condition}
                  AND coalesce({column("m.associated_message_type")}, 0) NOT BETWEEN 1000 AND 3999
                  AND NOT coalesce({column("m.item_type")}, 0) AND NOT coalesce({column("m.is_system_message")}, 0)
                ORDER BY m.ROWID {order} LIMIT ?""",
            [*values, limit],
        )
        return [
            ChatRow(
                number=number,
                guid=guid,
                sent=EPOCH + timedelta(seconds=round(seconds)),
                from_me=bool(from_me),
                handle=handle or "",
                own_handle=own or "",
                subject=subject or "",
                text=(text or b"").decode(errors="replace"),
                attributed_body=body or b"",
                spam=bool(spam),
                chat=chat,
            )
            for number, guid, seconds, from_me, handle, own, subject, text, body, spam, chat in rows
        ]

    def _column(self, name: str) -> str:
        return name if name in self._columns else "NULL"

    def _rows(self, sql: str, values: Sequence[Any] = ()) -> list[Any]:
        # Fetched at once, so that no lock is held against Messages while we work.
        return list(self._connection.execute(sql, tuple(values)))


@contextmanager
def open_chat_db(path: Path) -> Iterator[ChatDatabase]:
    try:
        with ExitStack() as stack:
            try:
                database = _connect(path, stack)
            except (apsw.CantOpenError, apsw.ReadOnlyError, apsw.AuthError):
                # SQLite can be refused where plain reading is not. The log holds the newest messages.
                folder = Path(stack.enter_context(TemporaryDirectory()))
                for file in (path, path.with_name(f"{path.name}-wal")):
                    if file.exists():
                        shutil.copyfile(file, folder / file.name)
                database = _connect(folder / path.name, stack)
            yield database
    except (apsw.BusyError, apsw.LockedError) as error:
        raise SourceError(f"{path} is locked by another program.", "It will be tried again.") from error
    except (apsw.Error, OSError) as error:
        raise SourceError(
            f"{path} cannot be read as a Messages database ({error}).", "Check that it is Messages' chat.db."
        ) from error


def _connect(path: Path, stack: ExitStack) -> ChatDatabase:
    connection = stack.enter_context(closing(apsw.Connection(str(path), flags=apsw.SQLITE_OPEN_READONLY)))
    connection.set_busy_timeout(BUSY_MILLISECONDS)
    return ChatDatabase(connection)
