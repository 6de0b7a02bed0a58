"""Runs each collector on its own thread for `IndexJob`, so that a broken or hanging one doesn't block the others."""

import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from datetime import datetime, timedelta

from subconscious.core.base.errors import SourceError, UserError
from subconscious.core.base.logs import explain
from subconscious.core.domain.job import Run
from subconscious.core.domain.source import Source
from subconscious.core.index.intake import Intake
from subconscious.core.runtime.context import Context
from subconscious.core.runtime.pace import Pace
from subconscious.core.sources.kinds import open_collector
from subconscious.core.sources.protocol import Batch

LONGEST_BACK_OFF = timedelta(hours=4)
# A long first sync stops here and resumes on the next scheduled run, so that other sources stay on schedule.
SCHEDULED_SECONDS = 15 * 60
_PROBLEMS_SHOWN = 3
_CHANGED = "It was changed or removed while it was read."


class Fetch:
    """Runs one collector on a thread. A thread that hangs is abandoned and can store nothing more."""

    def __init__(self, context: Context, source: Source, run: Run) -> None:
        self.source = source
        self.intake = Intake(context, source)
        self.done = threading.Event()
        # All that is newer than this has been stored, if the collector says so.
        self.reached: datetime | None = None
        # How many items have been stored, and how many are to come.
        self._counts = (0, 0)
        self._pace = Pace()
        self._context = context
        self._run = run
        self._started = context.now()
        self._last_activity = time.monotonic()
        self._lock = threading.RLock()
        self._cursor = context.store.sources.cursor(source.id)
        threading.Thread(target=self._collect, name=f"collect {source.name}", daemon=True).start()

    def progress(self) -> str:
        doing, (seen, left) = f"Collecting from {self.source.name}", self._counts
        return f"{doing}: {seen:,} of {seen + left:,}{self._pace.time_left(seen, left)}" if left else doing

    @contextmanager
    def paused(self) -> Iterator[None]:
        """The collector waits with its next batch. That time counts neither as silence nor towards its pace."""
        with self._lock:
            try:
                yield
            finally:
                self._pace = Pace()
                self._note_activity()

    def give_up_if_silent(self) -> None:
        seconds = self._context.settings.source_timeout_seconds
        with self._lock:
            if time.monotonic() - self._last_activity > seconds:
                self._finish(f"It gave no answer for {seconds} seconds. It will be tried again.")

    def abandon(self) -> None:
        """After this returns, the collector stores no message, cursor or error."""
        with self._lock:
            self.done.set()

    def _collect(self) -> None:
        deadline = time.monotonic() + SCHEDULED_SECONDS
        try:
            config = replace(self._context.source_config(self.source), keep_alive=self._note_activity)
            for batch in open_collector(self.source.kind, config).collect():
                with self._lock:
                    if self.done.is_set():
                        return
                    self._store(batch)
                    self._counts, self.reached = (self.intake.seen, batch.left), batch.reached
                    self._note_activity()
                if self._run.stop.is_set() or (not self._run.manual and time.monotonic() > deadline):
                    self._finish(None, complete=False)
                    return
        except Exception as error:
            self._finish(explain(error))
        else:
            self._finish(None)

    def _note_activity(self) -> None:
        self._last_activity = time.monotonic()

    def _store(self, batch: Batch) -> None:
        store = self._context.store
        if self._source_changed():
            raise SourceError(_CHANGED)
        self.intake.store(replace(batch, cursor=None))
        if batch.cursor is not None:
            with store.db.transaction():
                if self._is_outdated():
                    raise SourceError(_CHANGED)
                store.sources.update(self.source.id, cursor=batch.cursor)
                self._cursor = store.sources.cursor(self.source.id)

    def _source_changed(self) -> bool:
        old, new = self.source, self._context.store.sources.get(self.source.id)
        return new is None or (new.options, new.exclude, new.removed) != (old.options, old.exclude, old.removed)

    def _is_outdated(self) -> bool:
        """Whether the source was changed, or its cursor set by anyone else, since this collector began."""
        return self._source_changed() or self._context.store.sources.cursor(self.source.id) != self._cursor

    def _finish(self, failure: str | None, complete: bool = True) -> None:
        with self._lock:
            if self.done.is_set():
                return
            problems = self.intake.problems
            if failure:
                problems.insert(0, failure)
            more = [f"({len(problems) - _PROBLEMS_SHOWN} more.)"] if len(problems) > _PROBLEMS_SHOWN else []
            try:
                if not self._is_outdated():
                    self._context.store.sources.update(
                        self.source.id,
                        last_attempt=self._started,
                        last_success=self._started if complete and not failure else self.source.last_success,
                        error=" ".join(problems[:_PROBLEMS_SHOWN] + more) or None,
                        failures=self.source.failures + 1 if failure else 0,
                    )
            except UserError as error:
                problems.append(str(error))
            finally:
                self.done.set()


def start_fetches(context: Context, run: Run) -> list[Fetch]:
    return [
        Fetch(context, source, run)
        for source in context.store.sources.all()
        if source.live and not source.paused and (run.manual or not _backing_off(context, source))
    ]


def _backing_off(context: Context, source: Source) -> bool:
    if source.failures < 2 or source.last_attempt is None:
        return False
    wait = timedelta(minutes=context.settings.index_minutes * 2 ** min(source.failures - 1, 10))
    return timedelta() <= context.now() - source.last_attempt < min(wait, LONGEST_BACK_OFF)
