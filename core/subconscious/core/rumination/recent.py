"""Loads and indexes the recent messages that the signals read in one cycle. It leaves out earlier insights."""

from array import array
from bisect import bisect_left, bisect_right
from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Iterator
from dataclasses import dataclass
from datetime import datetime, timedelta
from functools import cached_property
from itertools import chain, groupby

from subconscious.core.domain.concept import Concept, Kind
from subconscious.core.domain.message import Message, Party
from subconscious.core.domain.search import Filter
from subconscious.core.domain.source import Source
from subconscious.core.index.intake import IMPORT_NEWS
from subconscious.core.rumination.lines import ABSENCES, MAX_CHARACTERS, Line, abridged, lines_of, row_dates
from subconscious.core.rumination.patterns.rhythm import MIN_OCCURRENCES
from subconscious.core.rumination.themes import shows_dealings, tells_of
from subconscious.core.runtime.context import Context
from subconscious.core.store.memory.strangers import is_above_board, is_from_stranger, is_outsider
from subconscious.core.text.words import words_of

# Long enough to learn a monthly rhythm.
WINDOW = timedelta(days=130)
MAX_MESSAGES_PER_SOURCE = 3000
MAX_CONCEPTS = 10_000
READ_AT_ONCE = 25
# Nothing older starts a thread.
NEWS_WINDOW = timedelta(days=21)
# So much of each of a newcomer's mails is read to tell why they write.
EXCHANGE_CHARACTERS = 600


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
        """`titles` are the threads' titles. They are too short for echo detection, but must never count as evidence."""
        self._context = context
        self._store = context.store
        self._titles = [" ".join(words_of(title)) for title in titles]
        self._ours: dict[tuple[int, str], bool] = {}
        self._strangers: dict[int, bool] = {}
        self._changes: dict[Line, bool] = {}
        self._spread: dict[str, int] = {}
        self.now = context.now()
        self.zone = context.settings.zone
        # Read the cursor first, so that anything indexed during loading waits for the next cycle.
        self.cursor = Cursor(self._store.messages.last_seq(), self.now.timestamp())
        self.sources = {source.id: source for source in self._store.sources.all()}
        messages = {message.id: message for message in self._messages()}
        dates = row_dates(messages.values(), context.settings.due_order, self.now)
        times = [(dates.get(each.id) or self.local(each.timestamp), each.id) for each in messages.values()]
        # By message, oldest first. It includes what is stored but not indexed yet.
        self.lines_by_message = {
            number: lines
            for when, number in sorted(times)
            if self.now - WINDOW <= when <= self.now and (lines := lines_of(messages[number], when))
        }
        self.lines = [line for lines in self.lines_by_message.values() for line in lines]

    def local(self, moment: datetime) -> datetime:
        return moment.astimezone(self.zone)

    def is_indexed(self, line: Line) -> bool:
        return line.message.seq is not None and line.message.seq <= self.cursor.seq

    def is_ours(self, line: Line) -> bool:
        """Whether the line or its paragraph copies this app's own output. This is slow, so call it last."""
        message, key = line.message, (line.message.id, line.text)
        if key not in self._ours:
            rows = message.body[:MAX_CHARACTERS].splitlines()
            texts = {line.text, next((row for row in rows if line.text in row), line.text)}
            words = " ".join(words_of(line.text))
            self._ours[key] = any(title in words for title in self._titles) or any(
                self._context.echoes.is_echo(text, message.timestamp, message.id) for text in texts
            )
        return self._ours[key]

    def is_invitation(self, line: Line) -> bool:
        return self._store.events.has_invitation(line.message.id)

    def is_from_stranger(self, line: Line) -> bool:
        return is_from_stranger(self._store.db, line.message)

    def is_unsolicited(self, line: Line) -> bool:
        """Whether the line is from a pitch or a cold caller. Such lines need no answer and start no thread."""
        message = line.message
        if message.id not in self._strangers:
            is_unknown = is_outsider(self._store.db, message, self._context.identity)
            self._strangers[message.id] = is_unknown and not self._has_dealings(message)
        return line.is_pitch or self._strangers[message.id]

    def _has_dealings(self, message: Message) -> bool:
        """Whether its sender has come back on another day, and writes as a customer or a landlord would."""
        lines = self.conversation(message.conversation) if message.traits.mail else ()
        theirs = [each for each in lines if each.message.sender.address == message.sender.address]
        mails = {each.message.id: each.message for each in theirs}.values()
        if len({each.day for each in theirs}) < 2 or not all(map(_is_in_person, mails)):
            return False
        return shows_dealings(" ".join([message.subject, *(each.body[:EXCHANGE_CHARACTERS] for each in mails)]))

    @cached_property
    def repeating(self) -> list[list[list[Line]]]:
        """The channels that are active on enough days to hold a series, each as the lines of its messages."""
        channels = defaultdict(list)
        for lines in self.lines_by_message.values():
            channels[lines[0].channel].append(lines)
        return [each for each in channels.values() if len({lines[0].day for lines in each}) >= MIN_OCCURRENCES]

    def about(
        self, topic: frozenset[str], since: datetime, shared: int = 2, wanted: Callable[[Line], object] = bool
    ) -> list[Line]:
        """Return the lines since then with `shared` of the topic's words (all, if it has fewer), oldest first.

        `wanted` filters the lines before the slow check for this app's own output.
        """
        close = (self.lines[position] for position in self._positions_with(topic, since, shared))
        return sorted((line for line in close if wanted(line) and not self.is_ours(line)), key=_sort_key)

    def latest_about(
        self, topic: frozenset[str], since: datetime, shared: int, wanted: Callable[[Line], object]
    ) -> Line | None:
        """Return the newest line that `about` would give (the first, on a tie), without checking older ones."""
        close = (self.lines[position] for position in sorted(self._positions_with(topic, since, shared), reverse=True))
        for _, lines in groupby(filter(wanted, close), key=lambda line: line.when):
            if theirs := [line for line in lines if not self.is_ours(line)]:
                return min(theirs, key=_sort_key)
        return None

    def spread(self, word: str) -> int:
        """Count the recent messages, other than bulk mail, that use this word."""
        if word not in self._spread:
            messages = (self.lines[position].message for position in self._by_word.get(word, ()))
            self._spread[word] = len({message.id for message in messages if not message.bulk})
        return self._spread[word]

    def between(self, first: datetime, last: datetime) -> Iterator[Line]:
        return iter(self.lines[self._position(first) : bisect_right(self.lines, last, key=lambda line: line.when)])

    def changes(self, first: datetime, last: datetime) -> Iterator[Line]:
        """Yield the lines in this span that say that something was changed. Each line is judged once."""
        for line in self.between(first, last):
            if line not in self._changes:
                self._changes[line] = not line.is_pitch and tells_of(line.text, "system", "change")
            if self._changes[line]:
                yield line

    @cached_property
    def absences(self) -> list[Line]:
        """The lines that say that someone is away or a place is closed."""
        return [line for line in self.lines if line.says(*ABSENCES) and not line.is_pitch]

    def conversation(self, conversation: str) -> list[Line]:
        return self._by_conversation.get(conversation, [])

    def line(self, message_id: int, quote: str) -> Line | None:
        """Return the line for a quote, or None if its message is outside the window or it copies our own output."""
        lines = self.lines_by_message.get(message_id)
        if not lines or not (quote in lines[0].message.text or self._full_text_has(message_id, quote)):
            return None
        author = next((each.author for each in lines if each.text == quote), lines[0].message.writer)
        line = Line(lines[0].message, quote, lines[0].when, author)
        return None if self.is_ours(line) else line

    def concepts(self, kind: Kind | None = None) -> Iterator[Concept]:
        """Yield open concepts that aren't snoozed or lapsed, oldest first, reloaded each time to save memory."""
        ids = self._store.concepts.ids(Filter(since=self.now - WINDOW, until=self.now, kind=kind), MAX_CONCEPTS)[::-1]
        for start in range(0, len(ids), READ_AT_ONCE):
            found = self._store.concepts.by_ids(ids[start : start + READ_AT_ONCE]).values()
            yield from (concept for concept in reversed(found) if concept.kind != "person" and self._is_open(concept))

    def has_inactive_concept(self, message: Message, kind: Kind) -> bool:
        """Whether the message has a concept of this kind that is closed, snoozed or lapsed."""
        return not all(map(self._is_open, self._store.concepts.find(Filter(message=message.id, kind=kind))))

    def synced_until(self, message: Message) -> datetime:
        """Return when the message's source was last synced. Nothing after that time is known."""
        source = self.sources[message.source_id]
        # A partial sync may have skipped this message's channel or file.
        partial = source.error and not source.failures
        return min(self.local(message.timestamp if partial else source.last_success or message.timestamp), self.now)

    def collected_until(self, message: Message) -> datetime:
        """Return the time up to which similar messages would have been collected.

        An export covers nothing after its newest item. Exports that are imported as things happen count as a sync, up
        to the last import.
        """
        source = self.sources[message.source_id]
        if not _is_export(source, message):
            return self.synced_until(message)
        chat = message.conversation if message.traits.exported_by_chat else None
        where = Filter(sources=[source.id], source_type=message.source_type, conversation=chat)
        newest = next(iter(self._store.messages.find(where, 1)), message).timestamp
        kept_up = source.added <= newest + IMPORT_NEWS
        return min(self.local(max(newest, self.synced_until(message)) if kept_up else newest), self.now)

    def _full_text_has(self, message_id: int, quote: str) -> bool:
        whole = self._store.messages.get(message_id)
        return whole is not None and quote in whole.text

    def _is_open(self, concept: Concept) -> bool:
        return concept.status == "open" and not (concept.is_snoozed(self.now) or concept.has_lapsed(self.now))

    @cached_property
    def _by_conversation(self) -> dict[str, list[Line]]:
        index = defaultdict(list)
        for line in self.lines:
            index[line.message.conversation].append(line)
        return index

    @cached_property
    def _by_word(self) -> dict[str, "array[int]"]:
        """Each word's positions in `lines`, in order. Pitches are left out."""
        index: dict[str, array[int]] = defaultdict(lambda: array("I"))
        for position in range(self._position(self.now - 2 * NEWS_WINDOW), len(self.lines)):
            line = self.lines[position]
            for word in () if line.is_pitch else line.topic:
                index[word].append(position)
        return index

    def _positions_with(self, topic: frozenset[str], since: datetime, shared: int) -> list[int]:
        needed, start = min(shared, len(topic)), self._position(since)
        holding = (self._by_word[word] for word in topic if word in self._by_word)
        counts = Counter(chain.from_iterable(each[bisect_left(each, start) :] for each in holding))
        return [position for position, count in counts.items() if count >= needed]

    def _position(self, since: datetime) -> int:
        return bisect_left(self.lines, since, key=lambda line: line.when)

    def _messages(self) -> Iterator[Message]:
        people: dict[Party, Party] = {}
        for source in self.sources:
            where = Filter(sources=[source], since=self.now - WINDOW, until=self.now)
            ids = self._store.messages.ids(where, MAX_MESSAGES_PER_SOURCE)
            for start in range(0, len(ids), READ_AT_ONCE):
                for message in self._store.messages.by_ids(ids[start : start + READ_AT_ONCE]).values():
                    left_out = message.own_output or message.muted or message.traits.calendar
                    left_out = left_out or _is_list_discussion(message)
                    if not left_out and message.source_id in self.sources:
                        yield abridged(message, people)


def _sort_key(line: Line) -> tuple[datetime, int, str]:
    return line.when, line.message.id, line.text


def _is_in_person(message: Message) -> bool:
    return is_above_board(message) and message.audience == "personal" and message.to_me and not message.automated


def _is_list_discussion(message: Message) -> bool:
    """Whether this is a mailing list discussion between other people, which doesn't concern the user."""
    return message.traits.mail and message.group and not (message.bulk or message.to_me or message.from_me)


def _is_export(source: Source, message: Message) -> bool:
    """A watched folder is current for its notes, but a mail or chat file in it is as old as its export."""
    return source.snapshot or (source.kind == "folder" and not message.traits.notebook)
