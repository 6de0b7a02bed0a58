"""Defines the base classes of the pages: `Page` has a heading, and `ListPage` adds a list and a detail pane."""

from collections.abc import Callable, Sequence
from functools import partial

from PySide6.QtCore import QElapsedTimer, Qt, QTimer
from PySide6.QtGui import QKeyEvent, QPainter, QPaintEvent, QShowEvent
from PySide6.QtWidgets import QSplitter, QSplitterHandle, QStackedWidget, QWidget

from subconscious.core.app import App, counted
from subconscious.desktop import theme
from subconscious.desktop.commands import Command
from subconscious.desktop.content import Action, Empty, Listing, Navigator, Ref
from subconscious.desktop.history import Step
from subconscious.desktop.pages.detail_pane import DetailPane
from subconscious.desktop.widgets.actions import key_of
from subconscious.desktop.widgets.controls import MARGIN, STRETCH, Label, Rule, as_widget, button, column, row
from subconscious.desktop.widgets.row_list import RowList

# Between background refreshes, a list waits this many times as long as it took to load.
REST_FACTOR = 4
RUN_NOW = Command.RUN_NOW.does(lambda window: window.session.run_now())
ADD_SOURCE = Action("Add Source…", lambda window: window.add_source())


class Page(QWidget):
    """A page of the main window. It loads its data only while it is visible."""

    title: str
    icon: str

    def __init__(self, window: Navigator) -> None:
        super().__init__()
        self.main = window
        self.summary = Label("", "muted")
        self.tools = row()
        titles = column(Label(self.title, scale=1.7, bold=True), self.summary, spacing=2)
        top = row(titles, self.tools, spacing=16)
        top.setStretch(0, 1)
        self.header = column(top, spacing=10)
        self.header.setContentsMargins(MARGIN, 16, MARGIN, 12)
        self.body = column(self.header, Rule(), spacing=0)
        self.setLayout(self.body)

    def reload(self) -> None:
        raise NotImplementedError

    def refresh(self) -> None:
        """The window calls this when data has changed in the background."""
        self.reload()

    def take_focus(self) -> None:
        self.setFocus()

    def moves(self) -> Sequence[Action]:
        """Returns the ways to move within the page, which the Go menu lists."""
        return ()

    def showEvent(self, event: QShowEvent) -> None:
        self.reload()


