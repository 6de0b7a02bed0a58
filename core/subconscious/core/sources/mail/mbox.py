"""Splits an mbox file as a stream. The standard library indexes the whole file and has no size limit."""

import re
from codecs import BOM_UTF8
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import datetime
from typing import BinaryIO

from subconscious.core.sources.mail.headers import HEAD_END, parse_date
from subconscious.core.sources.protocol import MAX_FILE_BYTES

# A longer line is read in pieces.
LINE_BYTES = 64 * 1024

# Not every program escapes a body line that starts with "From ", so the whole line has to fit.
_SEPARATOR = re.compile(
    rb"From (?:-?|\S{1,200}@\S{1,200}|MAILER-DAEMON|.{0,200}? (?P<date>(?:Mon|Tue|Wed|Thu|Fri|Sat|Sun),? "
    rb"[\w ]{5,12} \d\d?:\d\d[\w :+()-]{0,40}))\s*"
)
_FIELD = re.compile(rb">?From |[!-9;-~]{1,100}:")
_ESCAPED = re.compile(rb">+From ")
# Gmail's export holds drafts, spam and trash. Thunderbird keeps deleted mail until it compacts.
_DISCARDED = re.compile(
    rb"^X-Gmail-Labels: (?:.*,)?(?:Drafts?|Spam|Trash)(?:,|\r?$)|^X-Mozilla-Status: \w{3}[89a-f]\r?$",
    re.MULTILINE,
)


@dataclass(frozen=True)
class Entry:
    # Only the start of a mail whose `size` is past the limit.
    raw: bytes
    size: int
    arrived: datetime | None


def is_separator(line: bytes) -> bool:
    return line.startswith(b"From ") and bool(_SEPARATOR.fullmatch(line))


def is_mbox(file: BinaryIO) -> bool:
    """Leaves the file at its first line of content."""
    head = file.read(LINE_BYTES)
    content = head.removeprefix(BOM_UTF8).lstrip()
    file.seek(len(head) - len(content))
    return is_separator(content.partition(b"\n")[0])


def entries(file: BinaryIO) -> Iterator[Entry]:
    """The mails from the separator line at which `file` stands, but for drafts, spam and deleted ones."""
    separator = file.readline(LINE_BYTES)
    while separator:
        found = _SEPARATOR.fullmatch(separator)
        arrived = parse_date(found["date"].decode()) if found and found["date"] else None
        raw, size, separator = _until_separator(file)
        head_end = HEAD_END.search(raw)
        if not _DISCARDED.search(raw, 0, head_end.start() if head_end else len(raw)):
            yield Entry(raw, size, arrived)


def _until_separator(file: BinaryIO) -> tuple[bytes, int, bytes]:
    """One mail, its size, and the separator line after it."""
    raw = bytearray()
    size = 0
    while line := file.readline(LINE_BYTES):
        if is_separator(line):
            following = file.readline(LINE_BYTES)
            file.seek(-len(following), 1)
            if _FIELD.match(following):
                break
        size += len(line)
        if size <= MAX_FILE_BYTES:
            raw += line[1:] if _ESCAPED.match(line) else line
    return bytes(raw), size, line
