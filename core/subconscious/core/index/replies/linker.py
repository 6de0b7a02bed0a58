"""Stores a message's items and receipts for `Backlog`.

A message is linked only to earlier ones. When one arrives out of order, the related later messages are linked again,
oldest first, so the result doesn't depend on the order of reading.
"""

from collections.abc import Collection

from subconscious.core.domain.concept import Concept, Draft
from subconscious.core.domain.message import Message
from subconscious.core.domain.search import Filter
from subconscious.core.index.replies.candidates import TURNS
from subconscious.core.index.replies.checkboxes import carried_over, is_logged_checkbox, tick
from subconscious.core.index.replies.match_keys import checkbox_key
from subconscious.core.index.replies.plan import NewItem, Plan
from subconscious.core.index.upgrade import Upgrade
from subconscious.core.runtime.context import Context
from subconscious.core.store.memory.corrections import Corrections
from subconscious.core.store.memory.replies import Reading, ReplyStore


class Linker:
    """Call `save` and `link` inside a transaction."""

    def __init__(self, context: Context) -> None:
        self._store = context.store
        self._replies = ReplyStore(context.store.db)
        self._corrections = Corrections(context.store.db)
        self._upgrade = Upgrade(context)
        self.found = 0

    def save(self, message: Message, plan: Plan) -> None:
        """Store and link a message. If it was read before, its concepts keep their ids and the user's corrections."""
        if plan.match_keys:
            self._replies.save(message, plan.reading, plan.match_keys.all)
            # Even a message with no items may come between a question and its answer.
            self._replies.mark_followers(message, plan.match_keys.thread | plan.match_keys.starts, TURNS)
        elif is_logged_checkbox(message) and plan.items:
            self._replies.save(message, Reading((), plan.reading.drafts), [checkbox_key(message)])
        self.link(message, plan)

    def link(self, message: Message, plan: Plan) -> None:
        if is_logged_checkbox(message) and plan.items:
            self._link_checkbox(message, plan.items[0].draft)
            return
        if not plan.match_keys:
            self._replies.forget(message)
        changed = self._replies.set_effects(message, plan.effects)
        known = self.concepts_of(message)
        for item in plan.items:
            concept = known.pop(item.draft.quote, None)
            if concept and concept.is_tracked and plan.match_keys:
                # It stays as the user made it, whatever the reader now makes of its sentence.
                continue
            changed |= self._store_item(message, item, concept)
            if concept and not (plan.match_keys or concept.corrected):
                # No receipts decide this item's status: a checkbox is closed only by its own tick.
                self._store.concepts.update(concept.id, status=item.draft.status)
        for gone in known.values():
            changed |= self._remove_concept(message, gone, plan.successors.get(gone.quote))
        if plan.match_keys:
            if changed:
                self._replies.mark_followers(message, plan.match_keys.all)
            self._replies.mark_linked(message, bearing=bool(plan.effects or self.concepts_of(message)))
            if not all(self._store.concepts.get(effect.concept_id) for effect in plan.effects):
                # An item was erased while the reader ran, so the sentence that repeated it may now be a new item.
                self._replies.mark_stale(message)

    def affected(self, message: Message, plan: Plan) -> set[int]:
        """Return the ids of the messages whose items the plan may change."""
        return {message.id} | self._replies.origins(message, [effect.concept_id for effect in plan.effects])

    def next_stale(self, skip: Collection[int]) -> tuple[Message, Reading] | None:
        stale = self._replies.next_stale(skip)
        message = stale and self._store.messages.get(stale[0])
        return (message, stale[1]) if message and stale else None

    def concepts_of(self, message: Message) -> dict[str, Concept]:
        found = self._store.concepts.find(Filter(message=message.id, hidden=True))
        return {concept.quote: concept for concept in found if concept.kind != "person" and not concept.is_invitation}

    def is_user_edited(self, concept: Concept) -> bool:
        return self._replies.was_corrected_by_user(concept.id)

    def _store_item(self, message: Message, item: NewItem, concept: Concept | None) -> bool:
        """Add or update an item, and return whether later messages need to be linked again."""
        concept_id = concept.id if concept else self._store.concepts.add(message, item.draft, item.title)
        self.found += concept is None
        changed = concept is None or self._replies.restate(concept_id, item.draft)
        return self._replies.set_title(concept_id, item.title, item.borrowed, restated=changed) or changed

    def _remove_concept(self, message: Message, concept: Concept, successor: int | None) -> bool:
        """Delete a concept that the reader no longer finds, and return whether it was deleted.

        A concept that the user acted on is kept as long as its quote is still in the message.
        """
        if successor and not concept.is_tracked and self._was_indexed_later(successor, message):
            self._corrections.transfer(concept.id, successor)
        elif self.is_user_edited(concept) and concept.quote in message.text:
            return False
        self._store.concepts.delete(concept.id)
        return True

    def _was_indexed_later(self, original: int, message: Message) -> bool:
        """Whether the original item was indexed after this message.

        Only then does it replace an item that the user acted on. Rereading existing messages must not do so.
        """
        if message.seq is None:
            return False
        return self._replies.seq_of(original) > max(message.seq, self._upgrade.last_seq)

    def _link_checkbox(self, message: Message, draft: Draft) -> None:
        replies, match_keys, known = self._replies, [checkbox_key(message)], self.concepts_of(message)
        copy = carried_over(message, draft, replies.tracked_items(message, replies.bearing(message, match_keys)))
        if copy:
            changed = replies.set_effects(message, [copy])
        else:
            concept = known.pop(draft.quote, None)
            concept_id = concept.id if concept else self._store.concepts.add(message, draft)
            self.found += concept is None
            changed = replies.restate(concept_id, draft) or concept is None
            # The checkbox's own tick is stored as a receipt too, because the item's status is computed from receipts.
            changed |= replies.set_effects(message, [tick(concept_id, draft)] if draft.status == "done" else [])
            replies.settle(concept_id)
        for gone in known.values():
            if copy:
                self._corrections.transfer(gone.id, copy.concept_id)
            self._store.concepts.delete(gone.id)
        if changed or known:
            replies.mark_followers(message, match_keys)
        replies.mark_linked(message, bearing=True)
