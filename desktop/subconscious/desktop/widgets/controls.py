"""Defines the small widgets and layout helpers that all windows use. None of them treats text as markup."""

from collections.abc import Callable, Mapping, Sequence

from PySide6.QtCore import QEvent, QPoint, QRectF, QSize, Qt
from PySide6.QtGui import QPainter, QPaintEvent
from PySide6.QtWidgets import (
    QAbstractScrollArea,
    QBoxLayout,
    QCheckBox,
    QDialog,
    QFormLayout,
    QFrame,
    QHBoxLayout,
    QLabel,
    QLayout,
    QMessageBox,
    QProgressBar,
    QPushButton,
    QScrollArea,
    QSizePolicy,
    QTabBar,
    QVBoxLayout,
    QWidget,
)

from subconscious.desktop import theme
from subconscious.desktop.theme import Role, Tone

MARGIN = 20
# Pass this to `row` or `column` to add a spacer that takes up the spare room.
STRETCH = None
Part = QWidget | QLayout | None
_SLIM_BAR = """
    QScrollBar { width: 12px; background: transparent; border: none; }
    QScrollBar::handle { margin: 3px; min-height: 36px; border-radius: 3px; background: rgba(128, 128, 140, 110); }
    QScrollBar::handle:hover { background: rgba(128, 128, 140, 190); }
    QScrollBar::add-line, QScrollBar::sub-line { height: 0; }
    QScrollBar::add-page, QScrollBar::sub-page { background: none; }
"""


class Label(QLabel):
    def __init__(
        self, text: str = "", tone: Tone = "plain", scale: float = 1, *, bold: bool = False, wrap: bool = True
    ) -> None:
        super().__init__()
        self._tone = tone
        self.setTextFormat(Qt.TextFormat.PlainText)
        self.setWordWrap(wrap)
        self.setFont(theme.font(scale, bold=bold))
        self.setText(text)
        self.setForegroundRole(Role.WindowText)
        self._recolour()

    def show_text(self, text: str, tone: Tone | None = None) -> None:
        """Sets the text and tone, and hides the label if the text is empty."""
        self._tone = tone or self._tone
        self._recolour()
        self.setText(text)
        self.setVisible(bool(text))

    def changeEvent(self, event: QEvent) -> None:
        if event.type() == QEvent.Type.PaletteChange:
            self._recolour()
        super().changeEvent(event)

    def _recolour(self) -> None:
        palette, ink = self.palette(), theme.colour(self._tone)
        if palette.color(Role.WindowText) != ink:
            palette.setColor(Role.WindowText, ink)
            self.setPalette(palette)


class Outcome(Label):
    """Shows the result of a form's last action. The text can be copied, and the label is hidden while empty."""

    def __init__(self) -> None:
        super().__init__()
        self.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        self.hide()

    def fail(self, problem: str) -> None:
        self.show_text(problem, "bad")


class Card(QWidget):
    """A rounded panel for a group of controls or, with a tone, for a notice."""

    def __init__(self, layout: QLayout, tone: Tone | None = None) -> None:
        super().__init__()
        self.tone = tone
        layout.setContentsMargins(14, 10, 14, 10)
        self.setLayout(layout)

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setPen(theme.tint(self.tone, 0.35) if self.tone else theme.tint("plain", 0.13))
            painter.setBrush(theme.tint(self.tone, 0.1) if self.tone else theme.tint("plain", 0.02))
            painter.drawRoundedRect(QRectF(self.rect()).adjusted(0.5, 0.5, -0.5, -0.5), 8, 8)


class Banner(QWidget):
    """A strip with a message and an optional button. The main window uses it for problems and toasts."""

    def __init__(self, *, closable: bool = False) -> None:
        super().__init__()
        self._chosen: Callable[[], object] = self.hide
        self.label, self._button = Label(), button("", lambda: self._chosen())
        line = row(self.label, self._button, *([button("Close", self.hide)] if closable else []))
        line.setStretch(0, 1)
        self._card = Card(line, "accent")
        line.setContentsMargins(12, 6, 6, 6)
        self._card.setMinimumHeight(self._button.minimumHeight() + 12)
        self.setLayout(row(self._card))
        self.setContentsMargins(10, 8, 10, 4)
        self.hide()

    def show_text(self, text: str, tone: Tone, label: str = "", chosen: Callable[[], object] | None = None) -> None:
        self._card.tone, self._chosen = tone, chosen or self.hide
        self.label.setText(text)
        self._button.setText(label)
        self._button.setMinimumWidth(self._button.sizeHint().width() + 12)
        self._button.setVisible(bool(label))
        self.show()
        self.update()


