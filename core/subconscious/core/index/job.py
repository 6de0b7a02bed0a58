"""Runs the index job for the engine: erases expired messages, collects and reads new ones, and shortens titles."""

import time
from collections.abc import Callable, Sequence
from contextlib import ExitStack
from datetime import timedelta

from subconscious.core.domain.job import Outcome, Run
from subconscious.core.domain.search import Filter
from subconscious.core.index.backlog import Backlog
from subconscious.core.index.collect import Fetch, start_fetches
from subconscious.core.index.events.follow import AgendaFollower
from subconscious.core.index.events.series import extend_series
from subconscious.core.index.intake import oldest_kept
from subconscious.core.index.phrase import phrase_backlog
from subconscious.core.index.replies.reactions import follow_reactions
from subconscious.core.runtime.clock_watch import ClockWatch
from subconscious.core.runtime.context import Context
from subconscious.core.text.words import counted
from subconscious.models.language import ModelError

# Sources that finish within this time are read together, in the order their messages were written.
GATHER_SECONDS = 5.0
# So much of a long sync is read without waiting for the rest.
NEWEST = timedelta(days=7)


class IndexJob:
    def __init__(
        self, context: Context, on_erased: Callable[[], None], on_read: Callable[[Run], Sequence[str]]
    ) -> None:
        """`on_erased` follows an erasure of old messages. `on_read` follows the reading, and returns its problems."""
        self._context = context
        self._on_erased = on_erased
        self._on_read = on_read

    def run(self, run: Run) -> Outcome:
        self._apply_retention()
        extend_series(self._context)
        fetches = start_fetches(self._context, run)
        backlog = Backlog(self._context, run)
        follower = AgendaFollower(self._context, run)
        phrased, reacted, failures = 0, 0, list[str]()
        try:
            self._read_while_collecting(fetches, backlog, follower, run)
            backlog.read_all(Filter())
            reacted = follow_reactions(self._context)
            follower.follow()
            failures += self._on_read(run)
            phrased = phrase_backlog(self._context, run)
        except ModelError as error:
            failures.append(str(error))
            while self._wait(fetches, run):
                pass
        finally:
            # A run that is stopped or fails leaves collectors behind, which must not undo the next run's work.
            for fetch in fetches:
                fetch.abandon()
        problems = [f"{fetch.source.name}: {problem}" for fetch in fetches for problem in fetch.intake.problems]
        problems += [*backlog.problems.values(), *follower.problems, *failures]
        found = backlog.found + follower.found
        summary = f"Read {counted(backlog.read, 'message')}, found {counted(found, 'item')}, phrased {phrased}."
        summary += f" Followed {counted(reacted, 'reaction')}." if reacted else ""
        is_news = backlog.read or found or phrased or reacted or problems
        return Outcome(summary if is_news else "Nothing new.", problems)

    def _read_while_collecting(
        self, fetches: list[Fetch], backlog: Backlog, follower: AgendaFollower, run: Run
    ) -> None:
        """Read the sources that have finished, and once the newest week of any that takes long."""
        since, previewed = self._context.now() - NEWEST, set[int]()
        while busy := self._wait(fetches, run):
            backlog.read_all(Filter(sources={source.id for source in self._context.store.sources.all()} - busy))
            if (
                ready := {each.source.id for each in fetches if each.reached and each.reached < since}
                & busy - previewed
            ):
                previewed |= ready
                # Beside a thread that parses mail, each of the index's queries would wait for the interpreter's lock.
                with ExitStack() as pauses:
                    for fetch in fetches:
                        pauses.enter_context(fetch.paused())
                    backlog.preview(ready, since)
                    follower.follow()

    def _wait(self, fetches: list[Fetch], run: Run) -> set[int]:
        """Wait briefly for the collectors, and return the ids of the sources that are still collecting."""
        deadline = time.monotonic() + min(GATHER_SECONDS, self._context.settings.source_timeout_seconds)
        for fetch in fetches:
            if not fetch.done.is_set():
                run.report(fetch.progress())
                fetch.done.wait(max(deadline - time.monotonic(), 0))
                fetch.give_up_if_silent()
        return {fetch.source.id for fetch in fetches if not (fetch.done.is_set() or run.stop.is_set())}

    def _apply_retention(self) -> None:
        store = self._context.store
        oldest = oldest_kept(self._context)
        trusted = self._context.clock.is_real and not ClockWatch(store.db).doubt()
        if oldest and trusted and store.messages.erase_before(oldest):
            store.people.restore_person_concepts()
            self._on_erased()
