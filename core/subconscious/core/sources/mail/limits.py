"""Sets the size limits that the mail parsers enforce. Each is far above real mail and bounds a hostile mail's cost."""

from collections import Counter

from subconscious.core.base.errors import SourceError
from subconscious.core.sources.protocol import MAX_FILE_BYTES

MAX_LINES = 1_000_000
MAX_TEXT_LINES = 50_000
MAX_MIME_DEPTH = 30
MAX_PARTS = 1_000
MAX_HEADERS = 2_000
MAX_ALL_HEADER_CHARACTERS = 1_000_000
MAX_FORWARDED_PASSAGES = 1_000
MAX_HTML_CHARACTERS = 5_000_000
MAX_HTML_ELEMENTS = 100_000
MAX_HTML_DEPTH = 1_000
MAX_STYLE_SELECTORS = 50_000
MAX_STYLES_APPLIED = 1_000_000
MAX_OUTLOOK_ENTRIES = 50_000
MAX_OUTLOOK_SIBLINGS = 3_000
# Packed. A mail with more is read from its plain text, if it has one.
MAX_RTF_BYTES = 2_000_000

# Values over these limits are truncated instead of rejected.
MAX_HEADER_CHARACTERS = 50_000
MAX_MIME_HEADER_CHARACTERS = 2_000
MAX_SUBJECT_CHARACTERS = 2_000
MAX_FORWARDED_RECIPIENTS = 100

_REMEDY = "Read it in your mail program."


def check_limit(count: int, limit: int, things: str) -> None:
    if count > limit:
        raise SourceError(f"The mail has more than {limit:,} {things}.", _REMEDY)


class Budget:
    """Counts usage across all parts of a mail, so that splitting it into parts does not get around a limit."""

    def __init__(self) -> None:
        self._spent: Counter[str] = Counter()

    def spend(self, count: int, limit: int, things: str) -> None:
        self._spent[things] += count
        check_limit(self._spent[things], limit, things)


def check_size(size: int) -> None:
    if size > MAX_FILE_BYTES:
        raise SourceError(f"The mail is larger than {MAX_FILE_BYTES // 2**20} MB.", _REMEDY)
