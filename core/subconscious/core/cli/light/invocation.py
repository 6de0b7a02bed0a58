"""Runs one command for `main` or `shortcut`: it opens the app, and turns failures into messages and exit codes."""

import io
import os
import sys
from collections.abc import Callable
from datetime import datetime
from functools import cached_property

from subconscious.core.app import App, Clock, Home, UserError, explain, log_to_file
from subconscious.core.cli.light.output import warn


class Invocation:
    """One run of the command. The app is opened when a command first needs it."""

    def __init__(self, open_app: Callable[[Home, Clock], App] = App) -> None:
        self.clock = Clock()
        self.home = Home()
        self._open_app = open_app

    @cached_property
    def app(self) -> App:
        app = self._open_app(self.home, self.clock)
        for note in app.take_restore_notes():
            warn(note)
        log_to_file(self.home)
        return app

    def freeze_clock(self, now: str) -> None:
        try:
            self.clock = Clock(datetime.fromisoformat(now))
        except ValueError:
            raise UserError(f"--now {now!r} is not an ISO time.", "Write it like 2026-03-14T09:00+01:00.") from None

    def run(self, command: Callable[[], int | None]) -> int:
        """Returns the exit status. A failure becomes a message."""
        _set_up_streams()
        try:
            return command() or 0
        except KeyboardInterrupt:
            return 130
        except BrokenPipeError:
            os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
            return 0
        except Exception as error:
            warn(explain(error))
            return 1
        finally:
            self._close()

    def _close(self) -> None:
        """Repair any damage that the command found, then close the app."""
        if "app" not in vars(self):
            return
        try:
            self.app.repair_if_damaged()
        except Exception as error:
            warn(explain(error))
        for note in self.app.take_restore_notes():
            warn(note)
        self.app.close()


def _set_up_streams() -> None:
    for stream in (sys.stdin, sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper) and not stream.closed:
            # On Windows a pipe or file gets the local code page, where other programs expect UTF-8.
            if sys.platform == "win32" and not stream.isatty():
                stream.reconfigure(encoding="utf-8-sig" if stream is sys.stdin else "utf-8")
            if stream is not sys.stdin:
                stream.reconfigure(errors="replace")  # a console's encoding may lack what a message holds
