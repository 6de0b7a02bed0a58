"""What every collector and file reader is given, and what it hands back."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import datetime, tzinfo
from typing import TYPE_CHECKING, Any, Literal, Protocol

if TYPE_CHECKING:  # keyring is slow to import, and readers of the store never need it
    from subconscious.core.secrets import Secret

SourceType = Literal["mail", "slack", "notion", "imessage", "whatsapp", "note"]
DateOrder = Literal["dmy", "mdy"]

# An item with more text is refused by name.
MAX_ITEM_CHARACTERS = 1_000_000
# A mail or a text file that is larger is refused by name, without being read.
MAX_FILE_BYTES = 40 * 1024 * 1024
# Every network call gives up after this long without an answer.
NETWORK_TIMEOUT_SECONDS = 30


@dataclass(frozen=True)
class Party:
    """A writer or reader. `address` is a lower-case mail address, a phone number, or empty."""

    name: str = ""
    address: str = ""

    @property
    def label(self) -> str:
        return self.name or self.address


@dataclass(frozen=True)
class Credit:
    """`body[start:end]` was written by someone other than the sender, as in a forwarded mail."""

    start: int
    end: int
    author: Party
    timestamp: datetime | None = None
    recipients: tuple[Party, ...] = ()


@dataclass(frozen=True, kw_only=True)
class Item:
    """One mail, chat message or passage of a page."""

    source_type: SourceType
    remote_id: str
    # Tells apart two items that share a `remote_id`. An item is stored once per (type, remote id,
    # variant), whichever sources bring it. Except for mail, one that returns changed is an edit.
    variant: str = ""
    sender: Party
    # Aware, in the writer's own offset where known: "tomorrow" is resolved against it.
    timestamp: datetime
    subject: str = ""
    body: str
    # Who is addressed: To, the other side of a direct chat, or those @-mentioned in a group.
    recipients: tuple[Party, ...] = ()
    copied: tuple[Party, ...] = ()
    # Set where the source itself knows. The store also compares the parties with the `me` setting.
    from_me: bool = False
    to_me: bool = False
    # Posted where people other than the recipients read it: a channel, group chat or mailing list.
    group: bool = False
    # Made by a machine or sent to a crowd. It is searchable and makes no concepts.
    bulk: bool = False
    # The folder, channel, chat, page or file, as the user would name it.
    place: str = ""
    # Equal for all items of one mail thread, chat, Slack thread, page or file.
    conversation: str = ""
    # Opens the original, where the service has links.
    link: str = ""
    credits: tuple[Credit, ...] = ()
    # Plain JSON. Keys that the engine reads:
    #   references  remote ids that this replies to, oldest first
    #   checkbox    true if ticked, false if not; a task row is a checkbox too
    #   assignee, due   of a task row: "me" or a name, and an ISO date or time
    #   long_term   a standing note, as opposed to a dated log
    #   important   the sender or the service flagged it
    #   private     its channel is closed to all but its members
    #   own_output  it carries the mark of something that we sent
    metadata: Mapping[str, Any] = field(default_factory=dict)


@dataclass(frozen=True, kw_only=True)
class Batch:
    """Work that is stored in one transaction, the cursor with it."""

    items: Sequence[Item] = ()
    # Where to resume once these items are stored, as plain JSON. None leaves the cursor alone.
    cursor: Mapping[str, Any] | None = None
    # (type, remote id) of passages that are gone from their page or file.
    withdrawn: Sequence[tuple[SourceType, str]] = ()
    # Items or files that could not be read: each named, with its cause and remedy.
    problems: Sequence[str] = ()
    # The user's own names, addresses and numbers, where the account tells them.
    me: Sequence[str] = ()


@dataclass(frozen=True, kw_only=True)
class Visit:
    """All that a collector or reader knows for one run."""

    options: Mapping[str, Any]
    secret: "Secret"
    now: datetime
    zone: tzinfo
    # How far back a live source is read. The user can move it earlier between runs.
    since: datetime
    cursor: Mapping[str, Any] = field(default_factory=dict)
    # Case-folded places that the user left out. The store drops them too; skipping saves requests.
    excluded: frozenset[str] = frozenset()
    me: Sequence[str] = ()


class Collector(Protocol):
    """A live source. It only reads, and raises `SourceError` with the cause and the remedy."""

    def __init__(self, visit: Visit) -> None: ...

    def check(self) -> Sequence[str]:
        """Reach the source without collecting, and return the user's own names and addresses there."""

    def collect(self) -> Iterator[Batch]:
        """Yield what is new since the cursor. It may be abandoned after any batch."""
