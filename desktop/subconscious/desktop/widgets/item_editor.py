"""Edits the title, date and owner of the selected items. The detail pane shows it in place of those facts."""

from collections.abc import Callable, Sequence
from datetime import date, datetime

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QCompleter, QLineEdit, QWidget

from subconscious.core.app import counted
from subconscious.core.domain.concept import Concept
from subconscious.core.domain.who import ME
from subconscious.desktop.background import Failed
from subconscious.desktop.formatting import capital, moment
from subconscious.desktop.session import Session
from subconscious.desktop.widgets.actions import KeyButton, key_of
from subconscious.desktop.widgets.controls import MARGIN, STRETCH, Label, Outcome, column, form, row


class ItemEditor(QWidget):
    closed = Signal()

    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        # Empty while nothing is being edited.
        self.ids: list[int] = []
        self._saving = False
        self._before: dict[str, str] = {}
        self.fields = {"body": QLineEdit(), "due": QLineEdit(), "owner": QLineEdit()}
        self._heading, self._day, self.outcome = Label("", "muted"), Label("", "muted", 0.92), Outcome()
        self._form = form()
        for name, label in (("body", "Title"), ("due", "Due"), ("owner", "Who acts")):
            self.fields[name].setAccessibleName(label)
            self.fields[name].setTextMargins(2, 3, 2, 3)
            self._form.addRow(label, self.fields[name])
        self._form.insertRow(2, "", self._day)
        self.fields["due"].textChanged.connect(self._read_day)
        buttons = row(STRETCH, KeyButton("Cancel", "Esc", self._close), KeyButton("Save", "Return", self.save))
        self.setLayout(column(self._heading, self._form, self.outcome, buttons))
        self.setContentsMargins(MARGIN, MARGIN, MARGIN, 0)
        self.hide()

    def edit(self, items: Sequence[Concept]) -> None:
        now, one = self._session.app.now(), len(items) == 1
        values: dict[str, set[str]] = {
            "body": {each.body for each in items},
            "due": {_typed(each.due, now) for each in items},
            "owner": {each.owner or "" for each in items},
        }
        hints = {"body": "", "due": "None. Try “Friday at 3pm”", "owner": "Nobody. Type “me” or a name"}
        self.ids, self._saving = [each.id for each in items], False
        self._before = {name: next(iter(found)) if len(found) == 1 else "" for name, found in values.items()}
        for name, field in self.fields.items():
            field.setText(self._before[name])
            field.setPlaceholderText(hints[name] if len(values[name]) == 1 else "Each keeps its own")
        names = {ME, *(who for each in items for who in (each.owner, each.counterpart) if who)}
        completer = QCompleter(sorted(names), self.fields["owner"])
        completer.setCaseSensitivity(Qt.CaseSensitivity.CaseInsensitive)
        completer.setCompletionMode(QCompleter.CompletionMode.InlineCompletion)
        self.fields["owner"].setCompleter(completer)
        self._heading.setText("Edit this item" if one else f"Edit {counted(len(items), 'item')}")
        self._form.setRowVisible(self.fields["body"], one)
        self.outcome.show_text("")
        self._read_day()
        self.show()
        first = self.fields["body" if one else "due"]
        first.setFocus()
        first.selectAll()

    def save(self) -> None:
        def refused(problem: str) -> None:
            self._saving = False
            self.outcome.fail(problem)

        if not (self._saving or self._store(self._close, refused)):
            self._close()

    def leave(self) -> None:
        """Saves what was typed, since the user has moved on to something else."""
        if self.ids and not self._saving:
            self._store(lambda: None, self._session.background.failed.emit)
        self.ids = []
        self.hide()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        """No key gets past the editor, where it would act on the item."""
        key, focused = key_of(event), self.focusWidget()
        if key == "Return":
            focused.click() if isinstance(focused, KeyButton) else self.save()
        elif key == "Esc":
            self._close()

    def _store(self, done: Callable[[], object], failed: Failed) -> bool:
        """Returns whether anything was changed. The other fields are left to what the messages say."""
        ids = self.ids
        changes = {name: field.text() for name, field in self.fields.items() if field.text() != self._before[name]}
        if changes:
            self._saving = True
            self._session.history.correct(
                self, lambda app: app.corrections.edit(ids, **changes), lambda _: done(), failed
            )
        return bool(changes)

    def _close(self) -> None:
        if self.ids:
            self.ids = []
            self.closed.emit()
            self.hide()

    def _read_day(self) -> None:
        app, words = self._session.app, self.fields["due"].text().strip()

        def understood() -> str:
            day = app.corrections.read_day(words) if words else None
            return capital(moment(day, app.now())) if day else "Not a date yet" if words else ""

        self._session.background.read(self._day, understood, self._day.setText, self._day.setText)


def _typed(due: date | None, now: datetime) -> str:
    return f"{due.astimezone(now.tzinfo):%Y-%m-%d %H:%M}" if isinstance(due, datetime) else str(due or "")
