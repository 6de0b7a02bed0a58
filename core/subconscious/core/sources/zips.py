"""What keeps a hostile or damaged zip file cheap."""

import math
import zipfile
import zlib
from pathlib import Path
from typing import IO

from subconscious.core.errors import SourceError
from subconscious.core.sources.protocol import MAX_FILE_BYTES

# Chat shrinks about 5 times as text and up to 30 as JSON. Small archives are exempt, as they do no harm.
MAX_EXPANSION = 200
# What zipfile raises for a damaged or locked archive.
DAMAGED = (zipfile.BadZipFile, zlib.error, EOFError, RuntimeError, ValueError)


def refuse_bomb(path: Path, unpacked: int, most: float = math.inf) -> None:
    if unpacked > min(most, max(MAX_FILE_BYTES, MAX_EXPANSION * path.stat().st_size)):
        raise SourceError(
            f"It would unpack to {unpacked // 1024**2:,} MB, far more than an export of its size.",
            "If you trust it, unpack it and import the folder.",
        )


def open_member(archive: zipfile.ZipFile, member: zipfile.ZipInfo) -> IO[bytes]:
    # zipfile cannot bound what the other methods unpack in one step.
    if member.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
        raise SourceError(f"{member.filename} is packed in an unusual way.", "Unpack it and import the folder.")
    return archive.open(member)
