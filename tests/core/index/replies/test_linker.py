import itertools
from datetime import timedelta

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from subconscious.core.domain.message import ForwardedPart
from tests.support.harness import ALEX, DANA, OMAR

ASK = "Can you send me the signed lease by Thursday?"
MINE = {"sender": ALEX, "recipients": (DANA,)}
# Each in a source of its own, so that it can be erased alone.
STORY = [
    (ASK, {"subject": "Lease"}),
    ("can you send the lease?", {"source_type": "slack"}),
    ("I'll send it on Friday.", {"subject": "Re: Lease", **MINE}),
    ("Here it is.", {"subject": "Re: Lease", **MINE}),
]


@pytest.fixture(autouse=True)
def verdicts(worker):
    worker.verdicts |= {
        "I'll send it on Friday.": "accepted same",
        "I've sent the lease by courier.": "delivered",
        "Alex will send the lease on Monday.": "moved same",
        "Please send the lease on Monday.": "moved same",
        "We decided to hold the offsite in Porto instead.": "cancelled",
        "We decided not to hold the offsite in Lisbon.": "cancelled same",
        "We agreed to hold the offsite in Lisbon.": "same",
        "The grant application deadline has been extended to March 27.": "moved same",
        # Look-alikes, which only the reader tells apart.
        "Can you sign the lease?": "",
        "Can you also send the budget slides?": "",
        "Can you read chapter 2?": "",
    }


def tell(world, *parts):
    for part in parts:
        text, fields = STORY[part]
        written = world.app.context.now() - timedelta(hours=len(STORY) - part)
        world.receive(text, f"part{part}", timestamp=written, **fields)
        world.index()


def state(world):
    return [(item.quote, item.status, str(item.due), [each.role for each in item.receipts]) for item in world.items()]


def read_again(world):
    world.app.context.store.db.execute("UPDATE messages SET unread = 1")
    world.index()


@pytest.mark.parametrize("order", list(itertools.permutations(range(len(STORY)))))
def test_the_order_of_reading_makes_no_difference(world, order):
    tell(world, *order)
    assert state(world) == [(ASK, "done", "2026-03-13", ["repeated", "moved", "delivered"])]


def test_reading_again_changes_nothing(world):
    tell(world, 0, 1, 2, 3)
    before = world.items()
    read_again(world)
    assert world.items() == before


def test_erasing_a_receipt_undoes_it_at_once(app, world):
    tell(world, 0, 1, 2, 3)
    app.sources.remove("part3", erase=True)
    assert state(world) == [(ASK, "open", "2026-03-13", ["repeated", "moved"])]
    app.sources.remove("part2", erase=True)
    assert state(world) == [(ASK, "open", "2026-03-12", ["repeated"])]


def test_a_repetition_outlives_the_erased_original(app, world):
    tell(world, 0, 1)
    app.sources.remove("part0", erase=True)
    world.index()
    assert state(world) == [(STORY[1][0], "open", "None", [])]


def test_an_edit_that_takes_a_delivery_back_reopens(world):
    chat = {"source_type": "slack", "conversation": "chat"}
    world.receive(ASK, **chat)
    for text, status in (("done", "done"), ("not done yet", "open")):
        world.send(text, remote_id="reply", **chat)
        world.index()
        assert world.items()[0].status == status


def test_a_dismissal_outlasts_later_messages_and_an_older_original(app, world):
    tell(world, 1)
    app.memory.set_status(world.items()[0].id, "dismissed")
    tell(world, 0, 2, 3)
    read_again(world)
    assert [(item.quote, item.status) for item in world.items()] == [(ASK, "dismissed")]


def test_a_reopened_item_stays_open_until_something_new_closes_it(app, world):
    tell(world, 0, 3)
    app.memory.set_status(world.items()[0].id, "open")
    tell(world, 2)
    read_again(world)
    assert [item.status for item in world.items()] == ["open"]
    world.send("I've sent the lease by courier.")
    world.index()
    assert [item.status for item in world.items()] == ["done"]


