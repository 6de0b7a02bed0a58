"""Who may do what to an item, given the reader's verdict. Dana asks, Alex is to act, and Omar is copied."""

import pytest

from subconscious.core.domain.message import ForwardedPart
from tests.support.harness import ALEX, DANA, OMAR

ASK = "Can you send the budget report by Thursday?"
THURSDAY, FRIDAY = "2026-03-12", "2026-03-13"
GROUP = {"source_type": "slack", "group": True, "recipients": (), "copied": ()}


@pytest.fixture
def say(world, worker):
    """Adds a message to the thread, on which the reader gives that verdict."""

    def say(sender, text, verdict=None, **fields):
        if verdict is not None:
            worker.verdicts[text] = verdict
        first, *rest = (party for party in (ALEX, DANA, OMAR) if party != sender)
        parties = {"sender": sender, "recipients": (first,), "copied": tuple(rest), "conversation": "talk"}
        world.advance(minutes=10)
        message = world.receive(text, **parties | fields)
        world.index()
        return message

    return say


def outcome(world):
    (item,) = world.items()
    return item.status, str(item.due), [each.role for each in item.receipts]


@pytest.mark.parametrize(
    ("sender", "verdict", "status", "due", "role"),
    [
        (ALEX, "delivered", "done", THURSDAY, "delivered"),
        (ALEX, "delivered?", "probably_done", THURSDAY, "delivered"),
        (ALEX, "cancelled", "probably_done", THURSDAY, "cancelled"),
        (ALEX, "accepted", "open", FRIDAY, "moved"),
        (ALEX, "moved", "open", FRIDAY, "moved"),
        (ALEX, "progress", "open", THURSDAY, "progress"),
        (ALEX, "faulted", "open", THURSDAY, "progress"),
        (ALEX, "unrelated", "open", THURSDAY, None),
        (DANA, "delivered", "done", THURSDAY, "delivered"),
        (DANA, "cancelled", "done", THURSDAY, "cancelled"),
        (DANA, "cancelled?", "probably_done", THURSDAY, "cancelled"),
        (DANA, "accepted", "open", THURSDAY, "progress"),
        (DANA, "moved", "open", FRIDAY, "moved"),
        (DANA, "chased", "open", FRIDAY, "moved"),
        (OMAR, "delivered", "probably_done", THURSDAY, "delivered"),
        *((OMAR, each, "open", THURSDAY, None) for each in ("delivered?", "cancelled", "accepted", "moved")),
        (OMAR, "chased", "open", THURSDAY, "repeated"),
    ],
)
def test_what_each_party_can_do_with_the_same_words(world, say, sender, verdict, status, due, role):
    say(DANA, ASK)
    say(sender, "Some words, by Friday.", verdict)
    assert outcome(world) == (status, due, [role] if role else [])


@pytest.mark.parametrize(
    ("sender", "verdict", "role"),
    [(ALEX, "accepted", "accepted"), (DANA, "chased", "repeated"), (ALEX, "moved", "progress")],
)
def test_a_reply_without_a_date_keeps_the_old_one(world, say, sender, verdict, role):
    say(DANA, ASK)
    say(sender, "Some words.", verdict)
    assert outcome(world) == ("open", THURSDAY, [role])


@pytest.mark.parametrize(("verdict", "due"), [("same", FRIDAY), ("", THURSDAY)])
def test_a_date_counts_only_in_a_sentence_about_the_item(world, worker, say, verdict, due):
    worker.verdicts |= {"Of course.": "accepted", "By Friday, then.": verdict}
    say(DANA, ASK)
    say(ALEX, "Of course. By Friday, then.")
    assert outcome(world)[1] == due


@pytest.mark.parametrize("verdict", ["accepted same", "same"])
def test_an_ask_and_its_acceptance_are_one_item_and_a_further_promise_is_another(world, worker, say, verdict):
    worker.verdicts["I'll do it tomorrow."] = verdict
    say(DANA, "Can you send the budget report?")
    say(ALEX, "I'll do it tomorrow. I'll also book the van.")
    assert [(item.owner, str(item.due), [each.role for each in item.receipts]) for item in world.items()] == [
        ("me", "2026-03-11", ["accepted"]),
        ("me", "None", []),
    ]


def test_whoever_promised_can_call_it_off(world, say):
    say(DANA, "I'll send the budget report.")
    say(DANA, "Scrap that.", "cancelled")
    assert outcome(world)[0] == "done"


@pytest.mark.parametrize(
    ("sender", "verdict", "status"),
    [(DANA, "faulted", "open"), (ALEX, "faulted", "open"), (OMAR, "faulted", "done"), (DANA, "progress", "done")],
)
def test_only_a_fault_from_either_party_reopens(world, say, sender, verdict, status):
    say(DANA, ASK)
    say(ALEX, "Here you go.")
    say(sender, "That is last year's.", verdict)
    assert outcome(world)[0] == status


@pytest.mark.parametrize(
    ("text", "names_thing", "verdict", "receipts"),
    [
        ("Can you ring the plumber?", True, "chased same", [[], []]),
        ("Can you ring the plumber?", True, "unrelated same", [[], []]),
        ("Can you ring the plumber?", True, "delivered same", [[], []]),
        ("Can you hurry it up?", False, "chased same", [["repeated"]]),
        ("Can you dig out that report?", True, "chased same", [["repeated"]]),
    ],
)
def test_a_request_that_names_another_thing_is_new(world, worker, say, text, names_thing, verdict, receipts):
    worker.naming |= {text} if names_thing else set()
    say(DANA, ASK)
    say(DANA, text, verdict)
    assert [[each.role for each in item.receipts] for item in world.items()] == receipts


