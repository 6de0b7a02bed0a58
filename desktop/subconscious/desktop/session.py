"""Wraps one home's `App`, polls its state and signals changes. `shell` creates it for the tray and the windows."""

import sys
import threading
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from datetime import datetime
from functools import partial

from PySide6.QtCore import QObject, QSettings, Signal, SignalInstance

from subconscious.core.app import App, Settings, UserError, counted, explain
from subconscious.core.domain.job import JOB_NAMES, JobName, Outcome
from subconscious.core.domain.reports.status import Status
from subconscious.desktop.background import Background
from subconscious.desktop.formatting import for_window
from subconscious.desktop.history import History
from subconscious.models.progress import Progress

POLL_SECONDS = 2.0
# Held notices, snoozes and due dates change with time alone, so refresh even without a write.
REFRESH_SECONDS = 60.0
STOP_SECONDS = 8.0
# While another thread parses mail, each query of a page waits this long for the interpreter. Python's default is 5 ms.
SWITCH_SECONDS = 0.0005


@dataclass(frozen=True)
class State:
    status: Status
    settings: Settings
    # The ids of the pending approvals.
    approvals: frozenset[int]
    now: datetime


class Session(QObject):
    changed = Signal()
    # A list of notices to put on the screen.
    notices = Signal(object)
    # A message for the user about how a job ended.
    said = Signal(str)
    # `setup` has changed. That happens often, so it has its own signal, which reloads no page.
    progressed = Signal()

    def __init__(self, app: App, parent: QObject | None = None) -> None:
        super().__init__(parent)
        self.app = app
        self.sample = app.is_sample
        # The desktop's own settings: geometry, appearance and setup progress.
        self.preferences = QSettings(str(app.home.folder / "desktop.ini"), QSettings.Format.IniFormat)
        self.background = Background(self)
        self.history = History(app, self.background)
        self.state: State | None = None
        # Why the state can't be read, as with a mistyped setting.
        self.problem: str | None = None
        self.setup: dict[str, Progress] = {}
        self._runs: list[str] = []
        self._wake = threading.Event()
        self._stopping = threading.Event()
        self._threads: list[threading.Thread] = []
        self.background.worked.connect(self.refresh)

    def start(self, *, engine: bool) -> None:
        """Starts polling, and the engine if asked. The sample has no engine, so nothing in it runs by itself."""
        sys.setswitchinterval(SWITCH_SECONDS)
        targets: list[Callable[[], None]] = [self._watch, self.app.serve] if engine else [self._watch]
        self._threads = [threading.Thread(target=target, daemon=True) for target in targets]
        for thread in self._threads:
            thread.start()

    def close(self) -> None:
        self._stopping.set()
        self._wake.set()
        self.app.stop_serving()
        self.background.close()
        for thread in self._threads:
            thread.join(STOP_SECONDS)
        self.app.close()

    def refresh(self) -> None:
        self._wake.set()

    @property
    def running_now(self) -> bool:
        return bool(self._runs)

    @property
    def activity(self) -> str | None:
        doing = self.state.status.activity if self.state else None
        return doing or next(iter(self._runs), None)

    @property
    def paused(self) -> bool:
        return self.state is not None and not self.state.status.enabled

    @property
    def attention(self) -> str | None:
        """A short description of what needs the user's attention, if anything does."""
        if self.problem or not self.state:
            return self.problem and "Stopped by a problem"
        if self.state.approvals:
            return f"{counted(len(self.state.approvals), 'approval')} needed"
        problems = self.state.status.problems
        return f"{counted(len(problems), 'problem')} to look at" if problems else None

    @property
    def summary(self) -> str:
        if self.paused:
            return "Paused"
        if self.activity or self.attention or not self.state:
            return self.activity or self.attention or "Starting"
        status = self.state.status
        if not status.sources:
            return "No sources yet"
        if status.unread:
            return f"{counted(status.unread, 'message')} to read"
        index = status.jobs.get("index")
        if index is None or index.finished is None:
            return "Not checked yet"
        verb = "Checked with problems" if index.problems else "Checked"
        return f"{verb} at {index.finished.astimezone(self.state.now.tzinfo):%H:%M}"

    def set_paused(self, paused: bool) -> None:
        self.background.change(self, lambda: self.app.set_setting("enabled", not paused))

    def run_now(self, jobs: Sequence[JobName] = JOB_NAMES) -> None:
        self.work("Running", lambda: _summarise_run(self.app.run(jobs)))

    def work(self, doing: str, job: Callable[[], str]) -> None:
        """Runs a long job, which the tray and the window show as `doing`. The job may return a message to show."""

        def ended(show_toast: SignalInstance, text: str) -> None:
            self._runs.remove(doing)
            self.changed.emit()
            if text:
                show_toast.emit(text)

        self._runs.append(doing)
        self.changed.emit()
        self.background.slow(self, job, partial(ended, self.said), partial(ended, self.background.failed))

    def _watch(self) -> None:
        show, show_toast = self.background.relay(self, self._show), self.background.relay(self, self.notices.emit)
        show_setup = self.background.relay(self, self._show_setup)
        seen, next_refresh, asked = None, 0.0, True
        while not self._stopping.is_set():
            try:
                if (setup := self.app.models.setup()) != self.setup:
                    show_setup(setup)
                mark = (self.app.change_token(), *setup)
                if asked or mark != seen or time.monotonic() >= next_refresh:
                    seen, next_refresh = mark, time.monotonic() + REFRESH_SECONDS
                    show(self._read_state())
                    if not self.sample and (due := self.app.notices.take_due()):
                        # The notices' approvals may be newer than the state that was just read.
                        show(self._read_state())
                        show_toast(due)
            except Exception as error:
                show(for_window(explain(error)))
            if asked := self._wake.wait(POLL_SECONDS):
                self._wake.clear()

    def _read_state(self) -> State:
        app = self.app
        waiting = frozenset(card.id for card in app.tasks.approvals(0, open_only=True))
        return State(app.status(), app.settings, waiting, app.now())

    def _show_setup(self, setup: dict[str, Progress]) -> None:
        self.setup = setup
        self.progressed.emit()

    def _show(self, found: State | str) -> None:
        if isinstance(found, State):
            self.state, self.problem = found, None
        else:
            self.problem = found
        self.changed.emit()


def _summarise_run(outcomes: dict[JobName, Outcome]) -> str:
    problems = [problem for outcome in outcomes.values() for problem in outcome.problems]
    if problems:
        raise UserError(problems[0], f"({len(problems) - 1} more under Activity.)" * (len(problems) > 1))
    return f"Finished. {outcomes['index'].summary}" if "index" in outcomes else ""
