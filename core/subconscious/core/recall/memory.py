"""Reads and corrects indexed items for the app, tasks and agents. It works while the engine is stopped."""

from collections.abc import Sequence

from subconscious.core.domain.concept import Concept, Person, Status
from subconscious.core.domain.message import Message
from subconscious.core.domain.search import Filter, Hit
from subconscious.core.recall.items import EVERYTHING, Items
from subconscious.core.store.learning import LearningStore
from subconscious.core.store.memory.open_items import OpenItems
from subconscious.core.store.memory.strangers import is_from_stranger, is_outsider


class Memory(Items):
    def search(self, query: str, where: Filter = EVERYTHING, limit: int = 50, *, as_typed: bool = False) -> list[Hit]:
        """Best first. With `as_typed` the last word may be unfinished, and no model is asked."""
        from subconscious.core.recall.search.results import search

        return search(self._context, query, where, limit, as_typed)

    def open_items(self, where: Filter = EVERYTHING) -> OpenItems:
        if LearningStore(self._store.db).learned_up_to() is None:
            from subconscious.core.recall.learning.service import Learning

            Learning(self._context).refresh()
        return super().open_items(where)

    def concepts(self, where: Filter = EVERYTHING, limit: int = 50, offset: int = 0) -> list[Concept]:
        return self._store.concepts.find(where, limit, offset)

    def count_concepts(self, where: Filter = EVERYTHING) -> int:
        return self._store.concepts.count(where)

    def messages(self, where: Filter = EVERYTHING, limit: int = 50, offset: int = 0) -> list[Message]:
        return self._store.messages.find(where, limit, offset)

    def message(self, message_id: int) -> Message | None:
        return self._store.messages.get(message_id)

    def people(self, name: str, where: Filter = EVERYTHING) -> Sequence[Person]:
        """Find people by name. Use `Filter(person=…)` to get their messages and concepts."""
        return self._store.people.called(name, where)

    def person_of(self, concept_id: int) -> Person | None:
        person = self._store.people.of_concept(concept_id)
        return None if person is None else self._store.people.get(person, EVERYTHING)

    def is_from_stranger(self, concept: Concept) -> bool:
        message = self.message(concept.message_id)
        return message is not None and is_from_stranger(self._store.db, message)

    def is_from_outsider(self, concept: Concept) -> bool:
        """Whether it is from a stranger who is not even a colleague. Anyone can send a bill through a known firm."""
        message = self.message(concept.message_id)
        if message is None or message.automated:
            return self.is_from_stranger(concept)
        return is_outsider(self._store.db, message, self._context.identity)

    def set_status(self, concept_id: int, status: Status) -> Concept:
        """Mark an item done or dismissed. "open" undoes either of those, or a snooze."""
        from subconscious.core.recall.corrections.service import Corrector

        return Corrector(self._context).set_status([concept_id], status).items[0]

    def snooze(self, concept_id: int, until: str | None = None) -> Concept:
        """Snooze until tomorrow morning, an ISO time, or words such as "next Monday". The status doesn't change."""
        from subconscious.core.recall.corrections.service import Corrector

        return Corrector(self._context).snooze([concept_id], until).items[0]
