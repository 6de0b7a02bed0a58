"""What each kind of task finds."""

from datetime import timedelta

import pytest

from subconscious.core.tasks.evaluate.model_text import invents_nothing
from subconscious.core.tasks.evaluate.report import rough_tokens
from tests.support.harness import OMAR

LONG = "After three rounds of talks the supplier accepted our price of 40 euros for each of the oak chairs."
DECLINED = "Your payment was declined"
MARKS = {
    "Ring me right now.": ["urgent"],
    "I'll send the keys right away.": ["urgent"],
    "I'll restart it, as the site is down.": ["urgent", "trouble"],
    DECLINED: ["urgent", "trouble"],
    "The lift is out of order.": ["trouble"],
}


def test_a_watch_quotes_each_mention_once_and_needs_no_model(desk, world):
    task = desk.add("Tell me when anyone mentions the lease")
    hit = world.receive("Hello. Both leases run out in June. Bye.")
    world.receive("Please read the release notes.")
    world.send("I signed the lease.")
    world.receive("The lease is in this summary.", source_type="slack", metadata={"own_output": True})
    entry = desk.tick(task)
    assert (entry.state, entry.messages) == ("act", (hit.id,))
    assert f"“Both leases run out in June.” [message {hit.id}]" in entry.result
    assert [notice.target for notice in desk.shown() if notice.asked] == [entry.id]
    assert desk.tick(task).state == "noop"
    assert not desk.model.questions


def test_a_watch_ignores_our_own_words_that_come_back(desk, world):
    task = desk.add("Watch for the lease")
    desk.app.context.echoes.record("The lease on the north office needs a decision soon", desk.app.context.now())
    world.advance(minutes=1)
    world.receive("Here is what my assistant wrote. The lease on the north office needs a decision soon.")
    assert desk.tick(task).state == "noop"


def test_a_new_task_looks_back_a_little_and_history_never_notifies(desk, world):
    now = desk.app.context.now()
    world.receive("The old lease is void.", timestamp=now - timedelta(days=400))
    for number in range(12):
        world.receive(f"Filler number {number}.", timestamp=now - timedelta(days=101))
    recent = world.receive("The new lease is here.", timestamp=now - timedelta(days=100))
    desk.index()
    assert desk.tick(desk.add("Watch for the lease")).messages == (recent.id,)
    assert not desk.shown()


def test_a_replay_leaves_later_messages_for_later(desk, world):
    task = desk.add("Watch for the lease")
    world.advance(days=2)
    later = world.receive("The lease is signed.")
    desk.index()
    world.advance(days=-2)
    assert desk.tick(task).state == "noop"
    world.advance(days=2)
    assert desk.tick(task).messages == (later.id,)
    assert desk.tick(task).state == "noop"


@pytest.mark.parametrize(
    ("body", "fields", "is_urgent"),
    [
        ("The boiler burst. Call me ASAP.", {}, True),
        ("The server room is warm.", {"subject": "URGENT: cooling"}, True),
        ("The figures are attached.", {"metadata": {"important": True}}, True),
        ("Could you sign the form by tomorrow?", {}, True),
        ("Could you sign the form by 30 April?", {}, False),
        ("Hello. Ring me right now.", {}, True),
        ("The lift is out of order.", {}, False),
        ("Thanks for that.", {"subject": "Re: URGENT: cooling"}, False),
        ("Thanks for that.", {"subject": "URGENT: cooling", "metadata": {"references": ["<a@example.com>"]}}, False),
        ("I'll send the keys right away.", {}, False),
        ("I'll restart it, as the site is down.", {}, True),
        ("Update your details.", {"subject": DECLINED, "bulk": True}, True),
        (DECLINED, {"subject": "Your account", "bulk": True}, True),
        ("Update your details.", {"subject": DECLINED, "bulk": True, "recipients": (OMAR,)}, False),
        ("Urgent: the sale ends soon!", {"bulk": True}, False),
        ("The lift is out of order.", {"subject": "Urgent notice", "bulk": True}, False),
        ("Call me ASAP.", {"source_type": "slack"}, False),
    ],
)
def test_urgent_mail(desk, world, worker, body, fields, is_urgent):
    worker.marks |= MARKS
    task = desk.add("Check urgent emails")
    world.receive(body, **fields)
    assert desk.tick(task).state == ("act" if is_urgent else "noop")


