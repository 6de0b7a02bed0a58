"""Drives the desktop app in tests, as a user would: by buttons, keys and what is on show."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QAbstractButton, QApplication, QLabel

from subconscious.desktop.shell import Shell

WAIT_MS = 60_000


class Desk:
    def __init__(self, qtbot, app):
        self.qtbot = qtbot
        self.shell = Shell(app)
        self.notified = []
        self.shell.notifier.send = self.notified.append

    def start(self, **how):
        self.shell.start(engine=False, **how)
        self.until(lambda: self.shell.session.state or self.shell.session.problem)
        self.settle()
        return self

    @property
    def window(self):
        return self.shell.window

    def until(self, holds):
        self.qtbot.waitUntil(lambda: bool(holds()), timeout=WAIT_MS)

    def settle(self):
        self.until(
            lambda: not any(each and each.background.unfinished for each in (self.shell.session, self.shell.sample))
        )

    def page(self, title):
        page = self.shell.open_window().turn_to(title)
        self.settle()
        return page

    def rows(self):
        """Those of the page on show, headings included."""
        return [row for _, row in sorted(self.window.page.list.rows.rows.items())]

    def titles(self):
        return [row.title for row in self.rows()]

    def details(self):
        return self.window.page.pane.document.toPlainText()

    def dialog(self, kind):
        def shown():
            return [each for each in QApplication.topLevelWidgets() if isinstance(each, kind) and each.isVisible()]

        self.until(shown)
        self.settle()
        return shown()[-1]

    def button(self, text, within=None):
        found = (within or self.window).findChildren(QAbstractButton)
        return next((each for each in found if each.isVisible() and each.text().replace("&", "") == text), None)

    def click(self, text, within=None):
        self.until(lambda: (found := self.button(text, within)) and found.isEnabled())
        self.button(text, within).click()
        self.settle()

    def press(self, key):
        self.qtbot.keyClick(self.window.page.list, key, Qt.KeyboardModifier.NoModifier)
        self.settle()

    def says(self, text, within=None):
        return any(each.isVisible() and text in each.text() for each in (within or self.window).findChildren(QLabel))
