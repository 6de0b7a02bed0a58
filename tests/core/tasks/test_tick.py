import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

from subconscious.core.base.errors import DiskFullError, UserError
from subconscious.core.domain.job import Run
from subconscious.core.store.tasks.activity import ActivityStore
from subconscious.models.language import ModelError

JUDGED = "Tell me when a customer sounds unhappy or says it is broken"
WAIT_SECONDS = 20


def states(desk, task):
    return [entry.state for entry in desk.tasks.log(task=task.id)]


def test_a_day_of_idle_ticks_touches_no_model_and_collapses_in_the_log(desk, world, worker, monkeypatch):
    for text in (JUDGED, "Summarize Notion updates", "Check urgent emails", "Give me a daily summary"):
        desk.add(text)
    world.receive("It arrived broken again.")
    desk.tick()
    entries = len(desk.tasks.log(0))
    monkeypatch.setattr(worker, "model", lambda *arguments: pytest.fail("a model was asked for"))
    for _ in range(288):
        world.advance(minutes=5)
        assert not desk.tasks.run(Run()).problems
    log = desk.tasks.log(0)
    assert len(log) <= entries + 2
    assert max(entry.runs for entry in log) == 289


def test_the_log_is_pruned(desk, world):
    task = desk.add("Watch for the lease")
    world.receive("The lease is here.")
    desk.tick()
    world.advance(days=31)
    desk.tick()
    assert states(desk, task) == ["noop"]


def test_a_model_failure_is_named_retried_with_back_off_and_loses_nothing(desk, world):
    task = desk.add(JUDGED)
    message = world.receive("It arrived broken again.")
    desk.model.replies = ["broken", *[ModelError("It crashed.")] * 2]
    assert desk.tick(task).state == "failed"
    assert f"Task {task.id}" in desk.outcome.problems[0]
    for expected in (3, 3):
        world.advance(minutes=5)
        desk.tick()
        assert len(desk.model.questions) == expected
    world.advance(minutes=5)
    assert desk.tick(task).messages == (message.id,)
    assert desk.tasks.get(task.id).error is None


def test_a_task_waits_visibly_while_the_model_rests_and_the_rest_run(desk, world):
    judged, watch = desk.add(JUDGED), desk.add("Watch for the lease")
    desk.app.set_setting("model_minutes_per_day", 0)
    first = world.receive("The lease is a disgrace.")
    assert desk.tick(watch).state == "act"
    entry = desk.tick(judged)
    assert (entry.state, entry.runs) == ("cancelled", 2)
    assert entry.result == f"Waiting. {desk.tasks.get(judged.id).waiting}"
    second = world.receive("And the roof leaks as well.")
    desk.app.set_setting("model_minutes_per_day", 20)
    assert set(desk.tick(judged).messages) == {first.id, second.id}
    assert desk.tasks.get(judged.id).waiting is None


def test_nothing_runs_while_the_app_is_off(desk, world):
    desk.app.set_setting("enabled", False)
    desk.app.run(["tick"])
    assert not desk.tasks.log()


def test_missed_runs_happen_once(desk, world):
    task = desk.add("Remind me every day at 10 to stretch")
    world.advance(days=5)
    desk.tick()
    desk.tick()
    assert states(desk, task) == ["act"]


def test_after_sleep_a_scheduled_task_lets_the_index_catch_up(desk, world):
    task = desk.add("Summarize my mail every day at 10")
    world.source("work", kind="imap")
    world.advance(days=1)
    desk.app.context.store.jobs.start("index", desk.app.context.now())
    desk.tasks.run(Run())
    assert "being read" in desk.tasks.get(task.id).waiting
    world.advance(minutes=30)
    desk.tasks.run(Run())
    assert desk.tasks.get(task.id).rounds == 1


class SlowModel:
    """Answers only when it is let."""

    def __init__(self, desk):
        self.asked, self.let = threading.Semaphore(0), threading.Semaphore(0)
        desk.model.respond = self.respond

    def respond(self, question):
        self.asked.release()
        assert self.let.acquire(timeout=WAIT_SECONDS)
        return question.choices[0] if question.choices else ""


