"""Lets `Backlog` reread recent messages after a reader upgrade without notifying the user about old mail."""

from collections.abc import Collection, Iterator
from contextlib import contextmanager
from datetime import timedelta

from subconscious.core.domain.concept import Concept
from subconscious.core.domain.message import Message
from subconscious.core.domain.search import Filter
from subconscious.core.index.intake import IMPORT_NEWS
from subconscious.core.runtime.context import Context

# Raise it when the reader changes enough that recent messages should be read again.
READER_VERSION = 6
READ_AGAIN = timedelta(days=30)


class Upgrade:
    def __init__(self, context: Context) -> None:
        self._context = context
        self._store = context.store

    @property
    def last_seq(self) -> int:
        """The sequence number of the last message that an older reader indexed."""
        return int(self._store.state.get("reader_since_seq", 0))

    def begin(self) -> None:
        """Queue recent messages for rereading if this reader version is new to the database."""
        if self._store.state.get("reader") != READER_VERSION:
            with self._store.db.transaction():
                self._store.messages.read_again(since=self._context.now() - READ_AGAIN)
                self._store.state.set("reader", READER_VERSION)
                self._store.state.set("reader_since_seq", self._store.messages.last_seq())

    def needs_rereading(self, message: Message) -> bool:
        """Whether only an older reader has read the message."""
        return message.seq is not None and message.audience is None

    def mute(self, message: Message) -> None:
        """Mark an old message as history so that its new marks raise no insight, unless it has an open item."""
        if message.timestamp < self._context.now() - IMPORT_NEWS and not self._open_items(message):
            self._store.messages.mark_history(message)

    @contextmanager
    def mute_changes(self, message_ids: Collection[int]) -> Iterator[None]:
        """Mark these messages as history if the wrapped block changes their open items.

        A message with an upcoming due date is left alone, so that its reminder still fires.
        """
        messages = self._store.messages.by_ids(message_ids).values()
        before = list(map(self._open_items, messages))
        yield
        for message, known in zip(messages, before, strict=True):
            if _notifiable_facts(self._open_items(message)) - _notifiable_facts(known) and not any(
                map(self._is_upcoming, known)
            ):
                self._store.messages.mark_history(message)

    def _open_items(self, message: Message) -> list[Concept]:
        found = self._store.concepts.find(Filter(message=message.id))
        return [each for each in found if each.status == "open" and each.kind != "person"]

    def _is_upcoming(self, item: Concept) -> bool:
        moment = item.due_moment(self._context.settings.zone)
        return moment is not None and moment > self._context.now()


def _notifiable_facts(items: Collection[Concept]) -> set[tuple[object, ...]]:
    """Return what could trigger a notification: each open item with its owner and due date, and each chase."""
    chases = {(item.id, each.message_id) for item in items for each in item.receipts if each.role == "repeated"}
    return {*chases, *((item.id, item.owner, item.due) for item in items)}
