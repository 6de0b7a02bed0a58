"""Collects mail over IMAP for `kinds.open_collector`. Read-only folders and PEEK leave the account unchanged."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import UTC, date, datetime, timedelta
from functools import partial
from typing import Any
from urllib.parse import quote

from imapclient import IMAPClient
from imapclient.exceptions import IMAPClientError
from imapclient.imap_utf7 import decode as decode_utf7

from subconscious.core.base.errors import SourceError
from subconscious.core.domain.message import Item
from subconscious.core.sources.mail.imap.folders import Folder, Folders
from subconscious.core.sources.mail.imap.owner import own_names, recent_senders
from subconscious.core.sources.mail.imap.progress import Position, Progress, Span
from subconscious.core.sources.mail.imap.session import imap_session, is_refusal, patiently
from subconscious.core.sources.mail.limits import check_size
from subconscious.core.sources.mail.parse import parse_mail
from subconscious.core.sources.protocol import MAX_FILE_BYTES, Batch, SourceConfig, is_excluded
from subconscious.core.text.words import caseless

BATCH_MAILS = 50
# A mail that is larger than this is a batch by itself.
BATCH_BYTES = 8 * 1024 * 1024
# Servers limit a command's length, and imaplib a reply's.
UIDS_PER_FETCH = 500
MAILS_PER_SEARCH = 50_000
# Raise it when mail yields more than before, as it did with attachments. Each account is then read again once.
CURSOR_VERSION = 2
_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)


@dataclass(frozen=True, slots=True)
class _Listing:
    """A mail's metadata, listed before its body is fetched."""

    folder: Folder
    uid: int
    arrived: datetime
    size: int
    place: str
    sent: bool
    flagged: bool
    link: str

    @property
    def position(self) -> Position:
        return int(self.arrived.timestamp()), self.uid


class ImapCollector:
    def __init__(self, config: SourceConfig) -> None:
        self._config = config

    def check(self) -> Sequence[str]:
        with imap_session(self._config) as client:
            client.select_folder("INBOX", readonly=True)
            return _Sync(self._config, client).me()

    def collect(self) -> Iterator[Batch]:
        with imap_session(self._config, lengthy=True) as client:
            yield from _Sync(self._config, client).batches()


