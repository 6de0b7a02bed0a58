"""Makes each of the user's actions one transaction that can be undone. The parts of `Corrector` call it."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import Any

from subconscious.core.base.errors import UserError
from subconscious.core.domain.concept import Concept, Status
from subconscious.core.domain.insight import Feedback, Thread, notice_key
from subconscious.core.domain.reports.change import Action, ActionKind, Change
from subconscious.core.domain.search import Filter
from subconscious.core.domain.thread_lifecycle import Ending, end
from subconscious.core.recall.learning.service import Learning
from subconscious.core.recall.preconscious import write_buffer_file
from subconscious.core.runtime.context import Context
from subconscious.core.store.learning import LearningStore
from subconscious.core.store.memory.actions import ActionStore
from subconscious.core.store.memory.corrections import Corrections
from subconscious.core.store.memory.edits import Edits, EditStore
from subconscious.core.store.memory.mutes import MuteStore
from subconscious.core.store.memory.replies import ReplyStore
from subconscious.core.store.rumination.insights import InsightStore
from subconscious.core.store.rumination.threads import ThreadStore


class Step:
    """One action in progress. Each change is made through it, so that the state before is saved first."""

    def __init__(self, context: Context, action_id: int, kind: ActionKind) -> None:
        self._context = context
        self._db = context.store.db
        self._actions, self._edits = ActionStore(self._db), EditStore(self._db)
        self._id = action_id
        self._kind = kind

    @contextmanager
    def changing(self, concept_id: int) -> Iterator[None]:
        self._actions.add_item(self._id, concept_id, self._edits.standing(concept_id))
        with Corrections(self._db).recording(concept_id):
            yield

    def made(self, concept_id: int) -> None:
        self._actions.add_item(self._id, concept_id, None)

    def edit(self, concept_id: int, edits: Edits) -> None:
        with self.changing(concept_id):
            self._edits.change(concept_id, edits)

    def set_status(self, concept_id: int, status: Status) -> None:
        """It ends any snooze. Reopening overrules the replies so far, but not later ones."""
        with self.changing(concept_id):
            concepts = self._context.store.concepts
            concepts.update(concept_id, status=status, corrected=status != "open", snoozed_until=None)
            self._edits.change(concept_id, {}, without="reply_after")

    def judge(self, thread: Thread, feedback: Feedback | None, ending: Ending | None) -> None:
        threads = ThreadStore(self._db)
        self._actions.add_thread(self._id, thread.id)
        if feedback:
            threads.update(thread.id, feedback=feedback)
            InsightStore(self._db).set_thread_feedback(thread.id, feedback)
        if ending:
            threads.set_state(thread.id, end(thread.state, ending))
            self._context.notices.clear(notice_key(thread.id))

    def result(self, said: str, ids: Iterable[int] = (), warning: str | None = None) -> Change:
        """End the action. It is learned from first, so that its items come back as the lists will show them."""
        LearningStore(self._db).record(self._id)
        Learning(self._context).follow_action()
        return Change(self._id, self._kind, said, _loaded(self._context, ids), warning)


@contextmanager
def acting(
    context: Context, kind: ActionKind, who: str | None = None, before: dict[str, Any] | None = None
) -> Iterator[Step]:
    """If the block raises, nothing is changed or recorded."""
    with context.store.db.transaction():
        yield Step(context, ActionStore(context.store.db).add(kind, context.now(), who, before), kind)
    write_buffer_file(context)


def undo(context: Context, action_id: int | None) -> Change:
    db = context.store.db
    actions = ActionStore(db)
    with db.transaction():
        action = actions.get(action_id)
        if action is None:
            raise UserError("There is nothing to undo." if action_id is None else "That can no longer be undone.")
        if actions.is_built_on(action):
            raise UserError("A later change rests on that one.", "Undo the later change first.")
        actions.mark_undone(action.id)
        if action.kind == "mute":
            MuteStore(db).remove(actions.mute_before(action.id)["pattern"])
        elif action.kind == "unmute":
            MuteStore(db).add(**actions.mute_before(action.id))
        _put_back_items(context, action)
        Learning(context).follow_action()
    write_buffer_file(context)
    said = f"Undid {action.kind.replace('_', ' ')}{f' {action.who}' if action.who else ''}."
    return Change(action.id, action.kind, said, _loaded(context, action.concept_ids))


def _put_back_items(context: Context, action: Action) -> None:
    store = context.store
    corrections, items = Corrections(store.db), store.concepts.by_ids(action.concept_ids)
    for concept_id, before in ActionStore(store.db).items_before(action.id).items():
        item = items[concept_id]
        if before:
            with corrections.recording(concept_id):
                EditStore(store.db).put_back(concept_id, before)
        else:
            corrections.retract(concept_id)
        message = store.messages.get(item.message_id)
        if message and item.is_own and not before:
            store.messages.withdraw(message.source_id, message.source_type, message.remote_id)
        elif action.kind in ("merge", "track", "edit"):
            # The replies that followed it meanwhile may now mean something else.
            ReplyStore(store.db).follow(item.message_id)


def _loaded(context: Context, ids: Iterable[int]) -> tuple[Concept, ...]:
    ids = list(ids)
    found = context.store.concepts.by_ids(ids, Filter())
    return tuple(found[each] for each in ids if each in found)
