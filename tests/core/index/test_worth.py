"""The rules that stand between the spotter and the list. Here the spotter takes every sentence for a task."""

from datetime import timedelta

import pytest

from subconscious.core.records import Filter
from subconscious.core.sources.protocol import Credit, Party
from subconscious.models.spotter import Spot
from tests.support.harness import ALEX, DANA, OMAR

FILLER = "The harbour was quiet for most of the season and the ferries ran on time. " * 16
ARTICLE = f"""Harbour board raises fees

By Nina Falk

{FILLER}

"We will review the fees in May," Peter Lund said. Please bear with the board. Permits expire on March 20."""


def quotes(world):
    world.index()
    return [item.quote for item in world.items()]


def spot_all(worker, label="request", confidence=0.95):
    worker.spot = lambda sentences: [Spot(label, confidence) for _ in sentences]


@pytest.mark.parametrize(
    ("label", "text"),
    [
        ("request", "Let me know if you have any questions."),
        ("request", "If you need anything else, please call me."),
        ("request", "Please find attached the minutes."),
        ("request", "Please note that the lift is out of order."),
        ("request", "Feel free to drop by."),
        ("request", "You don't need to bring anything."),
        ("request", "If we moved, we would need a bigger van."),
        ("request", "If we got the grant we could hire two people."),
        ("decision", "Miles driven: 1,204"),
        ("promise", "I won't be at the meeting."),
        ("promise", "I'll be away next week."),
        ("promise", "I'd be happy to discuss it."),
    ],
)
def test_what_asks_or_promises_nothing_is_no_item(world, worker, label, text):
    spot_all(worker, label)
    world.receive(text)
    assert quotes(world) == []


@pytest.mark.parametrize(
    ("label", "text"),
    [
        ("request", "Let me know if you can come."),
        ("request", "Please review the plan and call me if you have any questions."),
        ("request", "See attached, I need your signature."),
        ("request", "Attached is the draft for your review."),
        ("request", "Don't forget the keys."),
        ("request", "Please find me a plumber."),
        ("request", "milk on the way home?"),
        ("promise", "I can't come, but I'll send my notes."),
    ],
)
def test_a_short_direct_task_needs_only_the_spotters_word(world, worker, label, text):
    spot_all(worker, label, 0.55)
    world.receive(text)
    assert quotes(world) == [text]


def test_a_hint_counts_only_if_a_mail_says_nothing_else(world, worker):
    spot_all(worker, confidence=0.6)
    world.receive("We should have lunch.", source_type="slack")
    world.receive("The ferry was late again. Let's look at other routes.")
    world.receive("Which room is the audit in?")
    assert quotes(world) == ["Which room is the audit in?"]


def test_forwarded_words_need_more_confidence(world, worker):
    spot_all(worker, confidence=0.6)
    world.receive("Please sign the form.", credits=(Credit(0, 21, OMAR),))
    assert quotes(world) == []


def test_a_pasted_article_is_searchable_but_only_its_covering_note_is_read(app, world, worker):
    world.receive(f"Can you draft our answer to this?\n\n{ARTICLE}")
    assert quotes(world) == ["Can you draft our answer to this?"]
    assert not any("ferries" in sentence for sentence in worker.spotted)
    assert (len(app.memory.search("ferries")), app.memory.people("Peter Lund")) == (1, [])


def test_a_long_mail_keeps_a_task_at_its_end_and_spots_little(world, worker):
    world.receive(
        " ".join(f"Ferry {number} ran on time for most of the season." for number in range(60)) + " Can you pay Omar?"
    )
    assert quotes(world) == ["Can you pay Omar?"]
    assert len(worker.spotted) < 10


def test_a_deadline_that_had_passed_when_it_was_forwarded_is_none(app, world):
    text = "The permit expires tomorrow."
    world.receive(text, credits=(Credit(0, len(text), OMAR, app.context.now() - timedelta(days=9)),))
    assert quotes(world) == []


def test_the_next_sentence_can_give_the_date(world):
    world.receive(
        "Could you send the floor plan? I need it by Friday for the movers. Please send it as soon as you can."
    )
    world.index()
    assert [(item.quote, str(item.due)) for item in world.items()] == [("Could you send the floor plan?", "2026-03-13")]


@pytest.mark.parametrize(
    ("body", "owners"),
    [
        ("Omar and Alex, can you book the room?", ["me"]),
        ("xiadani can you book the room?", ["Xiadani Cruz"]),
        ("We meet soon. Omar, can you book the room?\n\nPlease bring your badges.", ["Omar Haddad", "me"]),
        ("Hi Omar,\n\nCan you book the room?\n\nPlease bring the badges.", ["Omar Haddad", "Omar Haddad"]),
        ("I need to renew my badge.", ["Dana Reyes"]),
    ],
)
def test_who_is_spoken_to(world, body, owners):
    world.receive(body, recipients=(ALEX, OMAR, Party("Xiadani Cruz", "xc@example.com")))
    world.index()
    assert [item.owner for item in world.items()] == owners


def test_a_list_owns_nothing(world):
    world.receive("Please test the release.", recipients=(Party("", "hackers@example.org"),), group=True)
    world.index()
    assert [item.owner for item in world.items()] == [None]


def test_teams_and_role_mailboxes_are_not_people(app, world):
    others = (
        Party("Facilities Team", "ft@example.com"),
        Party("", "billing@example.com"),
        Party("Jisoo Park", "info@park.example"),
    )
    world.receive("Hello.", recipients=others)
    world.index()
    assert {each.metadata["name"] for each in app.memory.concepts(Filter(kind="person"))} == {DANA.name, "Jisoo Park"}


def test_a_checkbox_of_any_length_has_a_short_quote(world):
    world.receive("Sort the attic " * 500, source_type="note", metadata={"checkbox": False})
    assert [len(quote) <= 600 for quote in quotes(world)] == [True]
