from datetime import timedelta

import pytest

from subconscious.core.sources.protocol import Credit, Party
from subconscious.models.language import ModelError
from tests.support.harness import ALEX, DANA, OMAR


def test_each_kind_is_stored_with_a_verbatim_quote(world):
    message = world.receive(
        "Hi Alex,\n\nWe decided to move\nthe office. I'm worried about the cost.\n"
        "The permit expires on March 20. Could you call the movers? Nice weather today."
    )
    world.index()
    assert [item.kind for item in world.items()] == ["decision", "concern", "deadline", "action_item"]
    assert all(item.quote in message.text for item in world.items())


@pytest.mark.parametrize(
    ("body", "fields", "owner", "counterpart"),
    [
        ("Can you book the room?", {}, "me", "Dana Reyes"),
        ("I'll book the room.", {}, "Dana Reyes", "me"),
        ("Can you book the room?", {"sender": ALEX, "recipients": (DANA,)}, "Dana Reyes", "me"),
        ("I'll book the room.", {"sender": ALEX, "recipients": (DANA,)}, "me", "Dana Reyes"),
        ("Omar, can you book the room?", {"recipients": (ALEX, OMAR)}, "Omar Haddad", "Dana Reyes"),
        ("Hi Alex,\nCan you book the room?", {"recipients": (ALEX, OMAR)}, "me", "Dana Reyes"),
        ("Can you book the room?", {"recipients": (OMAR,), "copied": (ALEX,)}, "Omar Haddad", "Dana Reyes"),
        ("Can you book the room?", {"recipients": (), "group": True}, None, "Dana Reyes"),
    ],
)
def test_the_owner_follows_from_who_wrote_to_whom(world, body, fields, owner, counterpart):
    world.receive(body, **fields)
    world.index()
    assert [(item.owner, item.counterpart) for item in world.items()] == [(owner, counterpart)]


def test_forwarded_words_belong_to_their_author_and_date(app, world):
    written = app.context.now() - timedelta(days=5)
    world.receive("See below.\n\nI'll pay it tomorrow.", credits=(Credit(12, 33, OMAR, written, (DANA,)),))
    world.index()
    assert [(item.owner, str(item.due)) for item in world.items()] == [("Omar Haddad", "2026-03-06")]


@pytest.mark.parametrize("fields", [{"bulk": True}, {"metadata": {"own_output": True}}])
def test_bulk_mail_and_our_own_are_searchable_and_make_nothing(app, world, fields):
    world.receive("Please renew your subscription by Friday.", **fields)
    world.index()
    assert (app.memory.concepts(), len(app.memory.search("subscription"))) == ([], 1)


def test_our_own_words_make_nothing_when_they_come_back(app, world):
    app.context.echoes.record("You need to check why the nightly backup has stopped.", app.context.now())
    message = world.note("you need to check why the nightly backup has stopped!")
    world.index()
    assert world.items() == [] and app.memory.message(message.id).own_output


def test_with_nothing_new_no_model_is_called(world, worker):
    world.receive("Please sign the form.")
    world.index()
    worker.spotted.clear()
    worker.language.questions.clear()
    assert world.index().summary == "Nothing new."
    assert (worker.spotted, worker.language.questions) == ([], [])


@pytest.mark.parametrize("failure", [ValueError("poison"), ModelError("It crashed.")])
def test_one_bad_message_stops_no_other_and_is_given_up_on(app, world, worker, failure):
    spot = worker.spot

    def choke(sentences):
        if any("poison" in sentence for sentence in sentences):
            raise failure
        return spot(sentences)

    worker.spot = choke
    bad = world.receive("Please drink the poison.")
    world.receive("Please sign the form.")
    assert [len(app.run(["index"])["index"].problems) for _ in range(4)] == [1, 1, 1, 0]
    assert [item.quote for item in world.items()] == ["Please sign the form."]
    assert f"Message {bad.id} of work" in app.status().problems["unreadable"]


def test_a_spotter_outage_is_no_quiet_day_and_loses_nothing(app, world, worker):
    def down(sentences):
        raise ModelError("It crashed.")

    world.receive("Please sign the form.")
    worker.spot = down
    for _ in range(4):
        assert app.run(["index"])["index"].problems == ["It crashed."]
    assert "spotter" in app.status().problems
    del worker.spot
    world.index()
    assert (len(world.items()), app.status().problems) == (1, {})


def test_an_edit_keeps_the_users_correction_and_drops_what_is_gone(app, world):
    chat = {"source_type": "slack", "remote_id": "1"}
    world.receive("Please sign the form. Please water the plants.", **chat)
    world.index()
    dismissed = app.memory.set_status(world.items()[0].id, "dismissed")
    world.receive("Please sign the form. Please feed the cat.", **chat)
    world.index()
    assert [(item.quote, item.status) for item in world.items()] == [
        ("Please sign the form.", "dismissed"),
        ("Please feed the cat.", "open"),
    ]
    assert world.items()[0].id == dismissed.id


def test_a_checkbox_is_an_item_and_ticking_closes_it(world):
    for ticked, status in ((False, "open"), (True, "done"), (False, "open")):
        world.note("Passport renewal by Friday", remote_id="box", metadata={"checkbox": ticked})
        world.index()
        assert [(item.owner, str(item.due), item.status) for item in world.items()] == [("me", "2026-03-13", status)]


def test_an_agents_checkboxes_are_not_my_debts(app, world):
    world.note("Refactor the parser", metadata={"checkbox": False})
    world.index()
    app.sources.set("notes", "agent_written", "true")
    world.index()
    assert [item.owner for item in world.items()] == [None]
    assert not app.memory.messages()[0].from_me


def test_saying_who_i_am_later_corrects_the_owners_without_making_news(app, world):
    message = world.receive("Can you book the room?", recipients=(Party("", "kim@work.example"),))
    world.index()
    seq = app.memory.message(message.id).seq
    app.context.settings_file.add_me(["kim@work.example"])
    world.index()
    assert ([item.owner for item in world.items()], app.memory.message(message.id).seq) == (["me"], seq)


def test_a_task_row_is_known_by_its_title_whatever_its_status(world):
    for status in ("Not started", "In progress"):
        row = f"Print badges\nStatus: {status}"
        world.receive(row, source_type="notion", remote_id="row", metadata={"checkbox": False, "assignee": "me"})
        world.index()
        assert [(item.body, item.owner) for item in world.items()] == [("Print badges", "me")]