def test_a_new_tick_takes_over_adopts_the_inference_and_every_task_completes(desk, world):
    first, second = desk.add(JUDGED), desk.add("Say whether anything is broken")
    watch = desk.add("Watch for the lease")
    world.receive("It arrived broken again.")
    desk.index()
    model, run = SlowModel(desk), Run()
    with ThreadPoolExecutor() as pool:
        tick = pool.submit(desk.tasks.run, run)
        # Every one of the four questions outlasts a tick.
        for number in range(4):
            assert model.asked.acquire(timeout=WAIT_SECONDS)
            assert states(desk, second)[0] == "in_progress"
            if number == 0:
                desk.app.context.store.messages.mark_read(world.receive("The lease came meanwhile."), "personal", {})
            run.stop.set()
            tick.result(WAIT_SECONDS)
            assert states(desk, second)[0] == "cancelled"
            world.advance(minutes=5)
            run = Run()
            tick = pool.submit(desk.tasks.run, run)
            model.let.release()
        desk.model.respond = lambda question: question.choices[0] if question.choices else ""
        model.let.release(10)
        tick.result(WAIT_SECONDS)
    assert all("act" in states(desk, task) for task in (first, second, watch))
    assert len(desk.model.questions) == len(set(map(repr, desk.model.questions)))
    assert "in_progress" not in {entry.state for entry in desk.tasks.log(0)}


def test_entries_that_a_crash_left_in_progress_are_cancelled(desk):
    entry = ActivityStore(desk.app.context.store.db).begin(desk.system("review"), desk.app.context.now())
    desk.tick()
    assert desk.tasks.entry(entry).state == "cancelled"


def test_system_tasks_can_be_disabled_but_not_removed(desk):
    task = desk.system("sources")
    with pytest.raises(UserError, match="system task"):
        desk.tasks.remove(task.id)
    desk.tasks.disable(task.id)
    assert desk.tick(task) is None
    assert len(desk.tasks.log()) == 2


def test_a_source_problem_is_told_once_never_shown_as_silence_and_cleared(desk, world):
    check, watch = desk.system("sources"), desk.add("Watch for the lease")

    def tick(error):
        world.source("work", kind="imap", error=error)
        desk.tasks.run(Run())
        return [notice.text for notice in desk.shown()]

    assert tick("The password was refused.") == ["work: The password was refused."]
    assert tick("The password was refused again.") == []
    assert states(desk, check) == ["noop", "act"]
    assert all("refused" in desk.tasks.log(task=task.id)[0].result for task in (check, watch))
    assert tick(None) == []
    assert [notice.state for notice in desk.app.notices.recent()] == ["cleared"]
    assert tick("It is down.") == ["work: It is down."]


def test_health_tells_of_a_missing_model_and_a_damaged_database(desk, monkeypatch):
    monkeypatch.setattr(desk.app.context.store.db, "check", lambda: "page 7 is torn")
    (desk.app.home.folder / "fake.gguf").unlink()
    result = desk.tick(desk.system("health")).result
    assert "is missing" in result
    assert "(page 7 is torn). It will be restored from a backup." in result
    assert len(desk.shown()) == 2


def test_a_check_that_could_not_be_made_is_a_failure_and_no_damage(desk, monkeypatch):
    def check():
        raise DiskFullError

    with monkeypatch.context() as patch:
        patch.setattr(desk.app.context.store.db, "check", check)
        entry = desk.tick(desk.system("health"))
    assert entry.state == "failed" and "damaged" not in entry.result
    assert desk.tick(desk.system("health"), manual=True).result == "All is well."


def test_the_review_logs_new_items_and_interrupts_once_just_before_one_is_due(desk, world):
    review = desk.system("review")
    request = world.receive("Could you send me the budget by Friday?")
    assert desk.tick(review).messages == (request.id,)
    shown = []
    for _ in range(12):
        shown += desk.shown()
        world.advance(hours=12)
        desk.tick()
    assert [(notice.title, notice.asked) for notice in shown] == [("1 item due within a day", False)]
