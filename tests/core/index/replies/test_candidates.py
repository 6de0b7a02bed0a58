"""Which items are put to the reader with a later message, and what it is told of them."""

import pytest

from subconscious.core.index.replies.candidates import CLOSED_TURNS, MAX_ELSEWHERE, MAX_IN_THREAD, TURNS
from subconscious.core.index.replies.pairs import MAX_SAID
from subconscious.models.reader.schema import Pair
from tests.support.harness import ALEX, DANA, OMAR

ASK = "Can you send me the budget report?"


@pytest.fixture
def asked(world, worker):
    """The quotes that the reader is asked about when Alex writes this."""

    def asked(text, **fields):
        world.index()
        worker.pairs.clear()
        world.advance(minutes=1)
        world.send(text, **fields)
        world.index()
        return [pair.quote for pair in worker.pairs]

    return asked


def test_the_reader_is_told_how_things_stand(world, worker, asked):
    world.receive(ASK, subject="Numbers", conversation="talk")
    world.send("Here you go.", conversation="talk")
    world.receive("Lovely weather.", conversation="talk")
    asked("Oops. Wrong one.", subject="Re: Numbers", conversation="talk", metadata={"attachments": ["b.pdf"]})
    history = [("doer", "Here you go."), ("asker", "Lovely weather.")]
    assert worker.pairs == [
        Pair(
            "request",
            ASK,
            "Numbers",
            ["Oops.", "Wrong one."],
            "doer",
            "",
            history,
            True,
            "thread",
            "Numbers",
            ["b.pdf"],
        )
    ]


def test_mail_without_threading_headers_is_matched_by_subject_and_parties(world, asked):
    world.receive(ASK, subject="Numbers")
    world.receive("Could you book the room?", subject="Numbers", sender=OMAR)
    assert asked("All set.", subject="RE: [ext] numbers") == [ASK]


@pytest.mark.parametrize(
    ("text", "to", "quotes"),
    [("budget report is out", DANA, [ASK]), ("done", DANA, []), ("budget report is out", OMAR, [])],
)
def test_outside_its_thread_an_item_must_be_named_to_its_other_party(world, asked, text, to, quotes):
    world.receive(ASK)
    assert asked(text, to=to, source_type="slack") == quotes


@pytest.mark.parametrize(
    ("channel", "text", "quotes"),
    [("mail", "All set.", [ASK]), ("slack", "All set.", []), ("slack", "report's out", [ASK])],
)
def test_a_chat_moves_on_and_a_mail_thread_does_not(world, asked, channel, text, quotes):
    talk = {"source_type": channel, "conversation": "talk"}
    for line in (ASK, *["Lovely weather."] * TURNS):
        world.receive(line, **talk)
    assert asked(text, **talk) == quotes


def test_a_closed_item_soon_drops_out(world, asked):
    world.receive(ASK, conversation="talk")
    world.send("Here you go.", conversation="talk")
    assert [asked("Oh well.", conversation="talk") for _ in range(CLOSED_TURNS + 1)] == [[ASK]] * CLOSED_TURNS + [[]]


@pytest.mark.parametrize(
    ("channel", "days", "text", "quotes"),
    [
        ("slack", 2, "Oh well.", [ASK]),
        ("slack", 4, "Oh well.", []),
        ("slack", 4, "That was last year's budget.", [ASK]),
        ("mail", 4, "Oh well.", [ASK]),
    ],
)
def test_days_later_a_quiet_chat_is_no_longer_about_a_finished_item(world, asked, channel, days, text, quotes):
    talk = {"source_type": channel, "conversation": "talk"}
    world.receive(ASK, **talk)
    world.send("Here you go.", **talk)
    world.advance(days=days)
    assert asked(text, **talk) == quotes


def test_concerns_old_items_and_other_peoples_business_are_left_out(world, asked):
    world.receive(ASK, conversation="talk")
    world.advance(days=61)
    world.receive("I'm worried about the budget report.", conversation="talk")
    world.receive("Omar, can you check the budget report?", recipients=(ALEX, OMAR), conversation="talk")
    assert asked("The budget report is out.", conversation="talk") == []


def test_a_busy_thread_costs_a_bounded_number_of_pairs_and_keeps_the_latest_and_the_named(world, worker, asked):
    tasks = [ASK, *(f"Please check shelf {number}." for number in range(100, 112))]
    others = [f"Please file budget report {number}." for number in range(100, 104)]
    worker.verdicts |= dict.fromkeys(tasks + others, "")
    for text in tasks + others:
        world.advance(minutes=1)
        world.receive(text, conversation="talk" if text in tasks else text)
    quotes = asked("The budget report is out." + "".join(f" Line {n} is long." for n in range(20)), conversation="talk")
    assert len(quotes) == MAX_IN_THREAD + MAX_ELSEWHERE
    assert {ASK, tasks[-1]} <= set(quotes)
    assert {len(pair.sentences) for pair in worker.pairs} == {MAX_SAID}
