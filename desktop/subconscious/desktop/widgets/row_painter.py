"""Draws a row for `row_list`: an icon, a title and a second line, with search matches highlighted."""

from PySide6.QtCore import QModelIndex, QObject, QPersistentModelIndex, QPointF, QRect, Qt
from PySide6.QtGui import QFont, QFontMetrics, QPainter, QTextCharFormat, QTextLayout, QTextOption
from PySide6.QtWidgets import QStyle, QStyledItemDelegate, QStyleOptionViewItem

from subconscious.desktop import theme
from subconscious.desktop.content import Marks, Row
from subconscious.desktop.theme import Tone

Index = QModelIndex | QPersistentModelIndex
ROW = Qt.ItemDataRole.UserRole
_State = QStyle.StateFlag
ICON = 20
# Above and below a row's text. A row that is given less than its height loses some of this.
PADDING = 7
# No window is wide enough to show more characters than this.
MAX_CHARACTERS = 400


class RowPainter(QStyledItemDelegate):
    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self._title, self._small, self._heading = theme.font(1.05), theme.font(0.95), theme.font(0.95, bold=True)
        self._struck = QFont(self._title)
        self._struck.setStrikeOut(True)
        self._line = QFontMetrics(self._title).height()
        self.row_height = 2 * self._line + 22
        # The height of a heading, and of a row with hours.
        self.line_height = self._line + 16
        self._hours = QFontMetrics(self._small).horizontalAdvance("00:00–00:00") + 12

    def heights(self, squeeze: int) -> tuple[int, int]:
        """Of a row and of a single line, with up to `PADDING` taken from above and below. A line has less to spare."""
        return self.row_height - 2 * squeeze, self.line_height - 2 * min(squeeze, PADDING - 2)

    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: Index) -> None:
        row: Row | None = index.data(ROW)
        box = option.rect.adjusted(10, 1, -10, -1)
        painter.save()
        painter.fillRect(option.rect, option.palette.base())
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        selected, focused = (option.state & each for each in (_State.State_Selected, _State.State_HasFocus))
        if selected or (focused and row and row.ref):
            painter.setPen(theme.tint("accent", 0.55 if focused else 0.12))
            painter.setBrush(theme.tint("accent", 0.12 if selected else 0))
            painter.drawRoundedRect(box.toRectF().adjusted(0.5, 0.5, -0.5, -0.5), 7, 7)
        height = self.line_height if row and is_one_line(row) else self.row_height
        padding = PADDING - (height - option.rect.height()) // 2
        box.adjust(10, padding, -10, -padding)
        if row is None:
            _write(painter, box, "Loading…", self._small, "muted")
        elif row.ref is None:
            _write(painter, box.translated(0, 3), row.title, self._heading, "muted")
        else:
            self._paint_item(painter, box, row)
        painter.restore()

    def _paint_item(self, painter: QPainter, box: QRect, row: Row) -> None:
        icon = QRect(box.left(), box.center().y() - ICON // 2, ICON, ICON)
        theme.draw_glyph(painter, icon, row.icon, theme.colour(row.tone))
        box.setLeft(icon.right() + 12)
        font = self._struck if row.struck else self._title
        tone: Tone = "muted" if row.faint else "plain"
        if row.hours:
            hours = _write(painter, box.translated(0, 1), row.hours, self._small, row.tone)
            box.setLeft(box.left() + max(self._hours, hours + 12))
            # The title leaves room for the start of a note, and for the side.
            rest = QFontMetrics(self._small).horizontalAdvance(row.note + row.side)
            room = box.adjusted(0, 0, -min(rest + 24 * bool(rest), box.width() // 2), 0)
            box.adjust(_write(painter, room, row.title, font, tone) + 10, 1, 0, 0)
        else:
            _write(painter, box.translated(0, 1), row.title, font, tone, row.title_marks)
            box.translate(0, self._line + 5)
        side = QFontMetrics(self._small).horizontalAdvance(row.side) + 2
        _write(painter, box.adjusted(box.width() - side, 0, 0, 0), row.side, self._small, "muted")
        box.adjust(0, 0, -side - 10, 0)
        if row.note:
            box.setLeft(box.left() + _write(painter, box, row.note, self._small, row.tone) + 10)
        if box.width() > 2 * ICON:
            _write(painter, box, row.detail, self._small, "muted", row.detail_marks)


def is_one_line(row: Row) -> bool:
    return row.ref is None or bool(row.hours)


def _write(painter: QPainter, box: QRect, text: str, font: QFont, tone: Tone, marks: Marks = ()) -> int:
    """Draws one line, elided to fit, and returns its width."""
    text = " ".join(text[:MAX_CHARACTERS].splitlines())
    text = QFontMetrics(font).elidedText(text, Qt.TextElideMode.ElideRight, box.width())
    layout, option = QTextLayout(text, font), QTextOption(Qt.AlignmentFlag.AlignLeft | Qt.AlignmentFlag.AlignAbsolute)
    option.setWrapMode(QTextOption.WrapMode.NoWrap)
    layout.setTextOption(option)
    layout.setFormats([_marked(text, start, end) for start, end in marks])
    layout.beginLayout()
    line = layout.createLine()
    line.setLineWidth(box.width())
    layout.endLayout()
    painter.setPen(theme.colour(tone))
    layout.draw(painter, QPointF(box.topLeft()))
    return round(line.naturalTextWidth())


def _marked(text: str, start: int, end: int) -> QTextLayout.FormatRange:
    span, style = QTextLayout.FormatRange(), QTextCharFormat()
    style.setBackground(theme.HIGHLIGHT)
    style.setForeground(theme.colour("plain"))
    # Qt counts in UTF-16 units, in which an emoji is two.
    span.start, span.length = (len(part.encode("utf-16-le")) // 2 for part in (text[:start], text[start:end]))
    span.format = style
    return span
