import os
import shutil
import stat
from concurrent.futures import ThreadPoolExecutor

import apsw
import pytest

from subconscious.core.errors import StoreError
from subconscious.core.store import Store
from subconscious.core.store.database import Database
from subconscious.core.store.migrate import MIGRATIONS, migrate


@pytest.fixture
def later(tmp_path):
    """The migrations of a later release, with the given step added."""

    def with_step(sql):
        folder = shutil.copytree(MIGRATIONS, tmp_path / "migrations")
        (folder / "900_later.sql").write_text(sql)
        return folder

    return with_step


def test_a_migration_is_preceded_by_a_backup_and_keeps_the_data(app, world, later):
    world.receive("Keep me.")
    db = app.context.store.db
    before = db.value("PRAGMA user_version")
    migrate(db, app.home.backups, later("CREATE TABLE extra (x);"))
    backup = Database(next(app.home.backups.glob("before-upgrade-*.db")))
    assert (db.value("PRAGMA user_version"), backup.value("PRAGMA user_version")) == (900, before)
    assert db.values("SELECT body FROM messages") == backup.values("SELECT body FROM messages") == ["Keep me."]


def test_a_failing_migration_changes_nothing(app, later):
    db = app.context.store.db
    before = db.value("PRAGMA user_version")
    with pytest.raises(apsw.SQLError):
        migrate(db, app.home.backups, later("CREATE TABLE extra (x); SELECT nothing FROM nowhere;"))
    assert db.value("PRAGMA user_version") == before
    assert db.value("SELECT 1 FROM sqlite_schema WHERE name = 'extra'") is None


def test_a_newer_database_is_refused(app):
    app.context.store.db.execute("PRAGMA user_version = 900")
    with pytest.raises(StoreError, match="newer Subconscious"):
        Store(app.home)


def test_another_programs_database_is_refused(home):
    apsw.Connection(str(home.database)).execute("CREATE TABLE recipes (x)")
    with pytest.raises(StoreError, match="not a Subconscious database"):
        Store(home)


def test_a_damaged_file_is_named(home):
    home.database.write_bytes(b"not a database" * 100)
    with pytest.raises(StoreError, match="damaged"):
        Store(home)


def test_several_first_starts_at_once(home):
    with ThreadPoolExecutor(4) as pool:
        modes = list(pool.map(lambda _: Store(home).db.value("PRAGMA journal_mode"), range(4)))
    assert modes == ["wal"] * 4


@pytest.mark.skipif(os.name == "nt", reason="POSIX permissions")
def test_only_the_owner_can_read(app, world, tmp_path):
    world.receive("Private.")
    paths = [app.home.folder, *app.home.folder.glob("subconscious.db*"), app.backup(tmp_path / "copy.db")]
    assert len(paths) == 5
    assert [stat.S_IMODE(path.stat().st_mode) & 0o077 for path in paths] == [0] * 5
