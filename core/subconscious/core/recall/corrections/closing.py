"""Closes and reopens items and insights, singly or all that are stale. It is part of `service.Corrector`."""

from collections.abc import Sequence
from typing import Literal

from subconscious.core.base.errors import UserError, existing
from subconscious.core.domain.concept import Concept, Status
from subconscious.core.domain.insight import Feedback
from subconscious.core.domain.reports.change import (
    ActionKind,
    Change,
)
from subconscious.core.domain.search import Filter
from subconscious.core.recall.corrections.base import Correcting, ids_of, sentence
from subconscious.core.recall.corrections.steps import Step, acting
from subconscious.core.store.memory.open_items import ConceptList
from subconscious.core.store.rumination.threads import ThreadStore
from subconscious.core.text.words import counted

# Clearing is offered once this many items have gone stale since the user last declined.
STALE_OFFER = 10

_STATUSES: dict[Status, tuple[ActionKind, str]] = {
    "done": ("done", "Marked {}as done."),
    "dismissed": ("dismiss", "Dismissed {}"),
    "open": ("reopen", "Reopened {}"),
}


class Closing(Correcting):
    def set_status(self, ids: Sequence[int], status: Status) -> Change:
        """Mark items done or dismissed. "open" undoes either of those, or a snooze."""
        if status not in _STATUSES:
            raise UserError(f"An item can't be marked {status!r}.", "Choose done, dismissed or open.")
        kind, said = _STATUSES[status]
        with acting(self._context, kind) as step:
            items = self._items(ids)
            self._close(step, items, status)
            return step.result(sentence(said, items), ids_of(items))

    def judge(self, thread_id: int, verdict: Feedback | Literal["dismissed"]) -> Change:
        """Give a verdict on an insight. "not_useful" ends it for good, and dismisses the item that it is about."""
        with acting(self._context, "dismiss_insight" if verdict == "dismissed" else verdict) as step:
            thread = ThreadStore(self._store.db).get(thread_id, self._context.now())
            thread = existing(thread, f"thread {thread_id}", "`subconscious threads` lists them.")
            if verdict == "good_catch":
                step.judge(thread, verdict, None)
                return step.result("Marked as a good catch.")
            step.judge(thread, None if verdict == "dismissed" else verdict, verdict)
            items = self._lookup.items_of(thread) if verdict == "not_useful" else []
            self._close(step, items, "dismissed")
            return step.result(
                f"It won't come up again{', and its item is dismissed' if items else ''}.", ids_of(items)
            )

    def stale(self) -> ConceptList:
        """Return the open items that nothing has touched for two weeks. The user's own and edited ones never are."""
        return self._lookup.open_items().stale

    def stale_offer(self) -> ConceptList:
        """Return the stale items if there are enough of them to offer clearing, and otherwise none."""
        stale, declined = self.stale(), self._store.state.get("stale_declined", 0)
        return stale if len(stale.above(declined)[:STALE_OFFER]) == STALE_OFFER else stale[:0]

    def keep_stale(self) -> None:
        """Decline the offer. Only items that are found from now on can bring it back."""
        self._store.state.set("stale_declined", max(self._store.concepts.ids(Filter(hidden=True)), default=0))

    def clear_stale(self) -> Change:
        with acting(self._context, "clear_stale") as step:
            ids = self.stale().ids()
            if not ids:
                raise UserError("No open item is stale.")
            for concept_id in ids:
                step.set_status(concept_id, "dismissed")
            return step.result(f"Dismissed {counted(len(ids), 'stale item')}. They stay searchable.", ids)

    def _close(self, step: Step, items: Sequence[Concept], status: Status) -> None:
        threads = ThreadStore(self._store.db).alive() if status == "dismissed" else []
        for item in items:
            step.set_status(item.id, status)
            for thread in threads:
                if thread.is_about(item):
                    step.judge(thread, None, "dismissed")
