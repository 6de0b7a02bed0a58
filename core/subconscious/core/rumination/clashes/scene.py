"""Gives the finders in this package the messages, people and coming events that they look at, each loaded once."""

import weakref
from collections import Counter, defaultdict
from dataclasses import replace
from datetime import UTC, date, datetime, timedelta
from functools import cache, cached_property, lru_cache
from itertools import chain

from subconscious.core.agenda.view import Agenda
from subconscious.core.domain.event import Event
from subconscious.core.domain.event.occurrence import moment_in
from subconscious.core.domain.facts.fact import Fact, FactLink
from subconscious.core.domain.facts.meanings import Meanings
from subconscious.core.domain.identity import address_key, full_name_key, name_words
from subconscious.core.domain.message import Message, Party
from subconscious.core.domain.search import Filter
from subconscious.core.domain.who import ME, Who
from subconscious.core.index.events.evidence import quote_of
from subconscious.core.rumination.clashes.clash import Side
from subconscious.core.rumination.clashes.readings import weighed_words
from subconscious.core.rumination.lines import Line, lines_of
from subconscious.core.runtime.context import Context
from subconscious.core.store.memory.strangers import is_honest, is_outsider
from subconscious.core.store.rumination.facts import FactStore
from subconscious.core.text.subjects import split_subject

# Events further off than this are looked at when they come nearer.
HORIZON = timedelta(days=90)
# The length of the absence of someone who leaves.
FOR_GOOD = timedelta(days=3650)
# No more facts than this are compared with a new one.
MAX_FACTS = 4000
# A word is rare if no more messages than this have it, of those that state facts.
RARE = 4
# In characters.
SHORT_MESSAGE = 400
# An event's first mention is cited, and this many of its latest.
LATEST_MENTIONS = 2
# A calendar's entries that change later than this after it was added are news. The rest were there already.
FIRST_SYNC = timedelta(hours=1)
# Messages that no reply joins are two discussions if they are further apart than this.
ONE_DISCUSSION = timedelta(hours=12)


class MessageErased(Exception):
    """A message went while clashes were being looked for."""


