"""Looks for clashes after an index run and before each cycle, for `service.py`, and keeps their threads up to date."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from datetime import timedelta

from subconscious.core.base.clock import at_most_now
from subconscious.core.domain.insight import Thread
from subconscious.core.domain.job import Run
from subconscious.core.recall.preconscious import write_buffer_file
from subconscious.core.rumination.candidate import Candidate, distinct
from subconscious.core.rumination.clashes.absences import absences
from subconscious.core.rumination.clashes.changes import changes_to_events, latest_word
from subconscious.core.rumination.clashes.clash import Clash, joined
from subconscious.core.rumination.clashes.conflicts import conflicts
from subconscious.core.rumination.clashes.entries import keep_entry_facts
from subconscious.core.rumination.clashes.judge import Judge
from subconscious.core.rumination.clashes.overlaps import overlaps
from subconscious.core.rumination.clashes.pairs import Pairs
from subconscious.core.rumination.clashes.plans import planned_events
from subconscious.core.rumination.clashes.scene import HORIZON, MessageErased, Scene
from subconscious.core.rumination.lines import Line
from subconscious.core.rumination.recent import Cursor
from subconscious.core.rumination.recorder import CycleRecorder, Tally
from subconscious.core.runtime.context import Context
from subconscious.core.store.db.traces import Traces
from subconscious.core.store.recovery.choices import MARK
from subconscious.core.store.rumination.facts import FactStore
from subconscious.core.store.rumination.threads import ThreadStore
from subconscious.models.language import ModelError

_SEEN = "clashes_seen"
# An expired fact is kept for a while, in case the clock is wrong.
GRACE = timedelta(days=7)


class ClashWatch:
    def __init__(self, context: Context, run: Run) -> None:
        self._context = context
        self._run = run
        self._scene = Scene(context)
        self._facts = FactStore(context.store.db)
        self._threads = ThreadStore(context.store.db)
        # What settled each clash, by its anchors.
        self._changes: dict[str, Line | None] = {}
        self.tally = Tally()
        self.problems: list[str] = []

    def is_due(self) -> bool:
        """Whether rumination is on, and anything that a clash rests on has changed since the last look."""
        is_on = self._run.manual or self._context.settings.cycles_per_day
        changed = self._context.store.state.get(_SEEN) != self._version() or self._facts.unpaired(self._scene.now, 1)
        return bool(is_on and changed) and not self._run.stop.is_set()

    def look(self, *, near_only: bool) -> None:
        """With `near_only`, a clash that can wait for the next cycle starts no thread."""
        context, now, version = self._context, self._scene.now, self._version()
        self._run.report("Looking for clashes")
        judge = Judge(context, self._run)
        try:
            clashes = judge.judged(list(self._standing()), near_only)
            with context.store.db.transaction():
                self._write(self._candidates(clashes), near_only)
                self._facts.prune(at_most_now(now) - GRACE, at_most_now(now) - 2 * HORIZON)
                context.store.state.set(_SEEN, version)
        except MessageErased:
            # The erasure makes another look due.
            return
        except ModelError as error:
            self.problems.append(f"No clashes were looked for. {error}")
            return
        self.problems += judge.problems
        write_buffer_file(context)

    def _version(self) -> list[object]:
        """Return a value that changes with the messages, facts, events and the user's corrections, and each day."""
        store = self._context.store
        counters = store.messages.last_seq(), Traces(store.db).deletions(), store.state.get(MARK)
        return [*counters, *self._facts.last_changes(), self._scene.now.toordinal()]

    def _standing(self) -> Iterator[Clash]:
        for clash, changes in self._found():
            if changes:
                self._changes |= dict.fromkeys(clash.anchors, changes[-1])
            else:
                yield clash

    def _found(self) -> Iterator[tuple[Clash, list[Line | None]]]:
        """Yield each clash that is still ahead, with whatever has changed a side of it."""
        scene = self._scene
        keep_entry_facts(scene)
        Pairs(scene).relate_new(self._run)
        events = [*scene.events, *planned_events(scene)]
        for each in (*overlaps(scene, events), *absences(scene, events)):
            yield each, changes_to_events(scene, each)
        yield from conflicts(scene, self._facts.links(scene.now))

    def _candidates(self, clashes: Sequence[Clash]) -> list[Candidate]:
        """What the user has dismissed is joined to nothing, or it would take a later clash down with it."""
        now, groups = self._scene.now, defaultdict[object, list[Clash]](list)
        for number, clash in enumerate(clashes):
            earlier = self._threads.anchored(clash.anchors)
            joins = clash.brief and not (clash.doubt or clash.known or (earlier and earlier.dismissed))
            group = groups[clash.sides[0].lines[0].mark if joins else number]
            if all(clash.anchors.isdisjoint(each.anchors) for each in group):
                group.append(clash)
        return distinct(joined(each, now) for each in groups.values())

    def _write(self, candidates: Sequence[Candidate], near_only: bool) -> None:
        recorder = CycleRecorder(self._context, self._scene.now, Cursor(), self.tally)
        alive = {thread.id: thread for thread in self._threads.alive() if thread.signal == "clash"}
        threshold = self._context.settings.insight_threshold
        owners = [(recorder.thread_of(each), each) for each in candidates]
        for thread in alive.values():
            candidate = next((each for owner, each in owners if owner == thread.id), None)
            if candidate and candidate.score >= min(threshold, thread.score):
                recorder.uphold(thread, candidate)
            else:
                recorder.settle(thread, self._settling_line(thread))
        for owner, candidate in owners:
            if owner not in alive and (candidate.near or not near_only):
                recorder.consider(candidate)

    def _settling_line(self, thread: Thread) -> Line | None:
        if thread.state.holds_until and thread.state.holds_until <= self._scene.now:
            return None
        for anchor, line in self._changes.items():
            if (earlier := self._threads.anchored([anchor])) and earlier.thread_id == thread.id:
                return line
        return latest_word(self._scene, {each.message_id for each in thread.evidence})
