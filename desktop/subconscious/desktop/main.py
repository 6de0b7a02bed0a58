"""Starts Qt and the shell. The `subconscious-desktop` command calls it."""

import argparse
import builtins
import gc
import os
import signal
import socket
import sys
from typing import TYPE_CHECKING

from subconscious.models.child import serve_if_asked

if TYPE_CHECKING:
    from PySide6.QtWidgets import QApplication

COLLECT_MS = 2000


def main() -> None:
    serve_if_asked()
    parser = argparse.ArgumentParser(prog="subconscious-desktop", description="The Subconscious tray app.")
    parser.add_argument("--hidden", action="store_true", help="start in the tray, with no window")
    hidden = parser.parse_args().hidden
    if sys.platform == "linux" and not any(map(os.environ.get, ("DISPLAY", "WAYLAND_DISPLAY", "QT_QPA_PLATFORM"))):
        sys.exit("There is no screen. `subconscious serve` runs without one, and `subconscious demo` shows a sample.")
    sys.exit(run(hidden))


def load_qt() -> None:
    """Undoes PySide's import hook. For a feature that we don't use, it keeps the source of each later module, 8 MB."""
    plain = builtins.__import__
    import PySide6.QtCore  # noqa: F401

    builtins.__import__ = plain


def run(hidden: bool) -> int:
    load_qt()
    from PySide6.QtCore import Qt
    from PySide6.QtWidgets import QApplication, QMessageBox

    from subconscious.core.app import App, Home, explain, log_to_file
    from subconscious.desktop import theme
    from subconscious.desktop.shell import Shell
    from subconscious.desktop.system.instance import Instance

    qt = QApplication(sys.argv[:1])
    qt.setApplicationName("Subconscious")
    qt.setDesktopFileName("subconscious")
    qt.setWindowIcon(theme.app_icon())
    qt.setQuitOnLastWindowClosed(False)
    try:
        home = Home()
        home.create()
        log_to_file(home)
        instance = Instance(home)
        if not instance.claim():
            return 0 if hidden or instance.activate_existing() else 1
        shell = Shell(App(home))
    except Exception as error:
        box = QMessageBox(QMessageBox.Icon.Critical, "Subconscious can't start", explain(error))
        box.setTextFormat(Qt.TextFormat.PlainText)
        box.exec()
        return 1
    sys.excepthook = lambda kind, error, trace: shell.session.background.failed.emit(explain(error))
    instance.activation_requested.connect(shell.bring_to_front)
    # This uses `exit` because a dialog can block `quit`.
    shell.quit_asked.connect(lambda: qt.exit(0))
    _exit_on_signals(qt)
    _collect_on_this_thread(qt)
    shell.start(hidden=hidden)
    code = qt.exec()
    shell.close()
    instance.release()
    return code


def _exit_on_signals(qt: "QApplication") -> None:
    """Python handles a signal only while it runs, so the signal wakes Qt's loop through a socket pair."""
    from PySide6.QtCore import QSocketNotifier

    if sys.platform == "win32":  # there a socket pair is a TCP connection, and a windowed app gets no signals
        return
    ours, theirs = socket.socketpair()
    theirs.setblocking(False)
    signal.set_wakeup_fd(theirs.detach())
    QSocketNotifier(ours.fileno(), QSocketNotifier.Type.Read, qt).activated.connect(lambda: ours.recv(1))
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, lambda *_: qt.exit(0))


def _collect_on_this_thread(qt: "QApplication") -> None:
    """By default Python's garbage collector may run on any thread, and freeing a widget there crashes Qt."""
    from PySide6.QtCore import QTimer

    def collect() -> None:
        counts = zip(gc.get_count(), gc.get_threshold(), strict=True)
        if due := [generation for generation, (count, limit) in enumerate(counts) if count > limit]:
            gc.collect(due[-1])

    gc.disable()
    timer = QTimer(qt, interval=COLLECT_MS)
    timer.timeout.connect(collect)
    timer.start()


if __name__ == "__main__":
    main()