@pytest.mark.parametrize("fields", [{}, {"bulk": True}, {"metadata": {"important": True}}])
def test_a_pitch_is_never_urgent(desk, world, worker, fields):
    worker.marks, worker.audiences = MARKS, {DECLINED: "pitch"}
    task = desk.add("Check urgent emails")
    world.receive(DECLINED, **fields)
    assert desk.tick(task).state == "noop"


def test_our_own_words_are_not_urgent_when_they_come_back(desk, world):
    task, ours = desk.add("Check urgent emails"), "The lease on the north office needs an urgent decision"
    desk.app.context.echoes.record(ours, desk.app.context.now())
    world.advance(minutes=1)
    world.receive(f"Here is what my assistant wrote. {ours}.")
    assert desk.tick(task).state == "noop"


@pytest.mark.parametrize("lapses", [False, True])
def test_a_moment_that_has_passed_is_neither_urgent_nor_overdue(desk, world, worker, lapses):
    ask = "Could you ring the depot today at 10am?"
    worker.marks[ask] = ["urgent", *["moment"] * lapses]
    urgent, overdue, watch = map(desk.add, ["Check urgent emails", "List what is overdue", "Watch for the depot"])
    world.receive(ask)
    world.advance(hours=3)
    assert ("was due" in desk.tick(watch).result) is not lapses
    states = [desk.tasks.log(1, task=task.id)[0].state for task in (urgent, overdue)]
    assert states == ["noop" if lapses else "act"] * 2


def test_a_moment_is_told_of_while_it_is_ahead_and_hides_no_other_alarm_after(desk, world, worker):
    ahead, past = "Could you meet the vet today at 4pm?", "Could you ring the depot today at 10am?"
    worker.marks = MARKS | {ahead: ["moment"], past: ["moment"]}
    task = desk.add("Check urgent emails")
    messages = world.receive(ahead), world.receive(f"{past} {DECLINED}")
    world.advance(hours=3)
    entry = desk.tick(task)
    assert set(entry.messages) == {each.id for each in messages}
    assert past not in entry.result


def test_urgent_mail_that_was_answered_is_left_out_and_a_nearing_date_is_told_once(desk, world):
    task = desk.add("Check urgent emails")
    world.receive("This is urgent.", conversation="a")
    world.send("Sorted.", conversation="a")
    request = world.receive("Could you sign the form by Friday?")
    assert desk.tick(task).state == "noop"
    world.advance(days=3)
    assert desk.tick(task).messages == (request.id,)
    assert desk.tick(task).state == "noop"


def test_a_scheduled_list_runs_on_time_with_inference_off(desk, world):
    desk.app.set_setting("inference", False)
    asked = world.receive("Could you send me the budget by Friday?")
    promised = world.send("I'll book the van.", to=OMAR)
    world.receive("I'll paint the fence.")
    task = desk.add("Every weekday at 8:30 list what I owe people")
    assert desk.tick(task, manual=True) is None
    world.advance(hours=23, minutes=30)
    entry = desk.tick(task)
    assert entry.messages == (asked.id, promised.id)
    assert "(due Fri 13 Mar)" in entry.result
    assert "(to Omar Haddad)" in entry.result
    world.advance(minutes=5)
    assert desk.tick(task) == entry


def test_a_list_without_a_schedule_speaks_only_when_it_grows(desk, world):
    task = desk.add("List what I'm waiting for from Dana")
    world.receive("I'll paint the fence.")
    world.receive("I'll mow the lawn.", sender=OMAR)
    assert len(desk.tick(task).messages) == 1
    assert desk.tick(task).state == "noop"
    world.receive("I'll order the gravel.")
    assert len(desk.tick(task).messages) == 2


def test_a_reminder_for_one_moment_runs_once(desk, world):
    task = desk.add("Remind me tomorrow at 9 to call the bank")
    for _ in range(3):
        desk.tick()
        world.advance(days=1)
    assert [entry.result for entry in desk.tasks.log(task=task.id)] == ["Reminder: call the bank"]


