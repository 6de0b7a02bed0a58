"""Shows how far the compilation of llama.cpp and the model's download are. The sidebar and the first run embed it."""

from PySide6.QtWidgets import QWidget

from subconscious.desktop.download import Download
from subconscious.desktop.session import Session
from subconscious.desktop.widgets.controls import Label, Progress, column


class SetupProgress(QWidget):
    def __init__(self, session: Session, download: Download) -> None:
        super().__init__()
        self._session, self._download = session, download
        self._compiling, self._compiled = Label("", "muted", 0.9), Progress("Compilation")
        self._fetching, self._fetched = Label("", "muted", 0.9), Progress("Model download")
        self.setLayout(column(self._compiling, self._compiled, self._fetching, self._fetched))
        session.progressed.connect(self._refresh)
        download.changed.connect(self._refresh)
        self._refresh()

    def _refresh(self) -> None:
        download, setup = self._download, self._session.setup
        build = setup.get("compile")
        self._compiling.show_text(build.text if build else "")
        self._compiled.follow(build is not None, build.percent if build else None)
        # A command, or the engine for a command that gave up, may be downloading instead.
        if not download.name and (other := setup.get("download")):
            self._fetching.show_text(other.text)
            self._fetched.follow(True, other.percent)
            return
        stopped = "The model download has stopped. Resume it in Settings." if download.name else ""
        self._fetching.show_text(download.text if download.running else stopped)
        self._fetched.follow(download.running, download.percent)
