"""Turns a message's reading into concepts and receipts.

A message is linked only to what came before it. When one arrives out of order, the later ones that it is tied
to are linked again, oldest first, so the result is the same in any order of reading.
"""

from collections.abc import Collection, Sequence
from datetime import timedelta

from subconscious.core.context import Context
from subconscious.core.index.loops import cues
from subconscious.core.index.loops.checkboxes import carried_over, is_logged_checkbox, tick
from subconscious.core.index.loops.decisions import overturned
from subconscious.core.index.loops.repeats import same_item, without_twins
from subconscious.core.index.loops.replies import effects_of
from subconscious.core.index.loops.reply import CLOSING, Reply
from subconscious.core.index.loops.scene import ANSWER_TURNS, TURNS, Scene
from subconscious.core.index.loops.ties import Names, Ties, checkbox_tie, ties_of
from subconscious.core.index.wording import any_of, plain
from subconscious.core.records import Concept, Draft, Filter, Message
from subconscious.core.store.loops import Effect, LoopStore, Reading
from subconscious.core.words import one_line

# A reply says what it has to say about a task in its opening sentences.
MAX_SAID = 10
# A chat fragment refers to what was said at most this long before.
FRAGMENT_SPAN = timedelta(hours=12)
MAX_CONTEXT_CHARACTERS = 160

_IT = any_of(r"it|them|that|this|those")


