"""Puts the time of a meeting in German, Spanish or French into English for the date rules. `statements` calls it."""

import re
from datetime import datetime

from subconscious.core.text.dates.due import translated_date

# The translation gives the end of a range of hours, as it should for a due date.
_HOURS = re.compile(r"(?<![/\d])\d\d? ?(?:h|Uhr)? ?(?:[-–]|bis|à|(?:a|hasta|y) las|et|und) ?\d")
# "A las 9" and "um 8" may be in the morning or in the evening.
_EITHER_HALF = re.compile(r"(?<![\d:.h])(?:[7-9]|1[01])$")


def meeting_time(sentence: str, written: datetime, language: str) -> str:
    """Return "" if it has none. An hour that is in doubt is left out, and the day remains."""
    if (found := translated_date(sentence, written, language)) is None:
        return ""
    english, due = found
    in_doubt = _HOURS.search(sentence) or _EITHER_HALF.search(due.phrase)
    return re.sub(r"\bat \S+$", "", english) if in_doubt else english
