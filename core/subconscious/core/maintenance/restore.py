"""Replaces a damaged database with a backup and tells the user. `Upkeep` and `restore_database` call it.

The new file is completed beside the old one, under a name that stops every process from using either. So a
restore that is cut off, or that Windows holds up because the old file is open, is finished by the next call.
"""

import shutil
from collections.abc import Callable, Sequence
from contextlib import closing, suppress
from datetime import datetime
from pathlib import Path
from typing import NamedTuple

from subconscious.core.base.clock import Clock
from subconscious.core.base.errors import DamagedError, DiskFullError, StoreError, UserError
from subconscious.core.base.home import Home, translate_disk_full
from subconscious.core.base.settings_file import SettingsFile
from subconscious.core.maintenance.backups import BACKED_UP, SETTINGS, made_at
from subconscious.core.store.db.backup_files import DAMAGED, BackupFiles
from subconscious.core.store.db.connections import is_empty, pending_restore_path
from subconscious.core.store.db.database import Database, remove_with_side_files, with_side_files
from subconscious.core.store.db.migrate import migrate
from subconscious.core.store.db.state import StateStore
from subconscious.core.store.learning import LearningStore
from subconscious.core.store.memory.corrections import Corrections
from subconscious.core.store.memory.messages import MessageStore
from subconscious.core.store.memory.mutes import MuteStore
from subconscious.core.store.notices import NoticeStore
from subconscious.core.store.privacy import SCRUB_DUE
from subconscious.core.store.recovery.catch_up import CatchUp
from subconscious.core.store.recovery.choices import MARK, ChoiceFiles
from subconscious.core.store.tasks.examples import ExampleStore

# The state key for when the database was last restored, and what the user was told.
RESTORED = "restored"
NO_BACKUP = (
    "There is no sound backup. `subconscious restore PATH` puts a copy of your own in its place, and "
    "`subconscious restore --empty` collects from your sources again. Either keeps the damaged file."
)
IMPORTS_NAMED = 20
_AGAIN = "Sources are read again from there."
_KEPT = "Your corrections and the agents' notes were kept."
_NOT_KEPT = "Files imported, corrections made and notes left by agents since then must be repeated."
_NO_SETTINGS = "The copy is from a version that saved no settings: check `subconscious config`, above all `exclude`."
_WITHHELD = "Sharing and tasks with grants are off, and open cards were withdrawn: turn on what you still want."


class Restore(NamedTuple):
    at: datetime
    note: str


def last_restore(state: StateStore) -> Restore | None:
    found = state.get(RESTORED)
    return Restore(datetime.fromisoformat(found["at"]), found["text"]) if found else None


