import shutil
from contextlib import closing

import pytest

from subconscious.core.app import App
from subconscious.core.errors import UserError
from subconscious.core.home import Home
from subconscious.core.sources.protocol import Party
from subconscious.core.store.database import Database
from subconscious.core.store.migrate import MIGRATIONS, migrate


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
    monkeypatch.setattr("subconscious.core.store.open_items.READ_AT_ONCE", 2)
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
    monkeypatch.setattr("subconscious.core.cli.memory.DEFAULT_LIMIT", 2)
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
        world.receive("Hello.", sender=party)
    world.index()
    assert [len(each.aliases) for each in app.memory.people("ines")] == [3, 1]
    assert [len(app.memory.people(key)) for party in parties for key in (party.name, party.address)] == [1] * 8


@pytest.mark.parametrize(("order", "day"), [("dmy", "2026-05-04"), ("mdy", "2026-04-05")])
def test_a_snooze_follows_the_date_order(app, world, order, day):
    world.receive("Please water the plants.")
    world.index()
    app.set_setting("date_order", order)
    assert str(app.memory.snooze(world.items()[0].id, "4/5").snoozed_until.date()) == day
