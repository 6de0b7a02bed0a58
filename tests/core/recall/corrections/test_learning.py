"""What corrections teach, what they can't, and how long that lasts."""

import pytest

from subconscious.core.domain.message import Party
from subconscious.models.language import ModelError
from tests.support.harness import ALEX, DANA, OMAR

NOISY = Party("Nils Berg", "nils@example.org")
THINGS = ("van", "gate", "lease", "roof", "badge", "boiler", "ladder", "banner", "piano", "carpet", "fence", "sofa")


@pytest.fixture
def asks(world):
    """Receives a request on a new topic from each sender, and returns the items."""
    things = iter([f"{thing}{suffix}" for suffix in ("", "ette", "let") for thing in THINGS])

    def asks(*senders, **fields):
        messages = []
        for sender in senders:
            thing = next(things)
            messages.append(world.receive(f"Please: {thing}?", sender=sender, **{"subject": thing} | fields))
            world.advance(minutes=5)
        world.index()
        return [world.items(message=each.id)[0] for each in messages]

    return asks


@pytest.fixture
def mark(fix):
    return lambda items, status="dismissed": fix.set_status([each.id for each in items], status)


@pytest.fixture
def taught(asks, mark):
    """Five of Nils's requests are dismissed. Returns his sixth."""
    mark(asks(DANA, OMAR), "done")
    *earlier, latest = asks(*[NOISY] * 6)
    mark(earlier)
    return latest


def people(count):
    return [Party(f"Kim {thing.title()}", f"{thing}@example.org") for thing in THINGS[:count]]


def maybe(app):
    return {each.id: each.demoted for each in app.today().unsure}


def test_a_sender_goes_under_maybe_with_a_reason(app, cli, asks, taught):
    later, other = asks(NOISY, DANA)
    reason = "You dismissed 5 of 5 items from Nils Berg."
    assert maybe(app) == {taught.id: reason, later.id: reason}
    assert [pick.item.id for pick in app.today().picks] == [other.id]
    loops = cli.json("loops")
    assert [each["id"] for each in loops["owed"]] == [other.id]
    assert {(each["status"], each["demoted"]) for each in loops["maybe"]} == {("open", reason)}
    assert reason in cli("loops").out
    assert f"Less: {reason}" in cli("learned").out
    assert (cli.json("learned")["corrections"], cli.json("learned")["demoted"]) == (7, 2)


def test_a_correction_stands_if_the_fit_fails_and_is_learned_from_later(app, worker, asks, mark, monkeypatch):
    def fail(*_):
        raise ModelError("The process ended.")

    mark(asks(DANA, OMAR), "done")
    *earlier, latest = asks(*[NOISY] * 6)
    with monkeypatch.context() as patch:
        patch.setattr(worker, "fit_taste", fail)
        assert {each.status for each in mark(earlier).items} == {"dismissed"}
        assert maybe(app) == {}
    assert list(maybe(app)) == [latest.id]


def test_a_few_clicks_only_lower_the_rank(app, world, asks, mark):
    world.send("Fine by me.", to=OMAR)
    mark(asks(NOISY, NOISY, NOISY))
    other, noisy = asks(OMAR, NOISY)
    assert (maybe(app), [pick.item.id for pick in app.today().picks]) == ({}, [other.id, noisy.id])


@pytest.mark.parametrize(("clicks", "demoted"), [(5, False), (9, True)])
def test_a_whole_kind_takes_more_than_a_few_clicks(app, asks, mark, clicks, demoted):
    *senders, last = people(clicks + 1)
    mark(asks(DANA, OMAR), "done")
    mark(asks(*senders, recipients=(ALEX, *people(5))))
    [to_many], _ = asks(last, recipients=(ALEX, *people(5))), asks(last)
    assert list(maybe(app)) == [to_many.id] * demoted


def test_a_close_colleague_is_spared_until_the_user_keeps_dismissing_them(app, world, asks, mark):
    for _ in range(3):
        world.send("Fine by me.", to=NOISY)
    *earlier, sixth, latest = asks(*[NOISY] * 7)
    mark(earlier)
    assert maybe(app) == {}
    assert app.memory.concept(latest.id).weight >= 1
    mark([sixth])
    assert list(maybe(app)) == [latest.id]