@pytest.mark.parametrize("by_hand", [True, False])
def test_asking_again_after_it_was_done_is_a_new_item(app, world, by_hand):
    tell(world, *([0] if by_hand else [0, 3]))
    if by_hand:
        app.memory.set_status(world.items()[0].id, "done")
    world.receive(ASK)
    world.index()
    read_again(world)
    assert [item.status for item in world.items()] == ["done", "open"]


@pytest.mark.parametrize(
    ("text", "fields"),
    [
        ("Can you sign the lease?", {}),
        ("Can you send me the parking permit?", {}),
        (ASK, {"sender": OMAR}),
        (ASK, MINE),
    ],
)
def test_another_task_or_other_parties_make_another_item(world, text, fields):
    tell(world, 0)
    world.receive(text, **fields)
    world.index()
    assert len(world.items()) == 2


@pytest.mark.parametrize(
    ("first", "second"),
    [
        ("Can you review the annual sales report for Acme?", "Can you review the annual sales report for Globex?"),
        ("Can you send the budget?", "Can you also send the budget slides?"),
        ("Can you read chapter 1?", "Can you read chapter 2?"),
    ],
)
def test_tasks_that_share_most_of_their_words_can_still_be_two(world, first, second):
    for text in (first, second):
        world.receive(text, conversation="talk")
    world.index()
    assert len(world.items()) == 2


def test_hearsay_and_an_agents_note_move_nothing(world, worker):
    tell(world, 0)
    worker.labels["Alex will send the lease on Monday."] = "promise"
    world.receive("Alex will send the lease on Monday.", sender=OMAR, recipients=(DANA,))
    world.source("agent", agent_written=True)
    world.note("Please send the lease on Monday.", "agent")
    world.index()
    assert state(world)[0] == (ASK, "open", "2026-03-12", ["repeated"])


def test_a_forwarded_or_pasted_copy_is_a_receipt(app, world):
    tell(world, 0)
    world.receive(ASK, sender=OMAR, forwarded_parts=(ForwardedPart(0, len(ASK), DANA, app.context.now(), (ALEX,)),))
    world.note(ASK)
    world.index()
    assert state(world) == [(ASK, "open", "2026-03-12", ["repeated", "repeated"])]


@pytest.mark.parametrize(("subject", "count"), [("FW: Tabs", 1), ("FW: Rota", 2)])
def test_a_forward_of_someone_elses_pasted_copy_is_known_by_its_subject(world, subject, count):
    ask = "Can you complete all the tabs that apply to your team?"
    world.receive(ask, subject="Tabs")
    world.advance(hours=2)
    part = ForwardedPart(0, len(ask), OMAR, recipients=(ALEX,))
    world.receive(ask, sender=OMAR, subject=subject, forwarded_parts=(part,))
    world.index()
    assert len(world.items()) == count


@pytest.mark.parametrize(
    ("later", "sender", "statuses"),
    [
        ("We decided to hold the offsite in Porto instead.", DANA, ["done", "open"]),
        ("We decided not to hold the offsite in Lisbon.", DANA, ["done", "open"]),
        ("We agreed to hold the offsite in Lisbon.", DANA, ["open"]),
        ("We decided to invite partners to the offsite.", DANA, ["open", "open"]),
        ("We decided to hold the offsite in Porto instead.", OMAR, ["open", "open"]),
    ],
)
def test_a_reversed_decision_is_superseded(world, later, sender, statuses):
    world.receive("We decided to hold the offsite in Lisbon.", conversation="plans")
    world.advance(days=1)
    world.receive(later, sender=sender, conversation="plans" if sender == DANA else "other")
    world.index()
    assert [item.status for item in world.items()] == statuses


def test_a_deadline_is_moved_by_whoever_announced_it(world):
    world.receive("The grant application is due on March 20.")
    world.advance(days=1)
    world.receive("The grant application deadline has been extended to March 27.")
    world.index()
    assert state(world) == [("The grant application is due on March 20.", "open", "2026-03-27", ["moved"])]


