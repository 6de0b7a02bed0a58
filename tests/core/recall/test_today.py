from datetime import timedelta

import pytest

from subconscious.core.domain.concept import Draft
from subconscious.core.domain.insight import Evidence
from subconscious.core.domain.message import ME, Party
from subconscious.core.domain.reports.today import Rank
from subconscious.core.domain.thread_lifecycle import State
from subconscious.core.recall.corrections.closing import STALE_OFFER
from subconscious.core.recall.today import FILLERS_READ, MAX_ITEMS
from subconscious.core.store.rumination.threads import ThreadStore
from tests.support.harness import ALEX, DANA, OMAR

SELLER = Party("Chad Brooks", "chad@sales.example")
DEMO = "Can you book a demo by today?"


@pytest.fixture(autouse=True)
def no_model(app):
    app.set_setting("inference", False)


@pytest.fixture(autouse=True)
def dana_is_known(world):
    world.send("Welcome aboard.")


def overdue(world, count, sender):
    """Items that are a month late, each from a message of its own."""
    ids = []
    with world.app.context.store.db.transaction():
        for number in range(count):
            message = world.receive(f"Job{number}.", sender=sender)
            late = message.timestamp.date() - timedelta(days=30)
            draft = Draft(kind="action_item", quote=message.body, owner=ME, due=late)
            ids.append(world.app.context.store.concepts.add(message, draft))
    return ids


def insight_about(app, item, signal="due"):
    now = app.context.now()
    state = State(tier="fresh", cycles=1, absences=0, last_evidence=now, ended_reason=None, shown=False)
    words = {"title": "Nearly due", "text": "Nearly due.", "topic": []}
    threads = ThreadStore(app.context.store.db)
    thread = threads.add(state, signal=signal, **words, score=5, started=now, concept_id=item.id)
    quote = {"quote": item.quote, "message_id": item.message_id, "author": "Dana", "source": item.source}
    threads.add_evidence(thread, [Evidence(**quote, role="sign", timestamp=now, noticed=now)])


@pytest.fixture
def loaded(app, monkeypatch):
    """The ids of the concepts that lists have read."""
    ids, by_ids = [], app.context.store.concepts.by_ids
    monkeypatch.setattr(
        app.context.store.concepts, "by_ids", lambda some, where=None: ids.extend(some) or by_ids(some, where)
    )
    return ids


def reasons(app):
    return [pick.why for pick in app.today().picks]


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
    assert [each.quote for each in app.today().owed] == ["Could you paint the hall by May 1?"]


def test_at_most_seven_lead_and_the_rest_are_listed_below(app, world):
    things = "lease budget slides permit roster invoice menu poster badge ticket survey banner agenda"
    for thing in things.split():
        world.receive(f"Could you finish the {thing} by tomorrow?")
    world.index()
    found = app.today()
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
    assert [pick.rank for pick in app.today().picks] == [Rank.APPROVAL, Rank.INSIGHT]
    world.advance(days=4)
    assert Rank.INSIGHT not in [pick.rank for pick in app.today().picks]
    world.advance(days=-4)
    app.rumination.feedback(app.rumination.threads()[0].id, "good_catch")
    assert Rank.INSIGHT not in [pick.rank for pick in app.today().picks]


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
    assert len(app.today().owed) == 7


def test_what_is_probably_done_is_asked_about_and_is_no_pick(app, world, worker):
    worker.verdicts["That should be it."] = "delivered?"
    world.receive("Could you sign the lease by Thursday?", conversation="lease")
    world.index()
    insight_about(app, world.items()[0])
    assert reasons(app) == ["New insight"]
    world.send("That should be it.", conversation="lease")
    world.index()
    found = app.today()
    assert (found.picks, list(found.owed), list(found.probably_done)) == ([], [], world.items())


def test_a_moment_leads_until_it_has_passed_and_is_never_overdue(app, world, worker):
    lunch = "Can you join us for lunch today at 1pm?"
    worker.marks[lunch] = ["moment"]
    world.receive(lunch)
    world.index()
    assert reasons(app) == ["Due today at 13:00"]
    insight_about(app, world.items()[0])
    world.advance(hours=5)
    found = app.today()
    assert (found.picks, list(found.owed), list(found.older)) == ([], [], [])


