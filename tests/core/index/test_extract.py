"""Owners and dates, given what the reader says of each sentence."""

from datetime import timedelta

import pytest

from subconscious.core.domain.message import ForwardedPart, Party
from tests.support.harness import ALEX, DANA, OMAR

ASK, PROMISE = "Can you book the room?", "I'll book the room."
MINE = {"sender": ALEX, "recipients": (DANA,)}
CHORES = ["Order the chairs", "Print the badges by Wednesday", "Book the van"]
LIST = "\n".join(f"- {chore}" for chore in CHORES)


def parties(world):
    world.index()
    return [(item.owner, item.counterpart) for item in world.items()]


def dated(world):
    world.index()
    return [(item.quote, str(item.due)) for item in world.items()]


@pytest.mark.parametrize(
    ("body", "fields", "owner", "counterpart"),
    [
        (ASK, {}, "me", DANA.name),
        (PROMISE, {}, DANA.name, "me"),
        (ASK, MINE, DANA.name, "me"),
        (PROMISE, MINE, "me", DANA.name),
        (ASK, {"sender": ALEX, "recipients": (DANA, OMAR, ALEX)}, None, "me"),
        (ASK, {"sender": ALEX, "recipients": (ALEX,)}, "me", "me"),
        ("Omar, can you book the room?", {"recipients": (ALEX, OMAR)}, OMAR.name, DANA.name),
        (ASK, {"recipients": (), "group": True}, None, DANA.name),
        (ASK, {"recipients": (Party("", "hackers@example.org"),), "group": True}, None, DANA.name),
    ],
)
def test_the_owner_follows_from_who_wrote_to_whom(world, body, fields, owner, counterpart):
    world.receive(body, **fields)
    assert parties(world) == [(owner, counterpart)]


@pytest.mark.parametrize("marks", [[], ["others"]])
@pytest.mark.parametrize(
    ("greeting", "fields", "if_for_others"),
    [
        ("", {}, "me"),
        ("Hi Alex,\n", {"recipients": (ALEX, OMAR)}, "me"),
        ("", {"recipients": (ALEX, OMAR)}, None),
        ("", {"recipients": (OMAR,), "copied": (ALEX,)}, OMAR.name),
        ("", {"recipients": ()}, None),
    ],
)
def test_the_reader_says_whether_i_am_meant_unless_names_or_headers_do(
    world, worker, marks, greeting, fields, if_for_others
):
    worker.marks[ASK] = marks
    world.receive(greeting + ASK, **fields)
    assert parties(world) == [(if_for_others if marks else "me", DANA.name)]


@pytest.mark.parametrize(
    ("body", "owners"),
    [
        ("Omar and Alex, can you book the room?", ["me"]),
        ("Hi Bob,\nCan you book the room?", ["Bob"]),
        ("Bob, can you book the room?", ["Bob"]),
        ("Enclosed, please sign the lease.", ["me"]),
        ("Cruz, can you book the room?", ["Xiadani Cruz"]),
        ("xiadani can you book the room?", ["Xiadani Cruz"]),
        ("We meet soon. Omar, can you book the room?\n\nPlease bring your badges.", [OMAR.name, "me"]),
        ("Hi Omar,\n\nCan you book the room?\n\nPlease bring the badges.", [OMAR.name, OMAR.name]),
    ],
)
def test_who_is_spoken_to(world, body, owners):
    world.receive(body, recipients=(ALEX, OMAR, Party("Xiadani Cruz", "xc@example.com")))
    assert [owner for owner, _ in parties(world)] == owners


@pytest.mark.parametrize(("marks", "owner"), [([], "me"), (["others"], DANA.name)])
def test_a_forwarded_request_is_mine_unless_it_is_only_for_my_information(app, world, worker, marks, owner):
    worker.marks[ASK] = marks
    world.receive(ASK, forwarded_parts=(ForwardedPart(0, len(ASK), OMAR, app.context.now(), (DANA,)),))
    assert parties(world) == [(owner, OMAR.name)]


