"""Implements the list in every `ListPage`. It paints only the visible rows, and fetches only their pages."""

from collections.abc import Sequence
from typing import Any

from PySide6.QtCore import QAbstractListModel, QItemSelectionModel, QModelIndex, QObject, Qt, QTimer, Signal
from PySide6.QtGui import QKeyEvent, QResizeEvent
from PySide6.QtWidgets import QAbstractItemView, QFrame, QHeaderView, QTableView

from subconscious.desktop.background import Background
from subconscious.desktop.content import Listing, Ref, Row
from subconscious.desktop.formatting import joined
from subconscious.desktop.widgets.controls import slim_scroll_bar
from subconscious.desktop.widgets.row_painter import PADDING, ROW, Index, RowPainter, is_one_line

PAGE = 200
_TOP = QModelIndex()
_CONTROL = Qt.KeyboardModifier.ControlModifier
_Select = QItemSelectionModel.SelectionFlag


class RowModel(QAbstractListModel):
    def __init__(self, background: Background, parent: QObject) -> None:
        super().__init__(parent)
        self._background = background
        self._listing: Listing | None = None
        self._asked: set[int] = set()
        self.rows: dict[int, Row] = {}
        self.total = 0

    def fill(self, listing: Listing, keep: bool) -> bool:
        """Returns whether the rows changed. With `keep`, later pages stay visible until they are fetched again."""
        rows = (self.rows if keep and listing.page else {}) | dict(enumerate(listing.rows))
        total = listing.total if listing.page else len(listing.rows)
        self._listing, self._asked = listing, {0}
        if (rows, total) == (self.rows, self.total):
            return False
        self.beginResetModel()
        self.rows, self.total = rows, total
        self.endResetModel()
        return True

    def rowCount(self, parent: Index = _TOP) -> int:
        return 0 if parent.isValid() else self.total

    def flags(self, index: Index) -> Qt.ItemFlag:
        row = self.rows.get(index.row())
        heading = row is not None and row.ref is None
        return Qt.ItemFlag.NoItemFlags if heading else Qt.ItemFlag.ItemIsEnabled | Qt.ItemFlag.ItemIsSelectable

    def data(self, index: Index, role: int = Qt.ItemDataRole.DisplayRole) -> Any:
        row = self.rows.get(index.row())
        if role == ROW:
            self._fetch(index.row() // PAGE * PAGE)
            return row
        if row and role == Qt.ItemDataRole.AccessibleTextRole:
            return joined(row.hours, row.title, row.note, row.detail, row.side)
        return None

    def _fetch(self, offset: int) -> None:
        listing = self._listing
        if listing is None or (page := listing.page) is None or offset in self._asked:
            return
        self._asked.add(offset)
        self._background.read(self, lambda: page(offset), lambda rows: self._on_page_loaded(listing, offset, rows))

    def _on_page_loaded(self, listing: Listing, offset: int, rows: Sequence[Row]) -> None:
        if listing is self._listing:
            # This read cancelled any earlier ones. The repaint requests the pages that are still visible again.
            self._asked = {each for each in self._asked if each in self.rows or each == offset}
            self.rows.update(enumerate(rows, offset))
        self.dataChanged.emit(self.index(0), self.index(self.total - 1))


class RowList(QTableView):
    """A table of one column, because Qt's list view measures every row."""

    # The `Ref` that is now selected, or None. Several rows make one `Ref` of the kind "selection".
    chosen = Signal(object)
    entered_row = Signal()

    def __init__(self, background: Background, name: str, *, several: bool = False) -> None:
        super().__init__()
        self.rows = RowModel(background, self)
        self.ref: Ref | None = None
        self._short: list[int] = []
        self._filling = self._snug = False
        self._painter = RowPainter(self)
        self.setAccessibleName(name)
        self.setModel(self.rows)
        self.setItemDelegate(self._painter)
        self.setFrameShape(QFrame.Shape.NoFrame)
        self.setShowGrid(False)
        self.setTabKeyNavigation(False)
        modes = QAbstractItemView.SelectionMode
        self.setSelectionMode(modes.ExtendedSelection if several else modes.SingleSelection)
        self.setVerticalScrollMode(QAbstractItemView.ScrollMode.ScrollPerPixel)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.horizontalHeader().setSectionResizeMode(QHeaderView.ResizeMode.Stretch)
        self.horizontalHeader().hide()
        self.verticalHeader().hide()
        self.verticalHeader().setMinimumSectionSize(1)
        self.verticalHeader().setDefaultSectionSize(self._painter.row_height)
        slim_scroll_bar(self)
        self.selectionModel().currentChanged.connect(self._announce)
        self.selectionModel().selectionChanged.connect(self._announce)
        self.rows.dataChanged.connect(self._announce)
        self.doubleClicked.connect(self.entered_row)

    def fill(self, listing: Listing, keep: bool) -> None:
        """With `keep`, the selection stays on its items, or moves to the next if they are gone."""
        kept = keep and self.currentIndex().isValid()
        place = min(self._selected(), default=self.currentIndex().row()) if kept else listing.start
        scrolled = self.verticalScrollBar().value() if kept else 0
        before = set(self.ref.parts or [self.ref]) if keep and self.ref else set()
        self._filling, self._snug = True, listing.snug
        if changed := self.rows.fill(listing, keep):
            self._set_heights()
            rows = self.rows.rows
            items = sorted(number for number, row in rows.items() if row.ref)
            same = [number for number in items if rows[number].ref in before]
            following = [number for number in items if number >= place]
            # Once some of a selection have been dealt with, the rest were only swept up with them.
            self._select((same[: len(before)] if len(same) >= len(before) else []) or following[:1] or items[-1:])
            self.updateGeometries()
            self.verticalScrollBar().setValue(scrolled)
        elif not keep and self.ref and self.ref.parts:
            self._select(self._selected()[:1])
        self._filling = False
        if changed and listing.start and not kept:
            # The list has no size until its page shows it.
            QTimer.singleShot(0, self, lambda: self.scrollTo(self.currentIndex()))
        self.viewport().update()
        self._announce()

    def select(self, ref: Ref) -> bool:
        """Returns whether it is listed."""
        numbers = [number for number, row in self.rows.rows.items() if row.ref == ref][:1]
        self._select(numbers)
        return bool(numbers)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        key, held = event.key(), event.modifiers() & ~Qt.KeyboardModifier.KeypadModifier
        if key in (Qt.Key.Key_Return, Qt.Key.Key_Enter):
            self.entered_row.emit()
        elif key in (Qt.Key.Key_Home, Qt.Key.Key_End):
            # By default a table moves within the row on Home and End.
            super().keyPressEvent(QKeyEvent(event.type(), key, held | _CONTROL))
            if not held:
                self._select([self.currentIndex().row()])
        elif key == Qt.Key.Key_Space and self.selectionMode() == self.SelectionMode.ExtendedSelection:
            # Ctrl+Space, which Qt uses for this, belongs to the system on macOS.
            self.selectionModel().select(self.currentIndex(), _Select.Toggle)
        elif key == Qt.Key.Key_Escape and self.ref and self.ref.parts:
            self._select([self.currentIndex().row()])
        elif key in (Qt.Key.Key_Left, Qt.Key.Key_Right) or (event.text().strip() and not held & _CONTROL):
            # These are the page's shortcuts. By default Qt would search every row for a letter.
            event.ignore()
        else:
            super().keyPressEvent(event)

    def resizeEvent(self, event: QResizeEvent) -> None:
        if self._snug:
            self._set_heights()
        super().resizeEvent(event)

    def _set_heights(self) -> None:
        short = [number for number, row in self.rows.rows.items() if is_one_line(row)]
        for squeeze in range(PADDING + 1 if self._snug else 1):
            row_height, line_height = self._painter.heights(squeeze)
            if row_height * (self.rows.total - len(short)) + line_height * len(short) <= self.viewport().height():
                break
        self.verticalHeader().setDefaultSectionSize(row_height)
        # Row heights survive a model reset, so restore those of the old headings.
        for number in self._short:
            self.setRowHeight(number, row_height)
        self._short = short
        for number in short:
            self.setRowHeight(number, line_height)

    def _select(self, numbers: Sequence[int]) -> None:
        if numbers:
            self.selectionModel().setCurrentIndex(self.rows.index(numbers[0]), _Select.ClearAndSelect)
        for number in numbers[1:]:
            self.selectionModel().select(self.rows.index(number), _Select.Select)

    def _selected(self) -> list[int]:
        """Qt's own list of selected rows would ask the model about each one."""
        selection = self.selectionModel().selection()
        spans = map(selection.at, range(selection.count()))
        numbers = {number for span in spans for number in range(span.top(), span.bottom() + 1)}
        return sorted(number for number in numbers if (row := self.rows.rows.get(number)) is None or row.ref)

    def _announce(self) -> None:
        if self._filling:
            return
        numbers = self._selected() or [self.currentIndex().row()]
        refs = tuple(row.ref for number in numbers if (row := self.rows.rows.get(number)) and row.ref)
        ref = Ref("selection", len(numbers), parts=refs) if len(numbers) > 1 else next(iter(refs), None)
        if ref != self.ref:
            self.ref = ref
            self.chosen.emit(ref)
