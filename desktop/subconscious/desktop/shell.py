"""Owns the tray, the window, notifications, the first run and the sample. `main` creates it."""

import gc
from typing import TYPE_CHECKING

from PySide6.QtCore import QObject, QTimer, Signal
from PySide6.QtGui import QGuiApplication
from PySide6.QtWidgets import QSystemTrayIcon, QWidget

from subconscious.core.app import App, release_free_memory, sample_home
from subconscious.core.domain.notice import Notice
from subconscious.desktop import theme
from subconscious.desktop.content import Ref
from subconscious.desktop.download import Download
from subconscious.desktop.formatting import for_window
from subconscious.desktop.notifications import notifications
from subconscious.desktop.session import Session
from subconscious.desktop.system.notifier import Notifier
from subconscious.desktop.tray import Tray

if TYPE_CHECKING:  # imported lazily, to save memory until a window is opened
    from subconscious.desktop.dialogs.ask import AskBox
    from subconscious.desktop.dialogs.first_run import FirstRun
    from subconscious.desktop.dialogs.items.add import AddItemDialog
    from subconscious.desktop.window import MainWindow

# The delay before freeing memory, by which time Qt has deleted a closed window.
FREE_MEMORY_MS = 1000


class Shell(QObject):
    quit_asked = Signal()

    def __init__(self, app: App) -> None:
        super().__init__()
        self.session = Session(app, self)
        self.download = Download(self.session)
        self.notifier = Notifier(self)
        self.tray = Tray(self.session, self)
        self.window: MainWindow | None = None
        self.first_run: FirstRun | None = None
        self.ask_box: AskBox | None = None
        self.item_box: AddItemDialog | None = None
        self.sample: Session | None = None
        self._cached_sample_app: App | None = None
        self._showing_sample = False
        self.tray.open_asked.connect(self.open_window)
        self.tray.question_asked.connect(self.open_ask_box)
        self.tray.item_asked.connect(self.open_item_box)
        self.tray.settings_asked.connect(lambda: self.open_window().turn_to("Settings"))
        self.tray.quit_asked.connect(self.quit_asked)
        self.session.notices.connect(self._notify)
        self.notifier.unsupported.connect(self.tray.show_fallback)
        QGuiApplication.styleHints().colorSchemeChanged.connect(self._restyle)
        self._restyle()

    def start(self, *, hidden: bool = False, engine: bool = True) -> None:
        self.session.start(engine=engine and not self.session.sample)
        self.download.resume_interrupted()
        self.tray.show()
        if hidden and QSystemTrayIcon.isSystemTrayAvailable():
            return
        if self.session.preferences.contains("welcomed"):
            self.open_window()
        else:
            app = self.session.app
            self.session.background.read(
                self,
                app.status,
                lambda status: self._show_first_run(bool(status.sources or status.messages)),
                lambda _: self.open_window(),
            )

    def close(self) -> None:
        self.download.cancel()
        self._drop_window()
        if self.first_run:
            self.first_run.hide()
        for box in filter(None, (self.ask_box, self.item_box)):
            box.reject()
        self.tray.hide()
        for session in (self.sample, self.session):
            if session:
                session.close()

    def bring_to_front(self) -> None:
        _raise(self.first_run or self.open_window())

    def open_window(self) -> "MainWindow":
        from subconscious.desktop.window import MainWindow

        session = self.sample if self._showing_sample and self.sample else self.session
        if self.window and self.window.session is not session:
            self._drop_window()
        if self.window is None:
            self.window = MainWindow(session, self.session, self.download, self.leave_sample)
            self.window.closed.connect(self.window_closed)
            self.window.quit_asked.connect(self.quit_asked)
            self.window.sample_asked.connect(self.show_sample)
        _raise(self.window)
        return self.window

    def open_ask_box(self) -> "AskBox":
        from subconscious.desktop.dialogs.ask import AskBox

        if self.ask_box is None:
            self.ask_box = AskBox(self.session)
            self.ask_box.window_asked.connect(self._leave_ask_box)
            self.ask_box.finished.connect(self._on_ask_box_closed)
        _raise(self.ask_box)
        self.ask_box.take_focus()
        return self.ask_box

    def open_item_box(self) -> "AddItemDialog":
        """The item goes into the user's own data, even while the window shows the sample."""
        from subconscious.desktop.dialogs.items.add import AddItemDialog

        if self.item_box is None:
            self.item_box = AddItemDialog(None, self.session)
            self.item_box.finished.connect(self._on_item_box_closed)
        _raise(self.item_box)
        return self.item_box

    def window_closed(self) -> None:
        self._drop_window()
        QTimer.singleShot(FREE_MEMORY_MS, self, _free_memory)
        # With no tray, nothing would show that the app is still there.
        if not QSystemTrayIcon.isSystemTrayAvailable():
            self.quit_asked.emit()

    def reveal(self, ref: Ref, review: bool) -> None:
        """Shows a notification's item. It leaves the sample, since notifications are about the user's own data."""
        window = self.leave_sample()
        window.reveal(ref)
        if review:
            window.review(ref.id)

    def show_sample(self) -> None:
        """Opens the sample week, whose days appear in the window as they are replayed."""
        self._showing_sample = True
        if self.sample is None:
            self.session.background.change(self, self._sample_app, self._replay)
        elif not self.first_run:
            self.open_window()

    def leave_sample(self) -> "MainWindow":
        self._showing_sample = False
        return self.open_window()

    def _leave_ask_box(self, cited: Ref | None) -> None:
        if box := self.ask_box:
            question, answer = box.question.text().strip(), box.asker.answer
            box.accept()
            self.leave_sample().show_answer(question, answer, cited)

    def _on_ask_box_closed(self) -> None:
        self.ask_box = None
        QTimer.singleShot(FREE_MEMORY_MS, self, _free_memory)

    def _on_item_box_closed(self) -> None:
        self.item_box = None

    def _drop_window(self) -> None:
        """Deletes the window, so that the idle tray app uses less memory."""
        if self.window:
            self.session.preferences.setValue("geometry", self.window.saveGeometry())
            self.session.preferences.sync()
            self.window.hide()
            self.window.deleteLater()
            self.window = None

    def _sample_app(self) -> App:
        # The app is cached, so that a second click doesn't clear the home that the first is filling.
        self._cached_sample_app = self._cached_sample_app or App(sample_home(self.session.app.home.folder / "sample"))
        return self._cached_sample_app

    def _replay(self, app: App) -> None:
        if self.sample:
            return
        sample = self.sample = Session(app, self)
        sample.start(engine=False)
        sample.work("Replaying the sample week", lambda: " ".join(map(for_window, app.replay_sample()[:1])))
        if not self.first_run:
            self.open_window()

    def _show_first_run(self, in_use: bool) -> None:
        if in_use:
            self.open_window()
            return
        from subconscious.desktop.dialogs.first_run import FirstRun

        self.first_run = FirstRun(self.session, self.download)
        self.first_run.sample_chosen.connect(self.show_sample)
        self.first_run.finished.connect(self._on_first_run_closed)
        self.first_run.show()

    def _on_first_run_closed(self, finished: int) -> None:
        self.first_run = None
        if finished:
            self.session.preferences.setValue("welcomed", True)
        if self.session.state and self.session.state.status.sources:
            self._showing_sample = False
        self.open_window()

    def _notify(self, notices: list[Notice]) -> None:
        for notification in notifications(self.session, notices, self.reveal):
            self.notifier.send(notification)

    def _restyle(self) -> None:
        theme.set_appearance(str(self.session.preferences.value("appearance", "")))


def _free_memory() -> None:
    gc.collect()
    release_free_memory()


def _raise(window: QWidget) -> None:
    window.showNormal() if window.isMinimized() else window.show()
    window.raise_()
    window.activateWindow()
