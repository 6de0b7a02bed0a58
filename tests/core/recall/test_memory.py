import shutil
from contextlib import closing

import pytest

from subconscious.core.app import App
from subconscious.core.base.errors import UserError
from subconscious.core.base.home import Home
from subconscious.core.domain.message import Party
from subconscious.core.domain.search import Filter
from subconscious.core.store.db.database import Database
from subconscious.core.store.db.migrate import MIGRATIONS, migrate
from subconscious.core.store.memory.open_items import open_items
from tests.support.harness import OMAR

FORM, LUNCH = "Please sign the form.", "Can you join us for lunch tomorrow?"


def lists(app):
    return {name: [each["quote"] for each in items] for name, items in app.memory.open_items().json().items() if items}


def test_what_i_owe_what_i_wait_for_and_what_is_due(app, world):
    world.receive("Please water the plants.")
    world.receive("Please sign the form by Friday.")
    world.send("Can you order the cables?")
    world.index()
    assert lists(app) == {
        "owed": ["Please sign the form by Friday.", "Please water the plants."],
        "waiting": ["Can you order the cables?"],
        "due": ["Please sign the form by Friday."],
    }


def test_quiet_items_grow_older_but_my_dated_promises_stay(app, world):
    world.receive("Please water the plants.")
    world.send("I'll sign the form by Friday.")
    world.index()
    world.advance(days=60)
    promise = ["I'll sign the form by Friday."]
    assert lists(app) == {"owed": promise, "due": promise, "older": ["Please water the plants."]}
    assert {item.status for item in world.items()} == {"open"}


@pytest.mark.parametrize(
    ("until", "wakes"),
    [
        (None, "2026-03-11T08:00"),
        ("Friday", "2026-03-13T08:00"),
        ("3 days", "2026-03-13T08:00"),
        ("2026-04-01", "2026-04-01T08:00"),
        ("2026-04-01 14:30", "2026-04-01T14:30"),
    ],
)
def test_a_snoozed_item_comes_back(app, world, until, wakes):
    world.receive("Please water the plants.")
    world.index()
    snoozed = app.memory.snooze(world.items()[0].id, until)
    assert (snoozed.status, snoozed.json()["snoozed_until"], lists(app)) == ("open", f"{wakes}:00+00:00", {})
    app.context.clock.frozen = snoozed.snoozed_until
    assert lists(app) == {"owed": ["Please water the plants."]}


@pytest.mark.parametrize("until", ["2020-01-01", "whenever"])
def test_a_snooze_needs_a_future_time(app, world, until):
    world.receive("Please water the plants.")
    world.index()
    with pytest.raises(UserError, match="future"):
        app.memory.snooze(world.items()[0].id, until)


def test_a_long_list_is_read_in_parts_and_skips_what_was_erased_meanwhile(app, world, monkeypatch):
    monkeypatch.setattr("subconscious.core.store.memory.open_items.READ_AT_ONCE", 2)
    things = ["lease", "budget", "slides", "permit", "roster"]
    for thing in things:
        world.advance(days=1)
        world.receive(f"Could you finish the {thing}?")
    world.index()
    owed = app.memory.open_items().owed
    assert (len(owed), owed[-1].quote) == (5, "Could you finish the lease?")
    assert [each.quote.split()[-1] for each in owed[1:4]] == ["permit?", "slides?", "budget?"]
    app.context.store.concepts.delete(owed[2].id)
    assert [each.quote.split()[-1] for each in owed] == ["roster?", "permit?", "budget?", "lease?"]


def test_a_plain_date_lasts_to_the_end_of_the_users_day(app, world):
    app.set_setting("timezone", "America/Los_Angeles")
    for thing in ("lease", "budget", "slides"):
        world.receive(f"Could you finish the {thing}?")
    world.index()
    dues = ["2026-03-13T08:30:00+00:00", "2026-03-12", "2026-03-13T05:00:00+00:00"]
    for item, due in zip(world.items(), dues, strict=True):
        app.context.store.concepts.update(item.id, due=due)
    assert [each["due"] for each in app.memory.open_items().json()["due"]] == dues[::-1]


def test_loops_shows_the_start_of_a_long_list_but_all_of_it_as_json(app, world, cli, monkeypatch):
    monkeypatch.setattr("subconscious.core.cli.light.listings.DEFAULT_LIMIT", 2)
    for thing in ("lease", "budget", "slides"):
        world.receive(f"Could you finish the {thing}?")
    world.index()
    assert "1 more; --limit 0 shows all." in cli("loops").out
    assert cli("loops", "--limit", "0").out.count("action item") == 3
    assert [len(cli.json("loops", *options)["owed"]) for options in ((), ("--limit", "1"))] == [3, 1]


def test_a_store_from_before_the_index_of_open_items_is_upgraded(tmp_path):
    home, earlier = Home(tmp_path / "old"), tmp_path / "migrations"
    home.create()
    shutil.copytree(MIGRATIONS, earlier, ignore=lambda _, names: [name for name in names if name >= "006"])
    with closing(Database(home.database)) as db:
        migrate(db, home.backups, earlier)
    with closing(App(home)) as app:
        assert lists(app) == {}