def test_whom_the_user_answers_ranks_higher_until_a_reset(app, world, asks):
    world.send("Fine by me.", to=OMAR)
    for _ in range(3):
        world.send("Fine by me.", to=NOISY)
    answered, other = asks(NOISY, OMAR)
    assert [pick.item.id for pick in app.today().picks] == [answered.id, other.id]
    assert app.learning.summary().lessons == (("more", "You often answer messages from Nils Berg."),)
    assert app.learning.reset().lessons == ()
    assert [pick.item.id for pick in app.today().picks] == [other.id, answered.id]


def test_a_topic_is_learned_across_senders(app, world, asks, mark):
    def about_parking(sender, number):
        return world.receive(
            f"Please renew car park permit {number} at desk {number}0", sender=sender, subject=f"No {number}"
        )

    *senders, last = people(8)
    mark(asks(DANA, OMAR, NOISY), "done")
    earlier = [about_parking(sender, number) for number, sender in enumerate(senders)]
    world.index()
    mark([world.items(message=each.id)[0] for each in earlier])
    world.advance(hours=1)
    later = about_parking(last, 9)
    asks(last)
    assert maybe(app) == {world.items(message=later.id)[0].id: "You dismissed 7 items on a similar topic."}


def test_a_forged_mail_does_not_spoil_the_senders_name(app, asks, mark):
    mark(asks(*[NOISY] * 6, metadata={"failed_checks": True}))
    asks(NOISY)
    assert maybe(app) == {}


def test_tracking_what_was_passed_over_lifts_that_senders_doubtful_items(app, fix, world, worker):
    worker.confidences["Could you look at the gate?"] = 0.5
    doubtful = world.receive("Could you look at the gate?")
    missed = [world.receive(text) for text in ("The roof leaks.", "The badge reader is down.")]
    world.index()
    assert list(maybe(app)) == [world.items(message=doubtful.id)[0].id]
    for message in missed:
        fix.track(message.id)
    assert maybe(app) == {}


@pytest.mark.parametrize(
    "keep", [lambda fix, ids: fix.set_status(ids, "open"), lambda fix, ids: fix.edit(ids, body="Do it")]
)
def test_the_users_word_brings_an_item_back(app, fix, taught, keep):
    [kept] = keep(fix, [taught.id]).items
    assert (maybe(app), kept.demoted) == ({}, None)


def test_it_follows_undo(app, fix, taught):
    fix.undo()
    assert (maybe(app), app.learning.summary().corrections) == ({}, 2)


def test_clearing_stale_items_teaches_nothing(app, fix, world, asks):
    asks(*[NOISY] * 8)
    world.advance(days=20)
    fix.clear_stale()
    asks(NOISY)
    assert (maybe(app), app.learning.summary().corrections) == ({}, 0)


def test_it_is_erased_with_its_messages(app, taught):
    app.context.store.messages.erase_before(taught.timestamp)
    assert maybe(app) == {}
    assert app.context.store.db.rows("SELECT * FROM lessons") == []
    assert (app.home.backups / "lessons.json").read_text() == "[]"


def test_it_survives_a_restore_and_so_does_a_reset(app, cli, world, asks, mark, wreck):
    *earlier, latest = asks(*[NOISY] * 6)
    world.advance(days=1, minutes=1)
    world.index()
    mark(earlier)
    wreck()
    assert list(maybe(app)) == [latest.id]
    assert cli.json("learned", "reset")["corrections"] == 0
    wreck()
    assert maybe(app) == {}
    assert [each.status for each in world.items()].count("dismissed") == 5


def test_it_costs_nothing_when_nothing_changed(app, world, worker, taught, monkeypatch):
    monkeypatch.setattr(worker, "embed", None)
    assert list(maybe(app)) == [taught.id]
    monkeypatch.delattr(worker, "embed")
    world.index()
    monkeypatch.setattr("subconscious.core.recall.learning.service.Learning._study", None)
    world.index()
    assert list(maybe(app)) == [taught.id]
