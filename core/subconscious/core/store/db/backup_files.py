"""Names, lists and prunes backup files, and detects when a new one is due. Maintenance and `migrate` use it."""

import re
from contextlib import AbstractContextManager
from pathlib import Path

from subconscious.core.base.home import lock
from subconscious.core.store.db.database import Database, remove_with_side_files

AUTOMATIC, BEFORE_UPGRADE, DAMAGED = "automatic", "before-upgrade-from", "damaged"
KEPT = {AUTOMATIC: 2, BEFORE_UPGRADE: 1, DAMAGED: 3}


class BackupFiles:
    """Each backup is named by its kind and a rising number, so their order doesn't depend on the clock."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder

    def lock(self) -> AbstractContextManager[object]:
        """Return the lock to hold while making, removing or restoring a backup."""
        return lock(self.folder / "copies.lock")

    def of(self, kind: str) -> list[Path]:
        """Newest first."""
        named = (path for path in self.folder.glob("*.db") if re.fullmatch(rf"{kind}-\d+", path.stem))
        return sorted(named, key=_number, reverse=True)

    def restorable(self) -> list[Path]:
        """Best first."""
        return self.of(AUTOMATIC) + self.of(BEFORE_UPGRADE)

    def path(self, kind: str, number: int | None = None) -> Path:
        """Return the path of a backup. Without a `number`, it is that of the next one."""
        return self.folder / f"{kind}-{number or max(map(_number, self.of(kind)), default=0) + 1}.db"

    def prune(self) -> None:
        """Remove old backups, and the partial files of interrupted ones."""
        for kind, kept in KEPT.items():
            for path in self.of(kind)[kept:]:
                remove_with_side_files(path)
        for path in self.folder.glob("*.part*"):
            path.unlink()

    def remove_all(self) -> None:
        for path in self.folder.glob("*.db*"):
            path.unlink()


def substance(db: Database) -> list[float]:
    """Return numbers that change when there is new data to back up. Idle ticks and `ChoiceFiles` data don't count."""
    row = db.rows(
        """SELECT (SELECT total(seq) FROM sqlite_sequence
                   WHERE name IN ('messages', 'concepts', 'insights', 'approvals', 'actions')),
               (SELECT total(value) FROM state WHERE key = 'seq'),
               (SELECT count(*) FROM messages),
               (SELECT total(id * (corrected + 2 * phrased + 4 * length(status))) + total(unixepoch(snoozed_until))
                FROM concepts),
               (SELECT total(id * length(tier || coalesce(feedback, ''))) FROM threads),
               (SELECT user_version FROM pragma_user_version)"""
    )[0]
    return list(row.values())


def _number(path: Path) -> int:
    return int(path.stem.rpartition("-")[2])
