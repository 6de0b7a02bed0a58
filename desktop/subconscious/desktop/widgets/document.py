"""Renders `Block`s for pages and dialogs. It never parses markup, so nothing in a message can load or run."""

from collections.abc import Sequence
from itertools import zip_longest

from PySide6.QtCore import QEvent, Qt, QUrl, Signal
from PySide6.QtGui import QTextBlockFormat, QTextCharFormat, QTextCursor, QTextFrameFormat, QTextOption
from PySide6.QtWidgets import QFrame, QTextBrowser

from subconscious.desktop import theme
from subconscious.desktop.content import Block, Excerpt, Ref
from subconscious.desktop.theme import Tone
from subconscious.desktop.widgets.controls import slim_scroll_bar

LINE_HEIGHT_PERCENT = 122
# The room above each style of block.
_SPACE = {"title": 4, "heading": 18, "text": 8, "fact": 5, "quote": 8}
_FIRST_SPACE = 8


class Document(QTextBrowser):
    followed = Signal(object)

    def __init__(self, name: str, margin: int = 20) -> None:
        super().__init__()
        self.blocks: Sequence[Block] = ()
        self._links: list[Ref] = []
        # Where each message's words start and end, and its id.
        self._quoted: list[tuple[int, int, int]] = []
        self._margin = margin
        self.setAccessibleName(name)
        self.setFrameShape(QFrame.Shape.NoFrame)
        self.setOpenLinks(False)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        slim_scroll_bar(self)
        self.anchorClicked.connect(self._on_link_clicked)

    def display(self, blocks: Sequence[Block], keep_place: bool = False) -> None:
        if blocks != self.blocks:
            self.blocks = blocks
            self._render(self.verticalScrollBar().value() if keep_place else 0)

    def excerpt(self) -> Excerpt | None:
        """Returns the selected words of the first message that has any."""
        cursor = self.textCursor()
        for start, end, message_id in self._quoted:
            first, last = max(start, cursor.selectionStart()), min(end, cursor.selectionEnd())
            if first < last:
                cursor.setPosition(first)
                cursor.setPosition(last, QTextCursor.MoveMode.KeepAnchor)
                # An ellipsis at either end marks where the message was cut short.
                words = " ".join(cursor.selectedText().split()).strip("… ")
                return Excerpt(message_id, words) if words else None
        return None

    def changeEvent(self, event: QEvent) -> None:
        super().changeEvent(event)
        if event.type() == QEvent.Type.PaletteChange and self.blocks:
            self._render(self.verticalScrollBar().value())

    def _on_link_clicked(self, url: QUrl) -> None:
        self.followed.emit(self._links[int(url.fragment())])

    def _render(self, scrolled: int) -> None:
        self._links, self._quoted = [], []
        self.clear()
        self.document().setDocumentMargin(self._margin)
        cursor = QTextCursor(self.document())
        cursor.beginEditBlock()
        names = [self.fontMetrics().horizontalAdvance(each.caption) for each in self.blocks if each.style == "fact"]
        previous = None
        for block, following in zip_longest(self.blocks, self.blocks[1:]):
            if block.style == "quote":
                # Qt ignores the top margin of the paragraph after a frame.
                self._quote(cursor, block, _SPACE[following.style] if following and following.style != "quote" else 0)
            else:
                # The document starts with an empty block, and Qt puts one after each frame.
                if previous not in (None, "quote"):
                    cursor.insertBlock()
                space = 14 if block.style == "fact" and previous != "fact" else _SPACE[block.style]
                self._paragraph(
                    cursor, block, space if previous else min(space, _FIRST_SPACE), max(names, default=0) + 18
                )
            previous = block.style
        cursor.endEditBlock()
        self.moveCursor(QTextCursor.MoveOperation.Start)
        self.verticalScrollBar().setValue(scrolled)

    def _paragraph(self, cursor: QTextCursor, block: Block, space: int, name_width: int) -> None:
        layout = _spaced(space)
        if block.style == "fact":
            layout.setLeftMargin(name_width)
            layout.setTextIndent(-name_width)
            layout.setTabPositions([QTextOption.Tab(name_width, QTextOption.TabType.LeftTab)])
            cursor.insertText(block.caption + "\t", _char_format("muted"))
        cursor.setBlockFormat(layout)
        if block.style == "title":
            style = _char_format(block.tone, 1.3, bold=True)
        else:
            style = _char_format("muted", 0.95, bold=True) if block.style == "heading" else _char_format(block.tone)
        _insert(cursor, block, self._linked(style, block.link))
        if block.citation:
            cursor.insertText(block.citation[0], self._linked(_char_format("accent", bold=True), block.citation[1]))

    def _quote(self, cursor: QTextCursor, block: Block, space_below: int) -> None:
        if not cursor.block().text():
            gap = QTextBlockFormat()
            gap.setLineHeight(1, QTextBlockFormat.LineHeightTypes.FixedHeight.value)
            cursor.setBlockFormat(gap)
        frame = QTextFrameFormat()
        frame.setBackground(theme.tint("plain", 0.05))
        frame.setPadding(11)
        frame.setTopMargin(_SPACE["quote"])
        frame.setBottomMargin(space_below)
        cursor.insertFrame(frame)
        cursor.setBlockFormat(_spaced(0))
        if block.caption:
            cursor.insertText(block.caption, self._linked(_char_format("muted", 0.95), block.link))
            cursor.insertBlock(_spaced(4))
        start = cursor.position()
        _insert(cursor, block, _char_format(block.tone))
        if block.message_id:
            self._quoted.append((start, cursor.position(), block.message_id))
        cursor.movePosition(QTextCursor.MoveOperation.End)

    def _linked(self, style: QTextCharFormat, link: Ref | None) -> QTextCharFormat:
        if link:
            style.setAnchor(True)
            style.setAnchorHref(f"#{len(self._links)}")
            style.setForeground(theme.colour("accent"))
            self._links.append(link)
        return style


def _spaced(above: int) -> QTextBlockFormat:
    layout = QTextBlockFormat()
    layout.setTopMargin(above)
    layout.setLineHeight(LINE_HEIGHT_PERCENT, QTextBlockFormat.LineHeightTypes.ProportionalHeight.value)
    return layout


def _char_format(tone: Tone, scale: float = 1, *, bold: bool = False) -> QTextCharFormat:
    style = QTextCharFormat()
    style.setFont(theme.font(scale, bold=bold))
    style.setForeground(theme.colour(tone))
    return style


def _insert(cursor: QTextCursor, block: Block, style: QTextCharFormat) -> None:
    # A line break within the paragraph, which then keeps its indent and its spacing.
    text, marked, done = block.text.replace("\n", "\N{LINE SEPARATOR}"), QTextCharFormat(style), 0
    marked.setBackground(theme.HIGHLIGHT)
    for start, end in block.marks:
        cursor.insertText(text[done:start], style)
        cursor.insertText(text[start:end], marked)
        done = end
    cursor.insertText(text[done:], style)
