"""Defines the ranked entries that `recall.today` builds and the Today page shows."""

from dataclasses import dataclass
from enum import IntEnum, auto
from typing import Any

from subconscious.core.domain.approval import Approval
from subconscious.core.domain.concept import Concept
from subconscious.core.domain.insight import Thread


class Rank(IntEnum):
    APPROVAL = auto()
    INSIGHT = auto()
    DUE_TODAY = auto()
    OVERDUE = auto()
    DUE_TOMORROW = auto()
    WOKEN = auto()
    OTHERS_LATE = auto()
    DUE_SOON = auto()
    NEW_REQUEST = auto()
    OWN = auto()
    OPEN_REQUEST = auto()
    LONG_OVERDUE = auto()
    DOUBTFUL = auto()
    STRANGER = auto()


@dataclass(frozen=True)
class Pick:
    item: Approval | Thread | Concept
    rank: Rank
    why: str
    # How likely an item is to be a job for the user, from 0 to 1.
    sureness: float = 1.0

    def json(self) -> dict[str, Any]:
        kind = {Approval: "approval", Thread: "thread", Concept: "concept"}[type(self.item)]
        return {"type": kind, **self.item.json(), "why": self.why}
