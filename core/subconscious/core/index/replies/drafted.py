"""Tells the user's own words from the app's in a message that Reply or Nudge drafted. `steps` and `Senders` call it.

Such a message is the user's. What they typed into it is read like anything that they write, but the drafted sentences
make no item and close none.
"""

from datetime import timedelta

from subconscious.core.domain.approval import Approval
from subconscious.core.domain.message import Message
from subconscious.core.index.reader_input import Sentence
from subconscious.core.runtime.context import Context
from subconscious.core.store.tasks.approvals import ApprovalStore
from subconscious.core.text.sentences import sentence_spans
from subconscious.core.text.subjects import split_subject
from subconscious.core.text.words import words_of

# A saved draft may lie this long before it is sent.
DRAFT_LIFE = timedelta(days=30)
# Clocks differ, and a chat's export gives only the minute.
CLOCK_SLACK = timedelta(minutes=10)
# A run of so many of the draft's words is the draft's, however a mail program has broken its lines.
RUN_WORDS = 4


def without_drafted(context: Context, message: Message, sentences: list[Sentence]) -> list[Sentence]:
    drafts = [card.reply.drafted for card in _cards(context, message) if card.reply]
    if not drafts:
        return sentences
    whole = "|".join(map(_words, drafts))
    known = {_words(text[start:end]) for text in drafts for start, end in sentence_spans(text)}
    known |= {_words(line) for text in drafts for line in text.splitlines()}

    def is_drafted(words: str) -> bool:
        return words in known or (len(words.split()) >= RUN_WORDS and words in whole)

    return [each for each in sentences if not is_drafted(_words(each.text))]


def is_sent_reply(context: Context, message: Message) -> bool:
    return any(_words(card.text) == _words(message.body) for card in _cards(context, message))


def _cards(context: Context, message: Message) -> list[Approval]:
    if not message.from_me:
        return []
    cards = ApprovalStore(context.store.db).replies_before(message, message.timestamp - DRAFT_LIFE)
    return [
        card for card in cards if card.timestamp <= message.timestamp + CLOCK_SLACK and _follows(context, message, card)
    ]


def _follows(context: Context, message: Message, card: Approval) -> bool:
    """A mail program may drop a link's In-Reply-To, so the same subject will do."""
    parent = context.store.messages.get(card.about or 0)
    if parent is None or parent.source_type != message.source_type:
        return False
    if parent.conversation == message.conversation or parent.remote_id in message.metadata.get("references", ()):
        return True
    return message.traits.mail and split_subject(card.subject)[0] == split_subject(message.subject)[0]


def _words(text: str) -> str:
    return f" {' '.join(words_of(text))} "
