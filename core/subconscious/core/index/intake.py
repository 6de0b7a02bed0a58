"""Stores the batches that collectors and file importers produce, leaving out what the user has excluded."""

import time
from dataclasses import dataclass, field, replace
from datetime import datetime, timedelta

from subconscious.core.base.clock import at_most_now
from subconscious.core.base.errors import SourceError
from subconscious.core.domain.event import EventItem
from subconscious.core.domain.identity import address_key
from subconscious.core.domain.message import Item, Party
from subconscious.core.domain.source import Source
from subconscious.core.runtime.context import Context
from subconscious.core.sources.protocol import MAX_ITEM_CHARACTERS, Batch
from subconscious.core.store.memory.reactions import ReactionStore
from subconscious.core.text.words import caseless, printable, printable_lines

# A message that is older than this when it is imported is stored as history.
IMPORT_NEWS = timedelta(days=1)
# So is a mail that turns up this much older than the last sync, as in a folder that is read for the first time.
LATE_MAIL_NEWS = timedelta(days=3)
ITEMS_PER_TRANSACTION = 1_000
# Another writer polls for the lock ten times a second, so a pause must be longer than that interval.
PAUSE_SECONDS = 0.12
SECONDS_BETWEEN_PAUSES = 2.0


class Exclusions:
    """The senders, folders, channels and chats that the user left out."""

    def __init__(self, entries: tuple[str, ...]) -> None:
        self._entries = {caseless(address_key(entry)).strip("#/") for entry in entries} - {""}

    def match(self, item: Item) -> bool:
        if not self._entries:
            return False
        folders = caseless(item.place).lstrip("#").split("/")
        names = {address_key(item.place)}
        organiser = Party(*item.metadata.get("organiser") or ())
        relay = Party("", item.metadata.get("list_sender", ""))
        for party in (organiser,) if item.traits.calendar else (item.sender, organiser, relay):
            address = address_key(party.address)
            names |= {address, "@" + address.partition("@")[2], party.name}
        names = set(map(caseless, names))
        names |= {*folders, *("/".join(folders[: depth + 1]) for depth in range(len(folders)))}
        return not self._entries.isdisjoint(names)


def _without_invisibles(item: Item) -> Item:
    """Text is cleaned before it is stored, so that every quote is still a verbatim part of its message."""

    def party(each: Party) -> Party:
        return replace(each, name=printable(each.name))

    def offset(old: int) -> int:
        return old if body == item.body else len(printable_lines(item.body[:old]))

    body = printable_lines(item.body)
    return replace(
        item,
        subject=printable_lines(item.subject),
        body=body,
        place=printable(item.place),
        sender=party(item.sender),
        recipients=tuple(map(party, item.recipients)),
        copied=tuple(map(party, item.copied)),
        forwarded_parts=tuple(
            replace(part, start=offset(part.start), end=offset(part.end)) for part in item.forwarded_parts
        ),
    )


def _has_expired(item: Item, oldest: datetime) -> bool:
    current = isinstance(item, EventItem) and not all(version.is_over(oldest) for version in item.versions)
    return item.timestamp < oldest and not current


def oldest_kept(context: Context) -> datetime | None:
    days = context.settings.retention_days
    return at_most_now(context.now()) - timedelta(days=days) if days else None


@dataclass
class Intake:
    """Stores and counts one source's messages during one run."""

    context: Context
    source: Source
    new: int = 0
    seen: int = 0
    problems: list[str] = field(default_factory=list)
    _paused: float = field(default_factory=time.monotonic)

    def store(self, batch: Batch) -> None:
        """Store a batch in chunks, so that other writers get a turn. The cursor is saved with the last chunk."""
        starts = range(0, len(batch.items) or 1, ITEMS_PER_TRANSACTION)
        for start in starts:
            items = batch.items[start : start + ITEMS_PER_TRANSACTION]
            cursor, reactions = (batch.cursor, batch.reactions) if start == starts[-1] else (None, {})
            self._store(replace(Batch() if start else batch, items=items, cursor=cursor, reactions=reactions))
            if time.monotonic() - self._paused > SECONDS_BETWEEN_PAUSES:
                time.sleep(PAUSE_SECONDS)
                self._paused = time.monotonic()

    def _is_history(self, item: Item) -> bool:
        source = self.source
        if not source.live:
            return item.timestamp < self.context.now() - IMPORT_NEWS
        synced = source.last_success and min(source.last_success, self.context.now())
        is_late = item.traits.mail and synced is not None and item.timestamp < synced - LATE_MAIL_NEWS
        return is_late or item.timestamp < source.added

    def _store(self, batch: Batch) -> None:
        """Store a chunk in one transaction, so that the cursor never moves past unsaved messages."""
        context, source, store = self.context, self.source, self.context.store
        self.problems += batch.problems
        exclusions, oldest = Exclusions(source.exclude + context.settings.exclude), oldest_kept(context)
        with store.db.transaction():
            current = store.sources.get(source.id)
            if current is None or current.removed:
                raise SourceError("It was removed meanwhile.")
            # This runs inside the transaction so that two collectors can't write the settings at once.
            context.settings_file.add_me(batch.me)
            identity = context.identity
            for source_type, remote_id in batch.withdrawn:
                # A file that leaves a watched folder says nothing about the meeting.
                if source.is_calendar:
                    store.events.note_deleted(source.id, remote_id, context.now())
                store.messages.withdraw(source.id, source_type, remote_id)
            for item in batch.items:
                if len(item.subject) + len(item.body) > MAX_ITEM_CHARACTERS:
                    self.problems.append(
                        f"{item.remote_id} in {item.place or source.name} was left out: "
                        f"it has more than {MAX_ITEM_CHARACTERS:,} characters."
                    )
                elif not exclusions.match(item) and not (oldest and _has_expired(item, oldest)):
                    item = _without_invisibles(item)
                    if item.traits.calendar:
                        # Each source keeps its own entry, so that a shared calendar shows nothing of a private one.
                        item = replace(item, variant=str(source.id))
                    from_me, to_me = identity.relate(item, source.agent_written)
                    history = self._is_history(item)
                    new = store.messages.add(source.id, item, from_me=from_me, to_me=to_me, history=history)
                    if isinstance(item, EventItem):
                        store.events.attach(item, new)
                        self.problems += [f"{item.remote_id}: {problem}" for problem in item.problems if new]
                    self.new += new
                    self.seen += 1
            if batch.reactions:
                # An export is older than what a live source has seen.
                live = [] if source.live else [each.id for each in store.sources.all() if each.live]
                ReactionStore(store.db).replace(batch.reactions, except_sources=live)
            if batch.cursor is not None:
                store.sources.update(source.id, cursor=batch.cursor)
        if batch.withdrawn:
            store.people.restore_person_concepts()
