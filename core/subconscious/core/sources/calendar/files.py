"""Reads .ics files and zips of them, such as Google Calendar's export. `sources.files` calls it."""

import zipfile
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path, PurePosixPath

from subconscious.core.base.errors import SourceError
from subconscious.core.sources.calendar.blocks import check_size, starts_calendar
from subconscious.core.sources.protocol import Batch, SourceConfig
from subconscious.core.sources.zips import DAMAGED, check_unpacked_size, open_member, open_zip

SUFFIXES = frozenset({".ics", ".ical", ".icalendar"})
MAX_ZIP_BYTES = 400 * 1024**2
MAX_ZIP_CALENDARS = 1_000


def recognises(path: Path) -> bool:
    if not path.is_file():
        return False
    with path.open("rb") as file:
        head = file.read(4096)
    if not head.startswith(b"PK"):
        return starts_calendar(head) or path.suffix.lower() in SUFFIXES
    try:
        with open_zip(path) as archive:
            return bool(_calendars(archive))
    except DAMAGED:
        return False


def read(path: Path, config: SourceConfig) -> Iterator[Batch]:
    if not zipfile.is_zipfile(path):
        check_size(path.stat().st_size)
        yield read_bytes(path.read_bytes(), path.stem, config)
        return
    with open_zip(path) as archive:
        members = _calendars(archive)
        if len(members) > MAX_ZIP_CALENDARS:
            raise SourceError(
                f"It holds more than {MAX_ZIP_CALENDARS:,} calendars.", "Unpack it and import the folder."
            )
        check_unpacked_size(path, sum(member.file_size for member in members), MAX_ZIP_BYTES)
        for member in members:
            try:
                check_size(member.file_size)
                with open_member(archive, member) as file:
                    yield read_bytes(file.read(member.file_size), PurePosixPath(member.filename).stem, config)
            except SourceError as error:
                yield Batch(problems=[f"{member.filename}: {error}"])
            except DAMAGED:
                yield Batch(problems=[f"{member.filename} is damaged or locked. Export it again."])


def _calendars(archive: zipfile.ZipFile) -> list[zipfile.ZipInfo]:
    """macOS adds a hidden twin of each file to a zip."""
    named = ((member, PurePosixPath(member.filename)) for member in archive.infolist() if not member.is_dir())
    return [member for member, path in named if path.suffix.lower() in SUFFIXES and not path.name.startswith("._")]


def read_bytes(data: bytes, name: str, config: SourceConfig) -> Batch:
    from subconscious.core.sources.calendar.reader import read_calendar  # slow to import

    contents = read_calendar(data, now=config.now, fallback_place=name)
    items = [replace(item, metadata={**item.metadata, "export": True}) for item in contents.items]
    return Batch(items=items, problems=contents.problems)
