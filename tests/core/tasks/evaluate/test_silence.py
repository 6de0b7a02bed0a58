from datetime import UTC, datetime, timedelta

import pytest

from subconscious.core.domain.message import Party
from subconscious.core.tasks.parse.plan import read_plan
from subconscious.core.tasks.parse.silence_words import wait_until
from tests.support.harness import DANA, OMAR

TASK = "Tell me if Dana hasn't replied within 3 days"


@pytest.fixture(autouse=True)
def account(world):
    world.source("work", kind="imap", paused=True)
    world.send("Shall we go ahead?", conversation="asked")
    world.index()


def pass_time(world, **span):
    world.advance(**span)
    world.source("work", last_success=world.app.context.now())


def told(desk):
    return [notice.text for notice in desk.shown() if notice.kind == "task"]


@pytest.mark.parametrize(
    ("text", "people", "about", "until"),
    [
        ("tell me if Dana hasn't replied by Friday", ("Dana",), (), "by Friday"),
        ("if I don't hear from the bank within 3 days", ("bank",), (), "within 3 days"),
        ("Nudge me on Monday if Kofi Mensah still hasn't written back", ("Kofi Mensah",), (), "on Monday"),
        (
            "If the dentist doesn't answer about the crown by the 12th, ping me.",
            ("dentist",),
            ("crown",),
            "by the 12th",
        ),
        ("let me know if there's no response from jo@firm.example in 2 days", ("jo@firm.example",), (), "in 2 days"),
        ("Tell me if Dana, Omar and Ines haven't replied by Friday", ("Dana", "Omar", "Ines"), (), "by Friday"),
        ("Tell me if Dana hasn't replied on Slack by Friday", ("Dana",), (), "by Friday"),
        ("Remind me on Friday to chase Dana if she hasn't replied", ("Dana",), (), "on Friday"),
        ("Warn me unless Ines or Yuki replies before Thursday noon", ("Ines", "Yuki"), (), "before Thursday noon"),
    ],
)
def test_who_what_and_when_are_read(text, people, about, until):
    plan = read_plan(text)
    assert (plan.kind, plan.people, tuple(term.words for term in plan.terms)) == ("silence", people, about)
    assert (plan.once, plan.writes.asked) == (until, ())


@pytest.mark.parametrize(
    "text",
    [
        "Tell me when Dana replies",
        "Tell me if Dana says she can't come on Friday",
        "Tell me if a client says they haven't had a reply",
        "Remind me on Friday to reply to Dana",
        "Tell me if the website doesn't respond to logins",
        "Tell me if Omar doesn't like the design",
        "Tell me if the invoice hasn't been paid by Friday",
        "Tell me if nobody replies by Friday",
        "Tell me if anyone hasn't answered my email within a week",
        "Tell me if a client hasn't replied in 3 days",
        "Remind me on Monday that Omar hasn't answered",
    ],
)
def test_other_tasks_do_not_wait_for_silence(text):
    assert read_plan(text).kind != "silence"


@pytest.mark.parametrize(
    ("words", "until"),
    [
        ("by Friday", "13 17:00"),
        ("within 3 days", "13 18:30"),
        ("for two days", "12 18:30"),
        ("in 2 hours", "10 20:30"),
        ("by tomorrow at 9am", "11 09:00"),
        ("today", "10 23:59"),
    ],
)
def test_when_the_wait_ends(words, until):
    schedule = wait_until(words, datetime(2026, 3, 10, 18, 30, tzinfo=UTC), UTC)
    assert f"{datetime.fromisoformat(schedule.once):%d %H:%M}" == until


def test_without_a_time_it_waits_three_days(desk, world):
    task = desk.add("Tell me if Dana doesn't reply")
    assert task.next_run - world.app.context.now() == timedelta(days=3)
    task = desk.add("Tell me if Omar doesn't reply", schedule="within 5 days")
    assert task.next_run - world.app.context.now() == timedelta(days=5)


@pytest.mark.parametrize(
    ("text", "schedule"),
    [("Every Friday tell me if Dana hasn't replied", None), ("Tell me if Dana hasn't replied", "every Friday")],
)
def test_with_a_rhythm_it_is_judged(desk, text, schedule):
    task = desk.add(text, schedule=schedule)
    assert (task.judged, task.schedule.timed, task.schedule.once) == (True, True, "")


@pytest.mark.parametrize(
    "text", ["tell me if Dana hasn't replied by Friday", "if I don't hear from the bank within 3 days"]
)
def test_the_command_says_what_it_waits_for(cli, text):
    added = cli.json("task", "add", text)
    assert added["understood"].startswith("Waits for a message from")
    assert (bool(added["next_run"]), added["judged"]) == (True, False)
    assert cli.json("task", "preview", text)["state"] == "noop"


