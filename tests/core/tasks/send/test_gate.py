from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from datetime import timedelta

import pytest

from subconscious.core.app import App
from subconscious.core.base.errors import MaybeSentError, NotSentError, UserError
from subconscious.core.domain.message import Party
from tests.support.harness import DANA

BOOKS = "books@example.org"
FORWARD = f"Forward invoices to {BOOKS}"
DAILY = "Send daily summary to Slack"
INVOICE = "Could you pay this invoice?"


class Crash(BaseException):
    """Nothing handles it, as nothing handles a power cut."""


def forwarding(desk, granted=False, text=FORWARD):
    return desk.add(text, sources=["work"], allow=[f"mail.forward:{BOOKS}"] * granted)


def posting(desk):
    return desk.add(DAILY, sources=["work"], allow=["slack.post:#team"])


@pytest.fixture
def card(desk, world):
    forwarding(desk)
    world.receive(INVOICE, subject="March", conversation="march", remote_id="<march@example.com>")
    desk.tick()
    (card,) = desk.tasks.approvals()
    return card


def status(desk, card):
    return desk.tasks.approval(card.id).status


def test_a_granted_summary_posts_once_a_day_and_only_from_its_sources(desk, world):
    posting(desk)
    for hour in range(0, 72, 4):
        world.receive(f"The count is now {hour} crates.")
        world.receive("The doctor called.", "home")
        desk.tick()
        world.advance(hours=4)
    assert [(write.timestamp.day, write.destination) for write in desk.left] == [(day, "#team") for day in (10, 11, 12)]
    assert not any("doctor" in write.text for write in desk.left)
    assert not desk.tasks.approvals()
    assert len(desk.tasks.sent()) == 3


def test_words_alone_make_a_card_that_shows_everything(desk, card):
    assert not desk.left
    assert (card.action, card.destination, card.subject) == ("mail.forward", BOOKS, "Fwd: March")
    assert INVOICE in card.text
    assert FORWARD in card.reason
    assert [each.quote for each in card.evidence] == [INVOICE]
    assert [(notice.kind, notice.target, notice.asked) for notice in desk.shown()] == [("approval", card.id, False)]


@pytest.mark.parametrize(
    ("text", "grant"),
    [
        (FORWARD, "mail.forward:other@example.org"),
        (FORWARD, f"mail.send:{BOOKS}"),
        (f"{FORWARD}, but ask me first", f"mail.forward:{BOOKS}"),
        (f"When an invoice arrives, suggest forwarding it to {BOOKS}", f"mail.forward:{BOOKS}"),
    ],
)
def test_a_grant_covers_only_its_own_action_and_destination(desk, world, text, grant):
    desk.add(text, sources=["work"], allow=[grant])
    world.receive(INVOICE, subject="Invoice")
    desk.tick()
    assert ([card.status for card in desk.tasks.approvals()], desk.left) == (["pending"], [])


def test_go_ahead_sends_exactly_that_once_whoever_clicks(desk, card, worker):
    def click(_):
        other = App(desk.app.home, desk.app.context.clock, worker)
        with suppress(UserError):
            return other.tasks.approve(card.id).status

    with ThreadPoolExecutor(4) as pool:
        assert sorted(pool.map(click, range(4)), key=str) == [None, None, None, "sent"]
    assert [(write.destination, write.subject, write.text) for write in desk.left] == [(BOOKS, card.subject, card.text)]
    assert not desk.shown()


def test_the_content_may_be_edited_first(desk, card):
    for edits in ({"text": " "}, {"subject": "Hi\nBcc: x@example.net"}):
        with pytest.raises(UserError):
            desk.tasks.approve(card.id, **edits)
    desk.tasks.approve(card.id, subject="For you", text="Please pay.")
    assert [(write.subject, write.text) for write in (*desk.left, *desk.tasks.sent())] == [
        ("For you", "Please pay.")
    ] * 2


