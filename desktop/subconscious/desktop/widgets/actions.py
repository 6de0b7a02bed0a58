"""Turns `Action`s into buttons and menus that show their keys. The detail pane and the main window use them."""

import html
from collections.abc import Callable, Sequence
from functools import partial
from itertools import pairwise

from PySide6.QtCore import QPoint, QSize, Qt, Signal
from PySide6.QtGui import QAction, QFontMetrics, QKeyEvent, QKeySequence, QPainter, QPaintEvent, QResizeEvent
from PySide6.QtWidgets import QMenu, QPushButton, QSizePolicy, QStyle, QStyleOptionButton, QWidget

from subconscious.desktop import theme
from subconscious.desktop.commands import Command
from subconscious.desktop.content import Action
from subconscious.desktop.widgets.controls import STRETCH, Rule, as_widget, clear, column, escape_ampersands, row

BAR_MARGIN = 12
GAP = 6
PADDING = 9
Run = Callable[[Action], object]


def key_of(event: QKeyEvent) -> str:
    """Names a key press as `Command` does. A mark is named by what was typed, since layouts differ on its Shift."""
    held = event.modifiers() & ~Qt.KeyboardModifier.KeypadModifier
    shift = Qt.KeyboardModifier.ShiftModifier
    if held & ~shift:
        return ""
    name = QKeySequence(event.key()).toString().replace("Enter", "Return")
    return f"Shift+{name}" if held == shift and name.isalpha() else name


def key_name(key: str) -> str:
    """Returns a key as this system writes it."""
    return QKeySequence(key).toString(QKeySequence.SequenceFormat.NativeText).replace("Return", "Enter")


class KeyButton(QPushButton):
    """A button that shows its key after its label."""

    def __init__(self, label: str, key: str, clicked: Callable[[], object], in_full: str = "") -> None:
        super().__init__(escape_ampersands(label))
        self._label, self._key, self._small = label, key_name(key), theme.font(0.85)
        self.setAutoDefault(False)
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.setSizePolicy(QSizePolicy.Policy.Fixed, QSizePolicy.Policy.Fixed)
        self.setAccessibleName(in_full or label)
        self.setAccessibleDescription(f"Key: {self._key}")
        self.setToolTip(_tool_tip(in_full))
        self.clicked.connect(lambda: clicked())

    def sizeHint(self) -> QSize:
        width = self.fontMetrics().horizontalAdvance(self._label) + GAP + self._cap_width() + 2 * PADDING
        return QSize(width, max(super().sizeHint().height(), self.fontMetrics().height() + 14))

    def minimumSizeHint(self) -> QSize:
        return self.sizeHint()

    def paintEvent(self, event: QPaintEvent) -> None:
        option = QStyleOptionButton()
        self.initStyleOption(option)
        option.text = ""
        box = self.rect().adjusted(PADDING, 0, 2 - PADDING, 0)
        spare = (box.height() - QFontMetrics(self._small).height() - 2) // 2
        cap = box.adjusted(box.width() - self._cap_width(), spare, 0, -spare)
        with QPainter(self) as painter:
            self.style().drawControl(QStyle.ControlElement.CE_PushButton, option, painter, self)
            painter.setPen(self.palette().buttonText().color())
            painter.drawText(box, Qt.AlignmentFlag.AlignVCenter, self._label)
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setPen(Qt.PenStyle.NoPen)
            painter.setBrush(theme.tint("plain", 0.11, theme.Role.Button))
            painter.drawRoundedRect(cap, 3, 3)
            painter.setPen(theme.tint("plain", 0.8, theme.Role.Button))
            painter.setFont(self._small)
            painter.drawText(cap, Qt.AlignmentFlag.AlignCenter, self._key)

    def _cap_width(self) -> int:
        return max(QFontMetrics(self._small).horizontalAdvance(self._key) + 7, 14)


def _tool_tip(text: str) -> str:
    """Qt reads a tool tip as markup if it looks like any."""
    return f"<nobr>{html.escape(text)}</nobr>" if text else ""


