"""One message among the earlier items that it may bear on."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from datetime import datetime, timedelta

from subconscious.core.index.dates import Due, find_due
from subconscious.core.index.loops import cues
from subconscious.core.index.loops.asks import Ask, ask_of
from subconscious.core.index.loops.ties import Names
from subconscious.core.index.loops.topics import Topic, topic_of
from subconscious.core.index.wording import any_of, plain
from subconscious.core.records import Message
from subconscious.core.sources.protocol import DateOrder
from subconscious.core.store.loops import Loop, Turn

# So many earlier messages of a thread are looked at.
TURNS = 8
# A bare "ok" or "tomorrow" answers what was said at most this many messages before.
ANSWER_TURNS = 4
# In a chat, "it" no longer means an item after this long.
CHAT_MEMORY = timedelta(days=7)
# The share of its things that a sentence and an item must have in common to be about the same.
SAME_TOPIC = 0.6

_CHATS = ("slack", "imessage", "whatsapp")
_EVERYONE = any_of(r"every(?:one|body)|(?:all|each) of you|you (?:all|each)|y'all")


@dataclass(frozen=True)
class Candidate:
    loop: Loop
    topic: Topic
    ask: Ask
    in_thread: bool
    # The sender is to act on it, or is waiting for it.
    by_owner: bool
    by_waiter: bool
    # The other of those two reads the message.
    heard: bool
    # How many messages of the thread lie between it and this one, where that is few.
    distance: int | None
    # Nothing else was asked since, so a bare answer is an answer to it.
    answered: bool
    # The chat has turned to something else since, which "it" may mean as well.
    drifted: bool
    # A bare "it" surely means this item. A mail thread keeps to its subject, and a chat wanders.
    near: bool

    @property
    def acknowledged(self) -> bool:
        """It has had its first answer, so what follows need not be about it."""
        return len(self.loop.messages) > 1

    def is_meant_by(self, topic: Topic) -> bool:
        return topic.overlap(self.topic) >= SAME_TOPIC or (not topic.things and self.near)


class Scene:
    def __init__(
        self,
        message: Message,
        names: Names,
        turns: Sequence[Turn],
        thread: Collection[int],
        loops: Sequence[Loop],
        order: DateOrder | None,
    ) -> None:
        self.message = message
        self.names = names
        self.in_chat = message.source_type in _CHATS
        # Newest first.
        self.turns = turns
        self._order = order
        self._thread = set(thread)
        parties = (message.sender, *message.recipients[:TURNS])
        self._people = topic_of(" ".join(party.label for party in parties)).things
        self.candidates = [self._candidate(loop) for loop in loops]
        self.tasks = [each for each in self.candidates if each.loop.kind == "action_item"]
        self.live = [each for each in self.tasks if each.loop.status != "done"]

    def topic(self, text: str) -> Topic:
        """Without the names of those who are talking."""
        return topic_of(text).without(self._people)

    def find_due(self, text: str, written: datetime | None = None) -> Due | None:
        """The date in this message's words, or in words that were `written` earlier."""
        now = self.message.timestamp
        return find_due(text, written.astimezone(now.tzinfo) if written else now, self._order)

    def is_up_for_grabs(self, each: Candidate) -> bool:
        """What is asked of everyone is still the user's to do when someone else has done it."""
        return not each.loop.owner and (self.message.from_me or not _EVERYONE.search(plain(each.loop.quote)))

    def may_move(self, each: Candidate) -> bool:
        """A task's date is up to its two parties, and a deadline's to whoever announced it."""
        if each.loop.kind == "deadline":
            return self.names.is_sender(each.loop.author, each.in_thread)
        return each.by_owner or each.by_waiter

    def is_senders(self, turn: Turn) -> bool:
        return turn.sender == (self.message.sender.address or self.message.sender.name)

    def named(self, topic: Topic, among: Sequence[Candidate]) -> list[Candidate]:
        """The items whose things the words name best. Outside its thread, an item needs most of them named."""
        fitting = [
            each for each in among if topic.shared(each.topic) and (each.in_thread or _names_enough(topic, each))
        ]
        scores = [(topic.shared(each.topic), topic.same_action(each.topic), each.in_thread) for each in fitting]
        return [each for each, score in zip(fitting, scores, strict=True) if score == max(scores)]

    def in_focus(self, among: Sequence[Candidate]) -> list[Candidate]:
        """What "it" means: the items that the thread spoke of last."""
        recent = [
            each
            for each in among
            if each.in_thread
            and self.message.source_type != "note"
            and (not self.in_chat or self.message.timestamp - each.loop.last_heard <= CHAT_MEMORY)
        ]
        last = max((each.loop.last_heard for each in recent), default=None)
        return [each for each in recent if each.loop.last_heard == last]

    def _candidate(self, loop: Loop) -> Candidate:
        in_thread = not self._thread.isdisjoint(loop.messages)
        by_owner, by_waiter = (self.names.is_sender(name, in_thread) for name in (loop.owner, loop.counterpart))
        other = loop.counterpart if by_owner else loop.owner
        heard = (by_owner or by_waiter) and (
            (in_thread and (self.message.group or other is None or not self.message.recipients))
            or self.names.is_reader(other, in_thread)
        )
        distance = next((n for n, turn in enumerate(self.turns) if turn.message_id in loop.messages), None)
        answered = (
            distance is not None
            and distance < ANSWER_TURNS
            and not any(
                not self.is_senders(turn) and any(map(cues.is_question, turn.said)) for turn in self.turns[:distance]
            )
        )
        topic = self.topic(loop.quote)
        if loop.about:
            about = self.topic(loop.about)
            topic = replace(topic, things=topic.things | about.things, actions=topic.actions or about.actions)
        drifted = self.in_chat and any(self._changes_subject(turn, topic) for turn in self.turns[:distance])
        near = answered and not drifted if self.in_chat else in_thread
        ask = ask_of(loop.quote, topic)
        return Candidate(loop, topic, ask, in_thread, by_owner, by_waiter, heard, distance, answered, drifted, near)

    def _changes_subject(self, turn: Turn, topic: Topic) -> bool:
        """ "It's for the board" goes on about the item."""
        text = " ".join(turn.said)
        return self.topic(text).strays(topic) and not cues.REFERS_BACK.search(plain(text))


def _names_enough(topic: Topic, each: Candidate) -> bool:
    """One word in common with a longer item is chance, unless the action is the same too."""
    shared = topic.shared(each.topic)
    telling = shared > 1 or 2 * shared >= len(each.topic.things) or topic.same_action(each.topic)
    return telling and topic.overlap(each.topic) >= SAME_TOPIC
