"""A checkout's first start opens the app before llama.cpp is compiled, and the compilation may fail."""

import threading

import pytest

from subconscious.models import catalogue
from subconscious.models.install import setup_state
from subconscious.models.progress import Progress
from tests.support.fakes import BareEnvironment

FAULT = "No compiler was found."


@pytest.fixture
def environment(tmp_path, monkeypatch):
    monkeypatch.setattr(catalogue, "models_folder", lambda: tmp_path / "models")
    return BareEnvironment(tmp_path, monkeypatch)


def results(app, task):
    return [(entry.state, entry.result) for entry in app.tasks.log(task=task.id)]


def test_work_waits_for_the_compilation_and_is_then_done_with_no_restart(app, world, worker, cli, environment):
    with environment.compiling():
        task = app.tasks.add("Keep track of who is away")
        world.receive("I am away at the lighthouse.")
        assert not any(outcome.problems for outcome in app.run().values())
        assert results(app, task) == [("cancelled", f"Waiting. {setup_state.COMPILING}")]
        assert "Compiling llama.cpp: 25%" in cli("status").out
        status = cli.json("status")
        assert status["setup"] == {"compile": {"stage": "Compiling llama.cpp", "done": 10, "total": 40}}
        assert (status["problems"], status["model"]["resting"]) == ([], setup_state.COMPILING)
        # pip is still copying it in.
        environment.package.touch()
        app.run()
        assert worker.language.questions == []
    app.run(["tick"])
    assert results(app, task)[0][0] == "act" and "lighthouse" in results(app, task)[0][1]
    assert (app.status().setup, app.status().model_resting) == ({}, None)


@pytest.mark.parametrize("has_model", [True, False])
def test_a_failed_compilation_is_named_once_and_tasks_go_by_their_words(app, world, worker, environment, has_model):
    if not has_model:
        app.set_setting("model", "")
    setup_state.record_fault(FAULT)
    app.tasks.add("Keep track of who is away")
    task = app.tasks.add("Alert me about any data leak")
    world.receive("There was a data leak last night.")
    for _ in range(4):
        assert not any(outcome.problems for outcome in app.run().values())
        world.advance(minutes=30)
    assert any(state == "act" and "data leak" in result for state, result in results(app, task))
    assert list(app.status().problems.values()) == [f"{setup_state.NO_LLAMA} {FAULT}"]
    assert [FAULT in notice.text for notice in app.notices.take_due() if notice.kind == "health"] == [True]
    assert [FAULT in check.detail for check in app.doctor() if not check.ok] == [True]
    assert worker.language.questions == []


def test_the_fault_ends_with_an_installation_by_hand_or_with_inference_off(app, environment):
    assert "pip install llama-cpp-python" in app.status().problems["llama.cpp"]
    app.set_setting("inference", False)
    assert app.status().problems == {}
    app.set_setting("inference", True)
    setup_state.record_fault(FAULT)
    environment.package.touch()
    assert app.status().problems == {}


def test_the_progress_that_a_killed_compilation_left_counts_for_nothing(app, environment):
    left = setup_state.build_folder() / "progress.json"
    with environment.compiling():
        content = left.read_bytes()
    left.write_bytes(content)
    assert app.status().setup == {} and "llama.cpp" in app.status().problems


def test_a_download_shows_in_the_status_while_it_lasts(app, environment, monkeypatch):
    step, seen = Progress("Downloading", 1, 4), []

    def get(name, progress, cancel):
        progress(step)
        seen.append(app.status().setup)
        return catalogue.find(name)

    monkeypatch.setattr("subconscious.models.install.download.get", get)
    app.models.get("smollm2-360m", lambda _: None)
    assert [*seen, app.status().setup] == [{"download": step}, {}]


def test_the_demo_shows_its_results_and_gives_up_the_download_if_the_compilation_fails(
    app, cli, environment, tmp_path, monkeypatch
):
    cancelled, compiling = threading.Event(), environment.compiling()

    def download(name, progress, cancel):
        if cancel.wait(60):
            cancelled.set()

    def warn(text):
        warnings.append(text)
        if len(warnings) == 1:
            setup_state.record_fault(FAULT)
            compiling.__exit__(None, None, None)

    warnings = []
    app.set_setting("model", "")
    monkeypatch.setattr("subconscious.models.install.download.get", download)
    monkeypatch.setattr("subconscious.core.cli.demo.warn", warn)
    compiling.__enter__()
    result = cli("demo", "--home", tmp_path / "sample")
    assert result.code == 0 and "I owe" in result.out and cancelled.is_set()
    assert ["once llama.cpp is compiled" in warnings[0], FAULT in warnings[1], len(warnings)] == [True, True, 2]
