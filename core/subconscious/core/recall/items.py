"""Loads one item, the open items and an insight's items. `Memory` offers these, and the corrections use them."""

from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING

from subconscious.core.base.errors import UserError
from subconscious.core.domain.concept import Concept
from subconscious.core.domain.search import Filter
from subconscious.core.runtime.context import Context
from subconscious.core.store.memory.edits import EditStore
from subconscious.core.store.memory.open_items import OpenItems, open_items

if TYPE_CHECKING:  # `loops` and `search` have no use for it
    from subconscious.core.domain.insight import Thread

EVERYTHING = Filter()


class Items:
    def __init__(self, context: Context) -> None:
        self._context = context
        self._store = context.store

    def concept(self, concept_id: int, where: Filter = EVERYTHING) -> Concept:
        if concept := self._store.concepts.get(concept_id, where):
            return concept
        if where == EVERYTHING and self._store.concepts.get(concept_id):
            if kept := EditStore(self._store.db).merged_into(concept_id):
                raise UserError(f"Concept {concept_id} was merged into {kept}.")
            raise UserError(f"Concept {concept_id} is muted.", "`subconscious mute list` shows what is muted.")
        raise UserError(f"There is no concept {concept_id}.", "`subconscious concepts` lists them.")

    def open_items(self, where: Filter = EVERYTHING) -> OpenItems:
        where = replace(where, until=self._context.horizon())
        load = partial(self._store.concepts.by_ids, where=Filter(sources=where.sources))
        return open_items(self._store.db, where, self._context.now(), load)

    def items_of(self, thread: "Thread") -> list[Concept]:
        """Return the open items that an insight is about."""
        concepts, messages = self._store.concepts, {each.message_id for each in thread.evidence}
        found = {each.id: each for number in messages for each in concepts.find(Filter(message=number))}
        found |= concepts.by_ids([thread.concept_id or 0], EVERYTHING)
        return [each for each in found.values() if each.status == "open" and thread.is_about(each)]
