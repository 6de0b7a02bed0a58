"""Reads mail files, mailboxes and Maildir folders. `sources.files` and `archives` call it."""

import io
import re
from codecs import BOM_UTF8
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from datetime import datetime
from functools import partial
from pathlib import Path, PurePath
from typing import Any

from subconscious.core.base.errors import SourceError
from subconscious.core.domain.message import Item
from subconscious.core.sources.mail.folder_names import SERVER_PARENT, unwanted_role
from subconscious.core.sources.mail.formats import emlx, layout, maildir, mbox
from subconscious.core.sources.mail.limits import check_size
from subconscious.core.sources.mail.parse import parse_mail
from subconscious.core.sources.mail.parsing.characters import decoded, visible
from subconscious.core.sources.mail.parsing.headers import readable
from subconscious.core.sources.protocol import Batch, SourceConfig, is_excluded

BATCH_MAILS = 100
BATCH_CHARACTERS = 2_000_000
# A file is recognised by this much of its start.
HEAD_BYTES = 64 * 1024

_FIELD = re.compile(rb"^([!-9;-~]{1,100})[ \t]{0,20}:(.*(?:\n[ \t].*)*)", re.MULTILINE)
# People type these at the top of a memo too. Only a mail program writes the others.
_TYPED_FIELDS = frozenset({b"from", b"to", b"cc", b"subject", b"date"})
_PROGRAM_FIELDS = frozenset(
    {b"message-id", b"received", b"return-path", b"delivered-to", b"mime-version", b"content-type"}
)
_LABEL = re.compile(r' ?"(?:[^"\\]|\\.)*"|[^,]+')
_LABEL_PARENT = re.compile(rf"^(?:{SERVER_PARENT.pattern})[./]", re.IGNORECASE)
# Thunderbird keeps deleted mail until it compacts the folder, with a bit set in one of these.
_DELETED = {
    b"x-mozilla-status": re.compile(rb"\w{3}[89a-f]"),
    b"x-mozilla-status2": re.compile(rb"\w\w[2367abef]\w{5}"),
}
# Old Mac programs end each line with a carriage return alone.
_RETURN_ONLY = re.compile(rb"\s*+[^\r\n]*\r(?!\r*\n)")
# Outlook's messages share their container with old Word and Excel files.
_COMPOUND_FILE = b"\xd0\xcf\x11\xe0"
_OUTLOOK_PROPERTY = "__substg1.0_".encode("utf-16-le")


@dataclass(frozen=True)
class MailFile:
    """An open file, on disk or in an archive. Its buffer holds `HEAD_BYTES`."""

    stream: "io.BufferedReader[Any]"
    path: PurePath
    size: int
    changed: datetime
    # The folder that its mails are shown in, if its own path doesn't say.
    place: str = ""


class _ReturnsAsNewlines(io.RawIOBase):
    def __init__(self, stream: "io.BufferedReader[Any]") -> None:
        self._stream = stream

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        data = self._stream.read(len(buffer)).replace(b"\r", b"\n")
        buffer[: len(data)] = data
        return len(data)


def recognises(path: Path) -> bool:
    try:
        if path.is_dir():
            return emlx.is_message_folder(path) or maildir.is_maildir(path, recognises)
        if not path.is_file():
            return False
        with path.open("rb") as file:
            return holds_mail(file.read(HEAD_BYTES), path.suffix.lower())
    except OSError:
        return False


def holds_mail(head: bytes, suffix: str) -> bool:
    if head.startswith(_COMPOUND_FILE):
        return suffix == ".msg" or (not suffix and _OUTLOOK_PROPERTY in head)
    head = head.replace(b"\r", b"\n") if _RETURN_ONLY.match(head) else head
    length = emlx.LENGTH_LINE.match(head)
    return _starts_a_mail(head[length.end() if length else 0 :], suffix)


def read(path: Path, config: SourceConfig) -> Iterator[Batch]:
    """Read every mail at `path`, however old. Unreadable mails are reported as problems and skipped."""
    if not path.is_dir():
        return batches(_file(path, "", config))
    if emlx.is_message_folder(path):
        return batches(result for file in sorted(path.glob("[!.]*.emlx")) for result in _file(file, "", config))
    return batches(_maildir(path, config))


def batches(results: Iterable[Item | str]) -> Iterator[Batch]:
    items: list[Item] = []
    problems: list[str] = []
    characters = 0
    for result in results:
        if isinstance(result, str):
            problems.append(visible(result))
        else:
            items.append(result)
            characters += len(result.body) + sum(len(each.text) for each in result.documents)
        if len(items) + len(problems) >= BATCH_MAILS or characters >= BATCH_CHARACTERS:
            yield Batch(items=items, problems=problems)
            items, problems, characters = [], [], 0
    if items or problems:
        yield Batch(items=items, problems=problems)


