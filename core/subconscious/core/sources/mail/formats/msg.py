"""Turns an Outlook .msg file into the mail that it was, so that it is parsed like any other. `mail.files` calls it."""

import base64
import io
import re
import struct
import uuid
from contextlib import suppress
from datetime import tzinfo
from email.utils import format_datetime, quote

from olefile import STGTY_STREAM, OleFileIO
from oxmsg.domain import constants as tags
from oxmsg.domain.encodings import encoding_from_codepage
from oxmsg.domain.model import ATTACH_HDR_OFFSET, MSG_HDR_OFFSET, RECIP_HDR_OFFSET
from oxmsg.properties import Properties
from oxmsg.storage import Storage

from subconscious.core.base.errors import SourceError
from subconscious.core.sources.mail.formats.rtf import read_rtf
from subconscious.core.sources.mail.limits import (
    MAX_MIME_DEPTH,
    MAX_OUTLOOK_ENTRIES,
    MAX_OUTLOOK_SIBLINGS,
    MAX_RTF_BYTES,
    Budget,
    check_limit,
)
from subconscious.core.sources.mail.parsing.characters import decoded

# Properties of [MS-OXPROPS] that the library has no name for.
_AUTHOR_SMTP_ADDRESS, _CREATOR_SMTP_ADDRESS, _CREATOR_NAME = 0x5D02, 0x5D0A, 0x3FF8
_EMBEDDED, _EMBEDDED_HEADER_OFFSET = "__substg1.0_3701000D", 24
_UNSENT, _HIGH_IMPORTANCE, _TO, _CC = 0x8, 2, 1, 2

_NOT_MAIL = ("ipm.contact", "ipm.distlist", "ipm.appointment", "ipm.task", "ipm.stickynote", "ipm.activity")
_AUTOMATIC = ("report.", "ipm.note.rules.")
_FIELD = re.compile(r"^([!-9;-~]{1,100}):(.*(?:\n[ \t].*)*)", re.MULTILINE)
_FILE_TYPE = re.compile(r"(?!multipart/|message/)[\w.+-]+/[\w.+-]+")


class _Object(Properties):
    """A message, recipient or attachment. The library's own text fails on a wrong code page or a missing stream."""

    body_encoding = _str_prop_encoding = "latin_1"

    def __init__(self, storage: Storage, offset: int, charset: str = "") -> None:
        super().__init__(storage, offset)
        self.storage = storage
        self.internet_charset = self._charset(tags.PID_INTERNET_CODEPAGE)
        self.charset = self._charset(tags.PID_MESSAGE_CODEPAGE) or charset or self.internet_charset

    def data(self, tag: int, kind: int = tags.PTYP_BINARY) -> bytes:
        with suppress(KeyError):
            return self.storage.property_stream_bytes(tag, kind)
        return b""

    def text(self, tag: int) -> str:
        wide = self.data(tag, tags.PTYP_STRING).decode("utf-16-le", "replace")
        narrow = self.data(tag, tags.PTYP_STRING8)
        try:
            # Exchange may name UTF-8 for text that is in the sender's own code page.
            return (wide or narrow.decode(self.charset or "utf-8")).strip("\0")
        except UnicodeError:
            return decoded(narrow, self.internet_charset if self.internet_charset != self.charset else "").strip("\0")

    def address(self, *candidates: int) -> str:
        """The first that is a mail address. Exchange's own look like /O=FIRM/OU=…/CN=…"""
        return next((text for text in map(self.text, candidates) if "@" in text and not text.startswith("/")), "")

    def _charset(self, tag: int) -> str:
        with suppress(Exception):  # the library has no common class for a code page that it lacks
            return encoding_from_codepage(self.int_prop_value(tag) or 0)
        return ""


def to_mime(data: bytes, zone: tzinfo) -> bytes:
    """Outlook keeps times in UTC, so a mail with no headers of its own is dated in `zone`."""
    try:
        message = _Object(_storage(data), MSG_HDR_OFFSET)
        kind = message.text(tags.PID_MESSAGE_CLASS).lower()
        if kind.startswith(_NOT_MAIL) and not kind.startswith("ipm.taskrequest"):
            raise SourceError(
                "It is an Outlook contact, task, note or appointment, and not a mail.",
                "Save an appointment as an .ics file, and the others as text.",
            )
        return _mail(message, zone, Budget(), 0)
    except (OSError, ValueError, LookupError, OverflowError, RecursionError, struct.error) as error:
        raise SourceError("It is damaged or cut short.", "Save it again from Outlook.") from error


