"""Opens zip files with limits against hostile or damaged archives. Every reader of zips calls it."""

import io
import math
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import IO

from subconscious.core.base.errors import SourceError
from subconscious.core.sources.protocol import MAX_FILE_BYTES

# Chat shrinks about 5 times as text and up to 30 as JSON. Small archives are exempt, as they do no harm.
MAX_EXPANSION = 200
# The list of an archive's files, at about 90 bytes each. zipfile needs ten times that in memory.
MAX_LISTING_BYTES = 16 * 1024**2
# What zipfile raises for a damaged or locked archive.
DAMAGED = (zipfile.BadZipFile, zlib.error, EOFError, RuntimeError, ValueError)

UNPACK = "If you trust it, unpack it and import the folder."


class _LimitedZipReader(io.BufferedReader):
    """zipfile reads the listing in one piece, whatever number of files the archive claims."""

    listed = False

    def read(self, size: int | None = -1) -> bytes:
        if not self.listed and (size or 0) > MAX_LISTING_BYTES:
            raise SourceError(
                f"It holds so many files that their list alone is over {MAX_LISTING_BYTES // 1024**2} MB.", UNPACK
            )
        return super().read(size)


@contextmanager
def open_zip(path: Path, name_encoding: str | None = None) -> Iterator[zipfile.ZipFile]:
    with _LimitedZipReader(io.FileIO(path)) as file, zipfile.ZipFile(file, metadata_encoding=name_encoding) as archive:
        file.listed = True
        yield archive


def check_unpacked_size(path: Path, unpacked: int, most: float = math.inf) -> None:
    if unpacked > min(most, max(MAX_FILE_BYTES, MAX_EXPANSION * path.stat().st_size)):
        raise SourceError(
            f"It would unpack to {unpacked // 1024**2:,} MB, far more than an export of its size.",
            UNPACK,
        )


def open_member(archive: zipfile.ZipFile, member: zipfile.ZipInfo) -> IO[bytes]:
    # zipfile cannot bound what the other methods unpack in one step.
    if member.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
        raise SourceError(f"{member.filename} is packed in an unusual way.", "Unpack it and import the folder.")
    return archive.open(member)


def name_of(member: zipfile.ZipInfo) -> str:
    """Many programs write names as UTF-8 without the flag that says so, and zipfile then takes them for DOS text."""
    with suppress(UnicodeError):
        return member.filename.encode("cp437").decode()
    return member.filename