def test_a_stranger_alone_is_no_pick_and_stays_in_the_lists(app, world):
    world.receive(DEMO, sender=SELLER)
    world.receive("I'll ring you today.", sender=SELLER)
    world.index()
    insight_about(app, world.items()[0])
    found = app.today()
    assert (found.picks, [*found.owed, *found.waiting]) == ([], world.items())


def test_a_stranger_ranks_after_all_others_until_the_user_answers(app, world):
    world.receive("Could you renew the permit by today?")
    world.advance(days=30)
    world.receive(DEMO, sender=SELLER)
    world.index()
    assert [(pick.rank, pick.why) for pick in app.today().picks] == [
        (Rank.LONG_OVERDUE, "30 days overdue"),
        (Rank.STRANGER, "Due today"),
    ]
    world.send("Tell me more.", to=SELLER)
    world.index()
    assert reasons(app) == ["Due today", "30 days overdue"]


def test_strangers_take_no_place_from_others(app, world):
    theirs, danas = overdue(world, 2 * MAX_ITEMS, SELLER), overdue(world, MAX_ITEMS, DANA)
    for number in theirs:
        app.context.store.concepts.update(number, due="2026-01-01")
    found = app.today()
    assert ({pick.item.id for pick in found.picks}, set(found.owed.ids())) == (set(danas), set(theirs))


def test_a_long_list_is_not_read_to_its_end(app, world, loaded):
    overdue(world, FILLERS_READ + 3 * MAX_ITEMS, DANA)
    app.today()
    assert 0 < len(loaded) <= FILLERS_READ + MAX_ITEMS


ASK = "Can you send the slides by today?"


def test_a_doubtful_item_is_listed_apart_and_leads_nothing(app, world, worker):
    worker.confidences[ASK] = 0.4
    world.receive(ASK)
    app.run(["index", "ruminate"])
    found = app.today()
    assert [each.quote for each in found.unsure] == [ASK]
    assert not (found.picks or found.owed or app.rumination.threads(0))
    assert [each["quote"] for each in app.memory.open_items().json()["owed"]] == [ASK]


@pytest.mark.parametrize(("text", "unsure"), [(ASK, True), (f"Alex, {ASK}", False)])
def test_a_request_that_the_user_is_only_copied_on_is_doubtful_unless_it_names_them(app, world, text, unsure):
    world.receive(text, recipients=(SELLER, OMAR), copied=(ALEX,))
    app.run(["index"])
    (item,) = app.memory.open_items().owed
    assert item.is_unsure == bool(app.today().unsure) == unsure


def test_a_doubtful_item_becomes_sure_once_the_user_takes_it_on(app, world, worker):
    worker.confidences[ASK] = 0.4
    world.receive(ASK, conversation="slides")
    world.advance(minutes=5)
    world.send("Will do.", conversation="slides")
    app.run(["index"])
    found = app.today()
    assert ([pick.item.quote for pick in found.picks], list(found.unsure)) == ([ASK], [])


def test_a_doubtful_item_does_not_stay_overdue_for_ever(app, world, worker):
    worker.confidences[ASK] = 0.4
    world.receive(ASK)
    app.run(["index"])
    world.advance(days=16)
    found = app.today()
    assert ([each.quote for each in found.older], list(found.unsure), found.picks) == ([ASK], [], [])


def test_a_message_and_a_job_get_one_row_each(app, world, worker):
    worker.verdicts["Could you send the floor plans?"] = "unrelated"
    world.receive("Could you sign the lease by tomorrow? Could you book the van by Thursday?")
    world.receive("Could you send the revised floor plans?", subject="Plans")
    world.receive("Could you send the floor plans?", subject="Something else")
    world.index()
    found = app.today()
    assert len(world.items()) == 4
    assert [pick.why for pick in found.picks] == ["Due tomorrow", "Just asked of you"]
    assert len(found.owed) == 2


def test_an_insight_stands_for_its_item(app, world):
    world.receive(ASK)
    world.index()
    insight_about(app, world.items()[0])
    found = app.today()
    assert ([pick.rank for pick in found.picks], list(found.owed)) == ([Rank.INSIGHT], [])


