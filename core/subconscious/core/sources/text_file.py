"""Decodes a text file within size limits. The note and WhatsApp readers call it."""

import codecs
import re
from pathlib import Path

from chardetng_py import detect

from subconscious.core.base.errors import SourceError

# Text that was piped from a terminal contains colour codes.
COLOUR_CODE = re.compile(r"\x1b\[[\d;]{0,20}m")
# The detector takes the £ and ¥ of a price for the Polish letters that have the same bytes.
_CURRENCY_SIGNS = "£¥".encode("cp1252")
_NOT_TEXT = "It is damaged, or not text in a known encoding.", "Save it as UTF-8 text."
# Every character that `str.splitlines` treats as a line break.
_LINE_BREAKS = "\n\r\v\f\x1c\x1d\x1e\x85\u2028\u2029"


def read_text(path: Path, limit: int) -> str:
    check_byte_limit(path.stat().st_size, limit)
    return decode(path.read_bytes())


def check_byte_limit(size: int, limit: int) -> None:
    if size > limit:
        raise SourceError(f"It holds more than {limit // 1024**2} MB of text.", "Split it into smaller files.")


def check_line_limit(text: str, lines: int) -> None:
    if sum(map(text.count, _LINE_BREAKS)) - text.count("\r\n") > lines:
        raise SourceError(f"It has more than {lines:,} lines.", "Split it into smaller files.")


def decode(data: bytes) -> str:
    """Read UTF-8, UTF-16 or Windows-1252. Another code page is refused, since a wrong guess would be stored."""
    try:
        text = data.decode("utf-16" if data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)) else "utf-8-sig")
    except UnicodeDecodeError:
        text = data.decode("cp1252", "replace")
        likely = detect(data.translate(None, _CURRENCY_SIGNS))
        if "\ufffd" in text or text != data.decode(likely, "replace"):
            raise SourceError(*_NOT_TEXT) from None
    if "\0" in text:
        raise SourceError(*_NOT_TEXT)
    return COLOUR_CODE.sub("", text)