class Restorer:
    """Each public method returns what to tell the user, or None if there was nothing to do."""

    def __init__(self, home: Home, clock: Clock) -> None:
        self._home = home
        self._clock = clock
        self._copies = BackupFiles(home.backups)
        self._choices = ChoiceFiles(home.backups)
        self._successor = pending_restore_path(home.database)

    def repair(self, close_idle_connections: Callable[[], None] = lambda: None) -> str | None:
        """Restore the database if it really is damaged. `close_idle_connections` closes this process's connections.

        That is called last: once all are closed, SQLite drops a damaged log and the rest would look intact.
        """
        with self._copies.lock():
            if self._successor.exists():
                close_idle_connections()
                return self._swap()
            if not self._is_damaged():
                Database(self._home.database).suspicion.unlink(missing_ok=True)
                return None
            # Where the file is gone there is nothing to lose by starting anew.
            candidates = [*self._copies.restorable(), *[None] * (not self._home.database.exists())]
            try:
                if not self._prepare(candidates):
                    raise DamagedError(self._home.database, NO_BACKUP)
            except DiskFullError as error:
                remedy = "The disk is full: free some space, and it will be restored from a backup."
                raise DamagedError(self._home.database, remedy) from error
            close_idle_connections()
            return self._swap()

    def start_empty(self) -> str:
        with self._copies.lock():
            if not self._is_damaged():
                raise UserError("The database is sound, so it was left as it is.")
            self._prepare([None])
            return self._swap()

    def restore_copy(self, path: Path) -> str:
        """Restore the user's own copy. It may be from another machine, so this home's choices aren't applied."""
        if not path.is_file():
            raise UserError(f"There is no file {path}.", "Name a copy that `subconscious backup` wrote.")
        if path.resolve() == self._home.database:
            raise UserError(f"{path} is the database itself.", "Name a copy that `subconscious backup` wrote.")
        with self._copies.lock():
            if not self._prepare([path], own=False):
                raise UserError(f"{path} is no sound copy that this Subconscious can read.", "Nothing was changed.")
            return self._swap()

    def reconcile(self, db: Database) -> str | None:
        """Reconcile an intact database with choice files that don't match it."""
        told = None
        with db.transaction():
            choices, mark = self._choices.choices(), StateStore(db).get(MARK)
            if self._choices.are_ahead_of(db):
                told = self._catch_up(db, f"The last changes to the database were lost. {_AGAIN}", own=True)
            elif choices and (not mark or mark[0] != choices[MARK][0]):
                # The user has put a copy in place by hand.
                CatchUp(db).apply_writes(self._choices.rows("writes") or (), choices["tasks"])
            self._restore_settings(db, own=True)
        self._choices.rewrite(db)
        return told

    def _is_damaged(self) -> bool:
        if is_empty(self._home.database):
            return True
        with closing(Database(self._home.database)) as db:
            return db.check() is not None

    def _prepare(self, candidates: Sequence[Path | None], own: bool = True) -> bool:
        """Build the replacement database from the first intact candidate. None means an empty database."""
        self._copies.prune()
        draft = self._copies.folder / "restored.db.part"
        for copy in candidates:
            try:
                with translate_disk_full(), closing(Database(draft)) as db:
                    if not self._fill(db, copy):
                        continue
                    # From here on no other process can record a choice, so none is missed.
                    with self._choices.lock():
                        with db.transaction():
                            self._catch_up(db, self._describe_restore(copy, own), own)
                            if copy is None:
                                CatchUp(db).count_all_as_history(self._clock.now())
                        db.empty_log()
                        db.close()
                        draft.replace(self._successor)
                return True
            finally:
                remove_with_side_files(draft)
        return False

    def _fill(self, db: Database, copy: Path | None) -> bool:
        db.path.touch(mode=0o600)
        if copy:
            if is_empty(copy):
                return False
            shutil.copyfile(copy, db.path)
        try:
            if db.check():
                return False
            migrate(db, None)
        except DiskFullError:
            raise
        except StoreError:
            return False
        return True

    def _describe_restore(self, copy: Path | None, own: bool) -> str:
        found = "damaged" if self._home.database.exists() else "missing"
        kept = f" The old file is kept as {self._copies.path(DAMAGED)}." if found == "damaged" else ""
        if copy is None:
            return f"The database was {found} and had no backup, so it was started anew. {_AGAIN}{kept}"
        if not own:
            return f"The database was restored from {copy}. {_AGAIN}{kept}"
        when = f"{made_at(copy).astimezone():%Y-%m-%d %H:%M %Z}"
        return f"The database was {found}, and has been restored from the backup of {when}. {_AGAIN}{kept}"

    def _catch_up(self, db: Database, note: str, own: bool) -> str:
        steps, state, now = CatchUp(db), StateStore(db), self._clock.now()
        choices, writes = self._choices.choices(), self._choices.rows("writes")
        if own and choices and steps.apply_choices(choices):
            state.next(SCRUB_DUE)
        if not self._restore_settings(db, own) and not own:
            note += f" {_NO_SETTINGS}"
        steps.apply_writes(writes or (), choices["tasks"] if choices else ())
        steps.reset_after_restore()
        note += f" {self._bring_back(db) if own else _NOT_KEPT}"
        if not (own and choices and writes is not None):
            steps.withhold(now)
            state.set(MARK, None)
            note += f" {_WITHHELD}"
        state.set(BACKED_UP, None)
        state.set(RESTORED, {"at": now.isoformat(), "text": note})
        notices = NoticeStore(db)
        notices.clear(RESTORED)
        title = "The database was restored"
        notices.add(
            RESTORED, (), kind="health", title=title, text=note, asked=True, at=now.timestamp(), state="pending"
        )
        return note

    def _bring_back(self, db: Database) -> str:
        """Apply the corrections and notes made since the backup, and say what the user must repeat."""
        steps = CatchUp(db)
        lists = [self._choices.rows(name) for name in ("corrections", "verdicts", "remembered", "imports")]
        corrections, verdicts, notes, imports = (rows or [] for rows in lists)
        steps.apply_notes(notes)
        steps.apply_verdicts(verdicts)
        Corrections(db).restore(corrections, MessageStore(db).by_remote_id)
        if (mutes := self._choices.rows("mutes")) is not None:
            MuteStore(db).restore(mutes)
        if (examples := self._choices.rows("task_examples")) is not None:
            ExampleStore(db).restore(examples)
        if (lessons := self._choices.rows("lessons")) is not None:
            LearningStore(db).restore(lessons)
        told = _NOT_KEPT if None in lists else _KEPT
        if missing := steps.missing_imports(imports):
            more = f", and {len(missing) - IMPORTS_NAMED} more" if len(missing) > IMPORTS_NAMED else ""
            told += f" Import these again: {', '.join(missing[:IMPORTS_NAMED])}{more}."
        return told

    def _restore_settings(self, db: Database, own: bool) -> bool:
        """Move a backup's settings into the settings file, and return whether it had any."""
        state, file = StateStore(db), SettingsFile(self._home.settings)
        saved = state.get(SETTINGS)
        if not own:
            # Older backups hold only the `me` that their messages were last read with.
            file.adopt({"me": state.get("identity", [[]])[0]} if saved is None else saved)
        elif saved and file.is_blank():
            # A file that sets anything is newer than the home's own backup.
            file.adopt(saved)
        if saved is not None:
            state.set(SETTINGS, None)
        return saved is not None

    def _swap(self) -> str:
        database = self._home.database
        with closing(Database(self._successor)) as db:
            note = str(StateStore(db).get(RESTORED)["text"])
        # If an earlier call was cut off after the first move, the side files join the file that it moved.
        aside = self._copies.path(DAMAGED)
        if not database.exists():
            aside = next((each for each in self._copies.of(DAMAGED) if str(each) in note), aside)
        try:
            for old, new in zip(with_side_files(database), with_side_files(aside), strict=True):
                with suppress(FileNotFoundError):
                    old.replace(new)
            self._successor.replace(database)
        except PermissionError as error:
            remedy = "A backup is ready, and takes its place once the programs that have it open let go."
            raise DamagedError(database, remedy) from error
        # On Windows, its write-ahead log outlives the connection.
        remove_with_side_files(self._successor)
        Database(database).suspicion.unlink(missing_ok=True)
        self._copies.prune()
        return note
