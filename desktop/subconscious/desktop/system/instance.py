"""Lets `main` run one desktop app per home. A second launch signals the first over a local socket and exits."""

import os
import sys
import zlib

from filelock import FileLock, Timeout
from PySide6.QtCore import QObject, Qt, QThread, Signal
from PySide6.QtGui import QGuiApplication
from PySide6.QtNetwork import QLocalServer, QLocalSocket

from subconscious.core.app import Home

# The second launch retries, because the first may still be starting.
CONNECT_ATTEMPTS = 20
CONNECT_MS = 250


class Instance(QObject):
    activation_requested = Signal()

    def __init__(self, home: Home) -> None:
        super().__init__()
        self._name = f"subconscious-{zlib.crc32(os.fsencode(home.folder)):08x}"
        self._lock = FileLock(home.folder / "desktop.lock", mode=0o600)
        self._server = QLocalServer(self)
        self._server.setSocketOptions(QLocalServer.SocketOption.UserAccessOption)
        self._server.newConnection.connect(self._answer)
        self._was_active = False
        if sys.platform == "darwin" and isinstance(qt := QGuiApplication.instance(), QGuiApplication):
            qt.applicationStateChanged.connect(self._watch_for_reopening)

    def claim(self) -> bool:
        try:
            self._lock.acquire(blocking=False)
        except Timeout:
            return False
        # A crash leaves its socket behind.
        QLocalServer.removeServer(self._name)
        self._server.listen(self._name)
        return True

    def activate_existing(self) -> bool:
        socket = QLocalSocket(self)
        for _ in range(CONNECT_ATTEMPTS):
            socket.connectToServer(self._name)
            if socket.waitForConnected(CONNECT_MS):
                socket.close()
                return True
            QThread.msleep(CONNECT_MS)
        return False

    def release(self) -> None:
        self._server.close()
        self._lock.release()

    def _watch_for_reopening(self, state: Qt.ApplicationState) -> None:
        """macOS starts no second process. It tells this one, and Qt reports that as becoming active a second time."""
        is_active = state == Qt.ApplicationState.ApplicationActive
        if is_active and self._was_active:
            self.activation_requested.emit()
        self._was_active = is_active

    def _answer(self) -> None:
        while socket := self._server.nextPendingConnection():
            socket.deleteLater()
        self.activation_requested.emit()
