"""Nothing is done for sure that the rest of the talk puts in doubt. A line that starts with ">" is the asker's."""

import pytest

from tests.core.index.loops.test_replies import REPORT, ROOM, talk

SENT = "The budget report is attached."
FIX = "Can you fix the login page?"


@pytest.mark.parametrize(
    ("channel", "status", "lines"),
    [
        ("mail", "open", [REPORT, SENT, "> Thanks, but this only covers one team."]),
        ("mail", "open", [REPORT, SENT, "> It doesn't add up."]),
        ("mail", "open", ["Can you send the March payslip?", "Attached.", "> That's January's."]),
        ("slack", "open", [FIX, "fixed", "> still spins for ever"]),
        ("slack", "open", [FIX, "fixed", "had to roll it back"]),
        ("slack", "open", [ROOM, "> never mind", "> sorry, we do need it after all"]),
        ("mail", "probably_done", [REPORT, SENT, "> You have sent me a recipe."]),
        ("mail", "probably_done", [REPORT, SENT, "> Thanks. How do I unlock it?"]),
        ("mail", "probably_done", [ROOM, "Done.", "So sorry, I clicked it for June."]),
        ("mail", "done", [REPORT, SENT, "> Thanks, no changes from me."]),
        ("slack", "done", [FIX, "fixed", "> nice, no more errors"]),
        ("slack", "done", [FIX, "fixed", "> I missed the bus"]),
    ],
)
def test_what_follows_a_closing_may_undo_it(world, channel, status, lines):
    assert talk(world, channel, *lines)[0].status == status


@pytest.mark.parametrize("channel", ["mail", "slack"])
@pytest.mark.parametrize(
    "lines",
    [
        ["> Could you send the current one?"],
        ["> That's the wrong file. Could you send the editable one?"],
        ["Sorry, wrong file. I'll send the right one tonight."],
    ],
)
def test_another_try_after_a_wrong_delivery_is_the_same_item(world, channel, lines):
    (item,) = talk(world, channel, REPORT, SENT, *lines)
    assert item.status == "open"


@pytest.mark.parametrize(
    ("status", "lines"),
    [
        ("probably_done", [REPORT, "The budget report is finished."]),
        ("probably_done", [REPORT, "Here is the data behind the budget report."]),
        ("probably_done", [REPORT, "Here is last year's budget report."]),
        ("probably_done", [REPORT, "Here are a few, I'll do more on Sunday."]),
        ("probably_done", ["Can you push the patch to production?", "Pushed the patch to staging."]),
        ("probably_done", ["Can you publish the post?", "The post is ready."]),
        ("probably_done", ["Can you approve the plan?", "I have two comments."]),
        ("open", ["Can you send the spring hiring plan?", "Here's the spring travel plan."]),
        ("open", ["Can you review the lease?", "I printed the lease to read at home."]),
        ("open", ["Can you post the card?", "Bought the card."]),
        ("open", [FIX, "Opened a ticket for it."]),
        ("open", [ROOM, "done by Friday"]),
        ("open", [ROOM, "just got home"]),
        ("open", ["Please confirm the price.", "No problem."]),
        ("open", ["Please confirm the price.", "I'm checking with 2 suppliers."]),
        ("open", [ROOM, "> I've already booked the band."]),
        ("open", [ROOM, "sorry for the wait", "> don't worry about it"]),
    ],
)
def test_something_less_or_something_else_is_not_done(world, status, lines):
    assert talk(world, "slack", *lines)[0].status == status


def test_asking_whether_the_request_arrived_is_a_chase(world):
    (item,) = talk(world, "mail", REPORT, "> Just checking that you received this.")
    assert (item.status, [each.role for each in item.receipts]) == ("open", ["repeated"])