def _storage(data: bytes) -> Storage:
    with OleFileIO(io.BytesIO(data)) as container:
        entries = [entry for entry in container.direntries if entry]
        check_limit(len(entries), MAX_OUTLOOK_ENTRIES, "properties")
        check_limit(max(len(entry.kids) for entry in entries), MAX_OUTLOOK_SIBLINGS, "recipients and attachments")
        stated = sum(entry.size for entry in entries if entry.entry_type == STGTY_STREAM)
        if stated > len(data):
            raise ValueError("streams overlap or are missing")
        root = Storage.from_ole(container)
        # The library reads on past a cut, and gives what is left.
        if _size(root) != stated or any("index out of range" in text for _, text in container.parsing_issues):
            raise ValueError("streams are cut short")
        return root


def _size(storage: Storage) -> int:
    return sum(len(stream.bytes_) for stream in storage.streams) + sum(map(_size, storage.storages))


def _mail(message: _Object, zone: tzinfo, budget: Budget, depth: int) -> bytes:
    check_limit(depth, MAX_MIME_DEPTH, "levels of nested parts")
    files = [_Object(each, ATTACH_HDR_OFFSET, message.charset) for each in message.storage.iter_attachment_storages()]
    parts = [_attachment(file, zone, budget, depth) for file in files]
    # A signed mail's only attachment is the whole of it.
    if not any(file.text(tags.PID_ATTACH_MIME_TAG).lower() == "multipart/signed" for file in files):
        parts.insert(0, _multipart("alternative", _bodies(message, budget)))
    return _lines(_headers(message, zone)) + _multipart("mixed", parts)


def _headers(message: _Object, zone: tzinfo) -> list[tuple[str, str]]:
    """The headers that it arrived with, if any, completed from its properties."""
    head = message.text(tags.PID_TRANSPORT_MESSAGE_HEADERS).replace("\r\n", "\n").strip().partition("\n\n")[0]
    received = _FIELD.findall(head)
    kept = [
        (name, value)
        for name, value in received
        if not name.lower().startswith("content-") and (name.lower() not in ("from", "to", "cc") or "@" in value)
    ]
    recipients = [
        _Object(each, RECIP_HDR_OFFSET, message.charset) for each in message.storage.iter_recipient_storages()
    ]
    times = (tags.PID_CLIENT_SUBMIT_TIME, tags.PID_MESSAGE_DELIVERY_TIME, tags.PID_CREATION_TIME)
    sent = next(filter(None, map(message.date_prop_value, times)), None)
    is_draft = not received and (message.int_prop_value(tags.PID_MESSAGE_FLAGS) or 0) & _UNSENT
    is_automatic = message.text(tags.PID_MESSAGE_CLASS).lower().startswith(_AUTOMATIC) or "multipart/report" in head
    own = {
        # Nobody has sent a draft, so it promises nothing in anyone's name.
        "from": "" if is_draft else _author(message, recipients),
        "to": _recipients(recipients, _TO) or message.text(tags.PID_DISPLAY_TO),
        "cc": _recipients(recipients, _CC) or message.text(tags.PID_DISPLAY_CC),
        "subject": message.text(tags.PID_SUBJECT),
        "date": format_datetime(sent.astimezone(zone)) if sent else "",
        "message-id": message.text(tags.PID_INTERNET_MESSAGE_ID),
        "in-reply-to": message.text(tags.PID_IN_REPLY_TO_ID),
        "references": message.text(tags.PID_INTERNET_REFERENCES),
        "importance": "high" if message.int_prop_value(tags.PID_IMPORTANCE) == _HIGH_IMPORTANCE else "",
        "auto-submitted": "auto-replied" if is_automatic else "",
    }
    present = {name.lower() for name, _ in kept}
    return kept + [(name, value) for name, value in own.items() if value and name not in present]


