"""Defines the status, health checks, model choices and import results that maintenance gives to front ends."""

from dataclasses import asdict, dataclass
from datetime import datetime
from pathlib import Path
from typing import Any

from subconscious.core.base.clock import iso
from subconscious.core.domain.job import JobName, JobState
from subconscious.core.domain.reports.usage import Usage
from subconscious.core.domain.source import Source
from subconscious.models import catalogue
from subconscious.models.progress import Progress

NO_RERANKER = "The re-ranker is missing, so search and ask go by words alone. `subconscious model get` fetches it."


@dataclass(frozen=True, kw_only=True)
class Status:
    enabled: bool
    # Whether any process is the engine.
    running: bool
    messages: int
    concepts: int
    unread: int
    unphrased: int
    sources: list[Source]
    model: str | None
    model_installed: bool
    # Why scheduled runs would not use the language model now.
    model_resting: str | None
    # Why the model judges no tasks, and the remedy.
    model_distrust: str | None = None
    reranker_installed: bool
    # The compilation of llama.cpp and the model's download, as "compile" and "download", while any process is at them.
    setup: dict[str, Progress]
    usage: Usage
    usage_today: Usage
    jobs: dict[JobName, JobState]
    last_backup: datetime | None
    # Problems that need the user's attention, each under a key that stays the same while it lasts.
    problems: dict[str, str]

    @property
    def activity(self) -> str | None:
        """What the engine is doing at this moment."""
        return next((job.progress for job in self.jobs.values() if job.progress and self.running), None)

    def json(self) -> dict[str, Any]:
        return {
            "enabled": self.enabled,
            "running": self.running,
            "activity": self.activity,
            "messages": self.messages,
            "concepts": self.concepts,
            "backlog": {"unread": self.unread, "unphrased": self.unphrased},
            "sources": [source.json() for source in self.sources],
            "model": {
                "name": self.model,
                "installed": self.model_installed,
                **self.usage._asdict(),
                "seconds_today": round(self.usage_today.seconds),
                "resting": self.model_resting,
                "distrust": self.model_distrust,
                "reranker": self.reranker_installed,
            },
            "setup": {name: asdict(progress) for name, progress in self.setup.items()},
            "jobs": {
                name: {"finished": iso(job.finished), "summary": job.summary, "problems": job.problems}
                for name, job in self.jobs.items()
            },
            "last_backup": iso(self.last_backup),
            "problems": list(self.problems.values()),
        }


@dataclass(frozen=True)
class Check:
    name: str
    ok: bool
    detail: str


@dataclass(frozen=True)
class ModelChoice:
    entry: catalogue.Entry
    path: Path | None
    in_use: bool
    # The best that fits this machine's memory.
    recommended: bool
    # Whether thresholds are shipped for it.
    measured: bool

    def json(self) -> dict[str, Any]:
        return {
            "name": self.entry.name,
            "title": self.entry.title,
            "download_bytes": self.entry.download_bytes,
            "memory_bytes": self.entry.memory_bytes,
            "installed": self.path is not None,
            "path": str(self.path) if self.path else None,
            "in_use": self.in_use,
            "recommended": self.recommended,
            "measured": self.measured,
        }


@dataclass(frozen=True)
class ImportResult:
    source: Source
    new: int
    seen: int
    problems: list[str]