class ActionMenu(QMenu):
    """A menu that lists each action's key, and obeys it while it is open."""

    def __init__(self, title: str, parent: QWidget, run: Run) -> None:
        super().__init__(title, parent)
        self.setAccessibleName(title.replace("&", ""))
        self._run = run
        self._offered: dict[QAction, Action] = {}

    def bind(self, actions: Sequence[Action]) -> None:
        """Adds entries whose keys work anywhere in the window."""
        for action in actions:
            self.addAction(action.label, partial(self._run, action)).setShortcut(QKeySequence(action.key))

    def offer(self, actions: Sequence[Action]) -> None:
        """Adds entries that only show their keys. The page handles those, so that a field gets a letter first."""
        for action in actions:
            key = f"\t{key_name(action.key)}" if action.key else ""
            text = escape_ampersands(" ".join((action.in_full or action.label).split())) + key
            entry = self.addAction(text, partial(self._run, action))
            # On macOS, Qt would move an entry such as "Options…" to the application's menu.
            entry.setMenuRole(QAction.MenuRole.NoRole)
            self._offered[entry] = action

    def follow(self, current: Callable[[], Sequence[Action]]) -> None:
        """Offers the current actions whenever the menu opens."""

        def renew() -> None:
            for entry in self._offered:
                self.removeAction(entry)
                entry.deleteLater()
            self._offered = {}
            self.offer(current())
            nothing.setVisible(len(self.actions()) == 1)

        nothing = self.addAction("No Actions Here")
        nothing.setEnabled(False)
        self.aboutToShow.connect(renew)

    def pop_up(self, place: QPoint, above: bool = False) -> None:
        """Opens a menu that is used once, ready for Enter."""
        self.aboutToHide.connect(self.deleteLater)
        self.popup(place - QPoint(0, self.sizeHint().height() if above else 0))
        self.setActiveAction(self.actions()[0])

    def keyPressEvent(self, event: QKeyEvent) -> None:
        # By default a letter would choose the entry that starts with it.
        key = key_of(event) if event.text().strip() and event.text().isprintable() else ""
        if action := next((each for each in self._offered.values() if key and each.key == key), None):
            self.close()
            self._run(action)
        elif not key:
            super().keyPressEvent(event)


class ActionBar(QWidget):
    """Wraps the buttons of the actions onto as many lines as it needs. More opens a menu of them all."""

    # The key of the button that was pressed.
    pressed = Signal(str)

    def __init__(self, after: QWidget) -> None:
        """The buttons follow `after` in the order of Tab."""
        super().__init__()
        self._after = after
        self._shown: list[tuple[str, str, str]] = []
        self.buttons: dict[str, KeyButton] = {}
        self._lines = column(spacing=GAP, margin=BAR_MARGIN)
        self.setLayout(column(Rule(), self._lines, spacing=0))
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)

    def display(self, actions: Sequence[Action]) -> None:
        shown = [(each.label, each.key, each.in_full) for each in actions if not each.tucked]
        shown += [(Command.MORE.label, Command.MORE.key, "More actions")] * (len(shown) < len(actions))
        self.setVisible(bool(shown))
        if shown == self._shown:
            return
        for old in self.buttons.values():
            old.hide()
            old.deleteLater()
        self._shown = shown
        self.buttons = {
            key: KeyButton(label, key, partial(self.pressed.emit, key), in_full) for label, key, in_full in shown
        }
        self._wrap()

    def resizeEvent(self, event: QResizeEvent) -> None:
        if event.size().width() != event.oldSize().width():
            self._wrap()

    def _wrap(self) -> None:
        for each in self.buttons.values():
            each.setParent(self)
        clear(self._lines)
        lines: list[list[QPushButton]] = []
        room = 0
        for each in self.buttons.values():
            if each.sizeHint().width() > room:
                lines.append([])
                room = self.width() - 2 * BAR_MARGIN
            lines[-1].append(each)
            room -= each.sizeHint().width() + GAP
        for line in lines:
            holder = as_widget(row(*line, STRETCH, spacing=GAP))
            self._lines.addWidget(holder)
            holder.show()
        for earlier, later in pairwise([self._after, *self.buttons.values()]):
            later.show()
            QWidget.setTabOrder(earlier, later)
