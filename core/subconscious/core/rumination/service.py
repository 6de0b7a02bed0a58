"""Lets the engine and the front ends run a cycle, list insights and threads, and give feedback on them."""

import threading
from collections.abc import Sequence

from subconscious.core.base.errors import existing
from subconscious.core.domain.insight import Feedback, Insight, Thread
from subconscious.core.domain.job import Outcome, Run
from subconscious.core.recall.corrections.service import Corrector
from subconscious.core.runtime.context import Context
from subconscious.core.store.rumination.insights import InsightStore
from subconscious.core.store.rumination.threads import ThreadStore


class Rumination:
    def __init__(self, context: Context) -> None:
        self._context = context
        self._insights = InsightStore(context.store.db)
        self._threads = ThreadStore(context.store.db)
        # An index run and a cycle may both be looking for clashes.
        self._watching = threading.Lock()

    def run(self, run: Run) -> Outcome:
        from subconscious.core.rumination.clashes.watch import ClashWatch
        from subconscious.core.rumination.cycle import Cycle

        with self._watching:
            watch = ClashWatch(self._context, run)
            watch.look(near_only=False)
        outcome = Cycle(self._context, run).run(watch.tally)
        return Outcome(outcome.summary, [*watch.problems, *outcome.problems])

    def look_for_clashes(self, run: Run) -> Sequence[str]:
        """After an index run, raise the clashes that can't wait for a cycle and settle others. Returns any problems."""
        from subconscious.core.rumination.clashes.watch import ClashWatch

        with self._watching:
            watch = ClashWatch(self._context, run)
            if watch.is_due():
                watch.look(near_only=True)
        return watch.problems

    def insights(self, limit: int = 50, offset: int = 0, min_score: int = 1) -> list[Insight]:
        """Every candidate, kept or dropped, newest first."""
        return self._insights.find(limit, offset, min_score)

    def count_by_score(self) -> dict[int, int]:
        """How many candidates got each score, to show what a threshold would have passed."""
        return dict.fromkeys(range(1, 6), 0) | self._insights.count_by_score()

    def insight(self, insight_id: int) -> Insight:
        return existing(self._insights.get(insight_id), f"insight {insight_id}", "`subconscious insights` lists them.")

    def threads(self, limit: int = 50, offset: int = 0) -> list[Thread]:
        """Return threads of every tier, newest first."""
        return self._threads.find(self._context.now(), limit, offset)

    def thread(self, thread_id: int) -> Thread:
        thread = self._threads.get(thread_id, self._context.now())
        return existing(thread, f"thread {thread_id}", "`subconscious threads` lists them.")

    def dismiss(self, thread_id: int) -> Thread:
        """End a thread permanently."""
        Corrector(self._context).judge(thread_id, "dismissed")
        return self.thread(thread_id)

    def feedback(self, thread_id: int, verdict: Feedback) -> Thread:
        """Record feedback on a thread and its insights. "not_useful" ends it permanently, and dismisses its item."""
        Corrector(self._context).judge(thread_id, verdict)
        return self.thread(thread_id)

    def insight_feedback(self, insight_id: int, verdict: Feedback) -> Insight:
        """Record feedback on any candidate, even a dropped one.

        It applies to the candidate's thread if there is one.
        """
        if thread_id := self.insight(insight_id).thread_id:
            self.feedback(thread_id, verdict)
        else:
            self._insights.set_feedback(insight_id, verdict)
        return self.insight(insight_id)
