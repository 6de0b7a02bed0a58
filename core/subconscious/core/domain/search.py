"""Defines the `Filter` that callers give to the store's lists and searches, and the results that searches return."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass
from datetime import datetime
from typing import Any, NamedTuple

from subconscious.core.domain.concept import Concept, Kind, Status
from subconscious.core.domain.message import Message


class Hit(NamedTuple):
    """A search result. `marks` are the (start, end) of the matching words in `snippet`."""

    found: Concept | Message
    snippet: str
    marks: tuple[tuple[int, int], ...]

    def json(self) -> dict[str, Any]:
        kind = "concept" if isinstance(self.found, Concept) else "message"
        return {"type": kind, **self.found.json(), "snippet": self.snippet}


class Passage(NamedTuple):
    """The part of a message that best answers a question."""

    message: Message
    # The best sentence or few, and those with the sentences around them. Both are verbatim parts of `message.text`.
    quote: str
    window: str
    # Orders the passages of one question, on no fixed scale.
    score: float
    # The re-ranker's log-odds that the window answers the question, if it was asked.
    logit: float | None
    # The share of the weight of the question's words that the message holds, and that the quote, subject and sender do.
    coverage: float
    quote_coverage: float
    # The rarity of each of the question's words that the message holds.
    matched: Mapping[str, float]


@dataclass(frozen=True, kw_only=True)
class Filter:
    """Narrows a list or a search. None means no restriction; an empty `sources` matches nothing."""

    sources: Collection[int] | None = None
    source_type: str | None = None
    since: datetime | None = None
    until: datetime | None = None
    person: int | None = None
    conversation: str | None = None
    message: int | None = None
    # Setting either of these leaves messages out of a search. "deadline" matches everything that has a due date.
    kind: Kind | None = None
    statuses: Collection[Status] | None = None
    # Whether to include the items and events that the user muted, and the items merged into another.
    hidden: bool = False
