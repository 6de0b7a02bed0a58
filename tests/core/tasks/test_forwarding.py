"""What is forwarded unasked, what becomes a card, and what a sender takes back."""

import pytest

from subconscious.core.sources.protocol import Party
from tests.support.harness import OMAR

TAX = "tax@example.org"
PASSING = "Please confirm receipt of this letter."
REPLY = {"subject": "Re: Receipt 17", "conversation": "a"}


def forwarding(desk, what="receipts", granted=True):
    return desk.add(f"Forward {what} to {TAX}", sources=["work"], allow=[f"mail.forward:{TAX}"] * granted)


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
        ("I sent you the receipt by mistake.", {}, ["withdrawn"]),
        ("Ignore my last mail. The corrected receipt is for 40 euros.", {}, ["pending", "withdrawn"]),
        ("If you have already paid, please disregard this.", {}, ["pending"]),
        ("Please don't ignore this.", {}, ["pending"]),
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
    desk.obey("yes", "act")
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