def mails(file: MailFile, config: SourceConfig) -> Iterator[Item | str]:
    """Yield the file's wanted mails, and a problem for each that can't be read."""
    # Apple Mail exports a mailbox as Work.mbox/mbox.
    place = file.place or (emlx.mailbox_of(file.path) if file.path.name == "mbox" else "") or file.path.name
    head = file.stream.peek(HEAD_BYTES)
    if _RETURN_ONLY.match(head) and not head.startswith(_COMPOUND_FILE):
        file = replace(file, stream=io.BufferedReader(_ReturnsAsNewlines(file.stream), HEAD_BYTES))
    if not mbox.is_mbox(file.stream):
        try:
            yield from _single_mail(file, place, config)
        except SourceError as error:
            yield f"{file.path}: {error}"
        return
    for number, entry in enumerate(mbox.entries(file.stream), start=1):
        if _is_marked_unwanted(entry.raw, config):
            continue
        try:
            check_size(entry.size)
            yield parse_mail(entry.raw, arrived=entry.arrived or file.changed, place=place)
        except SourceError as error:
            yield f"{file.path}, mail {number}: {error}"


def _single_mail(file: MailFile, place: str, config: SourceConfig) -> Iterator[Item]:
    check_size(file.size)
    raw, arrived, restore = file.stream.read(file.size + 1), file.changed, None
    if raw.startswith(_COMPOUND_FILE):
        from subconscious.core.sources.mail.formats.msg import to_mime  # slow to import

        raw = to_mime(raw, config.zone)
    elif emlx.LENGTH_LINE.match(raw):
        found = emlx.unwrap(raw)
        if found.discarded:
            return
        raw, arrived, place = found.raw, found.arrived or arrived, emlx.mailbox_of(file.path) or place
        restore = partial(emlx.restore_attachments, file.path) if isinstance(file.path, Path) else None
    elif file.path.suffix == ".emlx" and not holds_mail(raw, ".emlx"):
        raise SourceError("It is damaged or cut short.", "Copy it again from Apple Mail.")
    if not _is_marked_unwanted(raw, config):
        yield parse_mail(raw, arrived=arrived, place=place, restore=restore)


def _starts_a_mail(head: bytes, suffix: str) -> bool:
    head = _header_block(head)
    if not _FIELD.match(head) and not head.startswith(b"From "):
        return False
    fields = {name.lower(): value for name, value in _FIELD.findall(head)}
    typed = len(fields.keys() & _TYPED_FIELDS)
    by_program = len(fields.keys() & _PROGRAM_FIELDS) + mbox.is_separator(head.partition(b"\n")[0])
    if suffix in (".eml", ".emlx"):
        return typed + by_program > 0
    has_address = b"@" in fields.get(b"from", b"")
    if by_program:
        return has_address or by_program > 1
    return has_address and typed >= 3 and suffix not in (".md", ".markdown")


def _header_block(raw: bytes) -> bytes:
    return raw[:HEAD_BYTES].removeprefix(BOM_UTF8).lstrip().replace(b"\r\n", b"\n").partition(b"\n\n")[0]


def _maildir(root: Path, config: SourceConfig) -> Iterator[Item | str]:
    failures: list[OSError] = []
    base = root.resolve()
    for folder, below in maildir.folders(root, failures.append):
        place, inner = below or base.name, folder.relative_to(root).as_posix()
        if is_excluded(place, config.excluded) or layout.is_left_out(base, inner, config.excluded, is_folder=True):
            continue
        try:
            for file in maildir.messages(folder):
                if not maildir.DRAFT_OR_TRASHED.search(file.name):
                    yield from _file(file, place, config)
        except OSError as error:
            failures.append(error)
    yield from (_unreadable(Path(failure.filename), failure) for failure in failures)


def _file(path: Path, place: str, config: SourceConfig) -> Iterator[Item | str]:
    try:
        status = path.stat()
        changed = min(datetime.fromtimestamp(max(status.st_mtime, 0), config.zone), config.now)
        with io.BufferedReader(io.FileIO(path), HEAD_BYTES) as stream:
            yield from mails(MailFile(stream, path, status.st_size, changed, place), config)
    except OSError as error:
        yield _unreadable(path, error)


def _is_marked_unwanted(raw: bytes, config: SourceConfig) -> bool:
    """Gmail's export has no folders. It lists each mail's labels in a header, in the account's language."""
    for name, value in _FIELD.findall(_header_block(raw)):
        if (deleted := _DELETED.get(name.lower())) and deleted.fullmatch(value.strip().lower()):
            return True
        if name.lower() == b"x-gmail-labels":
            labels = [readable(label.strip('" ')) for label in _LABEL.findall(readable(decoded(value)))]
            # The user's own "Contracts/Drafts" is no system label, but a mail program's "[Imap]/Drafts" is as good.
            if any(unwanted_role(_LABEL_PARENT.sub("", label)) for label in labels):
                return True
            if any(is_excluded(label, config.excluded) for label in labels):
                return True
    return False


def _unreadable(path: Path, error: OSError) -> str:
    return f"{path}: It could not be read ({error.strerror}). Check that it exists and that you may read it."
