"""What shows that a task is over without saying so. A line that starts with ">" is the asker's."""

import pytest

from tests.core.index.loops.test_replies import REPORT, ROOM, talk
from tests.support.harness import ALEX, DANA, OMAR

BIKE = "Can you fix my bike?"


@pytest.mark.parametrize(
    ("channel", "lines"),
    [
        ("whatsapp", [ROOM, "ok", "> we're meeting at the pub after all"]),
        ("whatsapp", [BIKE, "> took the bus in the end"]),
        ("slack", [REPORT, "> oh wait, Omar has one"]),
        ("mail", [ROOM, "> We have decided against the workshop."]),
        ("whatsapp", ["Can you send a photo of the stain?", "> perfect, thanks"]),
        ("whatsapp", ["Can you find my scarf?", "hall cupboard", "> legend"]),
        ("whatsapp", ["Can you paint the shed?", "> you painted it!"]),
        ("whatsapp", [BIKE, "ok", "bike's as good as new"]),
        ("imessage", ["Can you book a table?", "8pm at Rosa's"]),
        ("mail", ["Can you confirm when the sofa comes?", "It will be with you on Friday."]),
        ("mail", ["Can you review my essay?", "Overall the argument is strong."]),
        ("mail", [REPORT, "Sent it today. It should be with you tomorrow."]),
        ("mail", [REPORT, "It's on the team drive."]),
    ],
)
def test_it_is_probably_done(world, channel, lines):
    assert talk(world, channel, *lines)[0].status == "probably_done"


@pytest.mark.parametrize(
    "lines",
    [
        [ROOM, "> we're ten after all, so I need a big one"],
        [ROOM, "> use the form instead"],
        [ROOM, "> thanks"],
        [ROOM, "good idea, yes", "> thanks"],
        ["Can you confirm when the sofa comes?", "I'll let you know on Friday."],
    ],
)
def test_it_stays_open(world, lines):
    assert talk(world, "slack", *lines)[0].status == "open"


@pytest.mark.parametrize(
    "lines",
    [
        [ROOM, ":white_check_mark:"],
        [ROOM, "ok", "> Omar found a hall so you're off the hook"],
        [BIKE, "Fixed it. Invoice to follow."],
        ["Can you pay invoice 12?", "Paid the invoice, 3400 in total."],
    ],
)
def test_it_is_done(world, lines):
    assert talk(world, "slack", *lines)[0].status == "done"


@pytest.mark.parametrize(("hours", "status"), [(0.1, "open"), (30, "probably_done")])
def test_praise_for_the_thing_counts_once_there_was_time_to_do_it(world, hours, status):
    chat = {"source_type": "whatsapp", "conversation": "talk"}
    world.receive("Can you water the roses?", **chat)
    world.advance(hours=hours)
    world.receive("the roses are gorgeous", **chat)
    world.index()
    assert world.items()[0].status == status


def test_a_third_person_may_have_done_it_already(world):
    world.receive(REPORT, conversation="talk", copied=(OMAR,))
    world.advance(hours=1)
    world.receive("I already sent it to her.", sender=OMAR, recipients=(DANA, ALEX), conversation="talk")
    world.index()
    assert world.items()[0].status == "probably_done"


def test_a_deadlines_month_is_no_part_of_the_thing(world):
    world.receive("Please pay the fee by 20 March.")
    world.advance(days=2)
    world.receive("Thank you for your payment of the fee.")
    world.index()
    assert world.items()[0].status == "done"
