"""Parses a mail's MIME structure within fixed limits and finds the displayed parts. `mail.parse` calls it."""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from email.message import Message
from email.parser import BytesFeedParser
from email.utils import collapse_rfc2231_value

from subconscious.core.base.errors import SourceError
from subconscious.core.sources.documents.reading import File
from subconscious.core.sources.mail.limits import (
    MAX_ALL_HEADER_CHARACTERS,
    MAX_HEADER_CHARACTERS,
    MAX_HEADERS,
    MAX_HTML_CHARACTERS,
    MAX_LINES,
    MAX_MIME_DEPTH,
    MAX_MIME_HEADER_CHARACTERS,
    MAX_PARTS,
    MAX_TEXT_LINES,
    Budget,
    check_limit,
    check_size,
)
from subconscious.core.sources.mail.parsing.characters import decoded, visible
from subconscious.core.sources.mail.parsing.headers import HEAD_END, header, readable
from subconscious.core.sources.mail.parsing.html_text import html_to_text
from subconscious.core.sources.mail.parsing.signed import signed_entity
from subconscious.core.sources.protocol import MAX_ITEM_CHARACTERS

# The parser is fed in pieces. Given a mail at once, it copies it at four bytes a character.
FEED_BYTES = 64 * 1024
# Apple Mail puts this header on a part that it keeps elsewhere, or has not downloaded.
DETACHED = "x-apple-content-length"

_MAIL_HEADERS = ("from", "to", "subject", "date", "message-id", "received")
_CALENDAR_TYPES = ("text/calendar", "application/ics")
_PREAMBLE = re.compile(rb"(?:\xef\xbb\xbf)?\s*(?:From (?! *:)[^\n]*\n)?")
_FIELD = re.compile(rb"([!-9;-~]{1,100})[ \t]{0,20}:")
_FLOWED_LINE = re.compile(r"^(>*) ?(.*)", re.MULTILINE)


@dataclass
class Content:
    text: str = ""
    attachments: list[str] = field(default_factory=list)
    # Whole mails that came as attachments.
    enclosed: list[tuple[Message, "Content"]] = field(default_factory=list)


class _Part(Message):
    """Stops the parser as soon as a limit is passed, before the rest of the mail costs anything."""

    def __init__(self, outer: "_Part | None" = None) -> None:
        super().__init__()
        self.depth: int = outer.depth + 1 if outer is not None else 0
        self.budget: Budget = outer.budget if outer is not None else Budget()

    def attach(self, payload: Message | str) -> None:
        assert isinstance(payload, _Part)
        payload.depth = self.depth + 1
        payload.budget = self.budget
        check_limit(payload.depth, MAX_MIME_DEPTH, "levels of nested parts")
        self.budget.spend(1, MAX_PARTS, "parts")
        super().attach(payload)

    def set_raw(self, name: str, value: str) -> None:
        check_limit(len(self) + 1, MAX_HEADERS, "headers")
        is_mime = name.lower().startswith("content-")
        value = value[: MAX_MIME_HEADER_CHARACTERS if is_mime else MAX_HEADER_CHARACTERS]
        self.budget.spend(len(name) + len(value), MAX_ALL_HEADER_CHARACTERS, "characters of headers")
        super().set_raw(name, value)


def open_mail(raw: bytes, restore: Callable[[Message], None] | None = None) -> Message:
    """`restore` fills in the parts that are stored apart from the mail."""
    check_size(len(raw))
    message = _parsed(raw)
    if not any(name in message for name in _MAIL_HEADERS):
        raise SourceError("This is not a mail: it has no mail headers.", "Save it again as an .eml file.")
    if restore:
        restore(message)
    _open_signed(message)
    return message


def _parsed(raw: bytes, outer: _Part | None = None) -> _Part:
    lines = max(raw.count(b"\n"), raw.count(b"\r"))
    check_limit(lines, MAX_LINES, "lines")
    if outer is not None:
        outer.budget.spend(lines, MAX_LINES, "lines")
    raw, parser = _repair_headers(raw), BytesFeedParser(lambda: _Part(outer))
    for start in range(0, len(raw), FEED_BYTES):
        parser.feed(raw[start : start + FEED_BYTES])
    return parser.close()


def _open_signed(message: _Part) -> None:
    """An opaque signature holds the mail's words and files. Each becomes a multipart with them as its child."""
    # The walk goes on into that child, which may be signed again.
    for part in message.walk():
        is_wrapped = part.get_content_type().endswith("pkcs7-mime") or _file_name(part).lower() == "smime.p7m"
        if is_wrapped and isinstance(part, _Part) and (entity := signed_entity(_payload(part))):
            for name in ("content-type", "content-disposition", "content-transfer-encoding"):
                del part[name]
            part["content-type"] = "multipart/mixed"
            part.set_payload([])
            part.attach(_parsed(entity, part))


def _repair_headers(raw: bytes) -> bytes:
    """Repair malformed header lines. The parser would take one for the start of the body and lose later headers."""
    raw = _PREAMBLE.sub(b"", raw, count=1)
    end = found.start() + 1 if (found := HEAD_END.search(raw)) else len(raw)
    lines = raw[:end].splitlines(keepends=True)
    fields = [_FIELD.match(line) for line in lines]
    known = [n for n, name in enumerate(fields) if name and name[1].decode().lower() in _MAIL_HEADERS]
    if not known or not fields[0]:
        return raw
    for number, name in enumerate(fields[: known[-1] + 1]):
        line = lines[number]
        if name:
            lines[number] = name[1] + b":" + line[name.end() :]
        elif not line.startswith((b" ", b"\t")):
            lines[number] = b"X-Malformed: " + line
    return b"".join(lines) + raw[end:]


