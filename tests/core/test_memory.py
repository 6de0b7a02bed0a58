import pytest

from subconscious.core.errors import UserError


def lists(app):
    return {name: [each.quote for each in items] for name, items in vars(app.memory.open_items()).items() if items}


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
