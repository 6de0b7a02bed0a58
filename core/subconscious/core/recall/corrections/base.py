"""Loads the chosen items and words the result, for each group of actions in `service.Corrector`."""

from collections.abc import Mapping, Sequence
from datetime import date, datetime

from subconscious.core.base.errors import UserError, existing
from subconscious.core.domain.concept import Concept
from subconscious.core.domain.message import Message
from subconscious.core.domain.search import Filter
from subconscious.core.recall.items import Items
from subconscious.core.runtime.context import Context
from subconscious.core.store.memory.edits import EditStore
from subconscious.core.store.memory.open_items import ConceptList, snoozed_ids
from subconscious.core.text.quoting import day_name
from subconscious.core.text.words import counted

# Items under the name of their list.
Lists = Mapping[str, Sequence[Concept]]


class Correcting:
    def __init__(self, context: Context) -> None:
        self._context = context
        self._store = context.store
        self._lookup = Items(context)
        self._edits = EditStore(context.store.db)

    def _items(self, ids: Sequence[int]) -> list[Concept]:
        if not ids:
            raise UserError("No item was chosen.")
        return [self._lookup.concept(each) for each in dict.fromkeys(ids)]

    def _message(self, message_id: int) -> Message:
        message = self._store.messages.get(message_id)
        return existing(message, f"message {message_id}", "`subconscious messages` lists them.")

    def _when(self, when: date) -> str:
        if not isinstance(when, datetime):
            return day_name(when)
        local = when.astimezone(self._context.settings.zone)
        return f"{day_name(local)} at {local:%H:%M}"

    def snoozed(self) -> ConceptList:
        """Return the items that are snoozed now."""
        db, now = self._store.db, self._context.now()
        return ConceptList(lambda: snoozed_ids(db, Filter(), now), self._store.concepts.by_ids)

    def _open_lists(self) -> Lists:
        items, now = self._lookup.open_items(), self._context.now()
        unsure = set(items.unsure.ids())
        return {
            "I owe": items.owed.without(unsure),
            "I am waiting for": items.waiting.without(unsure),
            "Deadlines": items.deadlines,
            "Snoozed": [each for each in self.snoozed() if not each.has_lapsed(now)],
            "Maybe": items.unsure,
            "Older": items.older,
        }


def ids_of(items: Sequence[Concept]) -> list[int]:
    return [each.id for each in items]


def sentence(template: str, items: Sequence[Concept]) -> str:
    """Name the number of items only where there are several."""
    return template.format(f"{counted(len(items), 'item')} " if len(items) > 1 else "").rstrip(" .") + "."
