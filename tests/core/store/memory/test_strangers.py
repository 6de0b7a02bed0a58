import pytest

from subconscious.core.domain.message import Party
from subconscious.core.store.memory.strangers import is_from_stranger, is_outsider
from tests.support.harness import ALEX, DANA, OMAR

NUMBER = Party(address="+447700900123")


@pytest.fixture
def is_stranger(app, world):
    app.set_setting("inference", False)

    def ask(message):
        world.index()
        return is_from_stranger(app.context.store.db, message)

    return ask


def test_a_first_time_sender_is_one_until_the_user_writes_to_them(world, is_stranger):
    first = world.receive("Hello.")
    assert not is_stranger(world.send("Hello.", to=OMAR))
    assert is_stranger(first)
    world.receive("Hello, both.", sender=ALEX, recipients=(OMAR,), copied=(DANA,))
    assert not is_stranger(first)


def test_an_answer_in_their_thread_counts_wherever_it_went(world, is_stranger):
    first = world.receive("Hello.", conversation="hello")
    world.send("Hello.", to=OMAR, conversation="hello")
    assert not is_stranger(first)


def test_an_out_of_office_reply_is_no_answer(world, is_stranger):
    first = world.receive("Hello.", conversation="hello")
    world.send("I am away.", conversation="hello", bulk=True)
    assert is_stranger(first)


def test_writing_to_a_role_mailbox_or_a_long_list_counts(world, is_stranger):
    support, crowd = Party("", "support@example.com"), [Party("", f"p{number}@example.com") for number in range(12)]
    world.send("Hello.", to=support)
    world.receive("Hello, all.", sender=ALEX, recipients=tuple(crowd))
    assert [is_stranger(world.receive("Hello.", sender=each)) for each in (support, crowd[-1])] == [False, False]
    assert is_stranger(world.receive("Hello.", sender=Party("", "port@example.com")))


def test_a_known_name_or_being_copied_by_others_is_not_enough(world, is_stranger):
    world.send("Hello.")
    world.receive("Hello, both.", recipients=(ALEX, OMAR))
    for sender in (Party(DANA.name, "dana@elsewhere.example"), Party(DANA.name), OMAR):
        assert is_stranger(world.receive("Hello.", sender=sender))


def test_a_second_matter_makes_them_known_but_chasing_does_not(world, worker, is_stranger):
    worker.marks["Did you see my note?"] = ["chase"]
    first = world.receive("Hello.", subject="Our offer")
    world.receive("One more thing.", subject="RE: our offer")
    world.receive("Did you see my note?", subject="Quick question")
    assert is_stranger(first)
    world.receive("The lift is out.", subject="Lift")
    assert not is_stranger(first)


def test_whoever_pitches_stays_a_stranger_until_answered(world, worker, is_stranger):
    worker.audiences["We sell leads."] = "pitch"
    world.receive("We sell leads.", subject="Leads")
    second = world.receive("Hello again.", subject="Coffee")
    assert is_stranger(second)
    world.send("Tell me more.")
    assert not is_stranger(second)


@pytest.mark.parametrize(
    ("fields", "stranger"),
    [
        ({"source_type": "whatsapp", "sender": NUMBER}, True),
        ({"source_type": "whatsapp", "sender": Party("Mum")}, False),
        ({"source_type": "imessage", "sender": NUMBER, "group": True}, False),
        ({"source_type": "slack"}, False),
        ({"source_type": "notion"}, False),
    ],
)
def test_outside_mail_only_an_unsaved_number_can_be_one(world, is_stranger, fields, stranger):
    assert is_stranger(world.receive("Hello.", **fields)) == stranger


def test_a_number_that_writes_on_another_day_is_known(world, is_stranger):
    first, _ = (world.receive(words, source_type="imessage", sender=NUMBER) for words in ("Hello.", "It's Sam."))
    assert is_stranger(first)
    world.advance(days=1)
    world.receive("The gate is open.", source_type="imessage", sender=NUMBER)
    assert not is_stranger(first)


@pytest.mark.parametrize(("address", "outsider"), [("nora@quist.example", False), ("nora@elsewhere.example", True)])
def test_a_member_of_the_workspace_is_known_by_address_and_not_by_name(app, world, address, outsider):
    world.receive("Morning.", sender=Party("Nora Quist", "nora@quist.example"), source_type="slack", group=True)
    mail = world.receive("Hello.", sender=Party("Nora Quist", address))
    world.index()
    assert is_outsider(app.context.store.db, app.memory.message(mail.id), app.context.identity) == outsider


def test_it_scans_no_table(app, world, monkeypatch):
    db, message, asked = app.context.store.db, world.receive("Hello."), []
    rows = db.rows
    monkeypatch.setattr(db, "rows", lambda sql, values: asked.append((sql, values)) or rows(sql, values))
    assert is_from_stranger(db, message)
    steps = [row["detail"] for sql, values in asked for row in rows(f"EXPLAIN QUERY PLAN {sql}", values)]
    scans = [step for step in steps if step.split()[:2] in (["SCAN", "messages"], ["SCAN", "m"], ["SCAN", "a"])]
    assert scans == ["SCAN messages USING COVERING INDEX messages_sent"]
