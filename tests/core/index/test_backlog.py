import pytest

from subconscious.core.domain.job import Run
from subconscious.core.domain.message import ForwardedPart, Party
from subconscious.core.domain.search import Filter
from subconscious.core.index.backlog import Backlog
from subconscious.core.index.steps.prepare import BULK_SENTENCES, FORWARDED_SENTENCES
from subconscious.models.language import ModelError
from subconscious.models.reader.schema import NOTICE_LINES, READ_AHEAD
from tests.support.harness import OMAR

STEPS = ("read", "compare", "title")
ASK, AGAIN = "Can you send me the signed lease?", "Please send the lease."


def converse(world):
    world.receive(ASK, "first", conversation="talk")
    world.receive(AGAIN, conversation="talk")
    world.send("Here it is.", conversation="talk")


def sit_out(app, worker, step):
    """For more runs than a message may fail."""

    def down(rows):
        if rows:
            raise ModelError("It crashed.")
        return []

    setattr(worker, step, down)
    for _ in range(4):
        assert app.run(["index"])["index"].problems == ["It crashed."]
    assert "It crashed." in str(app.status().problems)
    delattr(worker, step)


def test_each_kind_is_stored_with_a_verbatim_quote(world):
    message = world.receive(
        "Hi Alex,\n\nWe decided to move\nthe office. I'm worried about the cost.\n"
        "The permit expires on March 20. Could you call the movers? Nice weather today."
    )
    world.index()
    assert [item.kind for item in world.items()] == ["decision", "concern", "deadline", "action_item"]
    assert all(item.quote in message.text for item in world.items())


@pytest.mark.parametrize("fields", [{"bulk": True}, {"metadata": {"own_output": True}, "from_me": True}])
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
    converse(world)
    world.index()
    worker.read = worker.compare = worker.title = worker.model = None
    assert world.index().summary == "Nothing new."


def test_the_reader_never_works_while_the_database_is_locked(app, world, worker):
    calls = set()

    def watched(name, method):
        def call(rows):
            with app.context.store.db._connected() as connection:
                calls.add((name, connection.in_transaction))
            return method(rows)

        return call

    for name in STEPS:
        setattr(worker, name, watched(name, getattr(worker, name)))
    converse(world)
    world.index()
    app.sources.remove("first", erase=True)
    world.index()
    assert calls == {(name, False) for name in STEPS}


@pytest.mark.parametrize("failure", [ValueError("poison"), ModelError("It crashed.")])
def test_one_bad_message_stops_no_other_and_is_given_up_on(app, world, worker, failure):
    read = worker.read

    def choke(messages):
        if any("poison" in line.text for lines in messages for line in lines):
            raise failure
        return read(messages)

    worker.read = choke
    bad = world.receive("Please drink the poison.")
    world.receive("Please sign the form.")
    assert [len(app.run(["index"])["index"].problems) for _ in range(4)] == [1, 1, 1, 0]
    assert [item.quote for item in world.items()] == ["Please sign the form."]
    assert f"Message {bad.id} of work" in app.status().problems["unreadable"]


def test_the_reader_is_given_each_message_early_and_never_too_many(world, worker):
    ahead, most, read = [], [], worker.read

    def in_turn(messages):
        most.append(len(ahead))
        assert messages == [ahead.pop(0)]
        return read(messages)

    worker.read_ahead, worker.read = ahead.extend, in_turn
    for number in range(READ_AHEAD + 3):
        world.receive(f"Note {number}.")
    world.index()
    assert (max(most), ahead) == (READ_AHEAD, [])


def test_a_crash_in_reading_ahead_is_not_blamed_on_the_message_in_hand(app, world, worker):
    poisoned, read = [], worker.read

    def crash(messages):
        if poisoned or any("poison" in line.text for lines in messages for line in lines):
            poisoned.clear()
            raise ModelError("It crashed.")
        return read(messages)

    worker.read_ahead, worker.read = poisoned.extend, crash
    world.receive("Please sign the form.")
    bad = world.receive("Please drink the poison.")
    [problem] = app.run(["index"])["index"].problems
    assert problem.startswith(f"Message {bad.id} ")
    assert [item.quote for item in world.items()] == ["Please sign the form."]