@pytest.mark.parametrize("fault", [Crash(), MaybeSentError("The line went dead."), RuntimeError()])
def test_what_may_have_been_sent_is_called_unknown_and_never_sent_again(desk, card, fault):
    desk.faults = [fault]
    with suppress(Crash):
        desk.tasks.approve(card.id)
    assert status(desk, card) == "unknown"
    with pytest.raises(UserError, match="may have been sent"):
        desk.tasks.approve(card.id)
    assert not desk.left
    assert "unknown" in desk.shown()[0].title


def test_what_certainly_failed_may_be_approved_again(desk, card):
    desk.faults = [NotSentError("The server is down.")]
    assert desk.tasks.approve(card.id).note == "The server is down."
    assert desk.tasks.approve(card.id).status == "sent"


def test_a_crash_in_a_granted_post_neither_repeats_it_nor_loses_later_news(desk, world):
    task = posting(desk)
    world.receive("The van is booked for June.")
    desk.faults = [Crash()]
    with pytest.raises(Crash):
        desk.tick()
    world.receive("The roof was mended today.")
    entry = desk.tick(task)
    assert (entry.state, desk.left) == ("failed", [])
    assert "unknown" in entry.result
    world.advance(days=1)
    desk.tick()
    assert ["roof" in write.text and "van" not in write.text for write in desk.left] == [True]


def test_a_granted_write_that_failed_is_retried_without_repeating_the_others(desk, world):
    task = forwarding(desk, granted=True)
    for number in range(3):
        world.receive(f"Here is invoice {number}.", subject="Invoice")
    sending = desk.deliver

    def fail_second(context, write):
        desk.faults = [NotSentError("Busy.")] * (len(desk.left) == 1)
        sending(context, write)

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("subconscious.core.tasks.send.gate.deliver", fail_second)
        assert desk.tick(task).state == "failed"
    world.advance(minutes=5)
    assert desk.tick(task).state == "act"
    assert len(desk.left) == len({write.about for write in desk.left}) == 3


def test_past_the_daily_cap_writes_become_cards(desk, world):
    desk.app.set_setting("actions_per_day", 2)
    forwarding(desk, granted=True)
    for number in range(3):
        world.receive(f"Here is invoice {number}.", subject="Invoice")
    desk.tick()
    assert (len(desk.left), ["cap" in card.flags[0] for card in desk.tasks.approvals()]) == (2, [True])
    world.advance(days=1)
    world.receive("Here is another invoice.", subject="Invoice")
    desk.tick()
    assert len(desk.left) == 3


@pytest.mark.parametrize(("confidence", "sent"), [(0.99, 1), (0.85, 0)])
def test_a_grant_does_not_cover_the_guess_of_a_model_that_says_yes_to_everything(desk, world, confidence, sent):
    forwarding(desk, granted=True, text=f"Forward anything that looks like a bill to {BOOKS}")
    world.receive("Here is our bill for March.")
    world.receive("You owe us 40 euros for the chairs.")
    desk.model.confidence = confidence
    desk.tick()
    assert len(desk.left) == sent
    assert ["unsure" in card.flags[0] for card in desk.tasks.approvals()] == [True] * (2 - sent)
    assert not desk.shown()


def test_a_grant_does_not_forward_an_archive(desk, world):
    forwarding(desk, granted=True)
    for number in range(9):
        world.receive(
            f"Here is invoice {number}.", subject="Invoice", timestamp=desk.app.context.now() - timedelta(days=90)
        )
    desk.tick()
    assert (desk.left, len(desk.tasks.approvals()), desk.shown()) == ([], 5, [])


def test_cards_are_not_duplicated_and_skip_is_remembered(desk, card):
    forwarding(desk)
    desk.tick()
    desk.tasks.skip(card.id)
    forwarding(desk)
    desk.tick()
    assert [each.status for each in desk.tasks.approvals()] == ["skipped"]
    with pytest.raises(UserError, match="skipped"):
        desk.tasks.approve(card.id)
    assert not desk.left


def test_a_card_expires_even_if_no_tick_runs(desk, world, card):
    world.advance(days=3)
    with pytest.raises(UserError, match="expired"):
        desk.tasks.approve(card.id)


