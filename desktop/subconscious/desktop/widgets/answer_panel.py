"""Shows the answer to a question above the Search page's results."""

from collections.abc import Sequence
from math import ceil

from PySide6.QtWidgets import QWidget

from subconscious.desktop.content import Block
from subconscious.desktop.widgets.controls import MARGIN, Rule, column
from subconscious.desktop.widgets.document import Document

TEXT_MARGIN = 12


class AnswerPanel(QWidget):
    """It is as tall as its text, up to a limit. Past that it scrolls, so that the evidence stays in sight."""

    def __init__(self) -> None:
        super().__init__()
        self._limit = 200
        self.document = Document("Answer", TEXT_MARGIN)
        self.document.setViewportMargins(MARGIN - TEXT_MARGIN, 0, MARGIN - TEXT_MARGIN, 0)
        self.document.document().documentLayout().documentSizeChanged.connect(self._fit)
        self.setLayout(column(self.document, Rule(), spacing=0))
        self.hide()

    def display(self, blocks: Sequence[Block]) -> None:
        self.document.display(blocks)
        self.setVisible(bool(blocks))
        self._fit()

    def limit_height(self, pixels: int) -> None:
        self._limit = pixels
        self._fit()

    def _fit(self) -> None:
        self.document.setFixedHeight(min(ceil(self.document.document().size().height()), self._limit))
