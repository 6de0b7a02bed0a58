"""Keeps a fact for each coming event of a calendar or an invitation, for `watch`, so that talk can clash with it."""

from datetime import datetime

from subconscious.core.domain.event import Event
from subconscious.core.domain.facts.fact import FactDraft
from subconscious.core.index.facts import statement_of
from subconscious.core.rumination.clashes.scene import Scene
from subconscious.core.store.rumination.facts import FactStore
from subconscious.core.text.dates.stated import Period

# The events after these get their facts when they come nearer.
MAX_ENTRIES = 200


def keep_entry_facts(scene: Scene) -> None:
    """Raises `ModelError` if the reader fails."""
    db, store = scene.context.store.db, FactStore(scene.context.store.db)
    events = [each for each in scene.events if each.kind == "event" and scene.is_attended(each) and not each.recurring]
    wanted = {(each.message_id, _period(scene, each)): each for each in events[:MAX_ENTRIES]}
    stored = {(each.message_id, each.period): each.id for each in store.entries()}
    new = [(event.message_id, _fact(scene, event)) for key, event in wanted.items() if key not in stored]
    meanings = scene.context.inference.worker.embed([statement_of(fact, "") for _, fact in new]) if new else []
    if gone := [number for key, number in stored.items() if key not in wanted]:
        store.delete(gone)
    for (message_id, fact), meaning in zip(new, meanings, strict=True):
        with db.transaction():
            message = scene.context.store.messages.get(message_id)
            if message and fact.quote in message.text:
                store.add(message, fact, meaning)


def _period(scene: Scene, event: Event) -> Period:
    return Period(scene.start(event).date(), event.last_day, event.start if isinstance(event.start, datetime) else None)


def _fact(scene: Scene, event: Event) -> FactDraft:
    line = scene.line(event.message_id)
    return FactDraft(
        quote=line.text,
        kind="plan",
        thing=event.title,
        quantities=(),
        period=_period(scene, event),
        author=line.message.writer,
        written=line.when,
        expires=scene.end(event),
        entry=True,
    )