@pytest.mark.parametrize(("reader", "counterpart"), [(ALEX, DANA.name), (OMAR, OMAR.name)])
def test_what_is_promised_in_my_name_is_not_owed_to_me(world, worker, reader, counterpart):
    worker.labels["Alex will book the room."] = "promise"
    world.receive("Alex will book the room.", recipients=(reader,))
    assert parties(world) == [("me", counterpart)]


def test_i_wait_for_what_i_tell_a_team_that_someone_will_do(world, worker):
    worker.labels["Omar will book the room."] = "promise"
    world.receive("Omar will book the room.", sender=ALEX, recipients=(DANA, OMAR))
    assert parties(world) == [(OMAR.name, "me")]


def test_forwarded_words_belong_to_their_author_and_date(app, world):
    written = app.context.now() - timedelta(days=5)
    world.receive(
        "See below.\n\nI'll pay it tomorrow.", forwarded_parts=(ForwardedPart(12, 33, OMAR, written, (DANA,)),)
    )
    world.index()
    assert [(item.owner, str(item.due)) for item in world.items()] == [(OMAR.name, "2026-03-06")]


def test_a_deadline_needs_a_date_that_has_not_passed(app, world):
    text = "The permit expires tomorrow."
    world.receive(text, forwarded_parts=(ForwardedPart(0, len(text), OMAR, app.context.now() - timedelta(days=9)),))
    world.receive("The licence expires eventually.")
    assert dated(world) == []


@pytest.mark.parametrize(("subject", "found"), [("Sign the lease", 1), ("Re: Sign the lease", 0)])
def test_a_subject_can_be_the_order_but_a_reply_only_inherits_it(world, worker, subject, found):
    worker.labels[subject] = "request"
    world.receive("Thanks", subject=subject)
    assert len(dated(world)) == found


def test_an_item_about_a_moment_says_so(world, worker):
    worker.marks["Can you come to lunch?"] = ["moment"]
    world.receive(f"Can you come to lunch? {ASK}")
    world.index()
    assert [item.metadata.get("moment") for item in world.items()] == [True, None]


@pytest.mark.parametrize(
    ("text", "marks", "is_listed"),
    [
        ("Can you come to the review?", ["moment"], False),
        ("Can you come on Friday instead?", ["moment"], True),
        ("Can you meet some other time?", ["moment", "proposed"], True),
        (ASK, [], True),
    ],
)
def test_the_invitation_under_a_called_off_subject_is_no_item(world, worker, text, marks, is_listed):
    worker.marks |= {"Cancelled: Review": ["called_off"], text: marks}
    world.receive(text, subject="Cancelled: Review")
    world.index()
    assert [item.quote for item in world.items()] == [text] * is_listed


@pytest.mark.parametrize(
    "text", [f"Could you do these by Friday:\n{LIST}", f"For the fair:\n\n{LIST}\n\nAll by Friday please."]
)
def test_what_frames_a_list_dates_its_entries_and_is_no_item(world, worker, text):
    worker.labels |= dict.fromkeys(CHORES, "request")
    world.receive(text)
    assert dated(world) == list(zip(CHORES, ["2026-03-13", "2026-03-11", "2026-03-13"], strict=True))


@pytest.mark.parametrize(
    ("after", "due"),
    [
        ("By Friday please.", "2026-03-13"),
        ("The auditors leave on Friday.", "None"),
        ("By Friday:\n- Book the van", "None"),
        ("- by Friday\n- by Monday", "None"),
    ],
)
def test_only_a_bare_date_below_a_task_is_its_own(world, after, due):
    world.receive(f"{ASK}\n\n{after}")
    assert dated(world) == [(ASK, due)]


def test_a_request_above_a_list_of_things_is_the_item(world):
    world.receive("Please bring these:\n- a red pen\n- your own mug")
    assert dated(world) == [("Please bring these:", "None")]
