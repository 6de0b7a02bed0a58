"""What a reply does to the one item of its conversation. A line that starts with ">" is the asker's."""

import pytest

from subconscious.core.records import Filter
from tests.support.harness import ALEX, DANA, OMAR

REPORT = "Can you send me the budget report?"
ROOM = "Could you book the meeting room?"


def talk(world, channel, *lines):
    for number, line in enumerate(lines):
        text, _, file = line.removeprefix("> ").partition(" +")
        asker = number == 0 or line.startswith(">")
        parties = {"sender": DANA, "recipients": (ALEX,)} if asker else {"sender": ALEX, "recipients": (DANA,)}
        world.receive(text, source_type=channel, conversation="talk", metadata={"attachments": file.split()}, **parties)
        world.advance(minutes=20)
    world.index()
    return [item for item in world.items() if item.kind == "action_item"]


@pytest.mark.parametrize("channel", ["mail", "slack"])
@pytest.mark.parametrize(
    ("status", "lines"),
    [
        ("done", [REPORT, "Here you go."]),
        ("done", [REPORT, "The budget report is attached. Let me know if anything is missing. +b.pdf"]),
        ("done", [REPORT, "Enjoy +budget_report.xlsx"]),
        ("probably_done", [REPORT, "https://files.example.com/x1"]),
        ("done", [REPORT, "I'll do it tonight.", "> Thanks!", "sent"]),
        ("done", [REPORT, "> Never mind, Omar had a copy."]),
        ("done", [REPORT, "> We no longer need the report."]),
        ("done", [REPORT, "ok", "> Got the report, thanks."]),
        ("done", [ROOM, "Done, it's 4B."]),
        ("done", [ROOM, "Booked!"]),
        ("done", [ROOM, "The room is booked for ten people."]),
        ("done", [ROOM, "✅"]),
        ("done", ["Can you order more toner?", "toner ordered, arrives next week"]),
        ("done", ["Could you tell me the door code?", "It's 4471."]),
        ("done", ["Please confirm whether the venue has parking.", "Yes, it does."]),
        ("done", ["Can you review my essay?", "Looks good to me."]),
        ("probably_done", [REPORT, "Here's the spreadsheet. +figures.xlsx"]),
        ("probably_done", [REPORT, "Here is a draft of the budget report."]),
        ("probably_done", [ROOM, "Sorry, I can't."]),
        ("probably_done", ["Can you upload the recordings?", "They're on the drive now."]),
        ("done", ["Can you cancel the order?", "It's cancelled, with a full refund."]),
        ("open", ["Could you confirm the date?", "I am out of the office until 4 May."]),
        ("open", [REPORT, "Sure."]),
        ("open", [REPORT, "Got it, thanks."]),
        ("open", [REPORT, "Which quarter do you mean?"]),
        ("open", [REPORT, "I haven't sent it yet."]),
        ("open", [REPORT, "I'll have it done soon."]),
        ("open", [REPORT, "Here's the first half, the rest is coming. +budget.pdf"]),
        ("open", [REPORT, "I sent the invoice to Omar."]),
        ("open", [REPORT, "By the way, here's the party photo. +party.jpg"]),
        ("open", [REPORT, "I'll send it tonight.", "> Great, thanks!"]),
        ("open", [REPORT, "Attached.", "> There was no attachment."]),
        ("open", [REPORT, "> No need to rush."]),
        ("open", [REPORT, "> No need to include the appendix."]),
        ("open", [REPORT, "> Have you sent it?"]),
        ("open", [REPORT, "> Don't forget it!"]),
        ("open", ["Can you send me the March invoice?", "Here's the April invoice."]),
        ("open", [ROOM, "I tried, but the system is down."]),
        ("open", [ROOM, "I can't today."]),
        ("open", [ROOM, "I booked the flights."]),
        ("open", [ROOM, "I've forwarded this to facilities."]),
        ("open", [ROOM, "ugh, the site crashed"]),
        ("open", [REPORT, "Is this the one? https://files.example.com/x1"]),
        ("open", ["Can you fix the login page?", "Fixed.", "> I get the same error."]),
        ("open", [ROOM, "Consider it done."]),
        ("open", ["Could you tell me the door code?", "Let me check with reception."]),
    ],
)
def test_the_status_after_a_reply(world, channel, status, lines):
    (item,) = talk(world, channel, *lines)
    assert item.status == status


