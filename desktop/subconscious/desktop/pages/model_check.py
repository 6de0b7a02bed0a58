"""Runs the model check from a button, and shows its progress and result. The Settings page embeds it."""

import threading
from collections.abc import Callable

from PySide6.QtWidgets import QWidget

from subconscious.core.domain.reports.model_check import ModelCheck
from subconscious.desktop.session import Session
from subconscious.desktop.widgets.controls import Label, Progress, button, column
from subconscious.desktop.widgets.setting_rows import Line
from subconscious.models import progress

MEANING = "Tries it on made-up examples for a few minutes, and says what it can be trusted with."


class CheckLine(QWidget):
    def __init__(self, session: Session, title: str, model: Callable[[], str | None]) -> None:
        """`model` returns the name to check, or None for the local model. It is called off the UI thread."""
        super().__init__()
        self._session, self._model = session, model
        # Exists only while a check is running.
        self._cancel: threading.Event | None = None
        self._button = button("Check", self._start_or_stop)
        self._button.setAccessibleName(title)
        self._line, self._bar, self._result = Line(title, MEANING, self._button), Progress(title), Label("")
        self.setLayout(column(self._line, self._bar, self._result, spacing=6))
        self._result.hide()

    def _start_or_stop(self) -> None:
        if self._cancel:
            self._cancel.set()
            return
        cancel = self._cancel = threading.Event()
        self._button.setText("Stop")
        self._line.outcome.show_text("")
        self._result.hide()
        self._bar.follow(True, None)
        models, background = self._session.app.models, self._session.background
        report = background.relay(self, self._advance)
        background.slow(self, lambda: models.check(self._model(), report, cancel), self._checked, self._failed)

    def _advance(self, step: progress.Progress) -> None:
        self._bar.follow(True, 100 * step.done // step.total)

    def _checked(self, result: ModelCheck) -> None:
        self._end()
        self._result.show_text("\n".join([f"Checked {result.model}.", *result.lines()]))

    def _failed(self, text: str) -> None:
        if self._cancel and not self._cancel.is_set():
            self._line.outcome.fail(text)
        self._end()

    def _end(self) -> None:
        self._cancel = None
        self._button.setText("Check")
        self._bar.follow(False, None)
