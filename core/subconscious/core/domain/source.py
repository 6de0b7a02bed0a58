"""Defines a source that the user added or imported, as the store returns it to jobs and front ends."""

from collections.abc import Mapping
from datetime import datetime
from typing import Any, NamedTuple

from subconscious.core.base.clock import iso

# Kinds of source that nothing collects from: files that were imported, what agents `remember`, and typed items.
IMPORT_KIND = "import"
REMEMBER_KIND = "remember"
TYPED_KIND = "typed"


class StoredEvent(NamedTuple):
    """An event that a source has brought. A calendar's collector compares these with what its server still has."""

    remote_id: str
    place: str
    # None for a series that goes on.
    end: datetime | None


class Source(NamedTuple):
    id: int
    name: str
    kind: str
    options: Mapping[str, Any]
    added: datetime
    since: datetime
    paused: bool
    share: bool
    agent_written: bool
    remote_ok: bool
    exclude: tuple[str, ...]
    # Removed, but its messages were kept.
    removed: bool
    last_attempt: datetime | None
    last_success: datetime | None
    error: str | None
    # Attempts in a row that failed outright.
    failures: int

    @property
    def is_calendar(self) -> bool:
        """Whether it is a calendar that is kept current, by its address or by CalDAV."""
        return self.live and self.kind in ("calendar", "caldav")

    @property
    def carries_answers(self) -> bool:
        """Whether it brings what people write to the user, and not pages, files or events."""
        return not (self.is_calendar or self.kind in ("folder", "notion"))

    @property
    def live(self) -> bool:
        return self.kind not in (IMPORT_KIND, REMEMBER_KIND, TYPED_KIND) and not self.removed

    @property
    def snapshot(self) -> bool:
        """Whether it is only as current as its last import, so that a lack of new messages means nothing."""
        return self.kind == IMPORT_KIND or self.removed

    def json(self) -> dict[str, Any]:
        return {
            "id": self.id,
            "name": self.name,
            "kind": self.kind,
            "options": dict(self.options),
            "since": iso(self.since) if self.live else None,
            "paused": self.paused,
            "share": self.share,
            "agent_written": self.agent_written,
            "remote_ok": self.remote_ok,
            "exclude": list(self.exclude),
            "snapshot": self.snapshot,
            "last_success": iso(self.last_success),
            "error": self.error,
        }
