"""Renders icon.svg to the PNG that the desktop package ships: `python assets/make_icon.py`."""

from pathlib import Path

from PySide6.QtCore import Qt
from PySide6.QtGui import QImage, QPainter
from PySide6.QtSvg import QSvgRenderer

from subconscious.desktop.theme import APP_ICON

PIXELS = 512


def main() -> None:
    image = QImage(PIXELS, PIXELS, QImage.Format.Format_ARGB32)
    image.fill(Qt.GlobalColor.transparent)
    with QPainter(image) as painter:
        QSvgRenderer(str(Path(__file__).with_name("icon.svg"))).render(painter)
    image.save(str(APP_ICON))


if __name__ == "__main__":
    main()