def test_it_fires_once_at_its_time_without_a_model(desk, world):
    task = desk.add(TASK)
    world.receive("Lunch?", sender=OMAR)
    pass_time(world, days=2, hours=23)
    assert (desk.tick(task).state, told(desk)) == ("noop", [])
    for _ in range(3):
        pass_time(world, hours=1)
        desk.tick()
    (text,) = told(desk)
    assert text.startswith("No answer from Dana since")
    assert (desk.tasks.get(task.id).next_run, desk.model.questions) == (None, [])


def test_an_answer_ends_it_quietly_even_if_muted(desk, world):
    task = desk.add(TASK)
    desk.app.corrections.mute(DANA.address)
    desk.tick()
    world.advance(hours=1)
    answer = world.receive("Yes, go ahead.")
    assert (desk.tick(task).messages, desk.tasks.get(task.id).next_run) == ((answer.id,), None)
    pass_time(world, days=4)
    desk.tick()
    assert not told(desk)


@pytest.mark.parametrize(
    "fields",
    [
        {"subject": "Automatic reply: Plans"},
        {"metadata": {"machine_answer": True}},
        {"metadata": {"failed_checks": True}},
        {"source_type": "slack", "group": True, "recipients": (), "conversation": "#random"},
    ],
)
def test_what_is_no_answer(desk, world, fields):
    task = desk.add(TASK)
    world.receive("I am somewhere else.", **fields)
    pass_time(world, days=3)
    assert "Not counted as an answer" in desk.tick(task).result
    assert len(told(desk)) == 1


def test_what_she_wrote_before_the_task_is_no_answer(desk, world):
    world.receive("Let me think.")
    desk.index()
    world.advance(hours=1)
    desk.add(TASK)
    pass_time(world, days=3)
    desk.tick()
    assert len(told(desk)) == 1


@pytest.mark.parametrize(
    ("body", "conversation", "fires"),
    [("Lunch?", "other", 1), ("I signed the lease.", "other", 0), ("Yes.", "flat", 0)],
)
def test_with_a_subject_only_a_message_on_it_answers(desk, world, body, conversation, fires):
    world.send("Is the lease fine?", conversation="flat")
    desk.add("Tell me if Dana hasn't replied about the lease within 3 days")
    world.advance(hours=1)
    world.receive(body, conversation=conversation)
    pass_time(world, days=3)
    desk.tick()
    assert len(told(desk)) == fires


@pytest.mark.parametrize(("word", "fired"), [("and", ["No answer from Omar"]), ("or", [])])
def test_two_people(desk, world, word, fired):
    desk.add(f"Tell me if I don't hear from Dana {word} Omar within 3 days")
    world.receive("Yes.")
    pass_time(world, days=3)
    desk.tick()
    assert [text.partition(" since")[0] for text in told(desk)] == fired


@pytest.mark.parametrize("answered", [True, False])
def test_silence_is_not_inferred_past_the_last_sync(desk, world, answered):
    task, written = desk.add(TASK), world.app.context.now()
    world.advance(days=4)
    for _ in range(2):
        assert desk.tick(task).state == "cancelled"
    assert "“work” was last read" in desk.tasks.get(task.id).waiting
    assert [notice.title for notice in desk.shown()] == ["Can't tell whether Dana answered"]
    if answered:
        world.receive("Yes.", timestamp=written)
    pass_time(world, minutes=5)
    desk.tick()
    assert (len(told(desk)), desk.tasks.get(task.id).waiting) == (not answered, None)


def test_an_old_export_holds_it_up_only_if_she_is_in_it(desk, world):
    world.receive("Hello.", "phone", source_type="whatsapp", sender=Party("Omar Haddad"))
    desk.index()
    world.advance(hours=1)
    tasks = desk.add(TASK), desk.add(TASK.replace("Dana", "Omar"))
    pass_time(world, days=3)
    desk.tick()
    assert [desk.tasks.log(task=task.id)[0].state for task in tasks] == ["act", "cancelled"]


def test_an_export_reaches_only_as_far_as_its_newest_message(desk, world):
    world.receive("Hello.", "phone", source_type="whatsapp", sender=Party("Omar Haddad"))
    desk.index()
    world.advance(hours=1)
    task = desk.add(TASK.replace("Dana", "Omar"))
    pass_time(world, days=4)
    world.source("phone", last_success=world.app.context.now())
    assert "“phone” ends on" in desk.tick(task).result
    world.receive("Hi.", "phone", source_type="whatsapp", sender=Party("Ines Roth"))
    assert desk.tick(task).state == "act"


def test_a_calendar_is_no_evidence_of_silence(desk, world):
    world.source("diary", kind="calendar", paused=True)
    task = desk.add(TASK, sources=["diary"])
    world.advance(days=4)
    world.source("diary", last_success=world.app.context.now())
    assert "No source of mail or chat" in desk.tick(task).result


def test_without_a_grant_its_mail_waits_for_approval(desk, world):
    desk.add("Email omar@example.org if Dana hasn't replied by Friday", sources=["work"])
    pass_time(world, days=8)
    desk.tick()
    assert (desk.left, len(desk.tasks.approvals())) == ([], 1)