class ListPage(Page):
    # Whether several rows can be selected.
    several = False

    def __init__(self, window: Navigator) -> None:
        super().__init__(window)
        self.list = RowList(window.session.background, self.title, several=self.several)
        self.pane = DetailPane(window)
        self.empty = EmptyView(window)
        # What to show once the list has loaded: a row, and perhaps something that it links to.
        self._wanted: list[Ref] = []
        self._changed: Step | None = None
        self._keep = True
        self._stale, self._loading, self._rest = False, QElapsedTimer(), QTimer(self, singleShot=True)
        self._rest.timeout.connect(self._catch_up)
        self._splitter = _Splitter()
        listed = as_widget(column(self.list))
        listed.setContentsMargins(0, 6, 0, 0)
        self._splitter.addWidget(listed)
        self._splitter.addWidget(self.pane)
        self._splitter.setChildrenCollapsible(False)
        self._splitter.setSizes([5200, 4800])
        self.list.setMinimumWidth(280)
        self._stack = QStackedWidget()
        self._stack.addWidget(self.empty)
        self._stack.addWidget(self._splitter)
        self.body.addWidget(self._stack, 1)
        self.list.chosen.connect(self.pane.display)
        self.list.entered_row.connect(lambda: self.pane.press("Return"))
        self.list.setContextMenuPolicy(Qt.ContextMenuPolicy.CustomContextMenu)
        self.list.customContextMenuRequested.connect(
            lambda place: self.pane.open_menu(self.list.viewport().mapToGlobal(place))
        )
        self.pane.focus_released.connect(self.list.setFocus)
        self.empty.display(Empty("Loading…"))

    def query(self) -> Callable[[App], Listing]:
        """Returns the loader, which runs off the UI thread. A page with filters overrides this to read them."""
        return self.load

    def load(self, app: App) -> Listing:
        raise NotImplementedError

    def has_content(self, listing: Listing) -> bool:
        return bool(listing.rows)

    def reload(self) -> None:
        session = self.main.session
        self._loading.start()
        self._stale = False
        session.background.read(self, partial(self.query(), session.app), self.fill, self._fail)

    def refresh(self) -> None:
        # An index run writes constantly, so let a slow list finish loading and wait before it reloads.
        if self._loading.isValid() or self._rest.isActive():
            self._stale = True
        else:
            self.reload()

    def start_over(self) -> None:
        """Reloads for a new query, resetting the selection and the scroll position."""
        self._keep = False
        self.pane.hold()
        self.reload()

    def reveal(self, ref: Ref) -> None:
        self.reveal_path([ref])

    def reveal_path(self, refs: list[Ref]) -> None:
        """Selects the first one's row, and follows the others from it as links."""
        self._wanted = refs
        self.reload()

    def show_change(self, step: Step) -> None:
        """Reloads, and selects the step's item if it is listed."""
        self._changed = step
        self.reload()

    def moves(self) -> Sequence[Action]:
        return [Command.BACK.does(lambda _: self.pane.go_back())]

    def take_focus(self) -> None:
        (self.list if self._stack.currentWidget() is self._splitter else self.empty).setFocus()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        """Gets the keys that no field took, so a letter typed into a search never acts on an item."""
        key = key_of(event)
        if move := next((each for each in self.moves() if each.key == key), None):
            move.run(self.main)
        elif key and not event.isAutoRepeat():
            self.pane.press(key)
        # The window also closes its toast on Esc.
        event.setAccepted(key != Command.BACK.key)

    def fill(self, listing: Listing) -> None:
        self.summary.setText(listing.summary)
        before = self.pane.ref
        self.list.fill(listing, self._keep)
        wanted, step = self._wanted, self._changed
        self._wanted, self._changed, self._keep = [], None, True
        if wanted:
            self.list.select(wanted[0])
            self.pane.display(wanted[0])
            for ref in wanted[1:]:
                self.pane.follow(ref)
        elif step and step.item:
            self._show_item(Ref("concept", step.item), step.is_tracked)
        if step:
            # An edit may have moved the row, and the toast takes room from the list.
            self.list.scrollTo(self.list.currentIndex())
        if before == self.pane.ref:
            self.pane.reload()
        self.empty.display(listing.empty)
        self._show_view(self._splitter if self.has_content(listing) else self.empty)

    def _show_item(self, item: Ref, even_unlisted: bool) -> None:
        if item != self.pane.ref and not self.list.select(item) and even_unlisted:
            self.pane.follow(item)

    def _fail(self, problem: str) -> None:
        self.empty.display(Empty("This couldn't be loaded", problem, Action("Try Again", lambda _: self.reload())))
        self._show_view(self.empty)

    def _catch_up(self) -> None:
        if self._stale and self.isVisible():
            self.refresh()

    def _show_view(self, shown: QWidget) -> None:
        self._rest.start(REST_FACTOR * self._loading.elapsed())
        self._loading.invalidate()
        had_focus = self.empty.hasFocus() or self.list.hasFocus()
        self._stack.setCurrentWidget(shown)
        if had_focus:
            ListPage.take_focus(self)


class EmptyView(QWidget):
    def __init__(self, window: Navigator) -> None:
        super().__init__()
        self.shown = Empty("")
        self._title, self._advice = Label("", scale=1.3, bold=True), Label("", "muted")
        self._button = button("", lambda: self.shown.action and self.shown.action.run(window))
        for label in (self._title, self._advice):
            label.setAlignment(Qt.AlignmentFlag.AlignCenter)
        middle = column(STRETCH, self._title, self._advice, row(STRETCH, self._button, STRETCH), STRETCH, spacing=12)
        self.setLayout(row(STRETCH, middle, STRETCH))
        self._advice.setFixedWidth(440)

    def display(self, empty: Empty) -> None:
        self.shown = empty
        self._title.setText(empty.title)
        self._advice.setText(empty.advice)
        self._button.setVisible(empty.action is not None)
        self._button.setText(empty.action.label if empty.action else "")
        self._button.setMinimumWidth(self._button.sizeHint().width() + 12)


class _Splitter(QSplitter):
    def createHandle(self) -> QSplitterHandle:
        return _Handle(self.orientation(), self)


class _Handle(QSplitterHandle):
    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            painter.fillRect(self.width() // 2, 0, 1, self.height(), theme.tint("plain", 0.12))


def explain_empty(app: App, otherwise: Empty) -> Empty:
    """Explains why a list is empty. Returns `otherwise` only if everything has been read."""
    status = app.status()
    if not status.sources and not status.messages:
        return Empty(
            "Nothing to read yet", "Connect your mail, chat or notes, or drop files on this window.", ADD_SOURCE
        )
    if status.activity:
        return Empty("Reading…", f"{status.activity}. What is found appears here.")
    if not status.enabled:
        resume = Action("Resume", lambda window: window.session.set_paused(False))
        return Empty("Paused", "Nothing new is read while Subconscious is paused.", resume)
    if status.problems:
        show = Action("Show the Problem", lambda window: window.show_problem())
        return Empty("Something may be missing", "Not everything could be read.", show)
    if status.unread or any(each.live and not each.paused and not each.last_success for each in status.sources):
        advice = f"{counted(status.unread, 'message')} to go." if status.unread else "A source has yet to be read."
        return Empty("Not read yet", advice, RUN_NOW)
    return otherwise
