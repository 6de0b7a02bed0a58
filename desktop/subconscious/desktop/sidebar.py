"""Shows the list of pages, the engine's state and Run Now. The main window embeds it."""

from collections.abc import Mapping

from PySide6.QtCore import QRect, QSize, Qt
from PySide6.QtGui import QPainter
from PySide6.QtWidgets import (
    QFrame,
    QListWidget,
    QListWidgetItem,
    QStyle,
    QStyledItemDelegate,
    QStyleOptionViewItem,
    QWidget,
)

from subconscious.desktop import theme
from subconscious.desktop.session import Session
from subconscious.desktop.theme import Role
from subconscious.desktop.widgets.controls import STRETCH, Label, Progress, button, column, row
from subconscious.desktop.widgets.row_painter import Index

_ICON = Qt.ItemDataRole.UserRole
# A screen reader also reads the badge out, after the page's name.
_BADGE = Qt.ItemDataRole.AccessibleDescriptionRole


class Sidebar(QWidget):
    def __init__(self, icons: Mapping[str, str], session: Session, setup: QWidget) -> None:
        super().__init__()
        self._session = session
        self.pages = QListWidget()
        self.pages.setFrameShape(QFrame.Shape.NoFrame)
        self.pages.setAccessibleName("Pages")
        self.pages.setItemDelegate(_PagePainter(self.pages))
        self.pages.viewport().setAutoFillBackground(False)
        self.pages.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self._items = {title: QListWidgetItem(title, self.pages) for title in icons}
        for title, icon in icons.items():
            self._items[title].setData(_ICON, icon)
        self._status, self._working = Label("", "muted", 0.9), Progress("Working")
        self._run = button("Run Now", lambda: session.set_paused(False) if session.paused else session.run_now())
        state = column(setup, self._status, self._working, row(self._run, STRETCH), margin=8)
        self.setLayout(column(self.pages, state, margin=10))
        self.setFixedWidth(max(map(self.fontMetrics().horizontalAdvance, icons)) + 100)
        self.setAutoFillBackground(True)
        self.setBackgroundRole(Role.Window)
        session.changed.connect(self._refresh)
        self._refresh()

    def _refresh(self) -> None:
        session = self._session
        self._status.show_text(session.summary, "warning" if session.summary == session.attention else "muted")
        self._working.follow(session.activity is not None)
        self._run.setText("Resume" if session.paused else "Run Now")
        self._run.setEnabled(not session.running_now)
        if state := session.state:
            failing = sum(key.startswith("source:") for key in state.status.problems)
            for title, count in (("Approval Needed", len(state.approvals)), ("Sources", failing)):
                self._items[title].setData(_BADGE, str(count or ""))


class _PagePainter(QStyledItemDelegate):
    def sizeHint(self, option: QStyleOptionViewItem, index: Index) -> QSize:
        return QSize(0, option.fontMetrics.height() + 20)

    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: Index) -> None:
        box, current = option.rect.adjusted(1, 1, -1, -1), option.state & QStyle.StateFlag.State_Selected
        painter.save()
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        if current:
            focused = option.state & QStyle.StateFlag.State_HasFocus
            painter.setPen(theme.tint("accent", 0.6 if focused else 0.16, Role.Window))
            painter.setBrush(theme.tint("accent", 0.16, Role.Window))
            painter.drawRoundedRect(box.toRectF().adjusted(0.5, 0.5, -0.5, -0.5), 7, 7)
        icon = QRect(box.left() + 9, box.center().y() - 8, 18, 18)
        theme.draw_glyph(painter, icon, index.data(_ICON), theme.colour("accent" if current else "muted"))
        painter.setPen(theme.colour("plain"))
        painter.drawText(box.adjusted(36, 0, 0, 0), Qt.AlignmentFlag.AlignVCenter, index.data())
        if badge := index.data(_BADGE):
            width = max(option.fontMetrics.horizontalAdvance(badge) + 10, 18)
            pill = QRect(box.right() - width - 5, box.center().y() - 8, width, 18)
            painter.setPen(Qt.PenStyle.NoPen)
            painter.setBrush(option.palette.color(Role.Accent))
            painter.drawRoundedRect(pill, 9, 9)
            painter.setPen(Qt.GlobalColor.white)
            painter.setFont(theme.font(0.85, bold=True))
            painter.drawText(pill, Qt.AlignmentFlag.AlignCenter, badge)
        painter.restore()
