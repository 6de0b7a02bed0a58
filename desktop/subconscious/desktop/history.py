"""Makes the user's corrections and keeps them for Undo. Each `Session` has one, for its windows and the tray."""

from collections.abc import Callable
from typing import NamedTuple

from PySide6.QtCore import QObject, Signal
from shiboken6 import isValid

from subconscious.core.app import App
from subconscious.core.domain.reports.change import Change
from subconscious.desktop.background import Background, Failed


class Step(NamedTuple):
    """Something that the user did."""

    said: str
    undo: Callable[[App], object] | None = None
    warning: str | None = None
    # The item to select, if it is listed.
    item: int | None = None
    # It was made from the message on show, so it is shown though it isn't listed.
    is_tracked: bool = False


Correction = Callable[[App], Change | Step]


class History(QObject):
    # The `Step` that was made, or one that describes an undo.
    changed = Signal(object)

    def __init__(self, app: App, background: Background) -> None:
        super().__init__(background)
        self._app, self._background = app, background
        # Only the thread that writes touches these, so an undo always sees the change before it.
        self._steps: list[Step] = []

    def correct(self, owner: QObject, work: Correction, done: Callable[[Step], object], failed: Failed) -> None:
        """The step is announced even if `owner`, such as a dialog, has been closed by then."""

        def make() -> Step:
            made = work(self._app)
            self._steps.append(step := made if isinstance(made, Step) else _step_of(made))
            return step

        def announce(step: Step) -> None:
            if isValid(owner):
                done(step)
            self.changed.emit(step)

        def fail(problem: str) -> None:
            failed(problem) if isValid(owner) else self._background.failed.emit(problem)

        self._background.change(self, make, announce, fail)

    def undo(self) -> None:
        def take_back() -> Step:
            if not self._steps:
                return Step("There is nothing to undo.")
            step = self._steps.pop()
            undone = step.undo(self._app) if step.undo else None
            back = undone.items[0].id if isinstance(undone, Change) and undone.items else None
            return Step(f"Undone: {step.said}", item=back)

        self._background.change(self, take_back, self.changed.emit)


def _step_of(change: Change) -> Step:
    # What is settled or snoozed is left behind, and the selection moves on.
    item = change.items[0].id if change.items and change.kind in ("add", "merge", "track") else None
    return Step(change.said, lambda app: app.corrections.undo(change.id), change.warning, item, change.kind == "track")
