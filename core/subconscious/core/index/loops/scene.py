"""One message among the earlier items that it may bear on."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from datetime import timedelta

from subconscious.core.index.loops import cues
from subconscious.core.index.loops.ties import Names
from subconscious.core.index.loops.topics import Topic, topic_of
from subconscious.core.index.wording import plain
from subconscious.core.records import Message
from subconscious.core.store.loops import Loop, Turn

# So many earlier messages of a thread are looked at.
TURNS = 8
# A bare "ok" or "tomorrow" answers what was said at most this many messages before.
ANSWER_TURNS = 4
# In a chat, "it" no longer means an item after this long.
CHAT_MEMORY = timedelta(days=7)
CHATS = ("slack", "imessage", "whatsapp")
# The share of its things that a sentence and an item must have in common to be about the same.
SAME_TOPIC = 0.6


@dataclass(frozen=True)
class Candidate:
    loop: Loop
    topic: Topic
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

    @property
    def acknowledged(self) -> bool:
        """It has had its first answer, so what follows need not be about it."""
        return len(self.loop.messages) > 1


class Scene:
    def __init__(
        self, message: Message, names: Names, turns: Sequence[Turn], thread: Collection[int], loops: Sequence[Loop]
    ) -> None:
        self.message = message
        self.names = names
        self._turns = turns
        self._thread = set(thread)
        parties = (message.sender, *message.recipients[:TURNS])
        self._people = topic_of(" ".join(party.label for party in parties)).things
        self.candidates = [self._candidate(loop) for loop in loops]

    def topic(self, text: str) -> Topic:
        """Without the names of those who are talking."""
        return topic_of(text).without(self._people)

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
            and (self.message.source_type not in CHATS or self.message.timestamp - each.loop.last_heard <= CHAT_MEMORY)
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
        distance = next((n for n, turn in enumerate(self._turns) if turn.message_id in loop.messages), None)
        sender = self.message.sender.address or self.message.sender.name
        answered = (
            distance is not None
            and distance < ANSWER_TURNS
            and not any(
                turn.sender != sender and any(map(cues.is_question, turn.said)) for turn in self._turns[:distance]
            )
        )
        topic = self.topic(loop.quote)
        if loop.about:
            about = self.topic(loop.about)
            topic = Topic(topic.things | about.things, topic.actions or about.actions, topic.names)
        drifted = self.message.source_type in CHATS and any(
            self._changes_subject(turn, topic) for turn in self._turns[:distance]
        )
        return Candidate(loop, topic, in_thread, by_owner, by_waiter, heard, distance, answered, drifted)

    def _changes_subject(self, turn: Turn, topic: Topic) -> bool:
        """ "It's for the board" goes on about the item."""
        text = " ".join(turn.said)
        return self.topic(text).strays(topic) and not cues.REFERS_BACK.search(plain(text))


def _names_enough(topic: Topic, each: Candidate) -> bool:
    """One word in common with a longer item is chance, unless the action is the same too."""
    shared = topic.shared(each.topic)
    telling = shared > 1 or 2 * shared >= len(each.topic.things) or topic.same_action(each.topic)
    return telling and topic.overlap(each.topic) >= SAME_TOPIC