def test_a_concern_voiced_twice_stays_two(world):
    for source_type in ("mail", "slack"):
        world.receive("I'm worried about the roof.", source_type=source_type)
    world.index()
    assert len(world.items()) == 2


def test_an_unsure_reversal_leaves_a_decision_standing(world, worker):
    worker.verdicts["Porto is nice too."] = "cancelled?"
    for text in ("We decided to hold the offsite in Lisbon.", "Porto is nice too."):
        world.receive(text, conversation="plans")
    world.index()
    assert [item.status for item in world.items()] == ["open"]


def test_a_repetition_outlives_an_original_that_is_erased_while_the_reader_compares_them(app, world, worker):
    def erasing(pairs):
        del worker.compare
        app.context.store.messages.release(world.source("part0").id)
        return worker.compare(pairs)

    tell(world, 0)
    worker.compare = erasing
    tell(world, 1)
    assert state(world) == [(STORY[1][0], "open", "None", [])]


def test_a_message_that_has_lost_its_say_is_linked_only_once_more(app, world, worker):
    world.receive(ASK, "first", conversation="talk")
    world.receive("Any update?", "second", conversation="talk", recipients=(OMAR,))
    world.index()
    app.sources.set("second", "agent_written", "true")
    app.sources.remove("first", erase=True)
    world.index()
    assert app.context.store.db.value("SELECT count(*) FROM readings") == 0


LINES = [ASK, "can you do it?", "Can you book the van?", "sure, tomorrow", "I'll do it Friday", "done", "never mind"]
LINES += ["The van is booked.", "any update?", "When do we leave?", "The roof leaks", "It didn't arrive."]


@settings(max_examples=25, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(st.lists(st.tuples(st.sampled_from(LINES), st.booleans()), min_size=2, max_size=7), st.randoms())
def test_any_chat_ends_the_same_in_any_order(app, world, worker, lines, random):
    worker.verdicts |= {
        ("The van is booked.", "Can you book the van?"): "delivered?",
        "I'll do it Friday": "accepted same",
        "It didn't arrive.": "faulted",
        "When do we leave?": "progress",
    }
    worker.titles["can you do it?"] = "Fix the roof | The roof leaks"
    ends = []
    for order in (range(len(lines)), random.sample(range(len(lines)), len(lines))):
        for number in order:
            text, mine = lines[number]
            written = app.context.now() - timedelta(minutes=10 - number)
            world.receive(text, source_type="slack", conversation="chat", timestamp=written, **MINE if mine else {})
            world.index()
        ends.append((state(world), [(item.owner, item.body, item.metadata.get("about")) for item in world.items()]))
        app.context.store.messages.erase_before(app.context.now())
    assert ends[0] == ends[1]


LONG_ASK = "Can you fill in the attached forms for the new pension scheme?"


@pytest.mark.parametrize(
    ("text", "subject", "days", "items"),
    [
        (LONG_ASK, "FW: Pensions", 1, 1),
        (LONG_ASK, "FW: Something else", 1, 2),
        (LONG_ASK, "FW: Pensions", 30, 2),
        (LONG_ASK, "Pensions", 1, 2),
        ("Can you approve?", "FW: Pensions", 1, 2),
    ],
)
def test_text_that_is_passed_on_without_a_forwards_header_makes_no_second_item(world, text, subject, days, items):
    world.receive(text, subject="Pensions")
    world.advance(days=days)
    world.receive(text, subject=subject, sender=OMAR)
    world.index()
    assert len(world.items()) == items


@pytest.mark.parametrize(("sender", "kinds"), [(DANA, ["action_item"]), (OMAR, ["action_item", "deadline"])])
def test_a_deadline_elsewhere_joins_a_job_only_if_one_of_its_parties_gives_it(world, worker, sender, kinds):
    deadline = "The board slides deadline is 30 June."
    worker.verdicts[deadline] = "same"
    world.receive("Can you send the board slides?", conversation="slides")
    world.advance(hours=1)
    world.receive(deadline, sender=sender, conversation="other")
    world.index()
    assert [each.kind for each in world.items()] == kinds
