import gzip
import os
import shutil
import stat
from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta
from pathlib import Path

import apsw
import pytest

from subconscious.core.base.errors import StoreError
from subconscious.core.index.backlog import BATCH_MESSAGES
from subconscious.core.recall.search.passages import passages
from subconscious.core.store import Store
from subconscious.core.store.db.database import Database
from subconscious.core.store.db.migrate import MIGRATIONS, migrate, steps_in
from subconscious.models.language import ModelError

# Written by commit c88a327, the last before the reader, through `data/make_format_6.py`. It ends on 9 March 2026.
FORMAT_6 = Path(__file__).parent / "data" / "format_6.db.gz"
FIGURES, RECEIPTS = "Legal is stuck without your figures by March 10.", "The auditors wanted your receipts by March 8."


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


@pytest.fixture
def old_rows(home):
    """Puts the old database into the home, so ask for it before `app`. Gives the rows of each of its tables."""
    home.database.write_bytes(gzip.decompress(FORMAT_6.read_bytes()))
    db = Database(home.database)
    assert db.value("PRAGMA user_version") == 6
    names = db.values("SELECT name FROM pragma_table_list WHERE schema = 'main' AND type = 'table'")
    rows = {name: db.rows(f"SELECT * FROM {name}") for name in names if name != "sqlite_schema"}
    db.close()
    return rows


@pytest.fixture
def upgraded(old_rows, world, worker):
    """That home, with a reader that disagrees with the old one in every way. Gives the items as they were, by id."""
    lost = ("order the toner", "water the ferns", "book the van", "call the plumber")
    worker.labels |= {f"Can you {task}?": "nothing" for task in lost} | {"Please enjoy the weekend.": "nothing"}
    worker.labels |= {FIGURES: "request", RECEIPTS: "request"}
    worker.marks[FIGURES] = ["urgent", "chase", "trouble"]
    worker.verdicts |= {
        ("Could you put some numbers together?", "Can you draft the budget?"): "chased same",
        ("Could you tot up our costs?", "Can you draft the budget?"): "chased same",
        "Booked!": "delivered",
        "Sorry, I can't.": "progress",
    }
    worker.titles |= {
        FIGURES: "Send the figures",
        "Can you send me the signed lease by March 20?": "Send me the signed lease",
        "can you fix it?": "Fix the boiler | The boiler is leaking",
    }
    return {item.id: item for item in world.items()}


def test_a_home_of_format_6_opens_whole(old_rows, home, request):
    db = Store(home).db
    assert (db.value("PRAGMA user_version"), db.check()) == (max(steps_in(MIGRATIONS)), None)
    assert len(old_rows["messages"]) == 23
    for table, rows in old_rows.items():
        columns = ", ".join(f'"{name}"' for name in rows[0]) if rows else "*"
        now = db.rows(f"SELECT {columns} FROM {table}")
        assert sorted(map(str, now)) == sorted(map(str, rows)), table
    assert request.getfixturevalue("app").memory.search("insurance")


def test_an_upgraded_home_is_usable_before_the_reader_has_run(upgraded, app, world, worker):
    assert (len(upgraded), worker.sentences) == (15, [])
    assert app.status().problems == {}


def test_edits_to_an_upgraded_home_outlast_its_rereading(upgraded, app, world):
    edited = app.corrections.edit(list(upgraded), body="Mine", due="2026-12-01").items
    world.index()
    now = [app.memory.concept(item.id) for item in edited]
    assert [(item.body, item.due) for item in now] == [(item.body, item.due) for item in edited]


def test_an_upgrade_that_is_cut_off_goes_on_where_it_stopped(upgraded, app, world, worker):
    def fails_the_second_batch(messages):
        if worker.sentences:
            raise ModelError("It crashed.")
        return read(messages)

    read, worker.read = worker.read, fails_the_second_batch
    assert app.run(["index"])["index"].problems == ["It crashed."]
    assert upgraded.keys() <= {item.id for item in world.items()}
    del worker.read
    world.index()
    assert len(worker.sentences) == len(set(worker.sentences)) > BATCH_MESSAGES


def test_an_upgrade_reads_the_last_thirty_days_again_once(upgraded, app, world, worker):
    since = app.context.now() - timedelta(days=30)
    messages = app.memory.messages(limit=0)
    world.index()
    recent = [each.body for each in messages if each.timestamp >= since and "checkbox" not in each.metadata]
    assert sorted(worker.sentences) == sorted(recent)
    assert [each.seq for each in app.memory.messages(limit=0)] == [each.seq for each in messages]
    older = [item for item in upgraded.values() if item.timestamp < since]
    assert len(older) == 3 and world.items(until=since) == older
    assert world.index().summary == "Nothing new."


def test_ids_corrections_and_snoozes_outlast_an_upgrade(upgraded, app, world):
    def standing(items):
        return {item.id: (item.quote, item.status, item.snoozed_until) for item in items if "badges" not in item.quote}

    world.index()
    assert standing(item for item in world.items() if item.id in upgraded) == standing(upgraded.values())
    app.context.store.db.execute("UPDATE readings SET stale = 1")
    world.index()
    assert standing(item for item in world.items() if item.id in upgraded) == standing(upgraded.values())


def test_an_upgrade_drops_an_untouched_item_that_is_no_longer_found(upgraded, world, worker):
    worker.labels["We decided to hold the offsite in Lisbon."] = "nothing"
    world.index()
    assert world.items(kind="decision") == []


def test_old_and_newly_found_items_get_titles(upgraded, world):
    world.index()
    bodies = {item.body: item.id in upgraded for item in world.items()}
    assert bodies["Send Dana the signed lease"] and bodies["Fix the boiler"] and not bodies["Send the figures"]


def test_what_an_upgrade_finds_or_reopens_notifies_nobody(upgraded, app, world):
    world.index()
    due = [item.quote for item in world.items() if (item.status, str(item.due)) == ("open", "2026-03-10")]
    assert due == [FIGURES, "Can you print the badges by March 10?"]
    for _ in range(3):
        assert not [problem for outcome in app.run().values() for problem in outcome.problems]
        assert app.context.notices.take_due() == []
        world.advance(hours=5)


def test_what_arrives_during_an_upgrade_is_news(upgraded, app, world):
    world.receive("Can you sign the permit by March 12?", remote_id="<new@example.com>")
    world.index()
    world.advance(days=2)
    app.run(["tick"])
    assert any("permit" in notice.text for notice in app.context.notices.take_due())


def test_a_reminder_that_was_coming_before_the_upgrade_comes(upgraded, app, world):
    world.index()
    world.advance(days=10)
    app.run(["tick"])
    assert any("lease" in notice.text.lower() for notice in app.context.notices.take_due())


def test_an_upgraded_home_ranks_as_a_new_index_of_its_messages_does(old_rows, app):
    def rankings():
        questions = [f"what about {row['body'][:60]}?" for row in old_rows["messages"]]
        return [[(each.message.id, each.score) for each in passages(app.context, text)] for text in questions]

    upgraded = rankings()
    app.context.store.db.execute(
        """INSERT INTO message_search (message_search) VALUES ('delete-all');
           INSERT INTO message_search (rowid, subject, body, people, facets)
           SELECT search_id, subject, body, people, facets FROM message_words"""
    )
    assert all(upgraded) and upgraded == rankings()
