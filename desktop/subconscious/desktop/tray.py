"""Shows the tray icon and its menu. `shell` creates it."""

import sys

from PySide6.QtCore import QObject, Qt, Signal
from PySide6.QtGui import QColor, QIcon, QPainter, QPixmap
from PySide6.QtWidgets import QMenu, QSystemTrayIcon

from subconscious.core.app import one_line
from subconscious.desktop import theme
from subconscious.desktop.commands import Command
from subconscious.desktop.session import Session
from subconscious.desktop.system.notifier import Notification
from subconscious.desktop.widgets.controls import escape_ampersands

_SIZES = (16, 22, 32, 44, 64)
_BACKGROUNDS = {"idle": "#5654d4", "working": "#5654d4", "attention": "#c9601a", "paused": "#74747e"}


class Tray(QSystemTrayIcon):
    open_asked = Signal()
    question_asked = Signal()
    item_asked = Signal()
    settings_asked = Signal()
    quit_asked = Signal()

    def __init__(self, session: Session, parent: QObject) -> None:
        super().__init__(parent)
        self._session = session
        self._last: Notification | None = None
        self.state = ""
        self.menu = QMenu()
        self._status = self.menu.addAction("")
        self._status.setEnabled(False)
        self._unseen = self.menu.addAction("", self._open_last)
        self._unseen.setVisible(False)
        self.menu.addSeparator()
        self.menu.addAction("Open Subconscious", self.open_asked.emit)
        self.menu.addAction("Ask…", self.question_asked.emit)
        self.menu.addAction(Command.ADD_ITEM.label, self.item_asked.emit)
        self._run = self.menu.addAction(Command.RUN_NOW.label, lambda: session.run_now())
        self._pause = self.menu.addAction("Pause", lambda: session.set_paused(not session.paused))
        self.menu.addSeparator()
        self.menu.addAction("Settings…", self.settings_asked.emit)
        self.menu.addAction(Command.QUIT.label, self.quit_asked.emit)
        self.setContextMenu(self.menu)
        self.activated.connect(self._activated)
        self.messageClicked.connect(self._open_last)
        self.open_asked.connect(self._forget_last)
        session.changed.connect(self._refresh)
        self._refresh()

    def show_fallback(self, notification: Notification) -> None:
        """Shows a notification without buttons. Qt doesn't say which was clicked, so a click opens the latest.

        The system may refuse this too, so it also stays in the menu, and marks the icon, until the user looks.
        """
        self._last = notification
        self.showMessage(notification.title, _without_markup(notification.text), theme.app_icon())
        self._unseen.setText(escape_ampersands(one_line(notification.title, 60)))
        self._refresh()

    def _open_last(self) -> None:
        if last := self._last:
            self._forget_last()
            last.clicked()

    def _forget_last(self) -> None:
        self._last = None
        self._refresh()

    def _refresh(self) -> None:
        session = self._session
        summary = one_line(session.summary, 60)
        self._status.setText(escape_ampersands(summary))
        self._run.setEnabled(not session.running_now and not session.paused)
        self._pause.setText("Resume" if session.paused else "Pause")
        self._unseen.setVisible(self._last is not None)
        states = {"attention": session.attention or self._last, "paused": session.paused, "working": session.activity}
        state = next((name for name, holds in states.items() if holds), "idle")
        if state != self.state:
            self.state = state
            self.setIcon(tray_icon(state, template=sys.platform == "darwin"))
        self.setToolTip(f"Subconscious: {_without_markup(summary)}")

    def _activated(self, reason: QSystemTrayIcon.ActivationReason) -> None:
        # On macOS a click opens the menu.
        if reason == QSystemTrayIcon.ActivationReason.Trigger and sys.platform != "darwin":
            self.open_asked.emit()


def _without_markup(text: str) -> str:
    """Some panels read a tool tip or a message as markup and others don't, so it can't be escaped."""
    return text.replace("<", "‹")


def tray_icon(state: str, template: bool) -> QIcon:
    """macOS recolours a template icon. Other panels may be any colour, so there the icon has its own background."""
    icon = QIcon()
    for size in _SIZES:
        pixmap = QPixmap(size, size)
        pixmap.fill(Qt.GlobalColor.transparent)
        with QPainter(pixmap) as painter:
            inset = 0 if template else size // 8
            if not template:
                painter.setRenderHint(QPainter.RenderHint.Antialiasing)
                painter.setPen(Qt.PenStyle.NoPen)
                painter.setBrush(QColor(_BACKGROUNDS[state]))
                painter.drawRoundedRect(pixmap.rect(), size / 4.5, size / 4.5)
            box = pixmap.rect().adjusted(inset, inset, -inset, -inset)
            theme.draw_glyph(painter, box, f"tray-{state}", QColor("black" if template else "white"))
        icon.addPixmap(pixmap)
    icon.setIsMask(template)
    return icon
