"""Defines the facts that the index keeps, so that rumination can find two that clash."""

from dataclasses import dataclass
from datetime import datetime
from typing import NamedTuple

from subconscious.core.domain.who import Who
from subconscious.core.text.dates.stated import Period
from subconscious.core.text.quantities import Quantity
from subconscious.models.reader.schema import ClaimKind, Relation


@dataclass(frozen=True, kw_only=True, eq=False)
class FactDraft:
    """What one sentence states."""

    quote: str
    kind: ClaimKind
    # The sentence's own words for what it is about, if it has any.
    thing: str
    quantities: tuple[Quantity, ...]
    period: Period | None
    # The sentence gives no time, so the period is that of a sentence beside it.
    borrowed: bool = False
    # Forwarded text has its own author and time.
    author: Who
    written: datetime
    forwarded: bool = False
    # It stands for an event of a calendar or an invitation, and `thing` is the title.
    entry: bool = False
    # Nothing can clash with it after this, so it is then deleted.
    expires: datetime


@dataclass(frozen=True, kw_only=True, eq=False)
class Fact(FactDraft):
    id: int
    # The reader's vector of what it is about, as signed bytes.
    meaning: bytes
    message_id: int
    # Of its message.
    subject: str
    conversation: str
    # The quote with the text on either side of it.
    context: str


class FactLink(NamedTuple):
    """What the reader made of two facts."""

    earlier: Fact
    later: Fact
    relation: Relation
    # That it is a correction, if that is the relation, or else that they are related in any other way.
    chance: float
