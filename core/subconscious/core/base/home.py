"""Locates the settings, database and logs, and writes files safely. The store and maintenance code use it."""

import os
import sys
import time
import zlib
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import TYPE_CHECKING

from subconscious.core.base.errors import NO_ROOM, DiskFullError

if TYPE_CHECKING:
    from filelock import BaseFileLock

HOME_VARIABLE = "SUBCONSCIOUS_HOME"
DATABASE, SETTINGS = "subconscious.db", "settings.toml"
_RENAME_PAUSES = (0.01, 0.05, 0.2, 0.5)


def default_folder() -> Path:
    from platformdirs import user_data_path  # slow to import, and unused where the home is given

    usual = user_data_path("subconscious", appauthor=False)
    if sys.platform == "win32" and not any((usual / name).exists() for name in (DATABASE, SETTINGS)):
        # What a packaged app such as Claude Desktop creates in AppData, through our MCP server, only it can see.
        return Path.home() / ".subconscious"
    return usual


class Home:
    def __init__(self, folder: Path | None = None) -> None:
        self.folder = Path(folder or os.environ.get(HOME_VARIABLE) or default_folder()).expanduser().resolve()
        self.database = self.folder / DATABASE
        self.settings = self.folder / SETTINGS
        self.log = self.folder / "subconscious.log"
        self.backups = self.folder / "backups"
        self.engine_lock = self.folder / "engine.lock"
        self.sending_lock = self.folder / "sending.lock"

    def create(self) -> None:
        self.folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        if not self.database.exists():
            # The folder may already have existed with wider permissions.
            self.folder.chmod(0o700)

    @property
    def keyring_service(self) -> str:
        """Each home has its own name, because two homes may both have a source called "work"."""
        if self.folder == default_folder().resolve():
            return "subconscious"
        return f"subconscious-{zlib.crc32(os.fsencode(self.folder)):08x}"


def lock(path: Path) -> "BaseFileLock":
    """Return a lock between threads and processes. It is released if its holder dies."""
    from filelock import FileLock  # slow to import, and readers take no lock

    with translate_disk_full():
        path.parent.mkdir(mode=0o700, exist_ok=True)
    return FileLock(path, mode=0o600)


@contextmanager
def translate_disk_full() -> Iterator[None]:
    """Turn an out-of-space error from any file into `DiskFullError`."""
    try:
        yield
    except OSError as error:
        if error.errno in NO_ROOM:
            raise DiskFullError from error
        raise


@contextmanager
def replacing(path: Path, content: bytes) -> Iterator[Path]:
    """Write a temporary file before the block, and rename it to `path` (which needs no space) after it."""
    draft = path.with_name(f".{path.name}.{os.urandom(4).hex()}")
    try:
        draft.touch(mode=0o600)
        with draft.open("wb") as file:
            file.write(content)
            file.flush()
            os.fsync(file.fileno())
        yield draft
        _rename(draft, path)
    finally:
        draft.unlink(missing_ok=True)


def write_private(path: Path, text: str) -> None:
    """Replace a file in one step, readable by its owner only."""
    with translate_disk_full(), replacing(path, text.replace("\n", os.linesep).encode()):
        pass


def _rename(draft: Path, path: Path) -> None:
    """Rename with retries, because Windows refuses while another process is reading the old file."""
    for pause in _RENAME_PAUSES:
        with suppress(PermissionError):
            draft.replace(path)
            return
        time.sleep(pause)
    draft.replace(path)