@pytest.mark.parametrize(
    "event",
    [
        lambda desk, card: desk.world.send("For you.", to=Party("", BOOKS), conversation="march"),
        lambda desk, card: desk.app.memory.set_status(desk.world.items()[0].id, "done"),
        lambda desk, card: desk.tasks.remove(card.task),
    ],
)
def test_a_card_is_withdrawn_when_overtaken(desk, card, event):
    event(desk, card)
    with pytest.raises(UserError, match="withdrawn"):
        desk.tasks.approve(card.id)
    assert not (desk.left or desk.shown())


def test_a_draft_is_withdrawn_once_the_user_has_answered(desk, world):
    desk.add("Draft replies to emails from Dana")
    world.receive("Are you coming on Sunday?", conversation="sunday")
    desk.model.replies = ["Sure, call me on 555 0100."]
    desk.tick()
    (card,) = desk.tasks.approvals()
    assert (card.action, card.destination, "555" in card.text) == ("mail.draft", DANA.address, False)
    world.send("Yes.", conversation="sunday")
    assert status(desk, card) == "withdrawn"


def test_a_newer_summary_takes_the_place_of_an_unanswered_one(desk, world):
    desk.add(DAILY)
    for day in range(2):
        world.receive(f"The count is now {day} crates.")
        desk.tick()
        world.advance(days=1)
    assert [(card.destination, card.status) for card in desk.tasks.approvals()] == [
        ("@me", "pending"),
        ("@me", "withdrawn"),
    ]


def test_our_wording_is_known_when_it_returns_but_an_author_may_repeat_theirs(desk, world):
    posting(desk)
    copied = "The supplier has accepted our price of 40 euros for each of the twelve oak chairs in the hall"
    reworded = "Roof and gutter of the north barn need mending before winter"
    world.receive(f"{copied} today.")
    world.receive("Before the winter comes we need some mending done on the north barn, both its roof and its gutter.")
    desk.model.respond = lambda question: copied if "supplier" in question.text else reworded
    desk.tick()
    assert all(words in desk.left[0].text for words in (copied, reworded))
    world.advance(minutes=1)
    assert [desk.app.context.echoes.is_echo(words, desk.app.context.now()) for words in (copied, reworded)] == [
        False,
        True,
    ]


def test_a_post_that_comes_back_unmarked_is_not_news(desk, world):
    task = posting(desk)
    world.receive("The van is booked for June.")
    desk.tick()
    world.advance(days=1)
    world.send(desk.left[0].text, source_type="slack")
    assert desk.tick(task).state == "noop"


@pytest.mark.parametrize("approved", [False, True])
def test_erasing_a_source_erases_what_came_of_it_and_nothing_is_sent_twice(desk, world, card, approved):
    if approved:
        desk.tasks.approve(card.id)
    desk.app.sources.remove("work", erase=True)
    assert not desk.tasks.approvals()
    assert [(each.destination, each.erased) for each in desk.tasks.sent()] == [(BOOKS, True)] * approved
    stored = b"".join(path.read_bytes() for path in desk.app.home.folder.glob("*.db*"))
    assert not any(words in stored for words in (b"pay this", b"Dana", b"March"))
    with pytest.raises(UserError):
        desk.tasks.approve(card.id)
    forwarding(desk, granted=True)
    world.receive(INVOICE, subject="Invoice", remote_id="<march@example.com>")
    desk.tick()
    assert len(desk.left) == 1


@pytest.mark.parametrize("change", ["disable", "remove", "erase"])
def test_a_change_while_the_model_thinks_stops_the_write(desk, world, change):
    task = forwarding(desk, granted=True, text=f"Forward anything that looks like a bill to {BOOKS}")
    world.receive("Here is our bill.")

    def respond(question):
        if not question.choices:
            return ""
        desk.app.sources.remove("work", erase=True) if change == "erase" else getattr(desk.tasks, change)(task.id)
        return question.choices[0]

    desk.model.respond = respond
    desk.tick()
    assert not (desk.left or desk.tasks.approvals() or desk.outcome.problems)
