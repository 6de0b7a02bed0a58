"""Defines the input and output of every collector and file reader. `index` and the source manager use it too."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import datetime, tzinfo
from typing import TYPE_CHECKING, Any, Protocol

from subconscious.core.domain.message import Item, Reactions
from subconscious.core.domain.source import StoredEvent
from subconscious.core.text.words import caseless

if TYPE_CHECKING:  # keyring is slow to import, and readers of the store never need it
    from subconscious.core.base.secrets import Secret


# An item with more text is rejected, and the error names it.
MAX_ITEM_CHARACTERS = 1_000_000
# A larger mail or text file is rejected without being read, and the error names it.
MAX_FILE_BYTES = 40 * 1024 * 1024
# Every network call gives up after this long without an answer.
NETWORK_TIMEOUT_SECONDS = 30


@dataclass(frozen=True, kw_only=True)
class Batch:
    """Results that are stored in one transaction, together with the cursor."""

    items: Sequence[Item] = ()
    # Where to resume once these items are stored, as plain JSON. None leaves the cursor alone.
    cursor: Mapping[str, Any] | None = None
    # (type, remote id) of passages that are gone from their page or file.
    withdrawn: Sequence[tuple[str, str]] = ()
    # Items or files that could not be read: each named, with its cause and remedy.
    problems: Sequence[str] = ()
    # The user's own names, addresses and numbers, if the account provides them.
    me: Sequence[str] = ()
    # They apply to these items and to messages that were stored before.
    reactions: Reactions = field(default_factory=dict)
    # A collector that goes from new to old may say how many items are still to come, and that none of them is newer
    # than `reached`.
    left: int = 0
    reached: datetime | None = None


@dataclass(frozen=True, kw_only=True)
class SourceConfig:
    """The settings and saved state that a collector or file reader gets for one run."""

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
    # Asks the store. The cursor can't tell what is stored, since a restore or a new exclusion empties it.
    stored_events: Callable[[], Sequence[StoredEvent]] = tuple
    # The remote ids of the stored items whose link ends like this.
    stored_with_link: Callable[[str], Sequence[str]] = lambda ending: ()
    # Says that the server still answers, during work that yields no batch for a long time.
    keep_alive: Callable[[], None] = lambda: None


class Collector(Protocol):
    """A live source. It only reads, and raises `SourceError` with the cause and the remedy."""

    def __init__(self, config: SourceConfig) -> None: ...

    def check(self) -> Sequence[str]:
        """Reach the source without collecting, and return the user's own names and addresses there."""

    def collect(self) -> Iterator[Batch]:
        """Yield what is new since the cursor. It may be abandoned after any batch."""


def is_excluded(place: str, excluded: frozenset[str]) -> bool:
    """Whether the user left out this place or a folder above it, by its path or its name."""
    within = f"/{caseless(place)}/"
    return any(f"/{name}/" in within for entry in excluded if (name := entry.replace("\\", "/").strip("/")))
