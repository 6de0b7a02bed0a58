"""Implements the main window, which `shell` opens: a sidebar and pages, each built when it is first shown."""

from collections.abc import Callable, Mapping, Sequence
from functools import partial
from operator import methodcaller
from pathlib import Path

from PySide6.QtCore import QTimer, QUrl, Signal
from PySide6.QtGui import (
    QAccessible,
    QAccessibleAnnouncementEvent,
    QCloseEvent,
    QDesktopServices,
    QDragEnterEvent,
    QDropEvent,
    QKeyEvent,
)
from PySide6.QtWidgets import QMenuBar, QStackedWidget, QWidget

from subconscious.core.domain.approval import Approval
from subconscious.core.domain.concept import Concept, Person
from subconscious.core.domain.reports.answer import Answer
from subconscious.core.domain.source import Source
from subconscious.desktop.background import ignore
from subconscious.desktop.commands import Command
from subconscious.desktop.content import Action, Excerpt, Ref, Work
from subconscious.desktop.dialogs.add_source import AddSourceDialog
from subconscious.desktop.dialogs.add_task import AddTaskDialog
from subconscious.desktop.dialogs.approval import ApprovalDialog
from subconscious.desktop.dialogs.health import HealthDialog
from subconscious.desktop.dialogs.import_files import ImportDialog
from subconscious.desktop.dialogs.items.add import AddItemDialog
from subconscious.desktop.dialogs.items.export import ExportDialog
from subconscious.desktop.dialogs.items.merge import MergeDialog
from subconscious.desktop.dialogs.items.reply import ReplyDialog
from subconscious.desktop.dialogs.items.snooze import SnoozeDialog
from subconscious.desktop.dialogs.reconnect import ReconnectDialog
from subconscious.desktop.dialogs.source_options import SourceOptionsDialog
from subconscious.desktop.download import Download
from subconscious.desktop.formatting import for_window
from subconscious.desktop.history import Correction, Step
from subconscious.desktop.pages.activity import ActivityPage
from subconscious.desktop.pages.approvals import ApprovalsPage
from subconscious.desktop.pages.detail_pane import DetailPane
from subconscious.desktop.pages.insights import InsightsPage
from subconscious.desktop.pages.page import RUN_NOW, ListPage, Page
from subconscious.desktop.pages.privacy import PrivacyPage
from subconscious.desktop.pages.search import SearchPage
from subconscious.desktop.pages.settings import SettingsPage
from subconscious.desktop.pages.sources import SourcesPage
from subconscious.desktop.pages.tasks import TasksPage
from subconscious.desktop.pages.today import TodayPage
from subconscious.desktop.session import Session
from subconscious.desktop.sidebar import Sidebar
from subconscious.desktop.theme import Role, Tone
from subconscious.desktop.widgets.actions import ActionMenu, key_name, key_of
from subconscious.desktop.widgets.controls import Banner, as_widget, column, confirm, row
from subconscious.desktop.widgets.setup_progress import SetupProgress

TOAST_MS = 8000
_PAGES: tuple[type[Page], ...] = (
    TodayPage,
    SearchPage,
    InsightsPage,
    ApprovalsPage,
    TasksPage,
    ActivityPage,
    SourcesPage,
    SettingsPage,
    PrivacyPage,
)
_PAGE_FOR_KIND = {
    "approval": "Approval Needed",
    "thread": "Insights",
    "task": "Tasks",
    "source": "Sources",
    "event": "Today",
}


