"""Lets one process publish the progress of a download or a compilation, and any other read it for the status."""

import json
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import asdict
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

from subconscious.models.progress import Progress

if TYPE_CHECKING:
    from filelock import BaseFileLock

# A reader holds the lock for a moment, which must not pass for another writer.
CLAIM_SECONDS = 0.5


class ProgressFile:
    """The writer holds a lock, so the file that a killed one leaves behind counts for nothing.

    The work matters more than its progress, so a full or read-only disk is ignored here.
    """

    def __init__(self, path: Path) -> None:
        self._path = path
        self._written: tuple[str, int | None] | None = None

    @cached_property
    def _lock(self) -> "BaseFileLock":
        return self._new_lock()

    def _new_lock(self) -> "BaseFileLock":
        from filelock import FileLock  # slow to import, and usually there is no file to read

        return FileLock(self._path.with_suffix(".lock"), thread_local=False)

    @contextmanager
    def claimed(self) -> Iterator[bool]:
        """Yields False, and then writes nothing, if another process is publishing."""
        with suppress(OSError):
            self._lock.acquire(CLAIM_SECONDS)
        try:
            yield self._lock.is_locked
        finally:
            if self._lock.is_locked:
                with suppress(OSError):
                    self._path.unlink()
                self._lock.release()

    def write(self, progress: Progress) -> None:
        if self._lock.is_locked and self._written != (progress.stage, progress.percent):
            self._written, draft = (progress.stage, progress.percent), self._path.with_suffix(".draft")
            with suppress(OSError):
                draft.write_text(json.dumps(asdict(progress)), encoding="utf-8")
                draft.replace(self._path)

    def read(self) -> Progress | None:
        """Returns None unless the work is under way."""
        with suppress(OSError, ValueError, TypeError):
            progress = Progress(**json.loads(self._path.read_bytes()))
            try:
                with self._new_lock().acquire(blocking=False):
                    return None
            except TimeoutError:
                return progress
        return None