class Toggle(QCheckBox):
    """A check box drawn as a switch, for settings that apply immediately."""

    def sizeHint(self) -> QSize:
        return QSize(44, 26)

    def minimumSizeHint(self) -> QSize:
        return self.sizeHint()

    def hitButton(self, position: QPoint) -> bool:
        return self.rect().contains(position)

    def paintEvent(self, event: QPaintEvent) -> None:
        track, on = QRectF(self.width() - 41, self.height() / 2 - 10, 38, 20), self.isChecked()
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            if self.hasFocus():
                painter.setPen(theme.colour("accent"))
                painter.drawRoundedRect(track.adjusted(-2.5, -2.5, 2.5, 2.5), 12.5, 12.5)
            painter.setPen(Qt.PenStyle.NoPen)
            painter.setBrush(self.palette().color(Role.Accent) if on else theme.tint("plain", 0.3))
            painter.drawRoundedRect(track, 10, 10)
            painter.setBrush(Qt.GlobalColor.white)
            painter.drawEllipse(QRectF(track.left() + (20 if on else 2), track.top() + 2, 16, 16))


class Rule(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self.setFixedHeight(1)

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            painter.fillRect(self.rect(), theme.tint("plain", 0.12))


class Progress(QProgressBar):
    def __init__(self, name: str) -> None:
        super().__init__()
        self.setAccessibleName(name)
        self.setTextVisible(False)
        self.setFixedHeight(6)
        self.hide()

    def follow(self, running: bool, percent: int | None = None) -> None:
        self.setMaximum(0 if running and percent is None else 100)
        self.setValue(percent or 0)
        self.setVisible(running)


class Switcher(QTabBar):
    """A tab bar that switches between a page's lists or sections."""

    def __init__(self, *names: str) -> None:
        super().__init__()
        self.setAccessibleName("Show")
        self.setDrawBase(False)
        self.setExpanding(False)
        self.setUsesScrollButtons(False)
        for name in names:
            self.addTab(name)

    def step(self, way: int) -> None:
        """Turns to the next tab or, with -1, the previous one, going round at the ends."""
        shown = [index for index in range(self.count()) if self.isTabVisible(index)]
        self.setCurrentIndex(shown[(shown.index(self.currentIndex()) + way) % len(shown)])

    def tabSizeHint(self, index: int) -> QSize:
        metrics = self.fontMetrics()
        return QSize(metrics.horizontalAdvance(self.tabText(index)) + 22, metrics.height() + 14)

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            for index in filter(self.isTabVisible, range(self.count())):
                box, current = QRectF(self.tabRect(index)).adjusted(0.5, 0.5, -0.5, -0.5), index == self.currentIndex()
                if current:
                    painter.setPen(theme.tint("accent", 0.55 if self.hasFocus() else 0.14))
                    painter.setBrush(theme.tint("accent", 0.14))
                    painter.drawRoundedRect(box, 7, 7)
                painter.setPen(theme.colour("accent" if current else "muted"))
                painter.drawText(box, Qt.AlignmentFlag.AlignCenter, self.tabText(index))


class Dialog(QDialog):
    def __init__(self, parent: QWidget | None, title: str, width: int) -> None:
        super().__init__(parent)
        self.outcome = Outcome()
        self.setWindowTitle(title)
        self.setMinimumWidth(width)
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)

    def stack(self, *parts: Part, buttons: Sequence[Part], spacing: int = 12) -> QBoxLayout:
        """Lays the parts out from the top, and the buttons below: on the right, unless they include a STRETCH."""
        bar = row(*buttons) if STRETCH in buttons else row(STRETCH, *buttons)
        self.setLayout(layout := column(*parts, bar, spacing=spacing, margin=MARGIN))
        return layout

    def event(self, event: QEvent) -> bool:
        # Qt doesn't grow a window for text that wraps, so a long error would squeeze the fields.
        handled = super().event(event)
        if event.type() in (QEvent.Type.LayoutRequest, QEvent.Type.Show) and (layout := self.layout()):
            needed = layout.totalHeightForWidth(self.width())
            if needed > self.height():
                self.resize(self.width(), needed)
        elif event.type() == QEvent.Type.Resize and self.isVisible():
            room = self.screen().availableGeometry()
            if (overhang := self.frameGeometry().bottom() - room.bottom()) > 0:
                self.move(self.x(), max(self.y() - overhang, room.top()))
        return handled


