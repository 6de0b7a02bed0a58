"""Defines the concepts (requests, promises, decisions, concerns), receipts and people that indexing produces.

The prompt hook imports this, and a named tuple takes a fraction of the time that a dataclass does to define.
"""

from collections.abc import Mapping
from dataclasses import dataclass, field
from datetime import UTC, date, datetime, time, tzinfo
from typing import Any, Literal, NamedTuple, get_args

from subconscious.core.base.clock import iso
from subconscious.core.domain.message import Party
from subconscious.core.domain.who import Who

Kind = Literal["person", "decision", "deadline", "action_item", "concern"]
Status = Literal["open", "probably_done", "done", "dismissed"]
KINDS: tuple[Kind, ...] = get_args(Kind)


@dataclass(frozen=True, kw_only=True)
class Draft:
    """A concept as it is found in one message."""

    kind: Kind
    quote: str
    # Who is to act, and who is waiting for it: `ME`, a name, or None where unknown.
    owner: Who | None = None
    counterpart: Who | None = None
    # A date, or an aware datetime where a time was named.
    due: date | None = None
    status: Status = "open"
    # `label` (request, promise, checkbox…), `confidence`, `author`, `due_phrase`, `forwarded`, `moment`, `about`.
    # A notice's item also has `firm`, and may have `amount`, `currency`, `references` and `link`.
    metadata: Mapping[str, Any] = field(default_factory=dict)


ReceiptRole = Literal["repeated", "accepted", "moved", "dated", "progress", "delivered", "cancelled", "superseded"]


class Receipt(NamedTuple):
    """A later message that affects a concept, for example by accepting, moving or delivering it."""

    role: ReceiptRole
    message_id: int
    quote: str
    timestamp: datetime

    def json(self) -> dict[str, Any]:
        return {
            "role": self.role,
            "message": self.message_id,
            "quote": self.quote,
            "timestamp": iso(self.timestamp),
        }


@dataclass(frozen=True, kw_only=True)
class Concept(Draft):
    id: int
    body: str
    message_id: int
    source: str
    source_type: str
    subject: str
    timestamp: datetime
    # When a message or the user last affected it.
    touched: datetime
    snoozed_until: datetime | None
    # The user set its status, so later messages leave that alone.
    corrected: bool
    # Oldest first, and only from the sources that it was looked up in.
    receipts: tuple[Receipt, ...]
    # The warning of its message, or else of the latest receipt that has one.
    warning: str | None = None
    # The fields that the user set, of "body", "due" and "owner". No message changes them.
    edited: frozenset[str] = frozenset()
    # The date that its messages give, where the user set another.
    stated_due: date | None = None
    # The user made it an item, by typing it or with Track This.
    is_tracked: bool = False
    # The user has edited it, tracked it or is waiting for a reply to it, so it is a real job.
    is_vouched_for: bool = False
    # Its snooze ends early if they reply.
    until_reply: bool = False
    # What was learned from the user's corrections: how much they care for such an item, where 1 is neutral, why it is
    # under Maybe, and whether it is listed although the reader was unsure of it.
    weight: float = field(default=1.0, compare=False)
    demoted: str | None = None
    lifted: bool = False

    @property
    def is_own(self) -> bool:
        """Whether the user typed it."""
        return self.metadata.get("label") == "typed"

    def is_snoozed(self, now: datetime) -> bool:
        return self.snoozed_until is not None and self.snoozed_until > now

    @property
    def is_unsure(self) -> bool:
        """Whether it may be no job at all. A later message about it, a snooze or an edit settles that it is one."""
        return bool(self.demoted or (self.metadata.get("unsure") and not self.lifted)) and self.is_untouched

    @property
    def is_untouched(self) -> bool:
        return self.touched <= self.timestamp and self.snoozed_until is None and not self.is_vouched_for

    @property
    def is_invitation(self) -> bool:
        """Whether it stands for an invitation. The agenda then keeps it, and the reader leaves it alone."""
        return "invitation" in self.metadata

    def has_lapsed(self, now: datetime) -> bool:
        """Whether it was about an event, such as a meal or a call, that has passed. `now` is in the user's zone."""
        due = self.due_moment(now.tzinfo or UTC)
        return bool(self.metadata.get("moment")) and due is not None and due < now and "due" not in self.edited

    def due_moment(self, zone: tzinfo) -> datetime | None:
        """When it becomes overdue: a plain date lasts to the end of the user's day."""
        if self.due is None or isinstance(self.due, datetime):
            return self.due
        return datetime.combine(self.due, time(23, 59, 59), zone)

    def json(self) -> dict[str, Any]:
        return {
            "id": self.id,
            "kind": self.kind,
            "body": self.body,
            "quote": self.quote,
            "message": self.message_id,
            "source": self.source,
            "source_type": self.source_type,
            "timestamp": iso(self.timestamp),
            "owner": self.owner,
            "counterpart": self.counterpart,
            "due": iso(self.due),
            "status": self.status,
            "snoozed_until": iso(self.snoozed_until),
            "until_reply": self.until_reply,
            "edited": sorted(self.edited),
            "stated_due": iso(self.stated_due),
            "receipts": [receipt.json() for receipt in self.receipts],
            "warning": self.warning,
            "metadata": {**self.metadata, "subject": self.subject},
        }


class Person(NamedTuple):
    id: int
    name: str
    aliases: tuple[Party, ...]


def closing_receipt(concept: Concept) -> Receipt | None:
    """The reply that made an item probably done."""
    closing = [receipt for receipt in concept.receipts if receipt.role in ("delivered", "cancelled")]
    return closing[-1] if closing and concept.status == "probably_done" else None
