"""Sets up the log that every job writes to. It holds no secret or message text, so it can go into a bug report."""

import logging
import os
import traceback
from contextlib import suppress
from pathlib import Path

from subconscious.core.base.errors import UserError
from subconscious.core.base.home import Home
from subconscious.models.language import ModelError

MAX_BYTES = 1_000_000

log = logging.getLogger("subconscious")


def log_to_file(home: Home) -> None:
    home.log.touch(mode=0o600)
    handler = _BoundedFile(home.log, encoding="utf-8", delay=True)
    handler.setFormatter(logging.Formatter("%(asctime)s %(levelname)s %(message)s"))
    for earlier in log.handlers:
        earlier.close()
    log.handlers = [handler]
    log.setLevel(logging.INFO)
    log.propagate = False
    # Log records from libraries can quote requests and replies, so they are discarded.
    logging.lastResort = logging.NullHandler()
    # Otherwise logging to a full disk prints tracebacks, which include the text of the original errors.
    logging.raiseExceptions = False


class _BoundedFile(logging.FileHandler):
    """Keeps one earlier log. `RotatingFileHandler` would cost every command the import of sockets and pickling."""

    def emit(self, record: logging.LogRecord) -> None:
        import shutil

        path, line = Path(self.baseFilename), self.format(record) + os.linesep
        with suppress(OSError):
            if path.stat().st_size + len(line.encode(errors="replace")) > MAX_BYTES:
                # Other processes hold the log open. Windows would refuse a rename, and elsewhere they would follow it.
                shutil.copy(path, f"{path}.1")
                os.truncate(path, 0)
        with suppress(OSError):
            super().emit(record)


def explain(error: BaseException) -> str:
    """Describe an error for the user. An unexpected one is logged without its text, which may quote a message."""
    if isinstance(error, UserError | ModelError):
        return str(error)
    name = type(error).__name__
    log.error("%s\n%s", name, "".join(traceback.format_tb(error.__traceback__)))
    if isinstance(error, OSError) and error.strerror:
        return f"{error.strerror}: {error.filename}." if error.filename else f"{error.strerror}."
    return f"Something unforeseen failed ({name}). The log file has the details."
