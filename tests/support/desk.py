"""Drives the desktop app in tests, as a user would: by buttons, keys and what is on show."""

from PySide6.QtGui import QKeySequence
from PySide6.QtWidgets import QAbstractButton, QApplication, QLabel

from subconscious.desktop.shell import Shell
from subconscious.desktop.widgets.actions import key_name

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

    def press(self, *keys):
        """Presses keys, such as "D" or "Shift+Down", in the page's list."""
        for key in keys:
            pressed = QKeySequence(key)[0]
            self.qtbot.keyClick(self.window.page.list, pressed.key(), pressed.keyboardModifiers())
            self.settle()

    def show_list(self, name):
        """Turns to one of Today's lists."""
        tabs = self.window.page.switcher
        tabs.setCurrentIndex(next(place for place in range(tabs.count()) if tabs.tabText(place).startswith(name)))
        self.settle()

    def tabs(self):
        tabs = self.window.page.switcher
        return [tabs.tabText(place) for place in range(tabs.count()) if tabs.isTabVisible(place)]

    def undo(self):
        self.click(f"Undo ({key_name('Ctrl+Z')})")

    def says(self, text, within=None):
        return any(each.isVisible() and text in each.text() for each in (within or self.window).findChildren(QLabel))
