"""Runs one cycle for `service.py`: computes the signals, asks the model for connections and updates the threads."""

from collections.abc import Iterator, Sequence
from dataclasses import astuple
from datetime import timedelta

from subconscious.core.base.clock import at_most_now
from subconscious.core.domain.insight import Thread
from subconscious.core.domain.job import Outcome, Run
from subconscious.core.inference.gateway import ModelResting
from subconscious.core.recall.preconscious import write_buffer_file
from subconscious.core.rumination.candidate import Candidate, distinct
from subconscious.core.rumination.connections import Connections
from subconscious.core.rumination.follow_up import FollowUp, follow_up
from subconscious.core.rumination.lines import Line
from subconscious.core.rumination.open_items import open_items
from subconscious.core.rumination.recent import WINDOW, Cursor, Recent
from subconscious.core.rumination.recorder import CycleRecorder, Tally
from subconscious.core.rumination.signals.concern import concern_candidates
from subconscious.core.rumination.signals.figure import Figures
from subconscious.core.rumination.signals.stopped import Stopped
from subconscious.core.rumination.signals.unanswered import answer_to, chased_candidates, unanswered_candidates
from subconscious.core.runtime.context import Context
from subconscious.core.store.rumination.insights import InsightStore
from subconscious.core.store.rumination.threads import ThreadStore
from subconscious.core.text.words import counted
from subconscious.models.language import ModelError

# How long, and how many, dropped candidates stay in the log.
LOG_KEPT = timedelta(days=60)
MAX_LOGGED = 2000
# Threads are kept for longer than the window, so that nothing in the window is found twice.
THREADS_KEPT = WINDOW + timedelta(days=50)

_SIGNALS_READ = "rumination_cursor"


class Cycle:
    def __init__(self, context: Context, run: Run) -> None:
        self._context = context
        self._run = run
        self._threads = ThreadStore(context.store.db)
        run.report("Looking over recent memory")
        alive = self._threads.alive()
        # `clashes.watch` has just brought the clashes up to date.
        self._clashes = [thread for thread in alive if thread.signal == "clash"]
        self._alive = [thread for thread in alive if thread.signal != "clash"]
        self._recent = Recent(context, [thread.title for thread in alive])
        self._cursor = Cursor(*context.store.state.get(_SIGNALS_READ, ()))
        self._stopped, self._figures = Stopped(self._recent), Figures(self._recent)
        self._problems: list[str] = []
        self._connections = Connections(context, self._recent, run)

    def run(self, clashes: Tally) -> Outcome:
        """`clashes` is what became of the clashes just before, for the summary."""
        context, recent = self._context, self._recent
        follow_ups = {thread.id: follow_up(recent, thread, self._cursor) for thread in self._alive}
        candidates = distinct(self._signal_candidates())
        candidates += self._model_candidates(candidates, follow_ups)
        recorder = CycleRecorder(context, recent.now, self._cursor, clashes)
        with context.store.db.transaction():
            self._write(recorder, candidates, follow_ups)
            context.store.state.set(_SIGNALS_READ, astuple(recent.cursor))
            self._connections.save_cursor()
            self._threads.prune(at_most_now(recent.now) - THREADS_KEPT)
            InsightStore(context.store.db).prune(at_most_now(recent.now) - LOG_KEPT, MAX_LOGGED)
        write_buffer_file(context)
        return Outcome(self._summary(recorder.tally), self._problems)

    def _signal_candidates(self) -> Iterator[Candidate]:
        items = list(open_items(self._recent))
        yield from self._stopped.candidates()
        yield from self._figures.candidates()
        yield from unanswered_candidates(items)
        yield from chased_candidates(self._recent, items)
        yield from concern_candidates(self._recent)

    def _model_candidates(self, computed: Sequence[Candidate], follow_ups: dict[int, FollowUp]) -> list[Candidate]:
        """Ask the model for connections. If it is resting or fails, new lines wait and the signals still count."""
        context = self._context
        if not context.settings.inference:
            return []
        kept = [each for each in computed if each.score >= context.settings.insight_threshold]
        explained = {line.message.id for candidate in kept for _, line in candidate.cited}
        explained |= {each.message_id for thread in (*self._alive, *self._clashes) for each in thread.evidence}
        explained |= {line.message.id for each in follow_ups.values() for line in each.mentions}
        try:
            return list(filter(None, [self._connections.propose(explained)]))
        except ModelResting:
            pass
        except ModelError as error:
            self._problems.append(f"No connections were looked for. {error}")
        return []

    def _write(self, recorder: CycleRecorder, candidates: Sequence[Candidate], follow_ups: dict[int, FollowUp]) -> None:
        # Reload the threads, since the user may have ended one while the model ran.
        alive = {thread.id: thread for thread in self._threads.alive() if thread.id in follow_ups}
        owners = [(recorder.thread_of(candidate), candidate) for candidate in candidates]
        for thread in alive.values():
            candidate = next((each for owner, each in owners if owner == thread.id), None)
            settled, line = self._settlement(thread, candidate, follow_ups[thread.id])
            if settled:
                recorder.settle(thread, line)
            else:
                recorder.advance(thread, candidate, follow_ups[thread.id].mentions)
        for owner, candidate in owners:
            if owner not in alive:
                recorder.consider(candidate)

    def _settlement(self, thread: Thread, candidate: Candidate | None, news: FollowUp) -> tuple[bool, Line | None]:
        """Return whether the thread is settled, and the line that settled it, if any."""
        if thread.concept_id:
            concept = self._context.store.concepts.get(thread.concept_id)
            if concept is None or concept.status != "open":
                last = concept.receipts[-1] if concept and concept.receipts and not concept.corrected else None
                return True, self._recent.line(last.message_id, last.quote) if last else None
            if concept.has_lapsed(self._recent.now):
                return True, None
            # A postponed due date also settles the thread.
            moved = [each for each in concept.receipts if each.role == "moved" and each.timestamp > thread.started]
            line = self._recent.line(moved[-1].message_id, moved[-1].quote) if moved and not candidate else None
            return line is not None, line
        line = news.settled
        if line is None and candidate is None:
            if thread.signal == "stopped":
                line = self._stopped.settled(thread)
            elif thread.signal == "figure":
                line = self._figures.settled(thread)
            elif thread.signal == "unanswered":
                line = answer_to(self._recent, thread)
        return line is not None, line

    def _summary(self, tally: Tally) -> str:
        if tally.logged or tally.reinforced or tally.ended:
            summary = (
                f"Logged {counted(tally.logged, 'candidate')}; started {counted(tally.started, 'thread')}, "
                f"reinforced {tally.reinforced}, ended {tally.ended}."
            )
        else:
            summary = "The computed signals found nothing new." if self._problems else "Nothing new."
        failing = [source.name for source in self._recent.sources.values() if source.live and source.failures]
        return f"{summary} Not up to date: {', '.join(failing)}." if failing else summary
