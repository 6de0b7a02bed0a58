"""Streams an mbox file for `mail.files`. The standard library would index the whole file, with no size limit."""

import re
from codecs import BOM_UTF8
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import datetime
from io import BufferedReader
from itertools import chain, pairwise

from subconscious.core.sources.mail.parsing.headers import parse_date
from subconscious.core.sources.protocol import MAX_FILE_BYTES

# A longer line is read in pieces.
LINE_BYTES = 64 * 1024
BLOCK_BYTES = 1024 * 1024

# Not every program escapes a body line that starts with "From ", so the whole line has to fit.
_FROM_LINE = (
    rb"From (?:-?|[^\s@]{1,200}@\S{1,200}|MAILER-DAEMON|.{0,200}? (?P<date>(?:Mon|Tue|Wed|Thu|Fri|Sat|Sun),? "
    rb"[\w ]{5,12} \d\d?:\d\d[\w :+()-]{0,40}))"
)
_SEPARATOR = re.compile(_FROM_LINE + rb"\s*")
_NEXT_MAIL = re.compile(rb"\n" + _FROM_LINE + rb"[ \t\r]{0,200}(?=\n(?:>?From |[!-9;-~]{1,100}:))")
_ESCAPE = re.compile(rb"^>(?=>*From )", re.MULTILINE)


@dataclass(frozen=True)
class Entry:
    # If `size` is over the limit, this holds only the start of the mail.
    raw: bytes
    size: int
    arrived: datetime | None


def is_separator(line: bytes) -> bool:
    return line.startswith(b"From ") and bool(_SEPARATOR.fullmatch(line))


def is_mbox(file: BufferedReader) -> bool:
    """Leaves an mbox at its first line of content, and any other file at its start."""
    head = file.peek(LINE_BYTES)[:LINE_BYTES]
    content = head.removeprefix(BOM_UTF8).lstrip()
    if found := is_separator(content.partition(b"\n")[0]):
        file.read(len(head) - len(content))
    return found


def entries(file: BufferedReader) -> Iterator[Entry]:
    """Yield the mails from the current separator line on."""
    for separator, raw, size in _split(file):
        found = _SEPARATOR.fullmatch(separator)
        arrived = parse_date(found["date"].decode()) if found and found["date"] else None
        yield Entry(_ESCAPE.sub(b"", raw) if b">From " in raw else raw, size, arrived)


def _split(file: BufferedReader) -> Iterator[tuple[bytes, bytes, int]]:
    """Yield each separator line, its mail and the mail's size. Reading in blocks keeps short lines cheap."""
    separator, raw, size = file.readline(LINE_BYTES), bytearray(), 0
    # It never seeks, since going back in an archive means unpacking it again.
    blocks = iter(lambda: file.read(BLOCK_BYTES) + file.readline(LINE_BYTES), b"")
    for block, following in pairwise(chain(blocks, [b""])):
        ahead, start = following[:LINE_BYTES], 0
        # The leading line break makes a match's offsets equal to its separator's offsets in the block.
        for found in _NEXT_MAIL.finditer(b"\n" + block + ahead):
            if found.start() >= len(block):
                break
            yield separator, bytes(raw + block[start : found.start()]), size + found.start() - start
            separator, raw, size, start = found[0].strip(), bytearray(), 0, found.end()
        size += len(block) - start
        if len(raw) <= MAX_FILE_BYTES:
            raw += block[start:]
    yield separator, bytes(raw), size