def test_people_are_found_by_each_of_their_names_and_addresses(app, world):
    parties = [Party("Ines Roy", "ines@example.com"), Party("Ines Roy", "roy@example.net")]
    parties += [Party("Ines Duval", "roy@example.net"), Party("Ines Kay", "kay@example.com")]
    for party in parties:
        world.send("Hello.", to=party)
    world.index()
    assert [len(each.aliases) for each in app.memory.people("ines")] == [3, 1]
    assert [len(app.memory.people(key)) for party in parties for key in (party.name, party.address)] == [1] * 8


@pytest.mark.parametrize(("order", "day"), [("dmy", "2026-05-04"), ("mdy", "2026-04-05")])
def test_a_snooze_follows_the_date_order(app, world, order, day):
    world.receive("Please water the plants.")
    world.index()
    app.set_setting("date_order", order)
    assert str(app.memory.snooze(world.items()[0].id, "4/5").snoozed_until.date()) == day


@pytest.fixture
def doubted(world, worker):
    """A request of the user's, which their reply of two days later may have met."""
    worker.verdicts["That should be it."] = "delivered?"
    world.receive(FORM, conversation="form")
    world.advance(days=2)
    world.send("That should be it.", conversation="form")
    world.index()
    return world.items()[0]


def test_what_is_probably_done_is_listed_for_a_week_from_the_reply_that_hid_it(app, world, doubted):
    world.advance(days=6, hours=23)
    # Hearsay touches the item, and doesn't ask again.
    later = world.receive(FORM, sender=OMAR)
    app.context.store.db.insert("receipts", concept_id=doubted.id, message_id=later.id, role="repeated", quote=FORM)
    app.context.store.concepts.update(doubted.id, touched_at=later.timestamp.timestamp())
    assert lists(app) == {"probably_done": [FORM]}
    world.advance(hours=1)
    assert (lists(app), app.memory.concept(doubted.id).status) == ({}, "probably_done")


def test_only_the_users_own_items_are_asked_about(app, doubted):
    for owner, counterpart, listed in (("Dana", "me", {"probably_done": [FORM]}), ("Dana", "Omar", {})):
        app.context.store.concepts.update(doubted.id, owner=owner, counterpart=counterpart)
        assert lists(app) == listed


@pytest.mark.parametrize(("answer", "listed"), [("done", {}), ("dismissed", {}), ("open", {"owed": [FORM]})])
def test_an_answer_ends_the_question(app, doubted, answer, listed):
    app.memory.set_status(doubted.id, answer)
    assert lists(app) == listed


def test_a_snooze_puts_the_question_off(app, world, doubted):
    app.memory.snooze(doubted.id, "10 days")
    assert lists(app) == {}
    world.advance(days=10)
    assert lists(app) == {"probably_done": [FORM]}
    world.advance(days=7)
    assert lists(app) == {}


@pytest.mark.parametrize("answer", ["done", "open"])
def test_an_answer_that_was_taken_back_leaves_later_replies_their_say(app, world, worker, doubted, answer):
    app.memory.set_status(doubted.id, answer)
    app.corrections.undo()
    assert app.memory.concept(doubted.id) == doubted
    worker.verdicts["That is last year's."] = "faulted"
    world.advance(hours=1)
    world.receive("That is last year's.", conversation="form")
    world.index()
    assert lists(app) == {"owed": [FORM]}


def test_a_moment_lapses_at_the_end_of_the_users_day_and_stays_searchable(app, world, worker):
    app.set_setting("timezone", "America/Los_Angeles")
    worker.marks[LUNCH] = ["moment"]
    world.receive(LUNCH)
    world.index()
    world.advance(days=1, hours=21, minutes=59, seconds=59)
    assert lists(app) == {"owed": [LUNCH], "due": [LUNCH]}
    assert not world.items()[0].has_lapsed(app.context.now())
    world.advance(seconds=1)
    assert lists(app) == {}
    assert app.memory.search("lunch")[0].found.has_lapsed(app.context.now())


@pytest.mark.parametrize("status", ["open", "probably_done"])
def test_a_moment_that_has_passed_is_in_no_list_and_one_without_a_date_stays(app, world, worker, status):
    undated = "Can you give me a lift?"
    worker.marks |= {LUNCH: ["moment"], undated: ["moment"]}
    world.send(LUNCH)
    world.send(undated)
    world.index()
    app.context.store.concepts.update(world.items()[0].id, status=status, snoozed_until="2026-04-08T08:00:00+00:00")
    world.advance(days=30)
    assert lists(app) == {"older": [undated]}


@pytest.mark.parametrize("where", [Filter(), Filter(sources=[1])])
def test_the_lists_are_chosen_from_their_indexes_or_by_id(app, monkeypatch, where):
    db, asked = app.context.store.db, []
    monkeypatch.setattr(db, "value", lambda sql, values: asked.append((sql, values)) or "[]")
    for listed in open_items(db, where, app.context.now(), dict)._asdict().values():
        listed.ids()
    steps = [row["detail"] for sql, values in asked for row in db.rows(f"EXPLAIN QUERY PLAN {sql}", values)]
    on_concepts = [step for step in steps if step.split()[1:2] == ["c"]]
    assert len(on_concepts) >= len(asked) > 0
    ways = (
        "SEARCH c USING COVERING INDEX",
        "SCAN c USING COVERING INDEX",
        "SEARCH c USING INTEGER PRIMARY KEY (rowid=?)",
    )
    assert [step for step in on_concepts if not step.startswith(ways)] == []
    assert not [step for step in steps if step.startswith(("SCAN r", "SCAN m ", "SCAN messages")) or step == "SCAN m"]
