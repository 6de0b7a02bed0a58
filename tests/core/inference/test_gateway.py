from types import SimpleNamespace

import pytest

from subconscious.core.domain.job import Run
from subconscious.core.domain.reports.usage import Usage
from subconscious.core.domain.search import Filter
from subconscious.core.inference.gateway import ModelResting
from subconscious.models.language import ModelError, Question, WorkerLost, WorkerStopped
from tests.support.fakes import FakeModel

QUESTION = Question(instructions="Answer.", text="Two words")
SCHEDULED, MANUAL = Run(), Run(manual=True)


def ask(app, run):
    return app.context.inference.local(run).ask(QUESTION, [])


def test_use_is_counted(app, worker):
    worker.language.replies = ["one two three"]
    ask(app, SCHEDULED)
    usage = app.status().usage
    assert (usage.calls, usage.prompt_tokens, usage.generated_tokens) == (1, 2, 3)


def test_the_daily_budget_stops_scheduled_runs_only_and_only_today(app, world):
    app.context.store.state.add_usage(app.context.now().date(), Usage(seconds=20 * 60))
    with pytest.raises(ModelResting, match="budget"):
        ask(app, SCHEDULED)
    ask(app, MANUAL)
    world.advance(days=1)
    ask(app, SCHEDULED)


def test_it_rests_on_battery(app, monkeypatch):
    monkeypatch.setattr("psutil.sensors_battery", lambda: SimpleNamespace(power_plugged=False))
    with pytest.raises(ModelResting, match="battery"):
        ask(app, SCHEDULED)
    app.set_setting("rest_on_battery", False)
    ask(app, SCHEDULED)


def test_inference_off_holds_for_run_now_too(app):
    app.set_setting("inference", False)
    with pytest.raises(ModelResting, match="off"):
        ask(app, MANUAL)


def test_a_failing_model_is_named_rested_and_tried_again(app, world, worker):
    worker.language.replies = [ModelError("It crashed.")] * 3
    for _ in range(3):
        with pytest.raises(ModelError):
            ask(app, SCHEDULED)
    assert app.status().problems == {"model": "It crashed."}
    with pytest.raises(ModelResting, match="keeps failing"):
        ask(app, SCHEDULED)
    world.advance(minutes=10)
    ask(app, SCHEDULED)
    assert app.status().problems == {}


def test_quitting_in_mid_answer_is_no_failure(app, worker):
    worker.language.replies = [WorkerStopped()]
    with pytest.raises(ModelError):
        ask(app, SCHEDULED)
    assert app.status().problems == {}


def test_a_message_that_always_ends_the_worker_is_listed_as_unsure_and_the_task_goes_on(app, world, worker):
    def respond(question):
        return WorkerLost("It crashed.") if "lighthouse" in question.text else next(iter(question.choices), "")

    worker.language.respond = respond
    task = app.tasks.add("Keep track of who is away")
    world.receive("I am away at the lighthouse.")
    for _ in range(8):
        app.run(["index", "tick"])
    (entry,) = [entry for entry in app.tasks.log(task=task.id) if entry.state == "act"]
    assert "lighthouse" in entry.result and app.status().problems == {}


def test_a_remote_model_sees_only_notes_of_folders_marked_for_it(app, world, monkeypatch):
    remote = FakeModel()
    remote.remote = True
    monkeypatch.setattr("subconscious.models.endpoint.Endpoint", lambda *arguments: remote)
    app.set_setting("deep_endpoint", "https://models.example/v1")
    world.source("vault", "folder", remote_ok=True)
    world.source("diary", "folder")
    allowed = world.note("Open note.", "vault")
    refused = [
        world.note("Private note.", "diary"),
        world.receive("A mail."),
        world.receive("A chat export in the same folder.", "vault", source_type="whatsapp"),
    ]
    model = app.context.inference.deep(MANUAL)
    assert app.memory.messages(model.visible(Filter())) == [allowed]
    assert app.memory.messages(model.visible(Filter(source_type="mail"))) == []
    for message in refused:
        with pytest.raises(ModelError, match="remote_ok"):
            model.ask(QUESTION, [allowed.id, message.id])
    assert remote.questions == []
    model.ask(QUESTION, [allowed.id])
    assert remote.questions == [QUESTION]


def test_an_endpoint_that_is_down_does_not_rest_the_local_model(app, monkeypatch):
    down = FakeModel()
    down.respond = lambda question: ModelError("The endpoint is down.")
    monkeypatch.setattr("subconscious.models.endpoint.Endpoint", lambda *arguments: down)
    app.set_setting("deep_endpoint", "http://127.0.0.1:1/v1")
    for failure in (ModelError, ModelError, ModelError, ModelResting):
        with pytest.raises(failure):
            app.context.inference.deep(SCHEDULED).ask(QUESTION, [])
    ask(app, SCHEDULED)
    assert app.status().problems == {"model": "The endpoint is down."}


def test_a_machine_that_cannot_tell_is_not_on_battery(app, monkeypatch):
    def unknown():
        raise FileNotFoundError

    monkeypatch.setattr("psutil.sensors_battery", unknown)
    assert app.context.inference.why_resting(SCHEDULED) is None
