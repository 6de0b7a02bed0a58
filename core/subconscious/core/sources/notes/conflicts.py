"""Recognises the copies that sync programs leave beside a file that was changed twice. `notes.folders` calls it."""

import re
from pathlib import Path

from subconscious.core.base.errors import SourceError
from subconscious.core.sources.notes.parse import MAX_NOTE_BYTES, SUFFIXES
from subconscious.core.sources.notes.passages import split_passages
from subconscious.core.sources.text_file import read_text

# What Syncthing, ownCloud, Dropbox, Nextcloud and Obsidian Sync add to a name. Dropbox translates its words.
_CONFLICT = re.compile(
    r"(?:\.sync-|_)conflict-\d{8}-\d{6}(?:-\w+)?|\.conflict\b"
    r"| \([^()]*(?:conflicted copy|case conflict|[ck]onfli[ck]?t[^()]*\d{4}-\d\d-\d\d)[^()]*(?:\(\d+\))?\)",
    re.IGNORECASE,
)
# iCloud and Google Drive add only a number, OneDrive the computer's name, and Dropbox a date in any language.
_MAYBE_CONFLICT = re.compile(r"(?: \d\d?| ?\(\d\d?\)|-(?:DESKTOP|LAPTOP)-\w+| \([^()]+ \d{4}-\d\d-\d\d\))$")


def without_conflict_copies(folder: Path, names: list[str]) -> list[str]:
    """A copy whose original is gone is the only one, and is kept."""
    present = set(names)
    return [name for name in names if not _is_copy(folder / name, present)]


def _is_copy(path: Path, present: set[str]) -> bool:
    if (original := _CONFLICT.sub("", path.name)) != path.name:
        return original in present
    original = _MAYBE_CONFLICT.sub("", path.stem) + path.suffix
    if original == path.name or original not in present or path.suffix.lower() not in SUFFIXES:
        return False
    # People number their notes too, so "Chapter 2" is a copy only if it repeats "Chapter".
    try:
        own, first = _passages(path), _passages(path.with_name(original))
    except (SourceError, OSError):
        return False
    return bool(first) and (first <= own or 2 * len(own & first) > len(own))


def _passages(path: Path) -> set[str]:
    return {passage.key for passage in split_passages(read_text(path, MAX_NOTE_BYTES))} if path.is_file() else set()