def test_a_stopped_run_ends_after_the_message_in_hand(app, world, worker):
    run, read = Run(), worker.read
    worker.read = lambda messages: run.stop.set() or read(messages)
    converse(world)
    Backlog(app.context, run).read_all(Filter())
    assert app.status().unread == 2


@pytest.mark.parametrize("step", STEPS)
def test_an_outage_of_the_reader_is_no_quiet_day_and_loses_nothing(app, world, worker, step):
    converse(world)
    sit_out(app, worker, step)
    world.index()
    assert [(item.quote, item.status) for item in world.items()] == [(ASK, "done")]
    assert app.status().problems == {}


@pytest.mark.parametrize("step", ["compare", "title"])
def test_an_outage_while_linking_again_loses_nothing(app, world, worker, step):
    converse(world)
    world.index()
    app.sources.remove("first", erase=True)
    sit_out(app, worker, step)
    world.index()
    assert [(item.quote, item.status) for item in world.items()] == [(AGAIN, "done")]
    assert app.status().problems == {}


def test_a_pitch_is_searchable_and_makes_nothing(app, world, worker):
    worker.audiences["Can you spare ten minutes?"] = "pitch"
    message = world.receive("Can you spare ten minutes? Our offer expires on March 20. I'm worried for your sales.")
    world.index()
    assert (world.items(), app.memory.message(message.id).audience) == ([], "pitch")
    assert len(app.memory.search("sales")) == 1


def test_a_follow_up_to_a_pitch_is_a_pitch_until_i_answer(app, world, worker):
    worker.audiences["Can you spare ten minutes?"] = "pitch"
    world.receive("Can you spare ten minutes?", conversation="sales")
    world.advance(hours=1)
    world.receive("Could you suggest a time?", conversation="sales")
    world.index()
    assert world.items() == []
    world.send("Tuesday suits.", conversation="sales")
    world.receive(ASK, conversation="sales")
    world.index()
    assert [item.quote for item in world.items()] == [ASK]


def test_someone_i_have_written_to_is_not_pitching(app, world, worker):
    worker.audiences[ASK] = "pitch"
    world.send("Thanks for the quote.")
    world.index()
    world.receive(ASK)
    world.index()
    assert [item.quote for item in world.items()] == [ASK]


def test_what_i_write_is_never_a_pitch(app, world, worker):
    worker.audiences[ASK] = "pitch"
    message = world.send(ASK)
    world.index()
    assert (len(world.items()), app.memory.message(message.id).audience) == (1, "personal")


def test_the_marks_of_the_senders_own_words_are_stored_and_follow_an_edit(app, world, worker):
    worker.marks |= {"The till is down.": ["trouble", "urgent"], "The roof fell in.": ["trouble"]}
    chat = {"source_type": "slack", "remote_id": "1"}
    message = world.receive(
        "The till is down. Hello.\n\nThe roof fell in.", forwarded_parts=(ForwardedPart(26, 43, OMAR),), **chat
    )
    world.index()
    assert app.memory.message(message.id).marks == {"The till is down.": ["trouble", "urgent"]}
    world.receive("The till is fine.", **chat)
    world.index()
    assert app.memory.message(message.id).marks == {}


def test_only_the_start_of_a_notification_or_a_forward_is_read(app, world, worker):
    text = " ".join(f"Job {number} has failed." for number in range(30))
    notification = world.receive(text, bulk=True)
    world.receive(text, forwarded_parts=(ForwardedPart(0, len(text), OMAR),))
    world.index()
    assert len(worker.sentences) == NOTICE_LINES + FORWARDED_SENTENCES
    assert len(app.memory.message(notification.id).marks) == BULK_SENTENCES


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


def test_a_checkbox_of_any_length_has_a_short_quote_and_needs_no_reader(world, worker):
    world.note("Sort the attic " * 500, metadata={"checkbox": False})
    world.index()
    assert [len(item.quote) <= 600 for item in world.items()] == [True]
    assert (worker.sentences, worker.pairs, worker.quotes) == ([], [], [])