def _author(message: _Object, recipients: list[_Object]) -> str:
    """An assistant who sends a mail on someone's behalf is its sender, and not its author."""
    sender = message.text(tags.PID_SENDER_NAME)
    name = message.text(tags.PID_SENT_REPRESENTING_NAME) or sender
    candidates = [_AUTHOR_SMTP_ADDRESS, tags.PID_SENT_REPRESENTING_EMAIL_ADDRESS]
    if name == sender:
        candidates += [tags.PID_SENDER_SMTP_ADDRESS, tags.PID_SENDER_EMAIL_ADDRESS]
    # Exchange may give the address only where the same person appears in another role.
    known_as = next(filter(None, map(message.text, candidates)), "").lower()
    if name and message.text(_CREATOR_NAME) == name:
        candidates.append(_CREATOR_SMTP_ADDRESS)
    same = (each for each in recipients if known_as and each.text(tags.PID_EMAIL_ADDRESS).lower() == known_as)
    return _party(name, message.address(*candidates) or next((r.address(tags.PID_SMTP_ADDRESS) for r in same), ""))


def _recipients(recipients: list[_Object], kind: int) -> str:
    # The higher bits are flags.
    chosen = (each for each in recipients if (each.int_prop_value(tags.PID_RECIPIENT_TYPE) or _TO) & 0xF == kind)
    return ", ".join(
        _party(each.text(tags.PID_DISPLAY_NAME), each.address(tags.PID_SMTP_ADDRESS, tags.PID_EMAIL_ADDRESS))
        for each in chosen
    )


def _party(name: str, address: str) -> str:
    return " ".join(filter(None, (name and f'"{quote(name)}"', address and f"<{address}>")))


def _bodies(message: _Object, budget: Budget) -> list[bytes]:
    """Plain text first, and then the HTML, which alone tells what is hidden."""
    plain = message.text(tags.PID_BODY)
    html = message.text(tags.PID_BODY_HTML) or decoded(message.data(tags.PID_HTML), message.internet_charset)
    bodies = {"plain": plain, "html": html.strip("\0")}
    if not html and (rtf := message.data(tags.PID_RTF_COMPRESSED)):
        try:
            budget.spend(len(rtf), MAX_RTF_BYTES, "bytes of RTF")
            text, kind = read_rtf(rtf)
            bodies[kind] = bodies[kind] if bodies[kind].strip() else text
        except (SourceError, ValueError, LookupError):
            if not plain.strip():
                raise
    return [_part([("content-type", f"text/{kind}; charset=utf-8")], text.encode()) for kind, text in bodies.items()]


def _attachment(file: _Object, zone: tzinfo, budget: Budget, depth: int) -> bytes:
    enclosing = _lines([("content-type", "message/rfc822")]) + b"\n"
    for embedded in file.storage.storages:
        # One without properties is another program's object, such as a pasted table.
        if embedded.name == _EMBEDDED and any(each.name == "__properties_version1.0" for each in embedded.streams):
            return enclosing + _mail(_Object(embedded, _EMBEDDED_HEADER_OFFSET, file.charset), zone, budget, depth + 1)
    data, kind = file.data(tags.PID_ATTACH_DATA_BINARY), file.text(tags.PID_ATTACH_MIME_TAG).lower()
    if kind in ("multipart/signed", "message/rfc822"):
        return data if kind == "multipart/signed" else enclosing + data
    name = next(filter(None, map(file.text, (tags.PID_ATTACH_LONG_FILENAME, tags.PID_ATTACH_FILENAME))), "")
    content_id = file.text(tags.PID_ATTACH_CONTENT_ID)
    disposition = "inline" if content_id and kind.startswith("image/") else "attachment"
    headers = [
        ("content-type", kind if _FILE_TYPE.fullmatch(kind) else "application/octet-stream"),
        ("content-disposition", f'{disposition}; filename="{quote(name)}"'),
        ("content-id", content_id),
    ]
    return _part(headers, data)


def _part(headers: list[tuple[str, str]], data: bytes) -> bytes:
    return _lines([*headers, ("content-transfer-encoding", "base64")]) + b"\n" + base64.encodebytes(data)


def _multipart(kind: str, parts: list[bytes]) -> bytes:
    boundary = uuid.uuid4().hex
    body = b"".join(f"\n--{boundary}\n".encode() + part for part in parts)
    return _lines([("content-type", f"multipart/{kind}; boundary={boundary}")]) + body + f"\n--{boundary}--\n".encode()


def _lines(headers: list[tuple[str, str]]) -> bytes:
    """A line break in a value must not start another header."""
    return "".join(f"{name}: {' '.join(value.split())}\n" for name, value in headers).encode()
