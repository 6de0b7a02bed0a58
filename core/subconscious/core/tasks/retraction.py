"""Whether a sender has taken a message back."""

import re

from subconscious.core.context import Context
from subconscious.core.index.sentences import sentence_spans
from subconscious.core.records import Filter, Message

# A retraction says so at once. Further down stand disclaimers.
OPENING_CHARACTERS = 400

_TAKEN_BACK = re.compile(
    r"\b(?:(?:disregard|ignore|delete|discard) (?:that|this|it|(?:my|our|the) (?:last|previous|earlier|above|first))"
    r"|disregard|(?:please|pls) ignore(?=\W*$|,)|(?:sent|issued|raised|went out)(?: \S+){0,4} "
    r"(?:in error|by (?:mistake|accident)|to the wrong)|(?:accidentally|mistakenly) (?:sent|issued)"
    r"|(?:not|\w+n['’]t) (?:meant|intended) for you|wrong (?:person|recipient|attachment|file)"
    r"|(?:is|was|been) (?:void(?:ed)?|withdrawn|retracted|recalled)|like to recall|never ?mind(?=\W*$|,))\b",
    re.IGNORECASE,
)
# "If you have paid, please disregard this", "don't ignore it", "disregard the typo".
_NOT_MEANT = re.compile(
    r"\b(?:if|unless|should you|otherwise|typos?)\b|(?:\bnot|n['’]t) (?:disregard|ignore|delete|discard|sent)|\?",
    re.IGNORECASE,
)
_REPLACES = re.compile(r"\b(?:correct(?:ed)?|revised|updated|new|instead)\b", re.IGNORECASE)


def is_retracted(context: Context, message: Message) -> bool:
    where = Filter(conversation=message.conversation, since=message.timestamp, until=context.horizon())
    later = [
        each
        for each in reversed(context.store.messages.find(where))
        if each.sender == message.sender and (each.timestamp, each.id) > (message.timestamp, message.id)
    ]
    # A chat moves on to other things, so there only the sender's next message counts.
    return any(map(_retracts, later if message.source_type == "mail" else later[:1]))


def is_bare_retraction(message: Message) -> bool:
    """It takes something back and brings nothing in its place."""
    return _retracts(message) and not (message.metadata.get("attachments") or _REPLACES.search(message.body))


def _retracts(message: Message) -> bool:
    opening = message.body[:OPENING_CHARACTERS]
    sentences = (opening[start:end] for start, end in sentence_spans(opening))
    return any(_TAKEN_BACK.search(each) and not _NOT_MEANT.search(each) for each in sentences)
