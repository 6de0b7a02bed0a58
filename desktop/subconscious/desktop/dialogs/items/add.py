"""Takes an item in plain words, and shows how it is understood. The main window and the tray open it."""

from PySide6.QtWidgets import QLineEdit, QWidget

from subconscious.core.app import App
from subconscious.desktop.formatting import moment
from subconscious.desktop.session import Session
from subconscious.desktop.widgets.controls import Card, Dialog, Label, button, column

_EXAMPLES = "For example, “call the bank Friday” or “send the forms tomorrow at 3pm”."


class AddItemDialog(Dialog):
    def __init__(self, parent: QWidget | None, session: Session) -> None:
        super().__init__(parent, "Add Item", 480)
        self._session = session
        self.words = QLineEdit()
        self.words.setAccessibleName("What do you need to do?")
        self.words.setTextMargins(6, 5, 6, 5)
        self.words.textChanged.connect(self._read)
        self._understood = Label()
        self._add = button("Add Item", self._store, default=True)
        self.stack(
            Label("What do you need to do?", scale=1.3, bold=True),
            self.words,
            Card(column(self._understood), "accent"),
            self.outcome,
            buttons=(button("Cancel", self.reject), self._add),
        )
        self._understood.setMinimumHeight(2 * self.fontMetrics().lineSpacing() + 2)
        self._read()

    def _read(self) -> None:
        app, text = self._session.app, self.words.text().strip()
        self._add.setEnabled(bool(text))
        self.outcome.show_text("")
        self._session.background.read(
            self,
            lambda: understood(app, text) if text else _EXAMPLES,
            lambda found: self._understood.show_text(found, "plain" if text else "muted"),
            lambda problem: self._understood.show_text(problem, "bad"),
        )

    def _store(self) -> None:
        text = self.words.text()
        self._add.setEnabled(False)
        self._session.history.correct(
            self, lambda app: app.corrections.add(text), lambda _: self.accept(), self.outcome.fail
        )


def understood(app: App, text: str, between: str = "\n") -> str:
    """Describes the item that the text would make."""
    title, due = app.corrections.read_typed(text)
    return f"{title}{between}{f'Due {moment(due, app.now())}' if due else 'No date'}"
