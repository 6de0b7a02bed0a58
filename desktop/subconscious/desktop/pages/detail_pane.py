"""Shows the selected item in full, with its actions. Every `ListPage` has one beside its list."""

from collections.abc import Callable, Sequence
from functools import partial
from itertools import dropwhile

from PySide6.QtCore import QPoint, Qt, Signal
from PySide6.QtGui import QKeySequence
from PySide6.QtWidgets import QApplication, QWidget

from subconscious.core.domain.concept import Concept
from subconscious.desktop.commands import Command
from subconscious.desktop.content import Action, Block, Detail, Navigator, Ref
from subconscious.desktop.details.lookup import describe
from subconscious.desktop.details.messages import track_action
from subconscious.desktop.widgets.actions import ActionBar, ActionMenu, KeyButton
from subconscious.desktop.widgets.controls import STRETCH, as_widget, column, row
from subconscious.desktop.widgets.document import Document
from subconscious.desktop.widgets.item_editor import ItemEditor


class DetailPane(QWidget):
    # What has the focus is about to go, so the list should take it.
    focus_released = Signal()

    def __init__(self, window: Navigator) -> None:
        super().__init__()
        self._window = window
        # The item, then each link that was followed from it.
        self._history: list[Ref] = []
        self._shown: Ref | None = None
        self._detail = Detail([])
        self._held = False
        # A key or a click that came while the pane was loading.
        self._deferred: Callable[[], None] | None = None
        self.document = Document("Details")
        self.document.setTextInteractionFlags(
            self.document.textInteractionFlags() | Qt.TextInteractionFlag.TextSelectableByKeyboard
        )
        self.document.setContextMenuPolicy(Qt.ContextMenuPolicy.CustomContextMenu)
        self.document.customContextMenuRequested.connect(
            lambda place: self.open_menu(self.document.viewport().mapToGlobal(place))
        )
        self.document.followed.connect(self.follow)
        self.editor = ItemEditor(window.session)
        self.editor.closed.connect(self._on_editor_closed)
        back = KeyButton(f"‹ {Command.BACK.label}", Command.BACK.key, self.go_back, Command.BACK.label)
        back.setShortcut(QKeySequence.StandardKey.Back)
        self._back = as_widget(row(back, STRETCH))
        self._back.setContentsMargins(20, 12, 0, 0)
        self._bar = ActionBar(after=self.document)
        self._bar.pressed.connect(self.press)
        self.document.selectionChanged.connect(self._show_actions)
        self.setLayout(column(self._back, self.editor, self.document, self._bar, spacing=0))
        self.setMinimumWidth(320)
        self.display(None)

    @property
    def ref(self) -> Ref | None:
        return self._history[-1] if self._history else None

    @property
    def offered(self) -> Sequence[Action]:
        """The actions for what is shown. Words that are selected in any quote can be tracked."""
        if self.editor.ids:
            return ()
        if excerpt := self.document.excerpt():
            track = track_action(*excerpt)
            return [track, *(each for each in self._detail.actions if each.key != track.key)]
        return self._detail.actions

    def display(self, ref: Ref | None) -> None:
        self._history, self._deferred = [ref] if ref else [], None
        self.reload()

    def follow(self, ref: Ref) -> None:
        self._history.append(ref)
        self.reload()

    def go_back(self) -> None:
        if len(self._history) > 1:
            self._release_focus(self._back)
            self._history.pop()
            self.reload()
        else:
            self._release_focus(self)

    def reload(self) -> None:
        ref, session = self.ref, self._window.session
        self._back.setVisible(len(self._history) > 1)
        if ref != self._shown:
            self.editor.leave()
        if ref is None:
            self._show(None, Detail([]))
            return
        session.background.read(
            self,
            lambda: describe(session.app, ref),
            partial(self._show, ref),
            lambda problem: self._show(ref, Detail([Block("text", problem, tone="muted")])),
        )

    def edit(self, items: Sequence[Concept]) -> None:
        self.editor.edit(items)
        self._draw()

    def hold(self) -> None:
        """Defers keys until the next load, so that a second press can't repeat an action on the same item."""
        self._held = True

    def press(self, key: str) -> None:
        """Runs the key's action. A key pressed while loading is deferred, so it never acts on the previous item."""
        if self._held or self._shown != self.ref:
            self._deferred = partial(self.press, key)
        elif key == Command.MORE.key:
            self.open_menu(self._place_of(key), above=True)
        elif action := next((action for action in self.offered if action.key == key), None):
            self.run(action)

    def run(self, action: Action) -> None:
        if action.choices:
            menu = ActionMenu(action.label, self, self.run)
            menu.offer(action.choices)
            menu.pop_up(self._place_of(action.key), above=True)
        else:
            action.run(self._window)

    def open_menu(self, place: QPoint, above: bool = False) -> None:
        if self._shown != self.ref:
            self._deferred = partial(self.open_menu, place, above)
            return
        menu = ActionMenu("Actions", self, self.run)
        if self.document.textCursor().hasSelection():
            menu.offer([Action("Copy", lambda _: self.document.copy(), "Ctrl+C")])
        menu.offer(self.offered)
        menu.deleteLater() if menu.isEmpty() else menu.pop_up(place, above)

    def _place_of(self, key: str) -> QPoint:
        anchor = self._bar.buttons.get(key) or self._bar
        return anchor.mapToGlobal(QPoint())

    def _show(self, ref: Ref | None, detail: Detail) -> None:
        if ref != self.ref:
            return
        moved = ref != self._shown
        if moved or detail.actions != self._detail.actions:
            self._release_focus(self._bar)
        self._shown, self._detail, self._held = ref, detail, False
        self._draw(keep_place=not moved)
        deferred, self._deferred = self._deferred, None
        if deferred:
            deferred()

    def _draw(self, keep_place: bool = False) -> None:
        blocks = self._detail.blocks
        if self.editor.ids:
            # The fields take the place of the title and its facts.
            blocks = list(dropwhile(lambda block: block.style != "heading", blocks))
        self.document.display(blocks, keep_place)
        self._show_actions()

    def _show_actions(self) -> None:
        self._bar.display(self.offered)

    def _on_editor_closed(self) -> None:
        self._release_focus(self.editor)
        self._draw()

    def _release_focus(self, part: QWidget) -> None:
        if (focused := QApplication.focusWidget()) and part.isAncestorOf(focused):
            self.focus_released.emit()
