"""The JSON files of a Slack export, whether it is a zip or a folder."""

import json
import unicodedata
import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import IO, Any

from subconscious.core.errors import SourceError
from subconscious.core.sources.protocol import MAX_FILE_BYTES

INDEXES = ("channels.json", "groups.json", "dms.json", "mpims.json")
# Chat as JSON shrinks 10 to 30 times. Small archives are exempt, as they do no harm.
MAX_EXPANSION = 200
MAX_UNPACKED_BYTES = 20 * 1024**3

_DAMAGED = (OSError, EOFError, ValueError, RuntimeError, zipfile.BadZipFile, zlib.error)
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
                records = json.loads(file.read(self.size + 1))
        except _DAMAGED as error:
            raise SourceError(f"{self.name} is damaged, locked or not JSON.", _AGAIN) from error
        if not isinstance(records, list):
            raise SourceError(f"{self.name} does not hold a list, as Slack's files do.", _AGAIN)
        return records


@contextmanager
def opened(path: Path) -> Iterator[dict[str, Member]]:
    """The files by their path within the export, such as "general/2026-03-02.json"."""
    if path.is_dir():
        yield _folder(path)
        return
    try:
        # Slack writes names as UTF-8 without setting the flag that says so.
        archive = zipfile.ZipFile(path, metadata_encoding="utf-8")
    except _DAMAGED as error:
        raise SourceError(f"{path.name} is not a readable zip file.", _AGAIN) from error
    with archive:
        yield _zipped(archive)


def refuse_bomb(path: Path, members: dict[str, Member]) -> None:
    if path.is_dir():
        return
    unpacked = sum(member.size for member in members.values())
    if unpacked > min(MAX_UNPACKED_BYTES, max(MAX_FILE_BYTES, MAX_EXPANSION * path.stat().st_size)):
        raise SourceError(
            f"{path.name} would unpack to {unpacked // 1024**2:,} MB, far more than an export of its size.",
            "If you trust it, unpack it and import the folder.",
        )


def _folder(path: Path) -> dict[str, Member]:
    try:
        entries = [entry for entry in path.iterdir() if not _is_clutter(entry.name)]
        # A folder that holds other things beside an export is not itself an export.
        root = entries[0] if len(entries) == 1 else path
        if not any((root / index).is_file() for index in INDEXES):
            return {}
        files = [file for pattern in ("*.json", "*/*.json") for file in root.glob(pattern) if file.is_file()]
        return _by_name([Member(f.relative_to(root).as_posix(), f.stat().st_size, partial(_open, f)) for f in files])
    except OSError as error:
        raise SourceError(f"{path.name} could not be read ({error.strerror}).", "Check its permissions.") from error


def _open(file: Path) -> IO[bytes]:
    return file.open("rb")


def _zipped(archive: zipfile.ZipFile) -> dict[str, Member]:
    entries = {entry.filename.replace("\\", "/"): entry for entry in archive.infolist()}
    indexes = [name for name in entries if name.rpartition("/")[2] in INDEXES and name.count("/") <= 1]
    if not indexes:
        return {}
    folder, slash, _ = min(indexes, key=lambda name: name.count("/")).rpartition("/")
    root = folder + slash
    return _by_name(
        [
            Member(name.removeprefix(root), entry.file_size, partial(_unpack, archive, entry))
            for name, entry in entries.items()
            if name.startswith(root) and name.endswith(".json")
        ]
    )


def _unpack(archive: zipfile.ZipFile, entry: zipfile.ZipInfo) -> IO[bytes]:
    # zipfile cannot bound what the other methods unpack in one step.
    if entry.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
        raise SourceError(f"{entry.filename} is packed in an unusual way.", "Unpack the export first.")
    return archive.open(entry)


def _by_name(members: list[Member]) -> dict[str, Member]:
    # macOS decomposes accented letters in file names, and channels.json does not.
    return {
        unicodedata.normalize("NFC", member.name): member
        for member in members
        if not any(map(_is_clutter, member.name.split("/")))
    }


def _is_clutter(name: str) -> bool:
    return name.startswith(".") or name in ("__MACOSX", "Thumbs.db", "desktop.ini")
