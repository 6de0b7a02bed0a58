"""Estimates how long the rest of a long job will take, for the index job's progress reports."""

import time

from subconscious.core.text.words import counted

# The pace of a shorter time says little, and so short a job needs no estimate.
MIN_SECONDS = 3.0
MAX_MINUTES = 90


class Pace:
    def __init__(self) -> None:
        self._first: tuple[float, int] | None = None

    def time_left(self, done: int, left: int) -> str:
        """Return a phrase to end a report with, or "" while the pace is unknown. The first call starts the clock."""
        now = time.monotonic()
        started, done_before = self._first = self._first or (now, done)
        if now - started < MIN_SECONDS or done <= done_before:
            return ""
        minutes = round(left * (now - started) / (done - done_before) / 60)
        if not minutes:
            return ", under a minute left"
        span = counted(minutes, "minute") if minutes <= MAX_MINUTES else counted(round(minutes / 60), "hour")
        return f", about {span} left"
