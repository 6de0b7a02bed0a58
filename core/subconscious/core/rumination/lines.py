"""Splits messages into the lines that signals read and quote, each with its author and date. `Recent` calls it."""

import hashlib
import re
import sys
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import date, datetime, timedelta
from itertools import pairwise

from subconscious.core.base.clock import DateOrder
from subconscious.core.base.errors import SourceError
from subconscious.core.domain.message import Message, Party
from subconscious.core.rumination.themes import topic_words
from subconscious.core.sources.notes.dates import WrittenDate, choose_date_order, find_date, resolve
from subconscious.core.sources.notes.parse import TIME_OF_DAY
from subconscious.core.text.sentences import sentence_spans
from subconscious.core.text.words import words_of

# Signals ignore the rest of a long message, though search still finds it.
MAX_CHARACTERS = 4000
MAX_LINES = 60
# The end is kept too, since a footer shows what kind of mail it is.
FOOTER_CHARACTERS = 1000
MAX_SUBJECT_CHARACTERS = 300
# A text is a copy of another if they share this fraction of its words.
NEAR_COPY = 0.85
MIN_COPIED_WORDS = 4
# The reader's marks for a person who is away or a place that is closed.
ABSENCES = ("away", "other_away", "closed")

_AFTER_DATE = re.compile(r"\s?\||: | [-–—] ")
# Matches a report row: a label and its figure. Sentences never run into or out of such a line.
_ROW = re.compile(r"^[^\n]{0,80}?(?:[|\t]|  |: )[^\n\w]{0,40}\d[^\n]*$", re.MULTILINE)


def digest(*parts: object) -> str:
    return hashlib.blake2b(repr(parts).encode(), digest_size=10).hexdigest()


def mark_of(text: str, day: date) -> str:
    """Hash a text and its day. The result doesn't depend on which file or import the text came from."""
    return digest(words_of(text), day.isoformat())


def is_copy(text: str, original: str) -> bool:
    """Whether one repeats the other, perhaps with a few words around it."""
    shorter, longer = sorted((set(words_of(text)), set(words_of(original))), key=len)
    return shorter == longer or (len(shorter) >= MIN_COPIED_WORDS and len(shorter & longer) >= NEAR_COPY * len(shorter))


@dataclass(frozen=True, eq=False, slots=True)
class Line:
    """One sentence or row of a message. A cycle holds many of these, so derived values aren't stored."""

    message: Message
    # Verbatim.
    text: str
    # In the user's zone. A row of a long-term note uses the date that it starts with.
    when: datetime
    author: str

    @property
    def day(self) -> date:
        return self.when.date()

    @property
    def mark(self) -> str:
        return mark_of(self.text, self.day)

    @property
    def topic(self) -> frozenset[str]:
        return topic_words(self.text)

    @property
    def history(self) -> bool:
        return self.message.history or self.message.timestamp - self.when > timedelta(days=2)

    @property
    def channel(self) -> str:
        """The key within which series are found: all notes, one group chat, or one sender."""
        message = self.message
        if message.traits.document:
            return f"{message.source_type}:{message.agent_written}"
        if message.group and not message.traits.mail:
            return f"{message.source_type}:{message.place}"
        return f"{message.source_type}:{message.sender.address or message.sender.name}"

    @property
    def is_pitch(self) -> bool:
        return self.message.audience == "pitch"

    def says(self, *marks: str) -> bool:
        """Whether the reader gave the line one of these marks. A row may be only part of the marked sentence."""
        return any(
            self.text == sentence or (self.text in sentence and self.text != self.message.subject.strip())
            for mark in marks
            for sentence in self.message.marked(mark)
        )


def are_pitches(lines: Sequence[Line]) -> bool:
    """Whether most lines are pitches. One report that the reader mislabelled must not break its series."""
    return 2 * sum(line.is_pitch for line in lines) > len(lines)


def abridged(message: Message, people: dict[Party, Party]) -> Message:
    """Drop the parts that no signal reads, to save memory. `people` caches parties so that each is held once."""
    start, rest = message.body[:MAX_CHARACTERS], message.body[MAX_CHARACTERS:]
    return replace(
        message,
        body=f"{start}\n{rest[-FOOTER_CHARACTERS:]}" if len(rest) > FOOTER_CHARACTERS else message.body,
        sender=people.setdefault(message.sender, message.sender),
        recipients=tuple(people.setdefault(party, party) for party in message.recipients),
        source=sys.intern(message.source),
        place=sys.intern(message.place),
        metadata={sys.intern(name): value for name, value in message.metadata.items() if name != "references"},
        copied=(),
        documents=(),
        link="",
        variant="",
    )


def lines_of(message: Message, when: datetime) -> list[Line]:
    """The subject of a mail first, then the sentences and rows of the body."""
    subject = message.subject[:MAX_SUBJECT_CHARACTERS].strip() if message.traits.mail else ""
    lines = [Line(message, subject, when, message.writer)] if subject else []
    for start, end in _spans(message.body[:MAX_CHARACTERS]):
        part = next((each for each in message.forwarded_parts if each.start <= start < each.end), None)
        author = part and message.author_of(part)
        lines.append(Line(message, message.body[start:end], when, author or message.writer))
    return lines[:MAX_LINES]


def _spans(text: str) -> Iterator[tuple[int, int]]:
    cuts = [0, *(edge for row in _ROW.finditer(text) for edge in row.span()), len(text)]
    for first, last in pairwise(cuts):
        yield from ((first + start, first + end) for start, end in sentence_spans(text[first:last]))


def row_dates(messages: Iterable[Message], order: DateOrder | None, now: datetime) -> dict[int, datetime]:
    """Return the date that each row of a long-term note starts with, by message id."""
    files: dict[str, list[tuple[Message, WrittenDate]]] = defaultdict(list)
    for message in messages:
        if message.metadata.get("long_term"):
            written = find_date(_AFTER_DATE.split(message.body[:60], maxsplit=1)[0])
            if written and written.leads:
                files[message.conversation].append((message, written))
    dates = {}
    for rows in files.values():
        # A file whose dates could be read either way keeps its rows undated.
        with suppress(SourceError):
            plain = any(len(written.readings) == 1 for _, written in rows)
            settled = choose_date_order((written for _, written in rows), None if plain else order)
            for message, written in rows:
                if day := resolve(written, settled, message.metadata.get("heading", ""), now.date()):
                    midday = datetime.combine(day.date, TIME_OF_DAY, now.tzinfo)
                    dates[message.id] = min(midday, now) if day.date == now.date() else midday
    return dates
