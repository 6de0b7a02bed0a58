"""Picks the earlier items that a message may affect and builds the reader's input for each. `plan.py` calls it."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from datetime import timedelta
from functools import lru_cache

from subconscious.core.domain.concept import Draft
from subconscious.core.domain.message import ME, Message
from subconscious.core.index.replies.match_keys import MAX_PARTIES, Names
from subconscious.core.index.replies.pairs import history_of, opening
from subconscious.core.store.memory.replies import Reading, TrackedItem, Turn
from subconscious.core.text.subjects import split_subject
from subconscious.core.text.words import key_words, words_of
from subconscious.models.reader.schema import Pair, Role

# How many earlier messages of a thread are considered.
TURNS = 8
# A closed item remains a candidate for this many messages.
CLOSED_TURNS = 3
# In a chat, a finished one also stops being a candidate after this long, unless it is named. A weekend fits.
FINISHED_SPAN = timedelta(days=3)
# Candidates are limited because each costs one pass of the reader.
MAX_IN_THREAD, MAX_ELSEWHERE = 8, 2
# A shorter sentence, such as "Please approve", can be written twice about different things.
PASTED_WORDS, PASTED_WITHIN = 8, timedelta(days=7)


@dataclass(frozen=True)
class Candidate:
    item: TrackedItem
    in_thread: bool
    # The sender's role in the item.
    role: Role
    # Whether the message may change the item. Outside the thread, it must be between the item's two parties.
    may_change: bool
    # The message's drafts that have the same parties as the item, and so may repeat it.
    similar_drafts: Sequence[Draft]
    shared_words: int
    # The sentences that the sender forwarded and did not write.
    forwarded: Collection[str]


class Shortlist:
    def __init__(
        self, message: Message, reading: Reading, names: Names, turns: Sequence[Turn], thread: Collection[int]
    ) -> None:
        """`turns` are the thread's earlier messages, newest first. `thread` has the ids of those linked to an item."""
        self._message = message
        self._reading = reading
        self._names = names
        self._turns = turns
        self._thread = set(thread)
        self.files: Sequence[str] = message.metadata.get("attachments", ())
        self.sentences = list(dict.fromkeys([*reading.said, *(draft.quote for draft in reading.drafts)]))
        self._forwarded = {draft.quote for draft in reading.drafts if "forwarded" in draft.metadata} - {*reading.said}
        parties = " ".join(party.label for party in (message.sender, *message.recipients[:MAX_PARTIES]))
        said = " ".join([message.subject, *self.sentences, *self.files]).replace("_", " ")
        self._words = key_words(said) - key_words(parties)

    def find_original(self, draft: Draft, items: Sequence[TrackedItem]) -> TrackedItem | None:
        """Find the item that a draft repeats word for word. The reader sees only the start of a long message."""
        words = words_of(draft.quote)
        same = (item for item in reversed(items) if words_of(item.quote) == words)
        return next((item for item in same if self._is_copy(draft, item)), None)

    def _is_copy(self, draft: Draft, item: TrackedItem) -> bool:
        """A forwarded copy is never new. Pasted text is a copy if it is passed on soon under the same subject."""
        author = draft.metadata["author"]
        if "forwarded" in draft.metadata and (not author or self._names.same_person(author, item.author, True)):
            return True
        if item.event and draft.metadata.get("event") == item.event:
            return bool(author == item.author)
        subject, continues = split_subject(self._message.subject)
        is_recent = item.status == "open" and self._message.timestamp - item.last_heard <= PASTED_WITHIN
        is_same_job = (
            draft.owner == item.owner and draft.kind != "concern" and len(words_of(item.quote)) >= PASTED_WORDS
        )
        return continues and is_recent and is_same_job and subject == split_subject(item.subject)[0]

    def candidates(self, items: Sequence[TrackedItem]) -> list[Candidate]:
        if not (self.sentences or self.files):
            return []
        found = [self._candidate(item) for item in items if item.kind != "concern"]
        found.sort(key=lambda each: (each.shared_words, each.item.last_heard), reverse=True)
        near = [each for each in found if each.in_thread and self._is_current(each)]
        # Half of the slots go to the most recently discussed items, and the rest to those sharing the most words.
        latest = sorted(near, key=lambda each: each.item.last_heard, reverse=True)[: MAX_IN_THREAD // 2]
        near = latest + [each for each in near if each not in latest]
        far = [
            each
            for each in found
            if not each.in_thread and (each.may_change or each.similar_drafts) and _is_named(each)
        ]
        return near[:MAX_IN_THREAD] + far[:MAX_ELSEWHERE]

    def pair(self, each: Candidate) -> Pair:
        item = each.item
        between = [(at, number, author, quote, True) for number, at, author, quote in item.receipts]
        between += [
            (turn.at, turn.message_id, turn.author, opening(turn.said), False)
            for turn in self._turns
            if turn.message_id not in item.messages and (turn.at, turn.message_id) > (item.written, item.messages[0])
        ]
        history = [(self._role(item, author), text, linked) for _, _, author, text, linked in sorted(between)]
        return Pair(
            label=item.label,
            quote=item.quote,
            subject=split_subject(item.subject)[0],
            about=item.about,
            history=history_of(history),
            closed=item.status != "open",
            role=each.role,
            place="thread" if each.in_thread else "elsewhere",
            later_subject=split_subject(self._message.subject)[0],
            sentences=self.sentences,
            files=self.files,
        )

    def _candidate(self, item: TrackedItem) -> Candidate:
        names, in_thread = self._names, not self._thread.isdisjoint(item.messages)
        asker = _asker(item)
        role: Role = "other"
        if names.is_sender(item.owner, in_thread):
            role, may_change = "doer", asker is None or names.is_recipient(asker, in_thread)
        elif names.is_sender(asker, in_thread):
            role, may_change = "asker", item.owner is None or names.is_recipient(item.owner, in_thread)
        else:
            may_change = item.kind != "action_item" and self._message.from_me and names.is_recipient(asker, in_thread)
        similar_drafts = [draft for draft in self._reading.drafts if self._has_parties(draft, item, in_thread)]
        shared = len(self._words & _topic(item))
        return Candidate(item, in_thread, role, may_change or in_thread, similar_drafts, shared, self._forwarded)

    def _has_parties(self, draft: Draft, item: TrackedItem, in_thread: bool) -> bool:
        if (draft.kind, item.kind) == ("deadline", "action_item"):
            # Outside its thread, only one of a job's parties can be giving its date.
            return in_thread or any(self._names.is_sender(name, False) for name in (item.owner, item.counterpart))
        if draft.kind != "action_item" or item.kind != "action_item":
            return draft.kind == item.kind
        owner = self._names.same_person(draft.owner, item.owner, in_thread)
        waiter = self._names.same_person(draft.counterpart, item.counterpart, in_thread)
        if in_thread:
            return owner or None in (draft.owner, item.owner)
        if None in (draft.owner, item.owner):
            return waiter and item.counterpart is not None
        return owner and (waiter or None in (draft.counterpart, item.counterpart))

    def _role(self, item: TrackedItem, author: str) -> Role:
        if self._names.same_person(author, item.owner, True):
            return "doer"
        return "asker" if self._names.same_person(author, _asker(item), True) else "other"

    def _is_current(self, each: Candidate) -> bool:
        """Whether the thread may still be about the item. Chats change topic, so there it must be recent or named."""
        item = each.item
        if each.role == "other" and item.owner and ME not in (item.owner, item.counterpart) and not each.similar_drafts:
            return False
        recent = self._turns[: TURNS if item.status == "open" else CLOSED_TURNS]
        if self._message.traits.document:
            return _is_named(each)
        is_past = item.status == "done" and self._message.timestamp - item.last_heard > FINISHED_SPAN
        if self._message.traits.chat and is_past:
            return bool(each.shared_words)
        if any(turn.message_id in item.messages for turn in recent) or each.shared_words:
            return True
        return not self._message.traits.chat and item.status == "open"


def _asker(item: TrackedItem) -> str | None:
    return item.counterpart if item.kind == "action_item" else item.author


def _topic(item: TrackedItem) -> frozenset[str]:
    return _topic_of(f"{item.quote} {item.about}", item.subject)


@lru_cache(maxsize=512)  # each message looks at much the same recent items as the last
def _topic_of(text: str, subject: str) -> frozenset[str]:
    words = key_words(text)
    return frozenset(words if len(words) > 2 else words | key_words(split_subject(subject)[0]))


def _is_named(each: Candidate) -> bool:
    """Whether the message shares enough words with the item to be worth a pass of the reader."""
    shared = each.shared_words
    return each.item.status != "done" and (shared > 1 or 0 < len(_topic(each.item)) <= 4 * shared)