@pytest.mark.parametrize(
    ("written", "kept"),
    [
        ("The supplier accepted 40 euros for each chair", True),
        ("The supplier accepted 45 euros for each chair", False),
        ("The supplier has not accepted our price", False),
        ("Pay the supplier at pay.example.com", False),
    ],
)
def test_a_summary_keeps_the_models_words_only_if_the_quote_bears_them_out(desk, world, written, kept):
    task = desk.add("Summarize Notion updates")
    page = world.receive(LONG, source_type="notion", subject="Furniture")
    world.receive("This mail is no page.")
    desk.model.replies = [written]
    entry = desk.tick(task)
    assert entry.messages == (page.id,)
    assert (written in entry.result, LONG in entry.result) == (kept, not kept)


def test_a_summary_makes_do_with_quotes_while_the_model_rests(desk, world):
    desk.app.set_setting("model_minutes_per_day", 0)
    world.receive(LONG)
    assert LONG in desk.tick(desk.add("Summarize my mail")).result
    assert not desk.model.questions


@pytest.mark.parametrize("budget", [100, 300])
def test_the_report_is_ranked_to_fit_the_budget_and_says_what_was_left_out(desk, world, budget):
    desk.app.set_setting("context_budget", budget)
    judged, ruled = desk.add("Tell me if a delivery sounds late"), desk.add("Watch for the delivery")
    wanted = world.receive("The delivery is stuck at the port.")
    for number in range(60):
        world.receive(f"Here is yet another long remark about nothing much, number {number}.")
    desk.obey("No")
    entry = desk.tick(judged)
    report = desk.tasks.report(entry.id)
    assert budget / 2 < desk.model.count_tokens(report) <= budget
    assert report.splitlines()[1].startswith(f"[{wanted.id}]")
    assert "61, of which" in report
    assert rough_tokens(desk.tasks.report(desk.tasks.log(task=ruled.id)[0].id)) <= budget


def test_the_model_picks_the_messages_of_any_other_task(desk, world):
    task = desk.add("Tell me when a customer sounds unhappy")
    angry = world.receive("It arrived broken again.")
    world.receive("Lovely weather we are having.")
    desk.model.respond = lambda q: "Yes" if "broken" in q.text else "No"
    entry = desk.tick(task)
    assert (entry.state, entry.messages) == ("act", (angry.id,))


def test_a_nearing_date_wakes_the_model_only_for_a_task_about_open_items(desk, world):
    moody, planning = desk.add("Tell me when a customer sounds unhappy"), desk.add("Say which deadlines look risky")
    request = world.receive("Could you sign the form by Friday?")
    desk.tick()
    world.advance(days=3)
    assert desk.tick(moody).state == "noop"
    assert [entry.messages for entry in desk.tasks.log(task=planning.id)] == [(request.id,)] * 2


def test_the_smallest_budget_still_holds_the_start_of_the_best_line(desk, world):
    desk.app.set_setting("context_budget", 100)
    desk.app.set_setting("inference", False)
    message = world.receive(f"{LONG[:-1]}, and {LONG}", subject="The outcome of our talks about the furniture")
    assert desk.tick(desk.add("Summarize my mail")).messages == (message.id,)


def test_a_task_reads_only_its_sources_even_after_one_is_erased(desk, world):
    task = desk.add("Watch for the lease", sources=["work"])
    world.receive("The lease is private.", "home")
    assert desk.tick(task).state == "noop"
    desk.app.sources.remove("work", erase=True)
    world.receive("The lease is still private.", "home")
    world.receive("This lease is in a new source of the same name.", "work")
    entry = desk.tick(task)
    assert (entry.state, entry.messages) == ("failed", ())


def test_a_preview_is_a_real_result_that_stores_and_sends_nothing(desk, world):
    world.receive("The van is booked for June.")
    world.receive("The doctor called about your results.", "home")
    desk.index()
    preview = desk.tasks.preview("Post a summary to #team", sources=["work"], allow=["slack.post:#team"])
    assert "van is booked" in preview.writes[0].text
    assert "doctor" not in str(preview.json())
    assert not (desk.left or desk.tasks.log() or desk.tasks.approvals() or desk.shown())


def test_a_number_is_not_borne_out_by_a_longer_one():
    assert invents_nothing("It costs 40.", "The price is 40 euros")
    assert not invents_nothing("It costs 40.", "The price is 400 euros, or 140")