class Scene:
    def __init__(self, context: Context) -> None:
        self.context = context
        self.now = context.now()
        self.zone = context.settings.zone
        self.identity = context.identity
        # Caches that held the scene would keep its facts in memory until Python's rare full collection.
        scene: Scene = weakref.proxy(self)
        self.message = cache(lambda number: scene._message(number))
        self.is_stranger = cache(lambda number: scene._is_stranger(number))
        self.namesakes = cache(lambda name: len(context.store.people.called(name, Filter())))
        # Of a meaning with each of `facts`, by id. A shortlist asks twice.
        self.cosines = lru_cache(1)(lambda meaning: scene._meanings.cosines(meaning))
        # By a fact's id. One event can be in many clashes, and finding these compares it with every later fact.
        self.sequels: dict[int, list[FactLink]] = {}

    @cached_property
    def agenda(self) -> Agenda:
        return Agenda(self.context)

    @cached_property
    def events(self) -> list[Event]:
        """The events that are on and not over, earliest first, without those whose sender is in doubt."""
        coming = self.agenda.agenda(self.now.date(), (self.now + HORIZON).date())
        return [
            each for each in coming if each.status != "cancelled" and not each.warning and self.end(each) > self.now
        ]

    @cached_property
    def facts(self) -> list[Fact]:
        return FactStore(self.context.store.db).live(self.now, MAX_FACTS)

    @cached_property
    def facts_by_message(self) -> dict[int, list[Fact]]:
        found = defaultdict(list)
        for fact in self.facts:
            found[fact.message_id].append(fact)
        return found

    @cached_property
    def _meanings(self) -> Meanings:
        return Meanings(self.facts)

    @cached_property
    def _rare_words(self) -> dict[int, dict[str, float]]:
        """For each fact, the words around it that few other messages have."""
        words = {fact.id: weighed_words(f"{fact.subject}. {fact.quote} {fact.context}") for fact in self.facts}
        by_message = (set[str]().union(*(words[each.id] for each in own)) for own in self.facts_by_message.values())
        spread = Counter(chain.from_iterable(by_message))
        return {number: {word: own[word] for word in own if spread[word] <= RARE} for number, own in words.items()}

    def overlap(self, first: Fact, second: Fact) -> float:
        """Weigh the rare words that stand around both. Meaning vectors blur names, and see only one sentence."""
        one, other = self._rare_words.get(first.id, {}), self._rare_words.get(second.id, {})
        return sum(map(one.__getitem__, one.keys() & other.keys()))

    def start(self, event: Event) -> datetime:
        return moment_in(event.start, self.zone)

    def end(self, event: Event) -> datetime:
        return moment_in(event.end, self.zone)

    def end_of(self, day: date) -> datetime:
        return moment_in(day + timedelta(days=1), self.zone)

    def is_attended(self, event: Event) -> bool:
        """Anyone can send an invitation, so a stranger's counts only once it is accepted."""
        return event.going and not (event.awaits_answer and self.is_stranger(event.message_id))

    def line(self, message_id: int, quote: str = "") -> Line:
        """Without a quote, it is the message's first line, which names the event in an invitation or an entry."""
        message = self.message(message_id)
        return Line(message, quote or quote_of(message), message.timestamp.astimezone(self.zone), message.writer)

    def line_of(self, fact: Fact) -> Line:
        return Line(self.message(fact.message_id), fact.quote, fact.written.astimezone(self.zone), fact.author)

    def lines_beside(self, line: Line) -> list[Line]:
        """Return the other sentences of a short message, in which all is likely to be about one matter."""
        lines = lines_of(line.message, line.when) if len(line.message.body) <= SHORT_MESSAGE else []
        return [each for each in lines if each.text not in line.text and each.text != line.message.subject.strip()]

    def side_of(self, event: Event) -> Side:
        """Cite each message that the event's title or time may come from."""
        mentions = dict.fromkeys([*event.mentions[:1], *event.mentions[-LATEST_MENTIONS:]])
        lines = [self.line(each.message_id, each.quote) for each in mentions]
        return Side([self.line(event.message_id), *lines] if event.kind == "event" else lines, event.uid)

    def are_trusted(self, first: Side, second: Side) -> bool:
        """Nothing muted counts. A stranger does only with honest mail to the user, and against someone known."""
        if any(line.message.muted for line in (*first.lines, *second.lines)):
            return False
        strange = [
            [line.message for line in side.lines]
            for side in (first, second)
            if all(self.is_stranger(line.message.id) for line in side.lines)
        ]
        return len(strange) < 2 and all(each.to_me and is_honest(each.metadata) for side in strange for each in side)

    def readers(self, message: Message) -> dict[str, str]:
        """Return the names of all but the user who wrote or got a message, by a key that is the same in any channel."""
        parties = [*([] if message.from_me else [message.sender]), *message.recipients, *message.copied]
        found: dict[str, str] = {_key(each): each.label for each in parties if not self.identity.is_me(each)}
        return found | ({message.conversation: message.place} if message.group and message.traits.chat else {})

    def is_to_me_alone(self, message: Message) -> bool:
        return message.to_me and len(message.recipients) == 1 and not message.group

    def is_same_person(self, first: Who, second: Who) -> bool:
        """A first name alone will do if only one person has it."""
        if first == second or ME in (first, second):
            return first == second
        shorter, longer = sorted((name_words(first), name_words(second)), key=len)
        matches = bool(shorter) and longer[: len(shorter)] == shorter
        return matches and (len(shorter) > 1 or self.namesakes(shorter[0]) <= 1)

    def _message(self, message_id: int) -> Message:
        store = self.context.store
        if (message := store.messages.get(message_id)) is None:
            raise MessageErased
        if message.traits.calendar:
            # An entry keeps the time at which it was first seen, and is always stored as history.
            changed = datetime.fromtimestamp(min(max(message.metadata["revision"][1], 0), self.now.timestamp()), UTC)
            added = next((each.added for each in store.sources.all() if each.id == message.source_id), self.now)
            return replace(message, timestamp=max(changed, message.timestamp), history=changed <= added + FIRST_SYNC)
        return message

    def _is_stranger(self, message_id: int) -> bool:
        return is_outsider(self.context.store.db, self.message(message_id), self.identity)


def is_one_discussion(first: Line, second: Line) -> bool:
    """Whether whoever wrote the later line had the earlier before them."""
    one, other = first.message, second.message
    if one.id == other.id:
        return True
    is_soon = abs(first.when - second.when) <= ONE_DISCUSSION
    if not (one.traits.mail and other.traits.mail):
        return one.conversation == other.conversation and is_soon
    # Some mail has no threading headers, and people send a second draft under the first one's subject.
    (subject, answers), (other_subject, other_answers) = split_subject(one.subject), split_subject(other.subject)
    continues = answers or other_answers or (is_soon and one.writer == other.writer and not other.bulk)
    return one.conversation == other.conversation or (
        bool(subject) and subject.casefold() == other_subject.casefold() and continues
    )


def _key(party: Party) -> str:
    return full_name_key(party.name) or address_key(party.address) or party.name.casefold()
