"""Describes an item by what a taste can go by: its sender, its kind and its topic. `Learning` calls it."""

from dataclasses import dataclass
from typing import Literal, NamedTuple

from subconscious.core.domain.concept import Concept
from subconscious.core.domain.identity import Identity, address_key
from subconscious.core.domain.message import ME, Message
from subconscious.core.index.reader_input import SEVERAL
from subconscious.core.text.domains import firm_of
from subconscious.core.text.quoting import plain_name, quoted
from subconscious.core.text.subjects import marks_forward, split_subject

MAX_SUBJECT_CHARACTERS = 60
# The reader's confidence in what it may well have misread.
SHAKY = 0.85

Aspect = Literal["sender", "place", "kind", "doubt", "thread"]


class Trait(NamedTuple):
    aspect: Aspect
    key: str


@dataclass(frozen=True)
class Profile:
    item: Concept
    # Each trait, with the words for it that follow "items".
    traits: dict[Trait, str]
    # The reader's vector for its message, or nothing until the index has made one.
    meaning: bytes
    # The user often writes to its sender, and has gone on doing so since any reset.
    is_close: bool
    is_answered: bool

    @property
    def sender(self) -> Trait:
        return next(iter(self.traits))


def traits_of_item(item: Concept, message: Message, identity: Identity) -> dict[Trait, str]:
    """The sender comes first."""
    traits = dict([_sender(item, message)])
    address = message.sender.address
    if not message.traits.mail and (message.group or message.traits.document) and message.place:
        traits[Trait("place", f"{message.source_type} {message.place}")] = f"in {plain_name(message.place)}"
    elif not (message.from_me or message.doubt or identity.has_domain_of(address)) and firm_of(address) != address:
        traits[Trait("place", firm_of(address))] = f"from @{plain_name(firm_of(address))}"
    if message.traits.mail and (subject := split_subject(message.subject)[0]):
        traits[Trait("thread", subject.casefold())] = f"about {quoted(subject, MAX_SUBJECT_CHARACTERS)}"
    if item.metadata.get("confidence", 1) < SHAKY:
        traits[Trait("doubt", "")] = "that were not clearly jobs"
    return traits | {Trait("kind", words): words for words, holds in _kinds(item, message).items() if holds}


def _sender(item: Concept, message: Message) -> tuple[Trait, str]:
    """What the user wrote goes by whom it concerns. A sender in doubt can neither earn nor spoil a name."""
    if message.from_me:
        other = next((who for who in (item.owner, item.counterpart) if who not in (None, ME)), "")
        words = f"in your messages to {plain_name(other)}" if other else "in your own words"
        return Trait("sender", f"to {other}"), words
    key = address_key(message.sender.address) or f"{message.source_type} {message.sender.name}"
    # A work tool writes for many people from one address.
    name = message.sender.name if "tool" in message.metadata else ""
    doubted = "unverified " if message.claims_identity else ""
    return Trait("sender", f"{doubted}{key} {name}"), f"from {plain_name(message.writer)}"


def _kinds(item: Concept, message: Message) -> dict[str, object]:
    received, readers = message.traits.mail and not message.from_me, len(message.recipients) + len(message.copied)
    is_promise = item.metadata.get("label") == "promise"
    return {
        "in mail that went to others too": received and readers > 1,
        "in mail to many people": received and readers >= SEVERAL,
        "in mail that was not addressed to you": received and not message.to_me,
        "in announcements": message.audience == "broadcast",
        "in automated mail": message.automated,
        "in forwarded mail": item.metadata.get("forwarded") or (received and marks_forward(message.subject)),
        "that others promised": is_promise and item.owner != ME,
        "that you promised": is_promise and item.owner == ME,
        "that you asked of others": not is_promise and item.counterpart == ME and item.owner != ME,
        "about calls, meals and meetings": item.metadata.get("moment") or item.is_invitation,
        "that only name a deadline": item.kind == "deadline",
        "in group chats and channels": message.traits.chat and message.group,
        "in notes and documents": message.traits.document or "attachment" in item.metadata,
    }
