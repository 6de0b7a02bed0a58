"""Edits and merges items. It is part of `service.Corrector`."""

from collections.abc import Sequence
from dataclasses import replace
from datetime import date
from typing import Any

from subconscious.core.base.clock import iso
from subconscious.core.base.errors import UserError
from subconscious.core.domain.concept import Concept
from subconscious.core.domain.reports.change import (
    Change,
)
from subconscious.core.domain.who import ME, Who
from subconscious.core.recall.corrections import typed
from subconscious.core.recall.corrections.base import Correcting, ids_of, sentence
from subconscious.core.recall.corrections.steps import Step, acting
from subconscious.core.store.agents import AgentStore
from subconscious.core.store.memory.corrections import Corrections
from subconscious.core.store.memory.replies import ReplyStore
from subconscious.core.text.words import counted


class Editing(Correcting):
    def edit(
        self, ids: Sequence[int], *, body: str | None = None, due: str | date | None = None, owner: str | None = None
    ) -> Change:
        """None leaves a field alone. An empty `due` or `owner` clears it."""
        if (body, due, owner) == (None, None, None):
            raise UserError("There is nothing to change.", "Give a title, a date or an owner.")
        with acting(self._context, "edit") as step:
            items = self._jobs(ids)
            for item in items:
                self._edit(step, item, body, due, owner)
            return step.result(sentence("Edited {}", items), ids_of(items))

    def read_day(self, words: str) -> date | None:
        """Return the date or time that `edit` would read from these words, if any."""
        return typed.read_day(self._context, words)

    def merge(self, ids: Sequence[int], into_id: int) -> Change:
        """The items become receipts of the one that is kept, and replies to them count for it."""
        with acting(self._context, "merge") as step:
            [kept], items = self._jobs([into_id]), [each for each in self._jobs(ids) if each.id != into_id]
            if not items:
                raise UserError("An item can't be merged into itself.", "Choose two items.")
            if kept.status != "open" and any(each.status == "open" for each in items):
                raise UserError(
                    f"Concept {kept.id} is closed, so an open item would be lost in it.", "Reopen it first."
                )
            # An item between others would otherwise take the user's item out of their lists.
            joins = kept.kind == "action_item" and not _is_users(kept) and any(map(_is_users, items))
            step.edit(kept.id, {"counterpart": ME} if joins else {})
            merged = {"merged": Corrections(self._store.db).key_of(kept.id)}
            for item in items:
                for part in self._edits.parts(item.id):
                    step.edit(part, merged)
                step.edit(item.id, merged | {"merged_at": self._context.now().timestamp()})
            return step.result(f"Merged {counted(len(items) + 1, 'item')}.", [kept.id])

    def _jobs(self, ids: Sequence[int]) -> list[Concept]:
        items = self._items(ids)
        if person := next((each for each in items if each.kind == "person"), None):
            raise UserError(f"Concept {person.id} is a person, not an item.")
        return items

    def _edit(self, step: Step, item: Concept, body: str | None, due: str | date | None, owner: str | None) -> None:
        edits: dict[str, Any] = {}
        if body is not None:
            edits["body"] = typed.checked_line(body, "title")
        if due is not None:
            edits["due"] = iso(typed.read_due(self._context, due))
        if owner is not None:
            # An edit is shared with its item, so it takes no name from a reply in another source.
            source = self._message(item.message_id).source_id
            own = AgentStore(self._store.db).without_others([item.id], [source]).get(item.id, {})
            edits |= _parties(replace(item, **own), typed.read_owner(self._context, owner))
            ReplyStore(self._store.db).follow(item.message_id)
        step.edit(item.id, edits)


def _parties(item: Concept, owner: Who | None) -> dict[str, Any]:
    """Return the edits for a new owner. What the user hands on, they wait for, so it stays in their lists."""
    counterpart = item.counterpart
    if owner != ME:
        counterpart = ME
    elif counterpart == ME:
        counterpart = None if item.owner == ME else item.owner
    return {"kind": "action_item" if owner else item.kind, "owner": owner, "counterpart": counterpart}


def _is_users(item: Concept) -> bool:
    return ME in (item.owner, item.counterpart)
