"""Reports the progress of a download, a compilation or a model check, and lets it be cancelled. Front ends show it."""

import threading
from collections.abc import Callable
from dataclasses import dataclass

from subconscious.models.language import ModelError


@dataclass(frozen=True)
class Progress:
    """`stage` is a phrase for the user. `done` and `total` are bytes or steps; a plain notice has a total of 0."""

    stage: str
    done: int
    total: int

    @property
    def percent(self) -> int | None:
        return 100 * self.done // self.total if self.total else None

    @property
    def text(self) -> str:
        return f"{self.stage}: {self.percent}%" if self.total else self.stage


class Cancelled(ModelError):
    def __init__(self) -> None:
        super().__init__("The download was cancelled. It will resume where it stopped.")


@dataclass(frozen=True)
class Reporter:
    """Every report is also a point at which the work can be cancelled."""

    progress: Callable[[Progress], None]
    cancel: threading.Event

    def report(self, stage: str, done: int = 0, total: int = 0) -> None:
        self.pause(0)
        self.progress(Progress(stage, done, total))

    def pause(self, seconds: float) -> None:
        if self.cancel.wait(seconds):
            raise Cancelled
