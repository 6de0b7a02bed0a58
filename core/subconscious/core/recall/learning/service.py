"""Provides `App.learning`, and keeps each open item's leaning current. Corrections, lists and the index job call it.

The leanings are stored, so listing items costs nothing more. They are worked out again only after a correction, an
erasure or new messages, and only the index job asks the reader for anything.
"""

from collections.abc import Sequence
from contextlib import suppress
from datetime import timedelta
from functools import partial
from typing import NamedTuple

from subconscious.core.base.errors import DiskFullError
from subconscious.core.base.logs import log
from subconscious.core.domain.concept import Concept
from subconscious.core.domain.message import ME
from subconscious.core.domain.reports.learned import Learned, Lesson
from subconscious.core.domain.search import Filter
from subconscious.core.index.upgrade import READER_VERSION
from subconscious.core.recall.learning.profile import Profile, traits_of_item
from subconscious.core.recall.learning.taste import fit
from subconscious.core.recall.learning.verdicts import Verdicts
from subconscious.core.runtime.context import Context
from subconscious.core.store.learning import Leaning, LearningStore
from subconscious.core.text.subjects import split_subject
from subconscious.core.text.words import counted
from subconscious.models.language import ModelError
from subconscious.models.reader.schema import Statement

# Tastes change, so only the latest corrections count. They bear on the newest open items.
MAX_CORRECTIONS = 200
MAX_OPEN_ITEMS = 1000
# Someone is close if the user has written to them this often within this time.
CLOSE_MESSAGES, CLOSE_WITHIN = 3, timedelta(days=90)
# What an item's weight gains if the user answers its sender.
ANSWERED = 0.1
MAX_NAMED = 5
# Topics are of no use before this many dismissals, so no vector is made until then.
DISMISSED_FOR_TOPICS = 5
TOPIC_CHARACTERS = 600
EMBEDDED_AT_ONCE = 100
# In place of the last message that the leanings cover, while some still lack the index job's work.
_UNFINISHED = -1


class _Study(NamedTuple):
    open_items: list[Profile]
    corrections: int
    verdicts: Verdicts | None


class Learning:
    def __init__(self, context: Context) -> None:
        self._context = context
        self._store = context.store
        self._learned = LearningStore(context.store.db)

    def summary(self) -> Learned:
        self.refresh()
        open_items, corrections, verdicts = self._study()
        answered = dict.fromkeys(each.traits[each.sender] for each in open_items if each.is_answered)
        lessons = verdicts.lessons() if verdicts else []
        lessons += [Lesson("more", f"You often answer messages {words}.") for words in list(answered)[:MAX_NAMED]]
        demoted = sum(bool(each.item.demoted) for each in open_items)
        if corrections:
            moved = f"It has moved {counted(demoted, 'open item') if demoted else 'nothing'} under Maybe."
            said = f"Learned from your word on {counted(corrections, 'item')}. {moved}"
        else:
            said = "No correction has taught it anything yet. It learns from Done, Dismiss, Track This and edits."
        return Learned(corrections, tuple(lessons), demoted, said)

    def reset(self) -> Learned:
        """Forget all that was learned. Items keep their status, and close colleagues are still spared."""
        self._learned.reset(self._context.now())
        return self.summary()

    def follow_action(self) -> None:
        """Even an action that teaches nothing, such as a mute, changes which items are open."""
        try:
            self._relearn(_UNFINISHED)
        except ModelError as error:
            # The action stands, and the next list tries again.
            log.warning("Nothing was learned. %s", error)

    def refresh(self) -> None:
        """Follow an erasure, a reset or a restore, if there was one."""
        if self._learned.learned_up_to() is None:
            # The lists can still be shown on a full disk.
            with suppress(DiskFullError):
                self.follow_action()

    def follow_index(self) -> None:
        """Extend what was learned to new items. Raises `ModelError` if the reader can't run."""
        last_seq = self._store.messages.last_seq()
        if self._learned.learned_up_to() != last_seq:
            self._add_topics()
            self._relearn(last_seq)

    def _relearn(self, last_seq: int) -> None:
        with self._store.db.transaction():
            open_items, _, verdicts = self._study()
            leanings = {}
            for each in open_items:
                leaning = verdicts.leaning(each) if verdicts else Leaning()
                leanings[each.item.id] = leaning._replace(weight=leaning.weight + ANSWERED * each.is_answered)
            self._learned.set_leanings(leanings, last_seq)

    def _study(self) -> _Study:
        judged = self._judged()
        open_items = self._open_items(only_answered=not judged)
        profiles = self._profiles([*(item for item, _ in judged), *open_items])
        listed = [profiles[each.id] for each in open_items if each.id in profiles]
        examples = [(profiles[item.id], wanted) for item, wanted in judged if item.id in profiles]
        if not examples:
            return _Study(listed, 0, None)
        return _Study(listed, len(examples), Verdicts(examples, listed, partial(fit, self._context.fitter)))

    def _judged(self) -> list[tuple[Concept, bool]]:
        wanted = self._learned.verdicts(MAX_CORRECTIONS)
        items = self._store.concepts.by_ids(list(wanted)).values()
        return [(each, wanted[each.id]) for each in items if _is_listed(each)]

    def _open_items(self, only_answered: bool = False) -> list[Concept]:
        """Newest first. Until the user corrects something, only those of people they answer need be loaded."""
        ids = self._learned.open_ids(MAX_OPEN_ITEMS)
        if only_answered:
            answers = self._answers(list(ids.values()))
            ids = {item: message for item, message in ids.items() if answers.get(message, (0, 0))[1] >= CLOSE_MESSAGES}
        found = self._store.concepts.by_ids(list(ids), Filter())
        return list(filter(_is_listed, found.values()))

    def _profiles(self, items: Sequence[Concept]) -> dict[int, Profile]:
        messages, identity = self._store.messages.by_ids({each.message_id for each in items}), self._context.identity
        topics = self._learned.topics(list(messages), READER_VERSION)
        genuine = [each.id for each in messages.values() if not (each.from_me or each.claims_identity)]
        answers = self._answers(genuine)
        return {
            item.id: Profile(
                item,
                traits_of_item(item, message, identity),
                topics.get(message.id, b""),
                *(count >= CLOSE_MESSAGES for count in answers.get(message.id, (0, 0))),
            )
            for item in items
            if (message := messages.get(item.message_id))
        }

    def _answers(self, message_ids: list[int]) -> dict[int, tuple[int, int]]:
        return self._learned.answers(message_ids, self._context.now() - CLOSE_WITHIN) if message_ids else {}

    def _add_topics(self) -> None:
        judged = self._judged()
        if sum(not wanted for _, wanted in judged) < DISMISSED_FOR_TOPICS:
            return
        ids = {each.message_id for each in (*(item for item, _ in judged), *self._open_items())}
        missing = sorted(ids - self._learned.topics(ids, READER_VERSION).keys())
        for start in range(0, len(missing), EMBEDDED_AT_ONCE):
            messages = self._store.messages.by_ids(missing[start : start + EMBEDDED_AT_ONCE])
            statements = [
                Statement(each.body[:TOPIC_CHARACTERS], split_subject(each.subject)[0]) for each in messages.values()
            ]
            meanings = self._context.inference.worker.embed(statements)
            self._learned.add_topics(dict(zip(messages, meanings, strict=True)), READER_VERSION)


def _is_listed(item: Concept) -> bool:
    """Whether it is of a kind that the lists hold, and came from a message."""
    is_users = item.kind == "action_item" and ME in (item.owner, item.counterpart)
    return (is_users or item.kind == "deadline") and not item.is_own
