import json
import threading

import pytest

from subconscious.core.domain.job import Run
from subconscious.core.maintenance.model_check import SHORT, read_cases
from subconscious.models.progress import Cancelled
from tests.support.servers.openai_server import OpenAIServer

TRUTH = {question.text: "Yes" if truth else "No" for topic in SHORT for question, truth in read_cases(topic)}


@pytest.mark.parametrize("topic", SHORT)
def test_the_short_check_is_balanced(topic):
    assert sum(truth for _, truth in read_cases(topic)[: SHORT[topic]]) == SHORT[topic] / 2


def test_says_what_the_model_can_be_trusted_with(app, cli, worker):
    worker.language.respond = lambda question: (
        TRUTH[question.text] if question.text.startswith("Message from") else "Yes"
    )
    result = cli("model", "check")
    assert "Trusted with matching messages to your tasks: 20 of 20 right." in result.out
    assert "Not trusted with spotting two versions of one fact: 6 of 12 right." in result.out
    model = app.context.inference.local(Run())
    assert [topic for topic in SHORT if model.trusted(topic)] == ["task"]
    assert app.status().usage_today.calls == 0
    assert cli.json("model", "check", "--full")["questions"]["task"]["cases"] == 70
    assert "from the full check" in cli("model", "check").out


@pytest.mark.parametrize("name", ["endpoint", "large"])
def test_an_endpoint_without_odds(app, cli, name):
    with OpenAIServer(lambda body: json.dumps({"answer": TRUTH[body["messages"][-1]["content"]]})) as server:
        app.set_setting("deep_endpoint", server.url)
        app.set_setting("deep_model", "large")
        questions = cli.json("model", "check", name)["questions"]
    assert all(each["trusted"] and each["threshold"] == 0 for each in questions.values())
    assert app.context.inference.endpoint()[1].skill("task").cases == 20
    assert app.context.inference.gguf(app.settings.model)[1].skill("task").cases == 0


def test_a_cancelled_check_sets_nothing(app):
    cancel = threading.Event()
    with pytest.raises(Cancelled):
        app.models.check(None, lambda progress: progress.done == 60 and cancel.set(), cancel)
    assert app.context.inference.local(Run()).trusted("answer")


@pytest.mark.parametrize(
    ("name", "words"),
    [("endpoint", "No endpoint is set"), ("nonsense", "no model and no file"), ("qwen3-4b", "model get qwen3-4b")],
)
def test_what_cannot_be_checked_is_named(cli, name, words, tmp_path, monkeypatch):
    monkeypatch.setattr("subconscious.models.catalogue.models_folder", lambda: tmp_path)
    result = cli("model", "check", name)
    assert result.code == 1 and words in result.err
