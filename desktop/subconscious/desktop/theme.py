"""Provides colours, fonts and icons to all widgets. They follow the palette, which covers light and dark mode."""

from functools import cache
from pathlib import Path
from typing import Literal

from PySide6.QtCore import QRect, Qt
from PySide6.QtGui import QColor, QFont, QGuiApplication, QIcon, QPainter, QPalette, QPixmap
from PySide6.QtSvg import QSvgRenderer
from PySide6.QtWidgets import QApplication

Tone = Literal["plain", "muted", "accent", "good", "warning", "bad"]
Role = QPalette.ColorRole

ICONS = Path(__file__).parent / "icons"
APP_ICON = ICONS / "app.png"
APPEARANCES = {"System": Qt.ColorScheme.Unknown, "Light": Qt.ColorScheme.Light, "Dark": Qt.ColorScheme.Dark}

# The background colour of a quote or a search match.
HIGHLIGHT = QColor(255, 200, 40, 85)
# Each pair is light, then dark.
_TONES = {
    "accent": ("#4f4dcb", "#a5a6ff"),
    "good": ("#1c7542", "#6fd398"),
    "warning": ("#985a00", "#f0b95e"),
    "bad": ("#bf2f2f", "#ff8f87"),
}
_FUSION = {
    Role.Window: ("#f4f4f7", "#26262c"),
    Role.Base: ("#ffffff", "#1c1c21"),
    Role.Button: ("#fafafc", "#393941"),
    Role.Highlight: ("#5654d4", "#6b69e6"),
    Role.Accent: ("#5654d4", "#6b69e6"),
    Role.HighlightedText: ("#ffffff", "#ffffff"),
    Role.PlaceholderText: ("#7a7a84", "#90909a"),
    Role.Link: _TONES["accent"],
    **dict.fromkeys((Role.Text, Role.WindowText, Role.ButtonText), ("#1e1e24", "#ebebf0")),
}
_OUTLINED = ("QLineEdit", "QAbstractSpinBox", "QCheckBox", "QRadioButton", "QPlainTextEdit", "QListWidget")


def set_appearance(name: str) -> None:
    """macOS and Windows recolour their own styles. Qt's portable style is given a palette."""
    hints, scheme = QGuiApplication.styleHints(), APPEARANCES.get(name, Qt.ColorScheme.Unknown)
    hints.setColorScheme(scheme)
    if QApplication.style().name() != "fusion":
        return
    dark = (hints.colorScheme() if scheme == Qt.ColorScheme.Unknown else scheme) == Qt.ColorScheme.Dark
    palette = QPalette(QColor(_FUSION[Role.Button][dark]), QColor(_FUSION[Role.Window][dark]))
    for role, pair in _FUSION.items():
        palette.setColor(role, QColor(pair[dark]))
    for role in (Role.Text, Role.WindowText, Role.ButtonText):
        palette.setColor(QPalette.ColorGroup.Disabled, role, QColor("#8c8c96"))
    QApplication.setPalette(palette)
    if dark:
        # Fusion outlines a field in a darkened window colour, which would be invisible on a dark background.
        palette.setColor(Role.Window, QColor("#80808c"))
    for kind in _OUTLINED:
        QApplication.setPalette(palette, kind)  # type: ignore[arg-type]  # the stub asks for bytes
    # A menu would otherwise have the colour of the page under it.
    palette.setColor(Role.Base, QColor(_FUSION[Role.Button if dark else Role.Window][dark]).darker(108))
    QApplication.setPalette(palette, "QMenu")  # type: ignore[arg-type]


def colour(tone: Tone) -> QColor:
    palette = QApplication.palette()
    if tone == "plain":
        return palette.color(Role.Text)
    if tone == "muted":
        return tint("plain", 0.66)
    return QColor(_TONES[tone][palette.color(Role.Base).lightness() < 128])


def tint(tone: Tone, strength: float, ground: QPalette.ColorRole = Role.Base) -> QColor:
    """Returns the background colour blended with the tone."""
    under, over = QApplication.palette().color(ground), colour(tone)
    pairs = ((under.red(), over.red()), (under.green(), over.green()), (under.blue(), over.blue()))
    red, green, blue = (round(low + (high - low) * strength) for low, high in pairs)
    return QColor(red, green, blue)


def font(scale: float = 1, *, bold: bool = False) -> QFont:
    scaled = QApplication.font()
    scaled.setPointSizeF(scaled.pointSizeF() * scale)
    scaled.setWeight(QFont.Weight.DemiBold if bold else QFont.Weight.Normal)
    return scaled


@cache
def glyph(name: str, ink: str, pixels: int) -> QPixmap:
    pixmap = QPixmap(pixels, pixels)
    pixmap.fill(Qt.GlobalColor.transparent)
    with QPainter(pixmap) as painter:
        QSvgRenderer((ICONS / f"{name}.svg").read_bytes().replace(b"#000", ink.encode())).render(painter)
    return pixmap


def draw_glyph(painter: QPainter, box: QRect, name: str, ink: QColor) -> None:
    painter.drawPixmap(box, glyph(name, ink.name(), round(box.width() * painter.device().devicePixelRatioF())))


def app_icon() -> QIcon:
    return QIcon(str(APP_ICON))
