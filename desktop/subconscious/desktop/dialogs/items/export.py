"""Asks where to export the open items, and in which format. The main window opens it."""

from functools import partial
from pathlib import Path

from PySide6.QtCore import QStandardPaths
from PySide6.QtWidgets import QFileDialog, QWidget

from subconscious.core.app import App, counted
from subconscious.core.domain.reports.change import EXPORT_FORMATS, ExportFormat
from subconscious.desktop.session import Session

_FILTERS = {f"{label} (*{suffix})": form for form, (label, suffix) in EXPORT_FORMATS.items()}


class ExportDialog(QFileDialog):
    def __init__(self, parent: QWidget, session: Session) -> None:
        folder = QStandardPaths.writableLocation(QStandardPaths.StandardLocation.DocumentsLocation)
        super().__init__(parent, "Export Open Items", folder, ";;".join(_FILTERS))
        self._session = session
        self.setAcceptMode(QFileDialog.AcceptMode.AcceptSave)
        self.selectFile("Open items")
        self._follow_filter()
        self.filterSelected.connect(self._follow_filter)
        self.fileSelected.connect(self._export)
        self.finished.connect(self.deleteLater)

    def _follow_filter(self) -> None:
        self.setDefaultSuffix(EXPORT_FORMATS[_FILTERS[self.selectedNameFilter()]][1])

    def _export(self, name: str) -> None:
        path = Path(name)
        # A suffix that was typed outranks the list of formats.
        typed = any(path.suffix.lower() == suffix for _, suffix in EXPORT_FORMATS.values())
        form = None if typed else _FILTERS[self.selectedNameFilter()]
        self._session.work("Exporting", partial(_write, self._session.app, path, form))


def _write(app: App, path: Path, form: ExportFormat | None) -> str:
    return f"Exported {counted(app.corrections.export_to(path, form), 'item')} to {path.name}."