class MainWindow(QWidget):
    closed = Signal()
    quit_asked = Signal()
    sample_asked = Signal()

    def __init__(
        self, session: Session, own_session: Session, download: Download, leave_sample: Callable[[], "MainWindow"]
    ) -> None:
        super().__init__()
        self.session: Session = session
        self.own_session, self.download, self._leave_sample = own_session, download, leave_sample
        self.showing_sample = session is not own_session
        self._pages: dict[int, Page] = {}
        self._stack, self.sample_banner, self.problem_banner = QStackedWidget(), Banner(), Banner()
        self.toast, self._toast_timer = Banner(closable=True), QTimer(self, singleShot=True, interval=TOAST_MS)
        self._toast_timer.timeout.connect(self.toast.hide)
        self.sidebar = Sidebar(
            {page.title: page.icon for page in _PAGES}, session, SetupProgress(own_session, download)
        )
        content = as_widget(column(self.sample_banner, self.problem_banner, self._stack, self.toast, spacing=0))
        content.setAutoFillBackground(True)
        content.setBackgroundRole(Role.Base)
        self.setLayout(layout := row(self.sidebar, content, spacing=0))
        layout.setMenuBar(self._menu_bar())
        self.setWindowTitle("Subconscious" + " (sample week)" * session.sample)
        self.setAcceptDrops(True)
        self.setMinimumSize(900, 540)
        self.resize(1200, 760)
        if geometry := own_session.preferences.value("geometry"):
            self.restoreGeometry(geometry)
        if session.sample:
            text = "This is a made-up sample week. It never mixes with your own data."
            self.sample_banner.show_text(text, "accent", "Leave the Sample" * self.showing_sample, leave_sample)
        for each in {session, own_session}:
            each.changed.connect(self._refresh)
            each.said.connect(self.show_toast)
            each.background.failed.connect(self.show_error)
        self.download.changed.connect(self._on_download_changed)
        session.history.changed.connect(self._on_corrected)
        self.sidebar.pages.currentRowChanged.connect(self._show_page)
        self.sidebar.pages.itemClicked.connect(lambda: self.page.take_focus())
        self.turn_to(_PAGES[0].title)
        self._refresh()

    @property
    def page(self) -> Page:
        return self._pages[self.sidebar.pages.currentRow()]

    @property
    def _pane(self) -> DetailPane | None:
        return self.page.pane if isinstance(self.page, ListPage) else None

    def turn_to(self, title: str) -> Page:
        self.sidebar.pages.setCurrentRow([page.title for page in _PAGES].index(title))
        self.page.take_focus()
        return self.page

    def reveal(self, ref: Ref) -> None:
        page = self.turn_to(_PAGE_FOR_KIND.get(ref.kind, "Activity"))
        if isinstance(page, ListPage):
            page.reveal(ref)

    def search_person(self, person: Person) -> None:
        page = self.turn_to("Search")
        if isinstance(page, SearchPage):
            page.only(person)

    def show_answer(self, question: str, answer: Answer | None, cited: Ref | None) -> None:
        page = self.turn_to("Search")
        if isinstance(page, SearchPage):
            page.take_over(question, answer)
            if cited:
                page.open_citation(cited)

    def show_problem(self) -> None:
        status = self.session.state.status if self.session.state else None
        failing = [each for each in status.sources if f"source:{each.id}" in status.problems] if status else []
        if failing:
            self.reveal(Ref("source", name=failing[0].name))
        else:
            self.check_health()

    def check_health(self) -> None:
        HealthDialog(self, self.session).open()

    def confirm(self, question: str, detail: str, choices: Mapping[str, Callable[[], object]]) -> None:
        confirm(self, question, detail, choices)

    def perform(self, work: Work, said: str = "") -> None:
        self.session.background.change(self, partial(work, self.session.app), lambda _: self._done(said))

    def perform_slowly(self, work: Work, doing: str, said: str) -> None:
        self.show_toast(doing, lasting=True)
        self.session.background.slow(self, partial(work, self.session.app), lambda _: self._done(said))

    def correct(self, work: Correction) -> None:
        """Makes a change that Undo can take back."""

        def refused(problem: str) -> None:
            self.show_error(problem)
            self.page.reload()

        if pane := self._pane:
            pane.hold()
        self.session.history.correct(self, work, ignore, refused)

    def show_toast(self, text: str, lasting: bool = False, tone: Tone = "muted", undo: bool = False) -> None:
        label = f"{Command.UNDO.label} ({key_name(Command.UNDO.key)})" if undo else ""
        self.toast.show_text(text, tone, label, self.session.history.undo)
        self._toast_timer.stop() if lasting else self._toast_timer.start()
        QAccessible.updateAccessibility(QAccessibleAnnouncementEvent(self, text))

    def show_error(self, problem: str) -> None:
        self.show_toast(problem, lasting=True, tone="bad")

    def open_link(self, link: str) -> None:
        """Opens a web page or a local file, and nothing else. Call it only when the user asks."""
        url = QUrl(link)
        allowed = url.scheme() in ("https", "http") or (url.isLocalFile() and not url.host())
        if not (allowed and QDesktopServices.openUrl(url)):
            self.show_error("Nothing on this computer could open that.")

    def show_sample(self) -> None:
        self.turn_to("Today") if self.session.sample else self.sample_asked.emit()

    def excerpt(self) -> Excerpt | None:
        return self._pane.document.excerpt() if self._pane else None

    def edit(self, items: Sequence[Concept]) -> None:
        if self._pane:
            self._pane.edit(items)

    def snooze(self, items: Sequence[Concept]) -> None:
        SnoozeDialog(self, self.session, items).open()

    def merge(self, items: Sequence[Concept]) -> None:
        MergeDialog(self, self.session, items).open()

    def reply(self, item: Concept) -> None:
        dialog = ReplyDialog(self, self.session)
        dialog.draft(item)
        dialog.open()

    def add_item(self) -> None:
        AddItemDialog(self, self.session).open()

    def review(self, approval_id: int) -> None:
        def show(card: Approval) -> None:
            (ReplyDialog if card.reply else ApprovalDialog)(self, self.session, card.id).open()

        self.session.background.read(self, partial(self.session.app.tasks.approval, approval_id), show)

    def add_task(self) -> None:
        dialog = AddTaskDialog(self, self.session)
        dialog.accepted.connect(lambda: self.reveal(Ref("task", dialog.added)) if dialog.added else None)
        dialog.open()

    def add_source(self) -> None:
        if window := self._own_window():
            dialog = AddSourceDialog(window, window.session)
            dialog.accepted.connect(lambda: window.reveal(Ref("source", name=dialog.added)))
            dialog.open()

    def reconnect_source(self, source: Source) -> None:
        ReconnectDialog(self, self.session, source).open()

    def edit_source(self, source: Source) -> None:
        SourceOptionsDialog(self, self.session, source).open()

    def import_paths(self, paths: Sequence[Path]) -> None:
        if paths and (window := self._own_window()):
            ImportDialog(window, window.session, paths).open()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if key_of(event) == Command.BACK.key:
            self.toast.hide()

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        event.setAccepted(any(url.isLocalFile() for url in event.mimeData().urls()))

    def dropEvent(self, event: QDropEvent) -> None:
        paths = [Path(url.toLocalFile()) for url in event.mimeData().urls() if url.isLocalFile()]
        # The import is deferred, because the file manager blocks until the drop returns.
        QTimer.singleShot(0, self, lambda: self.import_paths(paths))

    def closeEvent(self, event: QCloseEvent) -> None:
        # A setting that is still being typed is saved as its field loses the focus.
        self.setFocus()
        if self._pane:
            self._pane.editor.leave()
        self.closed.emit()

    def _own_window(self) -> "MainWindow | None":
        """Returns a window on the user's own data, since real data must never go into the sample."""
        if self.own_session.sample:
            self.show_error("This home holds the sample week, which never mixes with real data.")
            return None
        window = self._leave_sample() if self.showing_sample else self
        window.turn_to("Sources")
        return window

    def _done(self, said: str) -> None:
        self.page.reload()
        if said:
            self.show_toast(said)

    def _on_corrected(self, step: Step) -> None:
        self.page.show_change(step) if isinstance(self.page, ListPage) else self.page.reload()
        text = f"{step.said} {for_window(step.warning or '')}".strip()
        self.show_toast(text, bool(step.warning), "warning" if step.warning else "muted", step.undo is not None)

    def _menu_bar(self) -> QMenuBar:
        pages = [
            Action(page.title, methodcaller("turn_to", page.title), f"Ctrl+{number}")
            for number, page in enumerate(_PAGES, 1)
        ]
        fixed = {
            "&File": [
                Command.ADD_ITEM.does(lambda _: self.add_item()),
                Command.ADD_TASK.does(lambda _: self.add_task()),
                Command.EXPORT.does(lambda _: ExportDialog(self, self.session).open()),
                RUN_NOW,
                Command.SETTINGS.does(lambda _: self.turn_to("Settings")),
                Command.CLOSE.does(lambda _: self.close()),
                Command.QUIT.does(lambda _: self.quit_asked.emit()),
            ],
            "&Edit": [
                Command.UNDO.does(lambda _: self.session.history.undo()),
                Command.FIND.does(lambda _: self.turn_to("Search")),
            ],
            "&Actions": [],
            "&Go": pages,
        }
        changing = {"&Actions": lambda: self._pane.offered if self._pane else (), "&Go": lambda: self.page.moves()}
        bar = QMenuBar()
        for title, actions in fixed.items():
            bar.addMenu(menu := ActionMenu(title, bar, self._run))
            menu.bind(actions)
            if title in changing:
                menu.follow(changing[title])
        return bar

    def _run(self, action: Action) -> None:
        self._pane.run(action) if self._pane else action.run(self)

    def _show_page(self, place: int) -> None:
        if place not in self._pages:
            self._pages[place] = _PAGES[place](self)
            self._stack.addWidget(self._pages[place])
        self._stack.setCurrentWidget(self._pages[place])

    def _on_download_changed(self) -> None:
        if isinstance(self.page, SettingsPage):
            self._refresh()

    def _refresh(self) -> None:
        problems = list(self.session.state.status.problems.values()) if self.session.state else []
        if problem := self.session.problem or self.own_session.problem:
            settings = self.own_session.app.home.settings
            label = "Open the File" if str(settings) in problem else ""
            self.problem_banner.show_text(problem, "bad", label, lambda: self.open_link(settings.as_uri()))
        elif problems:
            more = f" ({len(problems) - 1} more.)" * (len(problems) > 1)
            self.problem_banner.show_text(for_window(problems[0]) + more, "warning", "Show", self.show_problem)
        else:
            self.problem_banner.hide()
        if self.isVisible():
            self.page.refresh()
