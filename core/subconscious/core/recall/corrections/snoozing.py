"""Snoozes items, and warns when that passes a due date. It is part of `service.Corrector`."""

from collections.abc import Sequence
from datetime import UTC, date, datetime, timedelta

from subconscious.core.base.errors import UserError
from subconscious.core.domain.concept import Concept
from subconscious.core.domain.reports.change import (
    Change,
)
from subconscious.core.domain.search import Filter
from subconscious.core.recall.corrections import typed
from subconscious.core.recall.corrections.base import Correcting, ids_of, sentence
from subconscious.core.recall.corrections.steps import acting
from subconscious.core.text.quoting import day_name
from subconscious.core.text.words import counted

# An item that waits for a reply comes back after this long anyway, so that silence doesn't lose it.
REPLY_PATIENCE = timedelta(days=14)


class Snoozing(Correcting):
    def snooze(self, ids: Sequence[int], until: str | date | None = None) -> Change:
        """Snooze until tomorrow morning, a date or time, or words such as "next Monday". The status doesn't change."""
        with acting(self._context, "snooze") as step:
            items, wake = self._items(ids), typed.wake_time(self._context, until)
            for item in items:
                with step.changing(item.id):
                    self._store.concepts.update(item.id, snoozed_until=wake)
                    self._edits.change(item.id, {}, without="reply_after")
            said = sentence(f"Snoozed {{}}until {self._when(wake)}.", items)
            return step.result(said, ids_of(items), self._passed_dates(items, wake, "ends"))

    def snooze_until_reply(self, ids: Sequence[int]) -> Change:
        wake = typed.wake_time(self._context, self._context.now().date() + REPLY_PATIENCE)
        with acting(self._context, "snooze") as step:
            items = self._items(ids)
            for item in items:
                if item.is_own:
                    raise UserError(
                        f"“{item.body}” is in no conversation, so no reply can come.", "Snooze it to a day."
                    )
                with step.changing(item.id):
                    self._store.concepts.update(item.id, snoozed_until=wake)
                    self._edits.change(item.id, {"reply_after": self._last_heard(item).timestamp()})
            said = sentence(f"Snoozed {{}}until they reply, or {day_name(wake)} at the latest.", items)
            return step.result(said, ids_of(items), self._passed_dates(items, wake, "may end"))

    def wake_time(self, until: str) -> datetime:
        """Return when a snooze with these words would end."""
        return typed.wake_time(self._context, until)

    def snooze_warning(self, ids: Sequence[int], until: str | date | None) -> str | None:
        """Return the warning that this snooze would give."""
        return self._passed_dates(self._items(ids), typed.wake_time(self._context, until), "ends")

    def _last_heard(self, item: Concept) -> datetime:
        """A reply that was written before the snooze but is collected after it is one that the user has not seen."""
        thread = Filter(conversation=self._message(item.message_id).conversation, until=self._context.now())
        return max(item.touched, *(each.timestamp for each in self._store.messages.find(thread, 1)), item.timestamp)

    def _due_moment(self, item: Concept) -> datetime:
        return item.due_moment(self._context.settings.zone) or datetime.max.replace(tzinfo=UTC)

    def _passed_dates(self, items: Sequence[Concept], wake: datetime, ends: str) -> str | None:
        """An item that is overdue already has no date left to miss."""
        late = [each for each in items if each.due and self._context.now() <= self._due_moment(each) < wake]
        if not (first := min(late, key=self._due_moment, default=None)) or not first.due:
            return None
        which = "it is" if len(items) == 1 else f"“{first.body}” is"
        more = f", and after the dates of {counted(len(late) - 1, 'other item')}" if len(late) > 1 else ""
        return f"The snooze {ends} after {which} due, on {self._when(first.due)}{more}."
