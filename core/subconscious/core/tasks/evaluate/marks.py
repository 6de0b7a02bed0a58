"""Looks up the reader's stored marks, such as retractions, on a sender's own words. Rules and the gate call it."""

from subconscious.core.domain.message import Message
from subconscious.core.domain.search import Filter
from subconscious.core.runtime.context import Context
from subconscious.core.text.subjects import marks_reply


def own_marked(message: Message, mark: str) -> list[str]:
    """Return the sentences with this mark, except for a reply's subject, which is inherited."""
    is_reply = marks_reply(message.subject) or message.metadata.get("references")
    return [each for each in message.marked(mark) if not (is_reply and each == message.subject.strip())]


def is_read(message: Message) -> bool:
    """False if the message is new, edited, awaits a newer reader or made it fail. A missing mark then means nothing."""
    return message.seq is not None and message.audience is not None


def is_mass_mail(message: Message) -> bool:
    """Whether it is an advert or a newsletter, and neither a person's message nor a notice about the user's affairs."""
    return message.audience == "pitch" or (message.bulk and message.audience == "broadcast")


def is_retracted(context: Context, message: Message) -> bool:
    return any(own_marked(each, "retract") for each in _follow_ups(context, message))


def possible_retractions(context: Context, message: Message) -> list[Message]:
    """Return the sender's later messages that retract this one, or that are unread and so might."""
    return [each for each in _follow_ups(context, message) if not is_read(each) or own_marked(each, "retract")]


def _follow_ups(context: Context, message: Message) -> list[Message]:
    where = Filter(conversation=message.conversation, since=message.timestamp, until=context.horizon())
    later = [
        each
        for each in reversed(context.store.messages.find(where))
        if each.sender == message.sender and (each.timestamp, each.id) > (message.timestamp, message.id)
        if not each.metadata.get("failed_checks")
    ]
    # A chat moves on to other things, so there only the sender's next message counts.
    return later if message.traits.mail else later[:1]
