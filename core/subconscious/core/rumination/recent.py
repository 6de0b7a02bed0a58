"""Raw recent memory, as one cycle sees it. It holds no earlier thought."""

from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from datetime import datetime, timedelta
from functools import cached_property
from typing import cast

from subconscious.core.context import Context
from subconscious.core.index.intake import IMPORT_NEWS
from subconscious.core.records import Concept, Filter, Kind, Message, Source
from subconscious.core.rumination.lines import MAX_CHARACTERS, Line, lines_of, row_dates
from subconscious.core.rumination.rhythm import MIN_OCCURRENCES
from subconscious.core.sources.protocol import DateOrder
from subconscious.core.words import words_of

# Long enough to learn a monthly rhythm.
WINDOW = timedelta(days=130)
MAX_MESSAGES_PER_SOURCE = 3000
MAX_CONCEPTS = 10_000
# Nothing older starts a thread.
NEWS_WINDOW = timedelta(days=21)


@dataclass(frozen=True)
class Cursor:
    """How far an earlier cycle had read."""

    seq: int = 0
    at: float = 0

    def is_new(self, line: Line) -> bool:
        seq = line.message.seq
        return seq is not None and (seq > self.seq or line.when.timestamp() > self.at)


class Recent:
    def __init__(self, context: Context, titles: Collection[str]) -> None:
        """`titles` are those of threads: too short to be known as echoes, and never evidence."""
        self._context = context
        self._store = context.store
        self._titles = [" ".join(words_of(title)) for title in titles]
        self._ours: dict[tuple[int, str], bool] = {}
        self.now = context.now()
        self.zone = context.settings.zone
        # Read first: what is indexed while we load waits for the next cycle.
        self.cursor = Cursor(self._store.messages.last_seq(), self.now.timestamp())
        self.sources = {source.id: source for source in self._store.sources.all()}
        self.messages = {
            message.id: message
            for source in self.sources
            for message in self._store.messages.find(
                Filter(sources=[source], since=self.now - WINDOW, until=self.now), MAX_MESSAGES_PER_SOURCE
            )
            if not (message.own_output or _is_list_talk(message)) and message.source_id in self.sources
        }
        dates = row_dates(self.messages.values(), cast(DateOrder | None, context.settings.date_order or None), self.now)
        times = [(dates.get(each.id) or self.local(each.timestamp), each.id) for each in self.messages.values()]
        # By message, oldest first. It includes what is stored but not indexed yet.
        self.lines_by_message = {
            number: lines
            for when, number in sorted(times)
            if self.now - WINDOW <= when <= self.now and (lines := lines_of(self.messages[number], when))
        }
        self.lines = [line for lines in self.lines_by_message.values() for line in lines]

    def local(self, moment: datetime) -> datetime:
        return moment.astimezone(self.zone)

    def is_indexed(self, line: Line) -> bool:
        return line.message.seq is not None and line.message.seq <= self.cursor.seq

    def is_ours(self, line: Line) -> bool:
        """Our own words come back, alone or in a paragraph of them. Asked only of lines that matter."""
        message, key = line.message, (line.message.id, line.text)
        if key not in self._ours:
            rows = message.body[:MAX_CHARACTERS].splitlines()
            texts = {line.text, next((row for row in rows if line.text in row), line.text)}
            words = " ".join(words_of(line.text))
            self._ours[key] = any(title in words for title in self._titles) or any(
                self._context.echoes.is_echo(text, message.timestamp, message.id) for text in texts
            )
        return self._ours[key]

    @cached_property
    def repeating(self) -> list[list[Line]]:
        """The lines of each message that could belong to a series: its channel is heard from on several days."""
        days = defaultdict(set)
        for first, *_ in self.lines_by_message.values():
            days[first.channel].add(first.day)
        return [lines for lines in self.lines_by_message.values() if len(days[lines[0].channel]) >= MIN_OCCURRENCES]

    def about(self, topic: frozenset[str], since: datetime, shared: int = 2) -> list[Line]:
        """Lines since then that have so many of these words, or all if there are fewer. Oldest first."""
        needed = min(shared, len(topic))
        found = {line for word in topic for line in self._by_word.get(word, ()) if line.when >= since}
        close = [line for line in found if len(line.topic & topic) >= needed and not self.is_ours(line)]
        return sorted(close, key=lambda line: (line.when, line.message.id, line.text))

    def spread(self, word: str) -> int:
        """In how many messages of the last weeks people used it."""
        return len({line.message.id for line in self._by_word.get(word, ()) if not line.message.bulk})

    def between(self, first: datetime, last: datetime) -> Iterator[Line]:
        start = bisect_left(self.lines, first, key=lambda line: line.when)
        return iter(self.lines[start : bisect_right(self.lines, last, key=lambda line: line.when)])

    def conversation(self, conversation: str) -> list[Line]:
        return self._by_conversation.get(conversation, [])

    def line(self, message_id: int, quote: str) -> Line | None:
        """A concept's or receipt's quote. None if its message is out of the window, or the words are ours."""
        lines = self.lines_by_message.get(message_id)
        if not lines or quote not in lines[0].message.text:
            return None
        author = next((each.author for each in lines if each.text == quote), lines[0].message.writer)
        line = Line(lines[0].message, quote, lines[0].when, author)
        return None if self.is_ours(line) else line

    @cached_property
    def concepts(self) -> list[Concept]:
        """Open and not snoozed, oldest first."""
        return [concept for concept in self._all_concepts if self._is_open(concept)]

    def is_put_away(self, message: Message, kind: Kind) -> bool:
        """It holds such a concept, which is closed or snoozed."""
        return (message.id, kind) in self._put_away

    def synced_until(self, message: Message) -> datetime:
        """When its source was last read. Nothing is known of it after that."""
        source = self.sources[message.source_id]
        # A sync that left out a channel or file may have left out this one's.
        partial = source.error and not source.failures
        return min(self.local(message.timestamp if partial else source.last_success or message.timestamp), self.now)

    def heard_until(self, message: Message) -> datetime:
        """Up to when more of its like would have reached us. An export tells nothing past its newest item.

        Exports that are brought in as things happen count as a sync, up to the last import.
        """
        source = self.sources[message.source_id]
        if not _is_export(source, message):
            return self.synced_until(message)
        chat = message.conversation if message.source_type == "whatsapp" else None
        where = Filter(sources=[source.id], source_type=message.source_type, conversation=chat)
        newest = next(iter(self._store.messages.find(where, 1)), message).timestamp
        kept_up = source.added <= newest + IMPORT_NEWS
        return min(self.local(max(newest, self.synced_until(message)) if kept_up else newest), self.now)

    def _is_open(self, concept: Concept) -> bool:
        return concept.status == "open" and not (concept.snoozed_until and concept.snoozed_until > self.now)

    @cached_property
    def _all_concepts(self) -> list[Concept]:
        found = self._store.concepts.find(Filter(since=self.now - WINDOW, until=self.now), MAX_CONCEPTS)
        return [concept for concept in reversed(found) if concept.kind != "person"]

    @cached_property
    def _put_away(self) -> set[tuple[int, Kind]]:
        return {(each.message_id, each.kind) for each in self._all_concepts if not self._is_open(each)}

    @cached_property
    def _by_conversation(self) -> dict[str, list[Line]]:
        index = defaultdict(list)
        for line in self.lines:
            index[line.message.conversation].append(line)
        return index

    @cached_property
    def _by_word(self) -> dict[str, list[Line]]:
        index = defaultdict(list)
        for line in self.between(self.now - 2 * NEWS_WINDOW, self.now):
            for word in line.topic:
                index[word].append(line)
        return index


def _is_list_talk(message: Message) -> bool:
    """What people say to each other on a mailing list is not the user's affair."""
    return message.source_type == "mail" and message.group and not (message.bulk or message.to_me or message.from_me)


def _is_export(source: Source, message: Message) -> bool:
    """A watched folder is current for its notes, but a mail or chat file in it is as old as its export."""
    return source.snapshot or (source.kind == "folder" and message.source_type != "note")
