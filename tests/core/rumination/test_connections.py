import pytest

from subconscious.core.domain.job import Run
from subconscious.core.domain.message import Party
from subconscious.core.rumination.connections import find_flaw
from subconscious.models.language import ModelError
from tests.support.harness import OMAR

PLAN = "I promised the client a workshop, so I'll book the garden room."
UPSET = "The garden room is closed for repairs all month."
THOUGHT = "The client workshop has no room, because the garden room is closed."
YES = f"1 and 2: {THOUGHT} And there is more"


@pytest.fixture(autouse=True)
def marks(worker):
    worker.marks[UPSET] = ["trouble"]


@pytest.fixture
def model(days, world, worker, acquainted):
    days.app.set_setting("inference", True)
    days.app.set_setting("insight_threshold", 3)
    world.receive(PLAN)
    days.live()
    world.receive(UPSET, sender=OMAR)
    world.index()
    worker.language.questions.clear()
    return worker.language


def test_a_connection_is_scored_by_code_and_asked_for_once(days, model):
    model.replies = [YES]
    days.live(2)
    assert [each.text for each in model.questions] == [f"1. {PLAN}\n2. {UPSET}"]
    assert [each.quote for each in days.log[0].evidence] == [PLAN, UPSET]
    assert THOUGHT in days.thread.text


def test_the_digest_is_read_once_a_day_and_only_with_something_new(days, world, model):
    model.replies = ["None."] * 2
    days.cycle()
    world.receive("Could you order the name badges today?")
    world.index()
    world.advance(hours=20)
    days.cycle()
    assert len(model.questions) == 1
    world.advance(hours=5)
    days.cycle()
    days.live(3)
    assert [each.text.count("\n") + 1 for each in model.questions] == [2, 3]


def test_a_scheduled_cycle_waits_for_an_idle_machine_on_mains(days, model, monkeypatch):
    days.app.set_setting("rest_on_battery", False)
    for battery, load, asked in ((True, 0, 0), (False, 90, 0), (False, 5, 1)):
        monkeypatch.setattr("subconscious.core.rumination.connections.on_battery", lambda battery=battery: battery)
        monkeypatch.setattr("psutil.cpu_percent", lambda interval, load=load: load)
        days.app.rumination.run(Run())
        assert len(model.questions) == asked


def test_a_model_that_was_measured_to_add_noise_is_not_asked(days, model, monkeypatch):
    monkeypatch.setattr("subconscious.core.inference.calibration.Calibration.connections", False)
    days.live()
    assert not model.questions


@pytest.mark.parametrize("answer", ["None.", "1 and 2.", f"1 and 7: {THOUGHT}", f"0 and 1: {THOUGHT}", THOUGHT, ""])
def test_only_a_thought_that_cites_the_digest_is_a_candidate(days, model, answer):
    model.replies = [answer]
    days.live()
    assert (len(model.questions), days.log) == (1, [])


@pytest.mark.parametrize(
    ("answer", "reason"),
    [(f"1 and 2: {UPSET}", "it only restates its evidence"), (f"2 and 2: {THOUGHT}", "it cites only one message")],
)
def test_a_rejected_thought_is_logged_with_its_reason(days, model, answer, reason):
    model.replies = [answer]
    days.live()
    assert [(each.kept, each.score, each.reason) for each in days.log] == [(False, 1, f"Rejected: {reason}.")]


def test_a_failing_model_is_named_while_the_signals_finish_and_is_asked_again(days, world, model):
    thread = {"conversation": "plan", "subject": "Floor plan"}
    world.receive("Could you send me the floor plan?", **thread)
    world.advance(days=1)
    world.receive("Any news on the floor plan?", **thread)
    world.index()
    model.replies = [ModelError("It crashed.")]
    assert "It crashed." in days.cycle().problems[0]
    assert days.thread.signal == "unanswered"
    model.replies = [YES]
    assert not days.cycle().problems
    assert len(days.threads) == 2


def test_a_missing_model_is_no_failure(days, model, monkeypatch):
    monkeypatch.setattr("subconscious.core.inference.gateway.find_model", lambda name: None)
    days.app.set_setting("model", "")
    assert not days.cycle().problems


def test_a_remote_model_is_not_asked_about_mail(days, model, monkeypatch):
    monkeypatch.setattr("subconscious.models.endpoint.Endpoint", lambda *arguments: model)
    model.remote = True
    days.app.set_setting("deep_endpoint", "http://127.0.0.1:1/v1")
    days.app.set_setting("deep_rumination", True)
    assert not days.cycle().problems
    assert not model.questions


@pytest.mark.parametrize("unsolicited", [PLAN, UPSET])
@pytest.mark.parametrize("pitch", [False, True])
def test_the_model_is_not_asked_about_a_pitch_or_a_strangers_mail(days, world, worker, acquainted, unsolicited, pitch):
    days.app.set_setting("inference", True)
    worker.audiences[unsolicited] = "pitch" if pitch else "personal"
    # Nobody in Slack is a stranger, so there only the pitch holds it back.
    origin = {"sender": Party("Sid", "sid@floors.example"), "source_type": "slack" if pitch else "mail"}
    for text in (PLAN, UPSET):
        world.receive(text, **(origin if text == unsolicited else {}))
        days.live()
    assert not worker.language.questions


@pytest.mark.parametrize(
    ("thought", "flaw"),
    [
        (THOUGHT, ""),
        (f"{PLAN} {UPSET}", "restates"),
        ("The garden room is not open for repairs.", "restates"),
        ("The workshop is not in the garden room, because Victor closed it.", "names"),
        ("The workshop is not in the closed room for 12 days.", "number"),
        ("Budget cuts threaten staffing, so the workshop may lose sponsors.", "not in its evidence"),
    ],
)
def test_thoughts_are_checked_against_their_evidence(thought, flaw):
    found = find_flaw(thought, [PLAN, UPSET])
    assert flaw in found
    assert bool(flaw) == bool(found)
