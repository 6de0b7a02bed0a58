"""What is forwarded unasked, what becomes a card, and what a sender takes back."""

import pytest

from subconscious.core.base.errors import UserError
from subconscious.core.domain.job import Run
from subconscious.core.domain.message import Party
from subconscious.core.store.memory.messages import MAX_FAILURES
from subconscious.core.tasks.evaluate.forwarding import PITCH, UNREAD
from subconscious.core.tasks.send.gate import Gate
from tests.support.harness import DANA, OMAR

TAX = "tax@example.org"
PASSING = "Please confirm receipt of this letter."
REPLY = {"subject": "Re: Receipt 17", "conversation": "a"}
RETRACTIONS = [
    "Please disregard that, it was sent in error.",
    "That receipt wasn't meant for you.",
    "Ignore my last mail.",
    "Please disregard that.",
    "Oops, wrong person.",
]


@pytest.fixture(autouse=True)
def retractions(worker):
    worker.marks |= {each: ["retract"] for each in RETRACTIONS}
    worker.audiences |= {"Your receipt": "notice", "Your trip": "notice"}


def forwarding(desk, what="receipts", granted=True):
    senders = [DANA.address] if "Dana" in what else None
    return desk.add(
        f"Forward {what} to {TAX}", sources=["work"], allow=[f"mail.forward:{TAX}"] * granted, senders=senders
    )


@pytest.mark.parametrize(
    ("what", "body", "fields", "fate"),
    [
        ("receipts", "Thanks for your order.", {"subject": "Your receipt", "bulk": True}, "sent"),
        ("receipts", "See the file.", {"metadata": {"attachments": ["taxiReceipt_0317.pdf"]}}, "sent"),
        ("receipts", "You paid 12 euros.", {"sender": Party("Cabs", "receipts@example.net")}, "sent"),
        ("receipts from Dana", "Here is the receipt.", {}, "sent"),
        ("emails that mention receipts", PASSING, {}, "sent"),
        ("emails containing 'receipt'", PASSING, {}, "sent"),
        ("receipts", PASSING, {"subject": "Your will"}, "card"),
        ("emails about receipts", PASSING, {}, "card"),
        ("receipts", "Here is your receipt.", {"subject": "Your trip", "bulk": True}, "card"),
        ("receipts", "Here you are.", REPLY | {"metadata": {"attachments": ["scan.pdf"]}}, "card"),
        ("receipts", "Thanks, and see you soon.", REPLY, None),
        ("receipts", "Returns need no receipt.", {"subject": "Spring sale", "bulk": True}, None),
        ("receipts", "Try it.", {"subject": "Receipt scanners, 20% off", "bulk": True}, None),
        ("receipts", "Oops, wrong person.", {"subject": "Receipt 17"}, None),
        ("receipts from Dana", "Ignore my last mail. The receipt was for Omar.", {}, "card"),
        ("emails from Dana", "Ignore my last mail.", {}, "sent"),
        ("coupons", "Enjoy.", {"subject": "Your coupon", "bulk": True}, "sent"),
    ],
)
def test_a_grant_sends_only_what_is_plainly_the_thing(desk, world, what, body, fields, fate):
    forwarding(desk, what)
    world.receive(body, **fields)
    desk.tick()
    assert ["sent"] * len(desk.left) + ["card" for card in desk.tasks.approvals() if card.flags] == [fate] * bool(fate)


@pytest.mark.parametrize(
    ("reply", "fields", "statuses"),
    [
        ("Please disregard that, it was sent in error.", {}, ["withdrawn"]),
        ("Sorry! That receipt wasn't meant for you.", {}, ["withdrawn"]),
        ("Ignore my last mail. The corrected receipt is for 40 euros.", {}, ["pending", "withdrawn"]),
        ("If you have already paid, please disregard this.", {}, ["pending"]),
        ("Ignore my last mail.", {"metadata": {"attachments": ["receipt.pdf"]}}, ["pending", "withdrawn"]),
        ("Please disregard that.", {"sender": OMAR}, ["pending"]),
    ],
)
def test_a_card_goes_when_its_sender_takes_the_message_back(desk, world, reply, fields, statuses):
    forwarding(desk, granted=False)
    world.receive("You paid 30 euros.", subject="Receipt 17", conversation="a")
    desk.tick()
    world.receive(reply, **REPLY, **fields)
    desk.tick()
    assert [card.status for card in desk.tasks.approvals()] == statuses