def content_of(message: Message, budget: Budget | None = None) -> Content:
    content = Content()
    content.text = _displayed_text(message, content, budget or Budget())
    return content


def _displayed_text(part: Message, content: Content, budget: Budget) -> str:
    """Return the displayed text of `part`, and add its attachments and enclosed mails to `content`."""
    kind = part.get_content_type()
    if part.is_multipart():
        children = [child for child in part.get_payload() if isinstance(child, Message)]
        if kind in ("message/rfc822", "message/global"):
            content.enclosed += [(child, content_of(child, budget)) for child in children]
        elif kind == "multipart/alternative":
            # The last one is what mail programs show. Only HTML tells which words are hidden.
            return next((text for child in reversed(children) if (text := _displayed_text(child, content, budget))), "")
        elif kind.startswith("multipart/"):
            return "\n\n".join(filter(None, (_displayed_text(child, content, budget) for child in children)))
        return ""
    if _is_file(part):
        name, disposition = _file_name(part), part.get_content_disposition()
        is_decoration = kind.startswith("image/") and "content-id" in part and disposition != "attachment"
        if name and not is_decoration and not kind.endswith("-signature"):
            content.attachments.append(name)
        return ""
    return _text(part, budget)


def _is_file(part: Message) -> bool:
    kind, name, disposition = part.get_content_type(), _file_name(part), part.get_content_disposition()
    # A multipart whose boundary never comes is plain text.
    is_text = kind in ("text/plain", "text/html", "text") or kind.startswith("multipart/")
    is_mislabelled = name.lower().endswith((".pdf", ".docx"))
    return not is_text or is_mislabelled or disposition == "attachment" or bool(name and disposition != "inline")


def attached_files(message: Message) -> Iterator[File]:
    """Yield the files of a mail and of the mails enclosed in it, whichever alternative holds them."""
    for part in message.walk():
        kind = part.get_content_type()
        # A Mac may send a file's icon and attributes as a second part of the same name.
        if not part.is_multipart() and _is_file(part) and kind != "application/applefile":
            data = _payload(part)
            if data.strip() or DETACHED not in part:
                yield File(_file_name(part), data, kind, _parameter(part, "charset"))


def calendar_parts(part: Message) -> list[tuple[bytes, str]]:
    """Return each calendar's bytes and method. One in an enclosed mail is not this sender's word."""
    if part.get_content_maintype() == "multipart" and part.is_multipart():
        return [found for child in part.get_payload() if isinstance(child, Message) for found in calendar_parts(child)]
    is_calendar = part.get_content_type() in _CALENDAR_TYPES or _file_name(part).lower().endswith(".ics")
    if is_calendar and isinstance(data := part.get_payload(decode=True), bytes):
        charset = _parameter(part, "charset").lower()
        in_utf8 = data if charset in ("", "utf-8", "us-ascii") else visible(decoded(data, charset)).encode()
        return [(in_utf8, _parameter(part, "method"))]
    return []


def _parameter(part: Message, name: str, header_name: str = "content-type") -> str:
    try:
        return collapse_rfc2231_value(part.get_param(name, "", header_name))
    except (TypeError, ValueError):  # the library's answer to malformed continuations
        return ""


def _file_name(part: Message) -> str:
    # The library would replace the letters of a name that is written as plain UTF-8.
    copy = Message()
    for name in ("content-disposition", "content-type"):
        if "name" in (value := header(part, name)).lower():
            copy[name] = value
    return readable(_parameter(copy, "filename", "content-disposition") or _parameter(copy, "name"))


def _payload(part: Message) -> bytes:
    if encoding := header(part, "content-transfer-encoding"):
        part.replace_header("content-transfer-encoding", encoding.strip('";'))
    data = part.get_payload(decode=True)
    return data if isinstance(data, bytes) else b""


def _text(part: Message, budget: Budget) -> str:
    text = decoded(_payload(part), _parameter(part, "charset"))
    if part.get_content_type() == "text/html":
        budget.spend(len(text), MAX_HTML_CHARACTERS, "characters of HTML")
        text = html_to_text(text, budget)
    budget.spend(len(text), MAX_ITEM_CHARACTERS, "characters of text")
    budget.spend(max(text.count("\n"), text.count("\r")), MAX_TEXT_LINES, "lines of text")
    text = visible(text)
    if _parameter(part, "format").lower() == "flowed":
        text = _unflowed(text, delete_space=_parameter(part, "delsp").lower() == "yes")
    return text.strip("\n") if text.strip() else ""


def _unflowed(text: str, *, delete_space: bool) -> str:
    """RFC 3676: a line that ends in a space goes on in the next one of the same quote depth."""
    pieces: list[str] = []
    open_marks = None
    for marks, words in _FLOWED_LINE.findall(text):
        if marks != open_marks or words == "-- " or not words:
            pieces.append(f"\n{marks} " if marks else "\n")
        flows = words.endswith(" ") and words != "-- " and bool(words.strip())
        pieces.append(words[:-1] if flows and delete_space else words)
        open_marks = marks if flows else None
    return "".join(pieces)
