"""Draws assets/icon.svg in the forms that the three systems want. Run it as `python -m installers.icons FOLDER`."""

import sys
from pathlib import Path

from PySide6.QtCore import QSize
from PySide6.QtGui import QImageReader

from installers.project import ROOT

SIZES = {"icon.ico": 256, "icon.icns": 512} | {f"{size}.png": size for size in (16, 24, 32, 48, 64, 128, 256, 512)}


def draw(folder: Path) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    for name, size in SIZES.items():
        reader = QImageReader(str(ROOT / "assets" / "icon.svg"))
        reader.setScaledSize(QSize(size, size))
        if not reader.read().save(str(folder / name)):
            sys.exit(f"The icon {name} could not be drawn.")


if __name__ == "__main__":
    draw(Path(sys.argv[1]))