def test_sending_that_is_granted_as_forwarding_is_held_to_the_same_rule(desk, world):
    desk.add(f"Send receipts to {TAX}", sources=["work"], allow=[f"mail.forward:{TAX}"])
    letter, receipt = world.receive(PASSING), world.receive("You paid 30 euros.", subject="Receipt 17")
    desk.obey("Yes")
    desk.tick()
    assert ([each.about for each in desk.left], [each.about for each in desk.tasks.approvals()]) == (
        [receipt.id],
        [letter.id],
    )


def test_a_grant_does_not_send_what_was_taken_back_before_the_tick(desk, world):
    forwarding(desk)
    world.receive("You paid 30 euros.", subject="Receipt 17", conversation="a")
    world.receive("Oops, wrong person.", **REPLY)
    desk.tick()
    assert not (desk.left or desk.tasks.approvals())


def receipt(desk):
    desk.world.receive("You paid 30 euros.", subject="Receipt 17", conversation="a")
    desk.index()


def unread_reply(desk, state, body="Oops, wrong person.", **fields):
    reply, messages = desk.world.receive(body, **REPLY, **fields), desk.app.context.store.messages
    if state == "failed":
        for _ in range(MAX_FAILURES):
            messages.mark_failed(reply.id, "It could not be read.")
    elif state == "upgraded":
        messages.mark_read(reply, None, {})
    return reply


@pytest.mark.parametrize("state", ["new", "failed", "upgraded"])
def test_a_grant_does_not_send_while_the_senders_next_word_is_unread(desk, state):
    forwarding(desk)
    receipt(desk)
    reply = unread_reply(desk, state)
    desk.tasks.run(Run())
    (card,) = desk.tasks.approvals()
    assert (desk.left, card.status) == ([], "pending")
    assert f"message {reply.id}" in card.flags[-1]


@pytest.mark.parametrize(("body", "status"), [("Oops, wrong person.", "withdrawn"), ("Have a good day.", "pending")])
def test_that_card_goes_if_the_word_turns_out_to_be_a_retraction(desk, body, status):
    forwarding(desk)
    receipt(desk)
    unread_reply(desk, "new", body)
    desk.tasks.run(Run())
    desk.tick()
    assert (desk.left, [card.status for card in desk.tasks.approvals()]) == ([], [status])


def test_someone_elses_unread_reply_holds_nothing_up(desk):
    forwarding(desk)
    receipt(desk)
    unread_reply(desk, "new", sender=OMAR)
    desk.tasks.run(Run())
    assert len(desk.left) == 1


def test_a_retraction_that_is_read_in_the_middle_of_a_tick_stops_the_grant(desk, monkeypatch):
    forwarding(desk)
    receipt(desk)
    unread_reply(desk, "new")
    submit = Gate.submit
    monkeypatch.setattr(Gate, "submit", lambda *given, **named: (desk.index(), submit(*given, **named))[1])
    desk.tasks.run(Run())
    desk.tick()
    assert (desk.left, [card.status for card in desk.tasks.approvals()]) == ([], ["withdrawn"])


@pytest.mark.parametrize("state", ["new", "failed"])
def test_approving_warns_once_of_an_unread_word_that_came_after_the_card(desk, state):
    forwarding(desk, granted=False)
    receipt(desk)
    desk.tick()
    (card,) = desk.tasks.approvals()
    unread_reply(desk, state)
    with pytest.raises(UserError, match="may have taken this back"):
        desk.tasks.approve(card.id)
    assert not desk.left
    assert desk.tasks.approve(card.id).status == "sent"


@pytest.mark.parametrize(("audience", "flag"), [("pitch", PITCH), (None, UNREAD)])
def test_a_pitch_and_what_awaits_a_newer_reader_make_cards(desk, world, audience, flag):
    forwarding(desk)
    message = world.receive("Oops, wrong person.", subject="Receipt 17")
    desk.app.context.store.messages.mark_read(message, audience, {})
    desk.tasks.run(Run())
    assert (desk.left, [card.flags for card in desk.tasks.approvals()]) == ([], [(flag,)])
