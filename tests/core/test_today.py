import pytest

from subconscious.core.today import MAX_ITEMS, Rank, today


@pytest.fixture(autouse=True)
def no_model(app):
    app.set_setting("inference", False)


def reasons(app):
    return [pick.why for pick in today(app).picks]


def test_what_can_still_be_met_comes_before_what_is_long_past(app, world):
    for request in (
        "Could you renew the permit by March 11?",
        "Could you return the keys by March 24?",
        "Could you sign the lease by March 25 at 5pm?",
        "Could you pay the deposit by March 26?",
        "Could you book the van by March 29?",
        "Could you paint the hall by May 1?",
        "I'll send the inventory by March 23.",
    ):
        world.receive(request)
    world.index()
    world.advance(days=15)
    world.receive("Could you water the ferns?")
    world.index()
    assert reasons(app) == [
        "Due today at 17:00",
        "1 day overdue",
        "Due tomorrow",
        "Still waiting: 2 days overdue",
        "Due in 4 days",
        "Just asked of you",
        "14 days overdue",
    ]
    assert [each.quote for each in today(app).owed] == ["Could you paint the hall by May 1?"]


def test_at_most_ten_lead_and_the_rest_are_listed_below(app, world):
    things = "lease budget slides permit roster invoice menu poster badge ticket survey banner agenda"
    for thing in things.split():
        world.receive(f"Could you finish the {thing} by tomorrow?")
    world.index()
    found = today(app)
    assert len(found.picks) == MAX_ITEMS
    assert {pick.item.id for pick in found.picks} ^ {each.id for each in found.owed} == {
        each.id for each in world.items()
    }


def test_approvals_lead_then_insights_until_they_are_answered_or_stale(app, world):
    for figure in (41, 39, 44, 40, 42, 43, 0, 0, 0):
        world.advance(days=1)
        world.note(f"Orders shipped: {figure}")
    world.source("work")
    app.tasks.add("Forward any mail that mentions invoice to books@example.net", sources=["work"])
    world.receive("The invoice is attached.")
    app.run()
    assert [pick.rank for pick in today(app).picks] == [Rank.APPROVAL, Rank.INSIGHT]
    world.advance(days=4)
    assert Rank.INSIGHT not in [pick.rank for pick in today(app).picks]
    world.advance(days=-4)
    app.rumination.feedback(app.rumination.threads()[0].id, "good_catch")
    assert Rank.INSIGHT not in [pick.rank for pick in today(app).picks]


def test_a_snoozed_item_stays_away_until_it_wakes(app, world):
    world.receive("Could you sign the lease by Thursday?")
    world.index()
    app.memory.snooze(world.items()[0].id)
    assert reasons(app) == []
    world.advance(days=1)
    assert reasons(app) == ["Due tomorrow"]


def test_what_can_still_be_met_is_found_behind_any_number_of_overdue_items(app, world):
    things = "lease budget slides permit roster invoice menu poster badge ticket survey banner agenda"
    for thing in things.split():
        world.receive(f"Could you finish the {thing} by tomorrow?")
    world.index()
    world.advance(days=30)
    world.receive("Could you paint the hall by tomorrow?")
    world.index()
    assert reasons(app) == ["Due tomorrow", *["29 days overdue"] * (MAX_ITEMS - 1)]
    assert len(today(app).owed) == 4
