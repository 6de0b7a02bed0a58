import sqlite3
from contextlib import closing, suppress
from datetime import timedelta
from pathlib import Path

import apsw
import pytest
from hypothesis import example, given
from hypothesis import strategies as st

from subconscious.core.base.errors import SourceError
from subconscious.core.domain.message import THUMBS_UP, Party, Reaction
from subconscious.core.domain.who import ME
from subconscious.core.sources.imessage import collector
from subconscious.core.sources.imessage.collector import IMessageCollector
from subconscious.core.sources.imessage.typedstream import archived_text
from tests.support.chat_db import OWN_ADDRESS, OWN_NUMBER, ChatDb, archived, nanoseconds
from tests.support.reading import NOW, Haul, collect, config, write

DANA = "+15550100002"


@pytest.fixture
def db(tmp_path):
    return ChatDb(tmp_path / "chat.db")


def run(db, after=None, **fields):
    return collect(IMessageCollector, db.path, after, **fields)


def test_direct_and_group_messages_have_their_parties(db):
    db.add("Can you bring the keys?", NOW)
    db.add("Sure, tomorrow", NOW, from_me=True)
    db.add("Who books the hut?", NOW, "Omar@Example.net", group="Hike")
    haul = run(db)
    asked, answered, posted = haul.items
    assert (asked.sender, asked.to_me, asked.timestamp, asked.place) == (Party(address=DANA), True, NOW, DANA)
    assert (answered.from_me, answered.recipients) == (True, (Party(address=DANA),))
    assert asked.conversation == answered.conversation != posted.conversation
    assert (posted.sender.address, posted.place) == ("omar@example.net", "Hike")
    assert (posted.group, posted.to_me) == (True, False)
    assert haul.me == [OWN_NUMBER, OWN_ADDRESS]
    assert run(db, excluded=frozenset({"hike"})).bodies == haul.bodies[:2]


def test_only_what_people_wrote_is_kept(db):
    db.add("Loved it", NOW, associated_message_type=2000)
    db.add("Removed a heart", NOW, associated_message_type=3000)
    db.add("Liked “See you at six”", NOW)
    db.add("Renamed", NOW, item_type=2)
    db.add("\ufffc", NOW)
    db.add("\ufffcThe receipt", NOW)
    db.add("Your code is 1234", NOW, "72975")
    assert [(i.body, i.bulk) for i in run(db).items] == [("The receipt", False), ("Your code is 1234", True)]


def test_later_runs_bring_only_new_edited_and_unsent_messages(db):
    edited, unsent = db.add("At five", NOW), db.add("Wrong chat", NOW)
    quiet = run(db, run(db))
    assert quiet.items == []
    db.edit(edited, "At six", NOW)
    db.edit(unsent, None, NOW)
    db.add("See you", NOW)
    changed = run(db, quiet)
    assert (changed.bodies, changed.ids[0], changed.withdrawn) == (["At six", "See you"], edited, [unsent])
    assert run(db, changed).items == []


def test_an_earlier_since_backfills(db):
    db.add("Old", NOW - timedelta(days=200))
    db.add("New", NOW)
    first = run(db)
    assert first.bodies == ["New"]
    assert "Old" in run(db, first, since=NOW - timedelta(days=300)).bodies


def test_an_abandoned_run_resumes(db, monkeypatch):
    monkeypatch.setattr(collector, "BATCH_SIZE", 1)
    db.add("One", NOW)
    db.add("Two", NOW)
    batches = IMessageCollector(config(options={"path": db.path})).collect()
    first = Haul([next(batches), next(batches)])
    batches.close()
    assert (first.bodies, run(db, first).bodies) == (["One"], ["Two"])


def test_a_rebuilt_database_is_read_from_the_start(db, tmp_path):
    db.add("Before", NOW)
    rebuilt = ChatDb(tmp_path / "rebuilt.db")
    rebuilt.add("After", NOW)
    assert run(rebuilt, run(db)).bodies == ["After"]


