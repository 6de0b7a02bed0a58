"""Chooses what the reader is shown of a message. `Backlog` calls it a little before the message's turn."""

from collections.abc import Sequence
from dataclasses import dataclass

from subconscious.core.domain.message import Message
from subconscious.core.index.notices.audience import as_addressed, may_be_notice, with_table_rows
from subconscious.core.index.reader_input import Sentence, is_answer, lines_for_reader, read_sentences
from subconscious.core.index.replies.drafted import without_drafted
from subconscious.core.index.senders import Senders
from subconscious.core.runtime.context import Context
from subconscious.models.reader.schema import Line

# Forwarded text and bulk mail make their point early, so only their first sentences count.
FORWARDED_SENTENCES = 12
BULK_SENTENCES = 3
# An out-of-office reply often opens with a greeting and thanks.
AUTO_REPLY_SENTENCES = 6


@dataclass(frozen=True)
class Prepared:
    message: Message
    sentences: list[Sentence]
    # The reader's input: one for each of `sentences_to_read`.
    lines: list[Line]


def prepare(context: Context, message: Message) -> Prepared:
    message, identity = Senders(context).before_reading(message), context.identity
    sentences = without_drafted(context, message, [] if message.own_output else read_sentences(message, identity))
    lines = lines_for_reader(as_addressed(message), sentences_to_read(message, sentences), identity)
    return Prepared(message, sentences, lines)


def sentences_to_read(message: Message, sentences: Sequence[Sentence]) -> list[Sentence]:
    """Choose the sentences for the reader. A checkbox is always an item."""
    if message.metadata.get("checkbox") is not None:
        return []
    forwarded = [each for each in sentences if each.authorship.forwarded][FORWARDED_SENTENCES:]
    chosen = [each for each in sentences if each not in forwarded]
    if not message.bulk:
        return chosen
    return with_table_rows(message, chosen) if may_be_notice(message) else chosen[: bulk_limit(message)]


def bulk_limit(message: Message) -> int:
    """Bulk mail that is no notice is read only for the marks of its opening."""
    return AUTO_REPLY_SENTENCES if is_answer(message) else BULK_SENTENCES
