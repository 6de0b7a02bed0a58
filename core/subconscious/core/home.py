"""Where settings, database and logs live."""

import os
import zlib
from pathlib import Path

HOME_VARIABLE = "SUBCONSCIOUS_HOME"


def default_folder() -> Path:
    from platformdirs import user_data_path  # slow to import, and unused where the home is given

    return user_data_path("subconscious", appauthor=False)


class Home:
    def __init__(self, folder: Path | None = None) -> None:
        self.folder = Path(folder or os.environ.get(HOME_VARIABLE) or default_folder()).expanduser().resolve()
        self.database = self.folder / "subconscious.db"
        self.settings = self.folder / "settings.toml"
        self.log = self.folder / "subconscious.log"
        self.backups = self.folder / "backups"
        self.engine_lock = self.folder / "engine.lock"

    def create(self) -> None:
        self.folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        if not self.database.exists():
            # The folder may have been made by someone less careful.
            self.folder.chmod(0o700)

    @property
    def keyring_service(self) -> str:
        """Two homes may each have a source called "work", with different passwords."""
        if self.folder == default_folder().resolve():
            return "subconscious"
        return f"subconscious-{zlib.crc32(os.fsencode(self.folder)):08x}"


def write_private(path: Path, text: str) -> None:
    """Replace a file in one step, readable by its owner only."""
    draft = path.with_name(f".{path.name}.{os.urandom(4).hex()}")
    try:
        draft.touch(mode=0o600)
        draft.write_text(text, encoding="utf-8")
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)