def test_an_old_release_has_seconds_plain_text_and_fewer_columns(db):
    db.add("", NOW, text="Hello", date=nanoseconds(NOW) // 10**9)
    for column in ("attributedBody", "date_edited", "associated_message_type", "destination_caller_id"):
        db.execute(f"ALTER TABLE message DROP COLUMN {column}")
    assert [(item.body, item.timestamp) for item in run(db).items] == [("Hello", NOW)]


@pytest.mark.parametrize("refused", [False, True])
def test_messages_still_in_the_log_are_read_and_nothing_is_written(db, monkeypatch, refused):
    connect = apsw.Connection

    def refusing(name, **options):
        if name == str(db.path):
            raise apsw.CantOpenError
        return connect(name, **options)

    if refused:
        monkeypatch.setattr(apsw, "Connection", refusing)
    with closing(sqlite3.connect(db.path)) as messages:
        messages.execute("SELECT * FROM message").fetchall()
        db.add("Just now", NOW)
        before = db.path.read_bytes()
        assert b"Just now" not in before
        assert run(db).bodies == ["Just now"]
        assert db.path.read_bytes() == before


def test_a_damaged_message_is_named_and_the_rest_is_read(db):
    guid = db.add("", NOW, attributedBody=archived("Cut short")[:-9])
    db.add("Fine", NOW)
    haul = run(db)
    assert haul.bodies == ["Fine"]
    assert guid in haul.problems[0]


def test_missing_denied_and_foreign_files_are_told_apart(db, tmp_path, monkeypatch):
    def check(path):
        return IMessageCollector(config(options={"path": path})).check()

    def deny(*_):
        raise PermissionError(1, "Operation not permitted")

    with pytest.raises(SourceError, match="no Messages database"):
        check(tmp_path / "none.db")
    with pytest.raises(SourceError, match="cannot be read as a Messages database"):
        check(write(tmp_path / "other.db", "not a database" * 100))
    with monkeypatch.context() as patch, pytest.raises(SourceError, match="Full Disk Access"):
        patch.setattr(Path, "open", deny)
        check(db.path)


@given(st.text())
@example("größer 🙂 " * 40)
@example("長" * 30_000)
def test_any_text_comes_out_of_its_archive(text):
    assert archived_text(archived(text)) == text


def test_a_wrong_length_does_not_lose_the_text():
    assert archived_text(archived("Hello").replace(b"+\x05", b"+\x70")) == "Hello"


@given(st.binary(max_size=12))
def test_a_damaged_archive_gives_text_or_a_value_error(tail):
    with suppress(ValueError):
        assert isinstance(archived_text(b"NSString\x01+" + tail), str)


def test_recently_deleted_messages_are_left_out_withdrawn_and_read_again_if_recovered(db):
    db.execute("CREATE TABLE chat_recoverable_message_join (chat_id INT, message_id INT, delete_date INT)")
    _, later, _ = (db.add(text, NOW) for text in ("Deleted at once", "Deleted later", "Kept"))
    db.execute("INSERT INTO chat_recoverable_message_join VALUES (1, 1, 0)")
    first = run(db)
    assert first.bodies == ["Deleted later", "Kept"]
    db.execute("INSERT INTO chat_recoverable_message_join VALUES (1, 2, 0)")
    second = run(db, first)
    assert (second.bodies, second.withdrawn) == ([], [later])
    db.execute("DELETE FROM chat_recoverable_message_join WHERE message_id = 2")
    third = run(db, second)
    assert (third.bodies, third.withdrawn) == (["Deleted later"], [])


ASKED = 'Can you send me Bo\'s "gate" code\nby Friday?'


@pytest.mark.parametrize(
    "reaction",
    [
        f'Liked "{ASKED}"',
        f"Removed a like from “{ASKED}”",
        f"\u200a\u200b👍\u200b to “\u200a{ASKED}\u200a”\u200a",
        "Laughed at “Can you send me Bo’s…”",
        f"Hat „{ASKED}“ mit „Gefällt mir“ markiert",
        f"A ajouté un « J’aime » à «\xa0{ASKED}\xa0».",
        f"「{ASKED}」を強調しました",
        # The model has seen no Hungarian or Greek.
        f"Kedvelte: „{ASKED}”",
        f"Του άρεσε «{ASKED}»",
    ],
)
def test_a_reaction_that_arrives_as_text_is_left_out(db, reaction):
    db.add(ASKED, NOW, from_me=True)
    first = run(db)
    db.add(reaction, NOW)
    assert run(db, first).items == []


@pytest.mark.parametrize("text", [f'Could you pass "{ASKED}" on to Kim?', f"“{ASKED}” yes, tonight", "Loved “Dune”"])
def test_a_persons_own_words_around_a_quotation_are_kept(db, text):
    db.add(ASKED, NOW, from_me=True)
    db.add(text, NOW)
    assert run(db).bodies == [ASKED, text]


def test_the_users_thumbs_up_as_text_stands_until_it_is_removed(db):
    def reactions(cursor):
        batches = list(IMessageCollector(config(options={"path": db.path}, cursor=cursor)).collect())
        return {key: list(each) for batch in batches for key, each in batch.reactions.items()}, Haul(batches).cursor

    asked = "imessage", db.add(ASKED, NOW)
    db.add(f"Liked “{ASKED}”", NOW, from_me=True)
    liked, cursor = reactions({})
    assert (liked, reactions(cursor)[0]) == ({asked: [Reaction(ME, THUMBS_UP)]}, {})
    db.add(f"Removed a like from “{ASKED}”", NOW, from_me=True)
    assert reactions(cursor)[0] == {asked: []}
