"""What only looks like an answer leaves an item as it is. A line that starts with ">" is the asker's."""

import pytest

from tests.core.index.loops.test_replies import REPORT, ROOM, talk
from tests.support.harness import OMAR

BINS = "Can you order the bins by Friday?"


@pytest.mark.parametrize(
    "lines",
    [
        [ROOM, "ok", "Here is that podcast https://example.org/p", "> Thanks, got it"],
        [REPORT, "ok", "Great podcast. https://example.org/p"],
        [REPORT, "ok", "our new puppy +IMG_1.jpg"],
        [ROOM, "ok", "https://example.org/p"],
        [ROOM, "sure", "sent you a cat picture"],
        [ROOM, "posted the birthday card"],
        [ROOM, "ok", "> yoga is cancelled"],
        [ROOM, "ok", "> yoga is cancelled", "> never mind, it's on"],
        [ROOM, "ok", "> yoga is cancelled, it's raining"],
        [ROOM, "ok", "it's 30 degrees here"],
        [ROOM, "ok", "I can't sleep"],
        [ROOM, "ok", "> the parcel arrived"],
        [ROOM, "ok", "the bus is 20 minutes late"],
        ["Can you find out the ferry price?", "ok", "lovely weather here"],
    ],
)
def test_other_talk_in_a_chat_closes_nothing(world, lines):
    (item,) = talk(world, "whatsapp", *lines)
    assert item.status == "open"


@pytest.mark.parametrize(
    "lines",
    [
        [ROOM, "ok", "> yoga is cancelled", "done"],
        [ROOM, "ok", "> yoga is cancelled", "booked the room"],
        [ROOM, "> it's for the auditors", "> never mind"],
        [REPORT, "ok", "https://example.org/r", "> got it, thanks"],
        [REPORT, "ok", "Here's the budget report. https://example.org/r"],
    ],
)
def test_an_item_still_closes_among_other_talk(world, lines):
    (item,) = talk(world, "whatsapp", *lines)
    assert item.status == "done"


@pytest.mark.parametrize("channel", ["mail", "whatsapp"])
@pytest.mark.parametrize(
    "text",
    [
        "see you tomorrow",
        "ok, good luck tomorrow",
        "I'll be there on Thursday",
        "off now, see you tomorrow",
        "> I'm home by Thursday",
    ],
)
def test_small_talk_moves_no_date(world, channel, text):
    assert str(talk(world, channel, BINS, "ok", text)[0].due) == "2026-03-13"


@pytest.mark.parametrize(
    ("asked", "text"),
    [
        ("Can someone please order the bins by Friday?", "see you all on Thursday"),
        ("Everyone please order your badge by Friday.", "ordered"),
        ("Everyone please order your badge by Friday.", "ok"),
    ],
)
def test_in_a_group_only_a_volunteer_takes_a_task(world, asked, text):
    group = {"source_type": "slack", "conversation": "team", "group": True, "recipients": ()}
    world.receive(asked, **group)
    world.advance(minutes=1)
    world.receive(text, sender=OMAR, **group)
    world.index()
    assert [(item.owner, str(item.due), item.status) for item in world.items()] == [(None, "2026-03-13", "open")]


@pytest.mark.parametrize("conversation", ["", "talk"])
@pytest.mark.parametrize(
    "texts",
    [
        ["Can you send the weekly traffic summary by Thursday?", "Can you send the weekly hiring summary by Friday?"],
        [f"Please fix the tax rates on receipts for {land}." for land in ("Peru", "Chile", "mexico", "cuba", "Fiji")],
        ["The annual safety audit is due on March 20.", "The annual payroll audit is due on March 27."],
    ],
)
def test_items_that_each_have_a_word_of_their_own_stay_apart(world, conversation, texts):
    for text in texts:
        world.receive(text, conversation=conversation)
        world.advance(hours=1)
    world.index()
    assert [(item.quote, item.receipts) for item in world.items()] == [(text, ()) for text in texts]


@pytest.mark.parametrize("channel", ["mail", "slack"])
@pytest.mark.parametrize(
    ("status", "lines"),
    [
        ("open", [ROOM, "Which building is it in? I booked two last year."]),
        ("open", [REPORT, "Sure. I sent Omar a message about the budget report."]),
        ("open", [REPORT, "I wrote to finance to get the totals."]),
        ("done", ["Can you send Omar a note about the lease?", "I sent Omar a note about the lease."]),
        ("done", [REPORT, "Sent the budget report to Omar to check."]),
        ("done", [ROOM, "ok", "all booked, 3pm in 4B"]),
        ("probably_done", [ROOM, "Sadly I won't be able to help."]),
        ("probably_done", [ROOM, "Sorry, I can't, I'm at a wedding on Friday."]),
        ("probably_done", [ROOM, "I'm afraid I have to decline. I'm on leave."]),
        ("open", [REPORT, "I can't open it."]),
        ("open", [REPORT, "I can't, not until the audit ends."]),
        ("open", [REPORT, "I can't join the standup."]),
    ],
)
def test_a_question_or_a_step_is_no_result_and_a_refusal_is_one(world, channel, status, lines):
    (item,) = talk(world, channel, *lines)
    assert item.status == status


@pytest.mark.parametrize(
    "text", ["I'll send it on Thursday, after the audit.", "Once the auditors leave, I'll send it on Thursday."]
)
def test_a_promise_with_a_condition_is_no_second_item(world, text):
    (item,) = talk(world, "mail", REPORT, text)
    assert str(item.due) == "2026-03-12"


@pytest.mark.parametrize(
    "text",
    ["Moving this to the top of your inbox.", "Circling back on my last email.", "Bumping in case it got buried."],
)
def test_a_chase_that_names_nothing_is_a_receipt(world, text):
    (item,) = talk(world, "mail", REPORT, f"> {text}")
    assert [each.role for each in item.receipts] == ["repeated"]


def test_a_link_under_a_list_post_delivers_nothing(world):
    group = {"conversation": "list", "group": True, "recipients": ()}
    world.receive("Can someone please mend the wiki?", **group)
    world.advance(hours=1)
    world.receive("Wikis are a fad.\n\nI prefer plain files.\n\nhttps://example.org/omar", sender=OMAR, **group)
    world.index()
    assert [item.status for item in world.items()] == ["open"]
