"""Knows our own words when they come back in a note or a message, so that they are never evidence."""

import zlib
from datetime import datetime

from subconscious.core.store.database import Database
from subconscious.core.store.echoes import EchoStore
from subconscious.core.words import words_of

# Shorter texts are too likely to be written twice by chance.
MIN_WORDS = 6
# The share of a text's three-word runs that must be ours.
NEAR_VERBATIM = 0.7


def _shingles(text: str) -> set[int]:
    words = words_of(text)
    return {zlib.crc32(" ".join(words[start : start + 3]).encode()) for start in range(len(words) - 2)}


class Echoes:
    def __init__(self, db: Database) -> None:
        self._store = EchoStore(db)

    def record(self, text: str, now: datetime) -> None:
        """Note words of ours that are leaving. Leave out quotations: their authors may well repeat them."""
        self._store.add(_shingles(text), now)

    def is_echo(self, text: str, seen: datetime) -> bool:
        shingles = _shingles(text)
        if len(shingles) < MIN_WORDS - 2:
            return False
        return self._store.count_known(shingles, seen) >= NEAR_VERBATIM * len(shingles)