@pytest.mark.parametrize("channel", ["mail", "imessage"])
@pytest.mark.parametrize(
    ("lines", "role", "due"),
    [
        ([REPORT, "will do tomorrow"], "accepted", "2026-03-11"),
        ([REPORT, "no problem, will have that done by Friday"], "accepted", "2026-03-13"),
        ([REPORT, "sure, tomorrow"], "accepted", "2026-03-11"),
        ([REPORT, "Not yet, but I'll send the report on Friday."], "accepted", "2026-03-13"),
        ([REPORT, "> Actually, I'll need it by Friday."], "moved", "2026-03-13"),
        ([REPORT, "> by Thursday please"], "moved", "2026-03-12"),
        (["Please send the report by Thursday.", "> Actually, Monday is fine."], "moved", "2026-03-16"),
        (["Please send the report by Thursday.", "> I don't need it until Monday."], "moved", "2026-03-16"),
        (["Please send the report by Thursday.", "I'll need until Friday."], "moved", "2026-03-13"),
        (["Please send the report by Thursday.", "> Any update?"], "repeated", "2026-03-12"),
    ],
)
def test_a_date_is_set_or_moved_and_the_item_stays_one(world, channel, lines, role, due):
    (item,) = talk(world, channel, *lines)
    assert (item.status, item.owner, str(item.due)) == ("open", "me", due)
    assert [(each.role, each.quote) for each in item.receipts] == [(role, lines[-1].removeprefix("> "))]


def test_of_two_requests_only_the_one_delivered_closes(world):
    items = talk(world, "mail", f"{REPORT} {ROOM}", "The room is booked.")
    assert [item.status for item in items] == ["open", "done"]


def test_a_bare_done_for_two_requests_is_unsure(world):
    assert {item.status for item in talk(world, "mail", f"{REPORT} {ROOM}", "Done.")} == {"probably_done"}


def test_a_bare_answer_belongs_to_the_last_question(world):
    (item,) = talk(world, "whatsapp", REPORT, "> When is your flight?", "tomorrow")
    assert item.due is None


@pytest.mark.parametrize("text", ["Done.", "Never mind.", "Make it Friday instead.", "The report is attached."])
def test_a_bystander_changes_nothing(world, text):
    world.receive(REPORT, conversation="talk", copied=(OMAR,))
    world.advance(hours=1)
    world.receive(text, sender=OMAR, recipients=(DANA, ALEX), conversation="talk")
    world.index()
    assert [(item.status, item.due, item.receipts) for item in world.items()] == [("open", None, ())]


def test_mail_without_threading_headers_is_matched_by_subject_and_parties(world):
    world.receive(REPORT, subject="Numbers")
    world.receive(ROOM, subject="Numbers", sender=OMAR)
    world.advance(hours=1)
    world.send("Done.", subject="RE: [ext] numbers")
    world.index()
    assert [item.status for item in world.items()] == ["done", "open"]


def test_a_delivery_in_another_channel_closes_when_it_names_the_thing(world):
    world.receive(REPORT)
    world.advance(hours=1)
    world.send("done", source_type="slack")
    world.index()
    assert world.items()[0].status == "open"
    reply = world.send("just sent you the budget report", source_type="slack")
    world.index()
    assert [(item.status, item.receipts[0].message_id) for item in world.items()] == [("done", reply.id)]


def test_whoever_volunteers_in_a_group_owns_the_task(world):
    group = {"source_type": "slack", "conversation": "team", "group": True, "recipients": ()}
    world.receive(ROOM, **group)
    world.advance(minutes=1)
    world.receive("I'll do it tomorrow", sender=ALEX, **group)
    world.index()
    assert [(item.owner, str(item.due)) for item in world.items()] == [("me", "2026-03-11")]


def test_a_fragment_says_what_it_refers_to(app, world):
    (item,) = talk(world, "whatsapp", "The boiler needs a service", "> can you do it?", "sure, tomorrow")
    assert (item.owner, str(item.due)) == ("me", "2026-03-11")
    assert item.body == "can you do it? (The boiler needs a service)"
    assert [hit.found.id for hit in app.memory.search("boiler", Filter(kind="action_item"))] == [item.id]


def test_one_word_in_common_closes_nothing_in_another_thread(world):
    world.receive("Could you book a meeting room for the spring offsite?")
    world.advance(hours=1)
    world.send("The meeting is finished.", source_type="slack")
    world.index()
    assert world.items()[0].status == "open"


def test_a_delivery_is_no_decision(world, worker):
    worker.labels["Booked the room for nine."] = "decision"
    talk(world, "slack", ROOM, "Booked the room for nine.")
    assert [(item.kind, item.status) for item in world.items()] == [("action_item", "done")]
