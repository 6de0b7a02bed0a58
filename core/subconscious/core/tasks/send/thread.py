"""Finds the thread that a message stands in. `Replies` addresses a draft by it, and the gate looks in it for news."""

from subconscious.core.domain.message import Message
from subconscious.core.domain.search import Filter
from subconscious.core.runtime.context import Context

# Only a thread's latest messages are looked at.
MAX_THREAD_MESSAGES = 200


def slack_thread(message: Message) -> str:
    """Return the remote id of the message that an answer to this one hangs from."""
    return str(next(iter(message.metadata.get("references", ())), message.remote_id))


def thread_of(context: Context, message: Message) -> list[Message]:
    """Return the message and what followed it, oldest first. A group chat without threads has no such thing."""
    conversations = set() if message.group and message.traits.chat else {message.conversation}
    conversations.add(slack_thread(message) if message.source_type == "slack" else message.remote_id)
    found = {message.id: message}
    for conversation in conversations - {""}:
        where = Filter(conversation=conversation, since=message.timestamp, until=context.horizon())
        found |= {each.id: each for each in context.store.messages.find(where, MAX_THREAD_MESSAGES)}
    return sorted(found.values(), key=lambda each: (each.timestamp, each.id))
