"""Downloads a model for Settings and the first run. It outlives windows, and resumes after Quit at the next start."""

import threading
import time

from PySide6.QtCore import QObject, Signal

from subconscious.desktop.formatting import size
from subconscious.desktop.session import Session
from subconscious.models.progress import Progress

REPORT_SECONDS = 0.2
# Stands for the best model that fits this machine and that the hub serves.
BEST = "best"


class Download(QObject):
    changed = Signal()

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self._session = session
        self._cancel = threading.Event()
        # The model that is being downloaded, or whose download can be resumed.
        self.name: str | None = None
        self.running = False
        self.text = ""
        self.percent: int | None = None

    def resume_interrupted(self) -> None:
        if name := self._session.preferences.value("download"):
            self.start(str(name))

    def start(self, name: str) -> None:
        if self.running:
            return
        self.name, self.running, self._cancel = name, True, threading.Event()
        self._session.preferences.setValue("download", name)
        self._show(Progress("Starting the download", 0, 0))
        models, show = self._session.app.models, self._session.background.relay(self, self._show)
        shown = 0.0

        def report(progress: Progress) -> None:
            nonlocal shown
            if not progress.total or time.monotonic() - shown > REPORT_SECONDS:
                shown = time.monotonic()
                show(progress)

        def fetch() -> str:
            entry = models.get(None if name == BEST else name, report, self._cancel, patient=True).entry
            models.use(entry.name)
            return f"{entry.title} is ready."

        self._session.background.slow(self, fetch, self._fetched, self._ended)

    def cancel(self) -> None:
        self._cancel.set()

    def _show(self, progress: Progress) -> None:
        self.percent = progress.percent
        self.text = progress.stage + f": {size(progress.done)} of {size(progress.total)}" * bool(progress.total)
        self.changed.emit()

    def _fetched(self, text: str) -> None:
        self.name = None
        self._ended(text)
        self._session.said.emit(text)

    def _ended(self, text: str) -> None:
        self.running, self.text = False, text
        self._session.preferences.remove("download")
        self.changed.emit()