def escape_ampersands(text: str) -> str:
    """Escapes & for a button, check box or menu, where it would mark a shortcut."""
    return text.replace("&", "&&")


def button(text: str, clicked: Callable[[], object], *, default: bool = False) -> QPushButton:
    made = QPushButton(escape_ampersands(text))
    made.setAutoDefault(False)
    made.setDefault(default)
    made.setSizePolicy(QSizePolicy.Policy.Fixed, QSizePolicy.Policy.Fixed)
    made.setMinimumHeight(made.fontMetrics().height() + 14)
    made.setMinimumWidth(made.sizeHint().width() + 12)
    made.clicked.connect(lambda: clicked())
    return made


def check_box(text: str, checked: bool = False) -> QCheckBox:
    made = QCheckBox(escape_ampersands(text))
    made.setChecked(checked)
    return made


def row(*parts: Part, spacing: int = 8, margin: int = 0) -> QBoxLayout:
    return _filled(QHBoxLayout(), parts, spacing, margin)


def column(*parts: Part, spacing: int = 8, margin: int = 0) -> QBoxLayout:
    return _filled(QVBoxLayout(), parts, spacing, margin)


def _filled(layout: QBoxLayout, parts: tuple[Part, ...], spacing: int, margin: int) -> QBoxLayout:
    layout.setSpacing(spacing)
    layout.setContentsMargins(margin, margin, margin, margin)
    for part in parts:
        if part is None:
            layout.addStretch(1)
        elif isinstance(part, QLayout):
            layout.addLayout(part)
        else:
            layout.addWidget(part)
    return layout


def form() -> QFormLayout:
    layout = QFormLayout()
    layout.setContentsMargins(0, 0, 0, 0)
    layout.setHorizontalSpacing(12)
    layout.setVerticalSpacing(8)
    layout.setFieldGrowthPolicy(QFormLayout.FieldGrowthPolicy.AllNonFixedFieldsGrow)
    return layout


def as_widget(layout: QLayout) -> QWidget:
    widget = QWidget()
    widget.setLayout(layout)
    return widget


def slim_scroll_bar(area: QAbstractScrollArea) -> None:
    """Narrows the Fusion style's scroll bar. Those of macOS and Windows are already slim."""
    if area.style().name() == "fusion":
        area.verticalScrollBar().setStyleSheet(_SLIM_BAR)


def scrolling(layout: QLayout) -> QScrollArea:
    area = QScrollArea()
    area.setFrameShape(QFrame.Shape.NoFrame)
    area.setWidgetResizable(True)
    area.setFocusPolicy(Qt.FocusPolicy.NoFocus)
    area.setBackgroundRole(Role.Base)
    slim_scroll_bar(area)
    area.setWidget(as_widget(layout))
    return area


def clear(layout: QLayout) -> None:
    while item := layout.takeAt(0):
        if widget := item.widget():
            widget.hide()
            widget.deleteLater()


def confirm(parent: QWidget, question: str, detail: str, choices: Mapping[str, Callable[[], object]]) -> None:
    """Asks the user to confirm an irreversible action. Enter and Escape both cancel."""
    box = QMessageBox(QMessageBox.Icon.Warning, "Subconscious", "", QMessageBox.StandardButton.Cancel, parent)
    box.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
    box.setTextFormat(Qt.TextFormat.PlainText)
    box.setText(f"{question}\n\n{detail}")
    for text, chosen in choices.items():
        choice = box.addButton(escape_ampersands(text), QMessageBox.ButtonRole.DestructiveRole)
        choice.clicked.connect(lambda _=False, chosen=chosen: chosen())
    box.setDefaultButton(QMessageBox.StandardButton.Cancel)
    box.open()