def test_unanswered_requests_leave_room_for_the_rest(app, world):
    world.receive("Could you check the roof? Could you order the paint?")
    for thing in ("lease", "invoice", "rota"):
        world.receive(f"Could you send me the {thing}?")
    world.index()
    for item in sorted(world.items(), key=lambda item: item.id):
        insight_about(app, item, "unanswered")
    found = app.today()
    insights = [pick.item for pick in found.picks if pick.rank == Rank.INSIGHT]
    assert len({each.evidence[0].message_id for each in insights}) == len(insights) == 2
    assert len(found.picks) + len(found.owed) == len(world.items()) == 5


@pytest.mark.parametrize("doubt", ["confidence", "broadcast", "addressed to others"])
def test_a_doubtful_item_takes_no_place_from_a_sure_one(app, world, worker, doubt):
    worker.confidences[ASK] = 0.7 if doubt == "confidence" else 0.9
    worker.audiences[ASK] = "broadcast" if doubt == "broadcast" else "personal"
    world.receive(ASK, recipients=() if doubt == "addressed to others" else (ALEX,))
    world.receive("Could you water the ferns?")
    world.index()
    assert [pick.rank for pick in app.today().picks] == [Rank.NEW_REQUEST, Rank.DOUBTFUL]
    for thing in ("lease", "budget", "permit"):
        world.receive(f"Could you finish the {thing}?")
    world.index()
    assert Rank.DOUBTFUL not in [pick.rank for pick in app.today().picks]


def test_a_broadcast_is_never_overdue_at_the_top(app, world, worker):
    worker.audiences[ASK] = "broadcast"
    world.receive(ASK)
    world.index()
    world.advance(days=1)
    assert (reasons(app), len(app.today().owed)) == ([], 1)


def test_a_quiet_day_shows_own_items_and_the_surest_recent_requests(app, world, worker):
    asks = {"Could you oil the gate?": 0.8, "Could you water the ferns?": 0.95, "Could you count the chairs?": 0.7}
    worker.confidences.update(asks)
    for ask in asks:
        world.receive(ask)
    world.index()
    app.corrections.add("paint the shed")
    world.advance(days=3)
    assert [(pick.item.quote, pick.why) for pick in app.today().picks] == [
        ("paint the shed", "You added it 3 days ago"),
        ("Could you water the ferns?", "Asked of you 3 days ago"),
        ("Could you oil the gate?", "Asked of you 3 days ago"),
    ]


@pytest.mark.parametrize(("weight", "place"), [(1.0, 1), (2.0, 0), (0.5, 2)])
def test_a_weight_moves_an_item(app, world, weight, place):
    for ask in ("Could you oil the gate by tomorrow?", "Could you book the van by Friday?", "Could you feed the cat?"):
        world.receive(ask)
    world.index()
    van = next(each for each in world.items() if "van" in each.quote)
    app.context.store.db.insert("leanings", concept_id=van.id, weight=weight, lifted=False)
    picks = app.today().picks
    assert "van" in picks[place].item.quote


def test_an_item_leads_when_its_snooze_ends(app, world):
    world.receive("I'll send the inventory.")
    world.index()
    app.memory.snooze(world.items()[0].id)
    world.advance(days=1)
    assert reasons(app) == ["Back from its snooze"]


def test_stale_items_are_offered_once_and_cleared_in_one_step(app, world):
    old = overdue(world, STALE_OFFER + 1, DANA)
    app.corrections.edit(old[:1], body="Mine to keep")
    world.advance(days=15)
    app.corrections.track(world.receive(ASK).id)
    assert set(app.today().stale.ids()) == set(old[1:])
    before = world.items()
    app.corrections.clear_stale()
    assert [each.body for each in world.items(statuses=["open"])][:1] == ["Mine to keep"]
    assert len(world.items(statuses=["open"])) == 2
    app.corrections.undo()
    assert world.items() == before
    app.corrections.keep_stale()
    assert not app.today().stale


@pytest.mark.parametrize(("domain", "leads"), [("example.org", True), ("gmail.com", False)])
def test_a_colleague_who_writes_for_the_first_time_is_shown_but_after_everyone_known(app, world, domain, leads):
    app.set_setting("me", [ALEX.name, ALEX.address, "alex@gmail.com"])
    world.receive(ASK, sender=Party("Li Wen", f"li@{domain}"))
    world.index()
    assert bool(reasons(app)) == leads
    world.send("I'll send you the parish accounts by next Friday.")
    world.index()
    assert "parish" in app.today().picks[0].item.body
