"""Defines the tasks, proposals and log entries that the task service returns to front ends."""

from dataclasses import dataclass
from datetime import datetime
from typing import Any, Literal

from subconscious.core.base.clock import iso
from subconscious.core.domain.approval import Grant, Write
from subconscious.core.domain.message import Message
from subconscious.core.domain.schedule import Schedule

LogState = Literal["in_progress", "noop", "act", "escalate", "failed", "cancelled"]

# Given as the only sender, it lets a grant cover every sender.
ANYONE = "anyone"


@dataclass(frozen=True)
class Cursor:
    """How far a task has read: up to `seq`, except for what a replay left after its `horizon`."""

    seq: int = 0
    horizon: datetime | None = None


@dataclass(frozen=True, kw_only=True)
class Task:
    id: int
    # The user's own words.
    title: str
    # Which system task it is. Empty for the user's.
    system: str
    enabled: bool
    schedule: Schedule
    # None is every source, later ones included.
    source_ids: tuple[int, ...] | None
    # The names of those sources that still exist.
    sources: tuple[str, ...]
    grants: tuple[Grant, ...]
    # The addresses and @domains whose messages the grants cover. None is anyone.
    senders: tuple[str, ...] | None = None
    # What the title meant when the grants were given, as JSON. None without grants.
    plan: str | None = None
    # No rule accounts for its words, so the model judges messages for it, and it learns from examples.
    judged: bool = False
    last_run: datetime | None = None
    # None for a task that runs at every tick, and for a one-off that has run.
    next_run: datetime | None = None
    # Why it is due and can't run yet.
    waiting: str | None = None
    # Why its last run failed, how many in a row have, and when it is tried again.
    error: str | None = None
    failures: int = 0
    retry: datetime | None = None
    # Runs that were completed, and the moment that its schedule counts from.
    rounds: int = 0
    counted_from: datetime
    cursor: Cursor = Cursor()
    # The last message that was indexed before the task was added.
    added_seq: int
    # Set once a write may have been sent, so that a repeated run covers the same messages.
    pinned_seq: int | None = None

    @property
    def sender_words(self) -> str:
        return ANYONE if self.senders is None else ", ".join(self.senders) or "no sender"

    def json(self) -> dict[str, Any]:
        return {
            "id": self.id,
            "title": self.title,
            "system": bool(self.system),
            "enabled": self.enabled,
            "schedule": self.schedule.words,
            "cron": list(self.schedule.crons),
            "sources": list(self.sources),
            "all_sources": self.source_ids is None,
            "grants": [grant.json() for grant in self.grants],
            "senders": None if self.senders is None else list(self.senders),
            "judged": self.judged,
            "last_run": iso(self.last_run),
            "next_run": iso(self.next_run),
            "waiting": self.waiting,
            "error": self.error,
        }


@dataclass(frozen=True, kw_only=True)
class Example:
    """A message of which the user said "this too" or "not this" to a judged task."""

    task: int
    message: Message
    wanted: bool
    # The words of the message that the user picked, if any.
    sentence: str
    timestamp: datetime

    def json(self) -> dict[str, Any]:
        return vars(self) | {"message": self.message.id, "timestamp": iso(self.timestamp)}


@dataclass(frozen=True, kw_only=True)
class Proposal:
    """How a task's description was understood. The user sees it before the task is added."""

    title: str
    schedule: Schedule
    # None if the first run is at the next tick.
    first_run: datetime | None
    # One sentence on what it will do.
    understood: str
    # The writes that the description asks for and no grant covers yet. Unless confirmed, each needs an approval.
    grants: tuple[Grant, ...]
    # The senders that a grant would cover. None is anyone.
    senders: tuple[str, ...] | None
    # It sends to other people, so it starts with no source and the user must choose some.
    needs_sources: bool
    # What else the user should know, such as a missing account.
    notes: tuple[str, ...]


@dataclass(frozen=True, kw_only=True)
class LogEntry:
    id: int
    task: int
    task_title: str
    timestamp: datetime
    state: LogState
    # Plain text. "[message 12]" cites a message.
    result: str
    # The messages that the result cites, in its order.
    messages: tuple[int, ...]
    # How many runs in a row this entry stands for, and when the first was.
    runs: int
    since: datetime

    def json(self) -> dict[str, Any]:
        return vars(self) | {
            "timestamp": iso(self.timestamp),
            "since": iso(self.since),
            "messages": list(self.messages),
        }


@dataclass(frozen=True, kw_only=True)
class Preview:
    """What a task would do now. Nothing was sent or stored."""

    state: LogState
    result: str
    messages: tuple[int, ...]
    writes: tuple[Write, ...]

    def json(self) -> dict[str, Any]:
        return vars(self) | {"messages": list(self.messages), "writes": [write.json() for write in self.writes]}
