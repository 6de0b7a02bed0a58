"""Provides `App.corrections`: all that the user can do to items and insights. Each call is one step of undo."""

from subconscious.core.domain.reports.change import (
    Action,
    Change,
)
from subconscious.core.recall.corrections.closing import Closing
from subconscious.core.recall.corrections.export import Exporting
from subconscious.core.recall.corrections.muting import Muting
from subconscious.core.recall.corrections.own_items import Adding
from subconscious.core.recall.corrections.snoozing import Snoozing
from subconscious.core.recall.corrections.steps import undo
from subconscious.core.store.memory.actions import ActionStore


class Corrector(Closing, Snoozing, Adding, Muting, Exporting):
    def last(self) -> Action | None:
        return ActionStore(self._store.db).get(None)

    def undo(self, change_id: int | None = None) -> Change:
        """Undo a change, by default the latest that still stands."""
        return undo(self._context, change_id)