def test_asking_for_another_try_is_the_same_item(world, say):
    say(DANA, ASK)
    say(ALEX, "Here you go.")
    say(DANA, "Could you send the current one by Friday?", "faulted same")
    assert outcome(world) == ("open", FRIDAY, ["delivered", "repeated"])


def test_a_fault_does_not_overrule_my_tick(app, world, say):
    say(DANA, ASK)
    app.memory.set_status(world.items()[0].id, "done")
    say(DANA, "That is last year's.", "faulted")
    assert outcome(world) == ("done", THURSDAY, [])


@pytest.mark.parametrize(
    ("sender", "verdict", "status"),
    [
        (ALEX, "progress", "open"),
        (ALEX, "accepted", "open"),
        (DANA, "chased", "open"),
        (DANA, "faulted", "open"),
        (DANA, "delivered", "done"),
        (DANA, "unrelated", "probably_done"),
        (OMAR, "progress", "probably_done"),
    ],
)
def test_what_follows_settles_a_doubt(world, say, sender, verdict, status):
    say(DANA, ASK)
    say(ALEX, "It should be there.", "delivered?")
    say(sender, "Some words.", verdict)
    assert outcome(world)[0] == status


def test_a_delivery_that_reads_like_a_decision_is_no_item(world, worker, say):
    worker.labels["Went with the short report."] = "decision"
    say(DANA, ASK)
    say(ALEX, "Went with the short report.", "delivered same")
    assert outcome(world)[0] == "done"


def test_a_file_can_deliver(world, worker, say):
    worker.verdicts["budget.xlsx"] = "delivered"
    say(DANA, ASK)
    say(ALEX, "Enjoy", metadata={"attachments": ["budget.xlsx"]})
    assert [(item.status, item.receipts[0].quote) for item in world.items()] == [("done", "Enjoy")]


@pytest.mark.parametrize(
    ("sender", "verdict", "owner", "status"),
    [
        (ALEX, "accepted", "me", "open"),
        (OMAR, "accepted", OMAR.name, "open"),
        (DANA, "accepted", None, "open"),
        (ALEX, "delivered", None, "done"),
        (OMAR, "delivered", None, "probably_done"),
        (OMAR, "cancelled", None, "open"),
    ],
)
def test_what_is_asked_of_a_group(world, say, sender, verdict, owner, status):
    say(DANA, ASK, **GROUP)
    say(sender, "Some words.", verdict, **GROUP)
    assert [(item.owner, item.status) for item in world.items()] == [(owner, status)]


@pytest.mark.parametrize(
    ("sender", "reader", "status"),
    [(ALEX, DANA, "done"), (DANA, ALEX, "done"), (ALEX, OMAR, "open"), (OMAR, ALEX, "open")],
)
def test_in_another_channel_only_what_its_parties_tell_each_other_counts(world, say, sender, reader, status):
    say(DANA, ASK)
    elsewhere = {"source_type": "slack", "conversation": "chat", "recipients": (reader,), "copied": ()}
    say(sender, "the budget report arrived", "delivered", **elsewhere)
    assert outcome(world)[0] == status


def test_hearsay_is_a_receipt_that_moves_nothing(world, worker, say):
    worker.labels["Alex will send it by Friday."] = "promise"
    say(DANA, ASK)
    say(OMAR, "Alex will send it by Friday.", "moved same")
    assert outcome(world) == ("open", THURSDAY, ["repeated"])


@pytest.mark.parametrize("verdict", ["cancelled", "delivered", "moved"])
def test_forwarded_words_do_not_speak_for_whoever_forwards_them(world, say, verdict):
    text = "We decided to drop it until Friday."
    say(DANA, ASK)
    say(DANA, text, verdict, forwarded_parts=(ForwardedPart(0, len(text), OMAR),))
    assert [(item.status, item.receipts) for item in world.items(kind="action_item")] == [("open", ())]


@pytest.mark.parametrize(("note", "status"), [("Never mind this.", "done"), ("Any update?", "open")])
def test_a_note_above_a_forwarded_copy_counts_and_the_copy_dates_nothing(world, say, note, status):
    first = say(DANA, ASK)
    world.advance(days=7)
    text = f"{note}\n\n{ASK}"
    say(DANA, text, forwarded_parts=(ForwardedPart(len(note) + 2, len(text), DANA, first.timestamp, (ALEX,)),))
    assert outcome(world)[:2] == (status, THURSDAY)


@pytest.mark.parametrize(
    ("sender", "verdict", "status", "due"),
    [
        (DANA, "moved", "open", FRIDAY),
        (DANA, "cancelled", "done", THURSDAY),
        (ALEX, "delivered", "probably_done", THURSDAY),
        (ALEX, "moved", "open", THURSDAY),
        (OMAR, "cancelled", "open", THURSDAY),
    ],
)
def test_a_deadline_is_up_to_whoever_announced_it(world, say, sender, verdict, status, due):
    say(DANA, "The grant application is due on Thursday.")
    say(sender, "Some words, by Friday.", verdict)
    assert outcome(world)[:2] == (status, due)


def test_a_chase_in_the_same_words_is_the_same_item_and_gives_its_own_date(world, worker, say):
    say(DANA, ASK)
    again, warning = "Can you please send the report by Friday?", "Otherwise the audit slips to June 30."
    worker.verdicts |= {again: "", warning: "moved"}
    say(DANA, f"{again} {warning}")
    assert outcome(world) == ("open", FRIDAY, ["moved"])
