"""Defines what `recall.corrections` tells the front ends: a change that can be undone, mutes and export formats."""

from dataclasses import dataclass
from datetime import date, datetime
from typing import Any, Literal, NamedTuple

from subconscious.core.base.clock import iso
from subconscious.core.domain.concept import Concept

ActionKind = Literal[
    "done", "dismiss", "reopen", "snooze", "edit", "merge", "add", "track", "mute", "unmute",
    "good_catch", "not_useful", "dismiss_insight", "clear_stale",
]  # fmt: skip
ExportFormat = Literal["csv", "markdown", "ics"]
# The label and the file suffix of each format.
EXPORT_FORMATS: dict[ExportFormat, tuple[str, str]] = {
    "csv": ("Spreadsheet (CSV)", ".csv"),
    "markdown": ("Markdown", ".md"),
    "ics": ("iCalendar to-dos", ".ics"),
}


class Action(NamedTuple):
    """The stored record of one thing that the user did."""

    id: int
    kind: ActionKind
    at: datetime
    # What was muted or unmuted.
    who: str | None
    concept_ids: tuple[int, ...]


@dataclass(frozen=True)
class Change:
    """The result of an action. Its `id` undoes it."""

    id: int
    kind: ActionKind
    # A sentence for the user.
    said: str
    # The items as they now are, without those that left the lists by a merge or a mute.
    items: tuple[Concept, ...] = ()
    warning: str | None = None

    def json(self) -> dict[str, Any]:
        return {"id": self.id, "kind": self.kind, "text": self.said, "concepts": [each.json() for each in self.items]}


class Typed(NamedTuple):
    """How a typed item is understood."""

    title: str
    due: date | None


class Mute(NamedTuple):
    who: str
    since: datetime

    def json(self) -> dict[str, Any]:
        return {"who": self.who, "since": iso(self.since)}


class MuteChoice(NamedTuple):
    """Something that can be muted from an item."""

    who: str
    kind: Literal["sender", "domain", "channel", "chat"]
    label: str

    def json(self) -> dict[str, Any]:
        return self._asdict()
