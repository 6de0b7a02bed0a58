"""Asks which item to keep in a merge: one of those selected, or one that is searched for. The main window opens it."""

from collections.abc import Sequence
from difflib import SequenceMatcher

from PySide6.QtCore import Qt
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QLineEdit, QWidget

from subconscious.core.app import App, one_line
from subconscious.core.domain.concept import Concept
from subconscious.core.domain.search import Filter
from subconscious.desktop.content import Empty, Listing
from subconscious.desktop.details.concepts import concept_row
from subconscious.desktop.session import Session
from subconscious.desktop.widgets.controls import Dialog, Label, button
from subconscious.desktop.widgets.row_list import RowList

LISTED = 200
_OPEN = Filter(statuses=["open"])


class MergeDialog(Dialog):
    def __init__(self, parent: QWidget, session: Session, items: Sequence[Concept]) -> None:
        super().__init__(parent, "Merge", 540)
        self._session, self._items = session, items
        self.words = QLineEdit(placeholderText="Search your open items")
        self.words.setAccessibleName("Search your open items")
        self.words.setTextMargins(6, 5, 6, 5)
        self.words.textChanged.connect(self._search)
        self.list = RowList(session.background, "The item to keep")
        self._merge = button("Merge", self._store, default=True)
        self.list.entered_row.connect(self._merge.click)
        one = len(items) == 1
        what = f"“{one_line(items[0].body, 100)}” becomes" if one else "The rest become"
        self.stack(
            Label("Merge into which item?" if one else "Which item stays?", scale=1.3, bold=True),
            Label(f"{what} part of its history. Later replies count for the one that stays.", "muted"),
            self.words,
            self.list,
            self.outcome,
            buttons=(button("Cancel", self.reject), self._merge),
            spacing=10,
        ).setStretch(3, 1)
        self.words.setVisible(one)
        self.resize(560, 440 if one else 340)
        self._search()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in (Qt.Key.Key_Down, Qt.Key.Key_Up) and self.words.hasFocus():
            self.list.keyPressEvent(event)
        else:
            super().keyPressEvent(event)

    def _search(self) -> None:
        app, words = self._session.app, self.words.text().lstrip()
        self._merge.setEnabled(False)
        self._session.background.read(self, lambda: _choices(app, self._items, words), self._fill, self.outcome.fail)

    def _fill(self, listing: Listing) -> None:
        self.list.fill(listing, keep=False)
        self._merge.setEnabled(bool(listing.rows))
        self.outcome.show_text("" if listing.rows else listing.empty.title, "muted")

    def _store(self) -> None:
        if kept := self.list.ref:
            ids = [each.id for each in self._items]
            self._merge.setEnabled(False)
            self._session.history.correct(
                self, lambda app: app.corrections.merge(ids, kept.id), lambda _: self.accept(), self._refused
            )

    def _refused(self, problem: str) -> None:
        self._merge.setEnabled(True)
        self.outcome.fail(problem)


def _choices(app: App, items: Sequence[Concept], words: str) -> Listing:
    now, items = app.now(), _others(app, items[0], words) if len(items) == 1 else items
    return Listing([concept_row(each, now) for each in items], Empty("No other open item matches."))


def _others(app: App, item: Concept, words: str) -> list[Concept]:
    """Until something is typed, the titles that are most like the item's come first."""

    def likeness(other: Concept) -> float:
        return SequenceMatcher(None, item.body.casefold().split(), other.body.casefold().split()).ratio()

    if words:
        found = [hit.found for hit in app.memory.search(words, _OPEN, LISTED, as_typed=True)]
    else:
        found = [*sorted(app.memory.concepts(_OPEN, LISTED), key=likeness, reverse=True)]
    return [each for each in found if isinstance(each, Concept) and each.kind != "person" and each.id != item.id]
