"""Stores all that was found in a message in one transaction, for `Backlog`. One that changed meanwhile is left."""

from collections.abc import Sequence
from contextlib import AbstractContextManager, nullcontext

from subconscious.core.domain.event import SpokenEvent
from subconscious.core.domain.message import Message
from subconscious.core.index.people import appearances
from subconscious.core.index.replies.linker import Linker
from subconscious.core.index.replies.plan import Plan
from subconscious.core.index.senders import Senders
from subconscious.core.index.steps.interpret import Findings
from subconscious.core.index.upgrade import Upgrade
from subconscious.core.runtime.context import Context
from subconscious.core.store.rumination.facts import FactStore


class Recorder:
    """Serves one index run."""

    def __init__(self, context: Context, linker: Linker) -> None:
        self._context = context
        self._store = context.store
        self._linker = linker
        self._upgrade = Upgrade(context)
        # Whether this run has reread a message because the reader was upgraded.
        self._upgrading = False

    def record(self, found: Findings) -> bool:
        """Return whether it was stored."""
        message, store = found.message, self._store
        with store.db.unsynced_transaction():
            if not store.messages.is_unchanged(message):
                return False
            if self._upgrade.needs_rereading(message):
                self._upgrading = True
                self._upgrade.mute(message)
            if found.is_echo:
                store.messages.mark_own_output(message)
            if found.plan:
                self._record_people(found)
                with self._muted_if_upgrading(message, found.plan):
                    self._linker.save(message, found.plan)
            store.events.set_spoken(message, found.events)
            FactStore(store.db).replace(message, found.facts)
            store.messages.mark_read(message, found.audience, found.marks)
        return True

    def relink(self, message: Message, plan: Plan, events: Sequence[SpokenEvent]) -> None:
        with self._store.db.unsynced_transaction():
            if self._store.messages.is_unchanged(message):
                with self._muted_if_upgrading(message, plan):
                    self._linker.link(message, plan)
                self._store.events.set_spoken(message, events)

    def _record_people(self, found: Findings) -> None:
        context, message, people = self._context, found.message, []
        if found.naming is not None:
            people = appearances(message, found.naming, found.audience, context.identity, Senders(context))
        self._store.people.record(message.id, people, message.conversation)

    def _muted_if_upgrading(self, message: Message, plan: Plan) -> AbstractContextManager[None]:
        if self._upgrading and message.seq and message.seq <= self._upgrade.last_seq:
            return self._upgrade.mute_changes(self._linker.affected(message, plan))
        return nullcontext()