class _Sync:
    """One pass over a signed-in account."""

    def __init__(self, config: SourceConfig, client: IMAPClient) -> None:
        self._config = config
        self._client = client
        self._user: str = config.options["user"].strip()
        self._folders = Folders(client)
        self._sent = [folder.name for folder in self._folders.find("sent")]
        self._oldest: Position = (int(config.since.timestamp()), 0)
        self._progress: dict[str, Progress] = {}
        self._problems: list[str] = []

    def me(self) -> list[str]:
        senders = []
        for name in self._sent:
            if caseless(name) not in self._config.excluded:
                try:
                    senders += recent_senders(self._client, name)
                except IMAPClientError as error:
                    if not is_refusal(error):  # A refusal is reported when the folder is read.
                        raise
        return own_names(self._user, senders)

    def batches(self) -> Iterator[Batch]:
        waiting: list[_Listing] = []
        listed = []
        for folder in self._folders.to_read(self._config.excluded):
            try:
                waiting += self._list(folder)
                listed.append(folder.name)
            except IMAPClientError as error:
                if folder.role in ("inbox", "all") or not is_refusal(error):
                    raise
                self._problems.append(
                    f"The server would not open the folder {folder.name}. Exclude it if this goes on."
                )
        waiting.sort(key=lambda mail: mail.position, reverse=True)
        learn = not self._config.cursor or any(mail.sent for mail in waiting)
        me = self.me() if learn else own_names(self._user, [])
        left = len(waiting)
        for mails in _in_batches(waiting):
            left -= len(mails)
            yield replace(self._batch(self._read(mails), me), left=left, reached=mails[-1].arrived)
        for name in listed:
            self._progress[name].finish(self._oldest)
        yield self._batch([], me)

    def _ask(self, command: str, *arguments: Any, **options: Any) -> Any:
        """Listing a large account takes many commands before the first batch, and each one shows that it is alive."""
        return patiently(partial(getattr(self._client, command), *arguments, **options), self._config.keep_alive)

    def _batch(self, items: list[Item], me: list[str]) -> Batch:
        cursor = {
            "folders": {name: progress.dump() for name, progress in self._progress.items()},
            "excluded": sorted(self._config.excluded),
            "version": CURSOR_VERSION,
        }
        problems, self._problems = self._problems, []
        return Batch(items=items, cursor=cursor, problems=problems, me=me)

    def _list(self, folder: Folder) -> list[_Listing]:
        """The folder's mail that has not been read yet."""
        cursor = self._config.cursor if self._config.cursor.get("version") == CURSOR_VERSION else {}
        # Mail under an excluded label was skipped in All Mail, so removing an exclusion restarts the folder.
        widened = folder.role == "all" and not self._config.excluded.issuperset(cursor.get("excluded", ()))
        if (saved := cursor.get("folders", {}).get(folder.name)) and not widened:
            self._progress[folder.name] = Progress.load(saved)
        status = self._ask("select_folder", folder.name, readonly=True)
        progress = self._progress.get(folder.name)
        if progress is None or progress.validity != status[b"UIDVALIDITY"]:
            progress = self._progress[folder.name] = Progress(status[b"UIDVALIDITY"])
        count = status[b"EXISTS"]
        if not count:
            progress.retry.clear()
            return []
        next_uid = status.get(b"UIDNEXT") or max(self._ask("search", ["UID", "*"]), default=0) + 1
        progress.extend(next_uid - 1)
        found = {mail.uid: mail for mail in self._fetch_listings(folder, sorted(progress.retry))}
        progress.retry = set(found)
        for span in progress.spans:
            if span.lacks(self._oldest):
                for mail in self._fetch_listings(folder, self._search(span, count)):
                    if mail.position >= self._oldest and span.lacks(mail.position):
                        found[mail.uid] = mail
        return list(found.values())

    def _search(self, span: Span, count: int) -> list[int]:
        # The server compares whole days in its own zone, so ask for more and filter afterwards.
        criteria = ["UID", f"{span.first}:{span.last}", "SINCE", _day(self._oldest, -1)]
        if span.reached:
            criteria += ["BEFORE", _day(span.reached, 2)]
        uids: set[int] = set()
        # Downwards, because deleting mail meanwhile moves the rest to lower numbers.
        end = "*"
        for start in reversed(range(1, count + 1, MAILS_PER_SEARCH)):
            uids.update(self._ask("search", [f"{start}:{end}", *criteria]))
            end = str(start - 1)
        return sorted(uid for uid in uids if span.first <= uid <= span.last)

    def _fetch_listings(self, folder: Folder, uids: list[int]) -> Iterator[_Listing]:
        parts = ["INTERNALDATE", "RFC822.SIZE", "FLAGS"]
        if self._folders.is_gmail:
            parts += ["X-GM-LABELS", "X-GM-MSGID"]
        for start in range(0, len(uids), UIDS_PER_FETCH):
            for uid, reply in self._ask("fetch", uids[start : start + UIDS_PER_FETCH], parts).items():
                if mail := self._listing(folder, uid, reply):
                    yield mail

    def _listing(self, folder: Folder, uid: int, reply: Mapping[bytes, Any]) -> _Listing | None:
        """Build a mail's listing, or None for a draft, a deleted mail, or one under an excluded Gmail label."""
        flags = {flag.lower() for flag in reply.get(b"FLAGS", ())}
        labels = {caseless(str(decode_utf7(label))) for label in reply.get(b"X-GM-LABELS") or ()}
        sent = folder.role == "sent" or r"\sent" in labels
        places = [folder.name]
        if folder.role == "all":
            places = (self._sent if sent else []) + (["INBOX"] if r"\inbox" in labels else []) + places
        # Some mail programs leave the draft flag on what they have sent.
        is_draft = r"\draft" in labels or (rb"\draft" in flags and not sent)
        if is_draft or rb"\deleted" in flags or self._config.excluded & {*labels, *map(caseless, places)}:
            return None
        if any(is_excluded(label, self._config.excluded) for label in labels):
            return None
        link = ""
        if number := reply.get(b"X-GM-MSGID"):
            link = f"https://mail.google.com/mail/?authuser={quote(self._user)}#all/{number:x}"
        arrived = reply.get(b"INTERNALDATE") or self._config.now
        size = reply.get(b"RFC822.SIZE") or 0
        return _Listing(folder, uid, arrived, size, places[0], sent, rb"\flagged" in flags, link)

    def _read(self, mails: list[_Listing]) -> list[Item]:
        bodies: dict[tuple[Folder, int], bytes | None] = {}
        for folder in dict.fromkeys(mail.folder for mail in mails):
            status = self._ask("select_folder", folder.name, readonly=True)
            if status[b"UIDVALIDITY"] != self._progress[folder.name].validity:
                raise SourceError(
                    f"The server renumbered {folder.name} while it was being read.",
                    "The next run reads it again.",
                )
            uids = [mail.uid for mail in mails if mail.folder == folder and mail.size <= MAX_FILE_BYTES]
            bodies |= {(folder, uid): body for uid, body in self._fetch(uids).items()}
        items = []
        for mail in mails:
            progress = self._progress[mail.folder.name]
            progress.passed(mail.position)
            progress.retry.discard(mail.uid)
            try:
                check_size(mail.size)
                if (mail.folder, mail.uid) not in bodies:  # It was moved or deleted meanwhile.
                    continue
                if (raw := bodies.pop((mail.folder, mail.uid))) is None:
                    progress.retry.add(mail.uid)
                    raise SourceError("The server would not hand it over.", "The next run asks again.")
                items.append(self._item(mail, raw))
            except SourceError as error:
                when = f"{mail.arrived.astimezone(self._config.zone):%Y-%m-%d %H:%M}"
                self._problems.append(f"Mail {mail.uid} in {mail.place}, of {when}, was not read. {error}")
        return items

    def _fetch(self, uids: list[int]) -> dict[int, bytes | None]:
        """Fetch the mails that still exist. A body is None if the server refuses to return it."""
        try:
            replies = self._ask("fetch", uids, ["BODY.PEEK[]"])
        except IMAPClientError as error:
            if not is_refusal(error):
                raise
            if len(uids) > 1:  # One damaged mail fails the whole command.
                return {uid: body for one in uids for uid, body in self._fetch([one]).items()}
            replies = {}
        bodies = {uid: reply.get(b"BODY[]") for uid, reply in replies.items()}
        if missing := [str(uid) for uid in uids if uid not in bodies]:
            bodies |= dict.fromkeys(self._ask("search", ["UID", ",".join(missing)]))
        return bodies

    def _item(self, mail: _Listing, raw: bytes) -> Item:
        item = parse_mail(raw, arrived=mail.arrived, place=mail.place)
        validity = self._progress[mail.folder.name].validity
        metadata = {**item.metadata, "folder": mail.folder.name, "uid": mail.uid, "uidvalidity": validity}
        if mail.flagged:
            metadata["important"] = True
        return replace(
            item,
            # A mail is not written after it arrives, whatever its Date says.
            timestamp=min(item.timestamp, mail.arrived.astimezone(item.timestamp.tzinfo)),
            from_me=item.from_me or mail.sent,
            link=item.link or mail.link,
            metadata=metadata,
        )


def _day(position: Position, days_later: int) -> date:
    return (_EPOCH + timedelta(days=days_later, seconds=max(position[0], 0))).date()


def _in_batches(mails: list[_Listing]) -> Iterator[list[_Listing]]:
    batch: list[_Listing] = []
    size = 0
    for mail in mails:
        if batch and (len(batch) == BATCH_MAILS or size + mail.size > BATCH_BYTES):
            yield batch
            batch, size = [], 0
        batch.append(mail)
        size += mail.size
    if batch:
        yield batch