class Linker:
    """Call its methods in a transaction."""

    def __init__(self, context: Context) -> None:
        self._context = context
        self._store = context.store
        self._loops = LoopStore(context.store.db)
        self.found = 0

    def keep(self, message: Message, said: Sequence[str], drafts: Sequence[Draft]) -> None:
        """When a message is read again, its concepts keep their ids, bodies and the user's corrections."""
        if is_logged_checkbox(message) and drafts:
            self._loops.save(message, Reading((), drafts), [checkbox_tie(message)])
            self._link_checkbox(message, drafts[0])
            return
        if message.metadata.get("checkbox") is not None or message.agent_written:
            self._keep_apart(message, drafts)
            return
        reading = Reading(said[:MAX_SAID], without_twins(drafts))
        ties = ties_of(message, drafts, self._context.identity)
        self._loops.save(message, reading, ties.all)
        # Even a message that holds nothing may stand between a question and its answer.
        self._loops.mark_followers(message, ties.thread | ties.starts, TURNS)
        self._link(message, reading, ties)

    def next_stale(self, skip: Collection[int]) -> tuple[Message, Reading] | None:
        stale = self._loops.next_stale(skip)
        message = stale and self._store.messages.get(stale[0])
        return (message, stale[1]) if message and stale else None

    def link_again(self, message: Message, reading: Reading) -> None:
        if is_logged_checkbox(message):
            self._link_checkbox(message, reading.drafts[0])
        else:
            self._link(message, reading, ties_of(message, reading.drafts, self._context.identity))

    def _link_checkbox(self, message: Message, draft: Draft) -> None:
        loops, ties, known = self._loops, [checkbox_tie(message)], self._concepts_of(message)
        copy = carried_over(message, draft, loops.loops(message, loops.bearing(message, ties)))
        if copy:
            changed = loops.set_effects(message, [copy])
        else:
            concept = known.pop(draft.quote, None)
            concept_id = concept.id if concept else self._store.concepts.add(message, draft)
            self.found += concept is None
            changed = loops.restate(concept_id, draft) or concept is None
            # Its own tick is a receipt too, since the status of an item with receipts follows from them.
            changed |= loops.set_effects(message, [tick(concept_id, draft)] if draft.status == "done" else [])
            loops.settle(concept_id)
        for gone in known.values():
            if copy:
                loops.hand_over(gone.id, copy.concept_id)
            self._store.concepts.delete(gone.id)
        if changed or known:
            loops.mark_followers(message, ties)
        loops.mark_linked(message, bearing=True)

    def _link(self, message: Message, reading: Reading, ties: Ties) -> None:
        loops = self._loops
        turns = loops.turns(message, ties.thread, TURNS)
        thread = loops.bearing(message, ties.thread)
        earlier = loops.loops(message, thread | loops.bearing(message, ties.people))
        order = self._context.settings.due_order
        scene = Scene(message, Names(message, self._store.people), turns, thread, earlier, order)
        effects, fresh, heirs = self._judge(scene, reading)
        changed = loops.set_effects(message, effects)
        known = self._concepts_of(message)
        for draft in fresh:
            if concept := known.pop(draft.quote, None):
                concept_id = concept.id
                changed |= loops.restate(concept_id, draft)
            else:
                concept_id, changed = self._store.concepts.add(message, draft), True
                self.found += 1
            if scene.in_chat and draft.kind == "action_item":
                changed |= self._explain(concept_id, draft, scene, is_new=concept is None)
        for gone in known.values():
            if gone.quote in heirs:
                loops.hand_over(gone.id, heirs[gone.quote])
            self._store.concepts.delete(gone.id)
        if changed or known:
            loops.mark_followers(message, ties.all)
        loops.mark_linked(message, bearing=bool(effects or fresh))

    def _judge(self, scene: Scene, reading: Reading) -> tuple[list[Effect], list[Draft], dict[str, int]]:
        """The receipts, the drafts that are new items, and for each other draft's quote the item that it is."""
        if not scene.candidates:
            return [], list(reading.drafts), {}
        effects = effects_of(Reply(scene, reading.said))
        closed = {each.loop.id for each in scene.tasks if each.loop.status in CLOSING}
        reopened = {each.concept_id for each in effects.values() if each.status == "open"} & closed
        decided = {draft.quote for draft in reading.drafts if draft.kind == "decision"}
        for sentence in dict.fromkeys([*reading.said, *sorted(decided)]):
            effects |= {each.concept_id: each for each in overturned(sentence, sentence in decided, scene)}
        # What calls a task off, delivers it or moves it may read like a request or promise, and is none.
        spent = {each.quote: each for each in effects.values() if each.role != "superseded"}
        fresh, heirs = [], {}
        for draft in reading.drafts:
            used, same = spent.get(draft.quote), same_item(draft, scene, reopened)
            settled = effects.get(same.concept_id) if same else None
            if settled and settled.status in CLOSING and settled.quote != draft.quote:
                same = None  # "Signed. I'll post it tomorrow" closes one task and opens another.
            if same:
                heirs[draft.quote] = same.concept_id
                if settled is None or (same.due and not settled.due and settled.status in (None, "open")):
                    effects[same.concept_id] = same
            elif used and draft.kind != "concern" and _adds_nothing(draft, used, scene):
                heirs[draft.quote] = used.concept_id
            else:
                fresh.append(draft)
        return list(effects.values()), fresh, heirs

    def _explain(self, concept_id: int, draft: Draft, scene: Scene, is_new: bool) -> bool:
        """Give "can you do it?" a body that says what "it" is."""
        context, about = None, draft.metadata.get("about")
        if not about and not scene.topic(draft.quote).things and _IT.search(plain(draft.quote)):
            context = next(
                (
                    (turn.message_id, sentence)
                    for turn in scene.turns[:ANSWER_TURNS]
                    if scene.message.timestamp - turn.at <= FRAGMENT_SPAN
                    for sentence in reversed(turn.said)
                    if scene.topic(sentence).things and not cues.is_pleasantry(sentence)
                ),
                None,
            )
        body = f"{one_line(draft.quote)} ({one_line(context[1] if context else about or '', MAX_CONTEXT_CHARACTERS)})"
        if about and is_new:
            self._store.concepts.update(concept_id, body=body, phrased=True)
        return self._loops.set_context(concept_id, context, body)

    def _keep_apart(self, message: Message, drafts: Sequence[Draft]) -> None:
        """Only its tick closes a checkbox, and what an agent wrote has no say over anyone's items."""
        self._loops.forget(message)
        concepts, known = self._store.concepts, self._concepts_of(message)
        for draft in drafts:
            if concept := known.pop(draft.quote, None):
                self._loops.restate(concept.id, draft)
                concepts.update(concept.id, status=concept.status if concept.corrected else draft.status)
            else:
                concepts.add(message, draft)
                self.found += 1
        for gone in known.values():
            concepts.delete(gone.id)

    def _concepts_of(self, message: Message) -> dict[str, Concept]:
        found = self._store.concepts.find(Filter(message=message.id))
        return {concept.quote: concept for concept in found if concept.kind != "person"}


def _adds_nothing(draft: Draft, used: Effect, scene: Scene) -> bool:
    """Whether a sentence that is a receipt holds no second task, as "Done, and can you pay Omar?" does."""
    if used.role == "cancelled":
        return len(cues.clauses(draft.quote)) == 1 or not scene.topic(draft.quote).things
    item = next(each for each in scene.candidates if each.loop.id == used.concept_id)
    if used.role == "delivered":
        return draft.kind == "decision" or not scene.topic(draft.quote).things - item.topic.things
    return draft.kind != "action_item" or draft.owner in (item.loop.owner, used.owner, None)
