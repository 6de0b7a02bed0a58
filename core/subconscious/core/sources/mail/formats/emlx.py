"""Reads Apple Mail's message files, and the attachments that it keeps apart from them. `mail.files` calls it."""

import plistlib
import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from datetime import UTC, datetime
from email.message import Message
from pathlib import Path, PurePath
from xml.parsers.expat import ExpatError

from subconscious.core.base.errors import SourceError
from subconscious.core.sources.mail.parsing.mime import DETACHED
from subconscious.core.sources.protocol import MAX_FILE_BYTES

# The first line gives the mail's length in bytes. A property list follows the mail.
LENGTH_LINE = re.compile(rb"(?:\xef\xbb\xbf)?\s{0,20}(\d{1,10})[ \t]{0,20}\r?\n")
_PROPERTY_LIST = re.compile(rb"<\?xml [^<>]*>\s*(?:<!DOCTYPE plist[^<>]*>\s*)?<plist")
_DELETED, _DRAFT, _JUNK = 1 << 1, 1 << 6, 1 << 24


@dataclass(frozen=True)
class AppleMail:
    raw: bytes
    arrived: datetime | None = None
    # Apple Mail marked it as deleted, a draft or junk.
    discarded: bool = False


def unwrap(data: bytes) -> AppleMail:
    found = LENGTH_LINE.match(data)
    assert found
    data, length = data[found.end() :], int(found[1])
    # The length is wrong once another program has changed the text or its line endings.
    end = data.rfind(b"<?xml ")
    if end < 0 or not _PROPERTY_LIST.match(data, end):
        if len(data) < length:
            raise SourceError("It is cut short.", "Copy it again from Apple Mail.")
        return AppleMail(data[:length])
    with suppress(ExpatError, ValueError, TypeError, AttributeError, OverflowError, OSError):
        properties = plistlib.loads(data[end:])
        received = properties.get("date-received")
        discarded = bool(properties.get("flags", 0) & (_DELETED | _DRAFT | _JUNK))
        return AppleMail(data[:end], datetime.fromtimestamp(received, UTC) if received else None, discarded)
    return AppleMail(data[:end])


def restore_attachments(path: Path, message: Message) -> None:
    """Put back the parts that Apple Mail has downloaded. They are found by number, never by a name from the mail."""
    mail_number, room = path.name.partition(".")[0], MAX_FILE_BYTES
    for number, part in _numbered(message, ()):
        if DETACHED not in part:
            continue
        folder = path.absolute().parent.parent / "Attachments" / mail_number / number
        # Early versions kept the part beside the mail, still encoded.
        encoded = path.with_name(f"{mail_number}.{number}.emlxpart")
        file = next((each for each in (*sorted(folder.glob("[!.]*")), encoded) if each.is_file()), None)
        if file and (size := file.stat().st_size) <= room:
            room -= size
            part.set_payload(file.read_bytes().decode("ascii", "surrogateescape"))
            del part[DETACHED]
            if file != encoded:
                del part["content-transfer-encoding"]


def _numbered(part: Message, number: tuple[int, ...]) -> Iterator[tuple[str, Message]]:
    """Number the parts as IMAP does, where an enclosed mail's own multipart takes no number."""
    if not part.is_multipart():
        yield ".".join(map(str, number or (1,))), part
        return
    for position, child in enumerate(part.get_payload(), start=1):
        if isinstance(child, Message):
            encloses = part.get_content_maintype() == "message" and child.is_multipart()
            yield from _numbered(child, number if encloses else (*number, position))


def is_message_folder(folder: Path) -> bool:
    """Apple Mail spreads a mailbox over folders of up to a thousand mails."""
    return folder.name == "Messages" and any(folder.glob("*.emlx")) and not any(map(_is_foreign, folder.iterdir()))


def _is_foreign(path: Path) -> bool:
    return path.suffix not in (".emlx", ".emlxpart") and not path.name.startswith(".")


def mailbox_of(path: PurePath) -> str:
    """A mailbox is a folder such as Work.mbox/Clients.mbox. The folders inside it only spread the files."""
    return "/".join(each.stem for each in reversed(path.parents) if each.suffix in (".mbox", ".imapmbox"))
