"""Opens the JSON files of a Slack export, whether it is a zip or a folder. `export` calls it."""

import io
import json
import posixpath
import unicodedata
import zipfile
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import IO, Any

from subconscious.core.base.errors import SourceError
from subconscious.core.sources import zips
from subconscious.core.sources.protocol import MAX_FILE_BYTES

INDEXES = ("channels.json", "groups.json", "dms.json", "mpims.json")
# An Enterprise Grid export has one at its top, and a folder for each workspace under "teams".
ORGANISATION_USERS = "org_users.json"
# The deepest that Slack puts a conversation is teams/NAME/CHANNEL, and unpacking may add a folder or two.
MAX_DEPTH = 5
# The limit per file, counted by commas and brackets. An empty list takes 3 bytes on disk and 60 in memory.
MAX_VALUES = 2_500_000

_MARKS = (*INDEXES, ORGANISATION_USERS)
_SUFFIXES = (".json", ".zip")
_DAMAGED = (OSError, *zips.DAMAGED)
_AGAIN = "Download the export again."


@dataclass(frozen=True)
class Member:
    name: str
    size: int
    open: Callable[[], IO[bytes]]

    def records(self) -> list[Any]:
        if self.size > MAX_FILE_BYTES:
            raise SourceError(f"{self.name} is larger than {MAX_FILE_BYTES // 1024**2} MB.", "It was left out.")
        try:
            with self.open() as file:
                # The size bounds the read, as a zip can understate what it holds.
                data = file.read(self.size + 1)
            if sum(map(data.count, b",[{")) > MAX_VALUES:
                raise SourceError(f"{self.name} holds more than {MAX_VALUES:,} values.", "It was left out.")
            records = json.loads(data)
        except _DAMAGED as error:
            raise SourceError(f"{self.name} is damaged, locked or not JSON.", _AGAIN) from error
        if not isinstance(records, list):
            raise SourceError(f"{self.name} does not hold a list, as Slack's files do.", _AGAIN)
        return records


@contextmanager
def open_export(path: Path) -> Iterator[dict[str, Member]]:
    """The files by their path within the export, such as "general/2026-03-02.json". Inner zips are listed too."""
    if path.is_dir():
        yield _folder(path)
        return
    with ExitStack() as stack:
        try:
            # Slack writes names as UTF-8 without setting the flag that says so.
            archive = stack.enter_context(zips.open_zip(path, "utf-8"))
        except _DAMAGED as error:
            raise SourceError(f"{path.name} is not a readable zip file.", _AGAIN) from error
        yield _zipped(archive)


def _folder(path: Path) -> dict[str, Member]:
    try:
        entries = [entry for entry in path.iterdir() if not _is_clutter(entry.name)]
        # A folder that holds other things beside an export is not itself an export.
        root = entries[0] if len(entries) == 1 else path
        return _by_name(_files(root, "")) if any((root / name).is_file() for name in _MARKS) else {}
    except OSError as error:
        raise SourceError(f"{path.name} could not be read ({error.strerror}).", "Check its permissions.") from error


def _files(folder: Path, prefix: str) -> Iterator[Member]:
    """A file or folder that can't be opened is listed too, so that reading it reports it."""
    for entry in folder.iterdir():
        name = prefix + entry.name
        try:
            if entry.is_dir():
                yield from _files(entry, f"{name}/") if name.count("/") < MAX_DEPTH else ()
            elif name.endswith(_SUFFIXES) and not entry.is_fifo():
                yield Member(name, entry.stat().st_size, partial(io.FileIO, entry))
        except OSError:
            yield Member(name, 0, partial(io.FileIO, entry))


def _zipped(archive: zipfile.ZipFile) -> dict[str, Member]:
    entries = {posixpath.normpath(entry.filename.replace("\\", "/")).lstrip("/"): entry for entry in archive.infolist()}
    marked = [posixpath.dirname(name) for name in entries if posixpath.basename(name) in _MARKS]
    if not marked:
        return {}
    root = posixpath.join(posixpath.commonpath(marked), "")
    return _by_name(
        Member(name.removeprefix(root), entry.file_size, partial(zips.open_member, archive, entry))
        for name, entry in entries.items()
        if name.startswith(root) and name.endswith(_SUFFIXES)
    )


def _by_name(members: Iterable[Member]) -> dict[str, Member]:
    # macOS decomposes accented letters in file names, and channels.json does not.
    return {
        unicodedata.normalize("NFC", member.name): member
        for member in members
        if not any(map(_is_clutter, member.name.split("/")))
    }


def _is_clutter(name: str) -> bool:
    return name.startswith(".") or name in ("__MACOSX", "Thumbs.db", "desktop.ini")
