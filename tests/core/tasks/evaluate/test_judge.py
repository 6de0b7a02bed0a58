import pytest

from subconscious.core.domain.job import Run
from subconscious.core.domain.message import Document
from subconscious.core.domain.reports.model_check import Skill
from subconscious.core.domain.reports.usage import Usage
from subconscious.core.inference.questions import MAX_MESSAGE_CHARACTERS
from subconscious.core.tasks.evaluate.finding import UNSURE_REMARK
from subconscious.core.tasks.evaluate.judged.judge import MAX_OLD, NEAREST
from subconscious.core.tasks.parse.plan import read_plan
from subconscious.core.tasks.parse.wording import asks_for
from subconscious.core.tasks.tick import Ticker
from subconscious.models import catalogue

TASK = "Warn me if a delivery is late"
CHATTER = "Our garden looks lovely this spring. " * 200
STUCK = "Your crate got stuck at customs."


@pytest.fixture
def task(desk):
    desk.model.respond = lambda question: (
        "delayed stuck backorder" if not question.choices else "Yes" if "stuck" in passage(question) else "No"
    )
    return desk.add(TASK)


def passage(question):
    return question.text.rpartition("Message from ")[2].partition("\n")[0]


def judged(desk):
    return [passage(question) for question in desk.model.questions if question.choices]


def use_up(desk, minutes):
    context = desk.app.context
    context.store.state.add_usage(context.now().date(), Usage(seconds=minutes * 60))


@pytest.mark.parametrize(
    "fields",
    [
        {"body": f"{CHATTER}{STUCK} {CHATTER}"},
        {"body": STUCK, "bulk": True},
        {"body": "See the letter.", "documents": (Document("letter.pdf", f"{CHATTER}\n\n{STUCK}"),)},
    ],
)
def test_a_match_is_found_anywhere_and_only_its_passage_is_judged(desk, world, task, worker, fields):
    use_up(desk, 10)
    worker.logits = {"stuck": 0}
    world.receive(CHATTER)
    message = world.receive(**fields)
    entry = desk.tick(task)
    assert (entry.messages, len(desk.shown())) == ((message.id,), 1)
    assert STUCK in entry.result
    assert [len(text) < MAX_MESSAGE_CHARACTERS for text in judged(desk)] == [True]


@pytest.mark.parametrize(
    ("words", "asked"),
    [
        (TASK, "Does this suggest that a delivery is late?"),
        ("Watch for late deliveries", "I asked: “Watch for late deliveries”. Is this a case of that?"),
    ],
)
def test_the_model_is_shown_the_sender_the_place_and_all_of_a_short_message(desk, world, words, asked):
    desk.add(words)
    world.receive(f"Hi all,\n\n{STUCK}\n\nBest, Dana", source_type="slack", place="#depot", group=True)
    desk.tick()
    shown = f"Message from Dana Reyes: “#depot: Hi all, {STUCK} Best, Dana”\n{asked}"
    assert desk.model.questions[-1].text == shown


def test_a_short_message_is_shown_by_its_attachment_if_the_match_is_there(desk, world, task):
    world.receive("See attached, thanks.", documents=(Document("letter.pdf", STUCK),))
    desk.tick()
    assert judged(desk) == [f"Dana Reyes: “{STUCK}”"]


def test_the_expected_words_are_asked_for_once_and_widen_the_shortlist(desk, world, task):
    use_up(desk, 10)
    for number in range(2):
        message = world.receive(f"Crate {number} stuck somewhere.")
        assert desk.tick(task).messages == (message.id,)
    assert sum(not question.choices for question in desk.model.questions) == 1


@pytest.mark.parametrize(("used", "read"), [(0, NEAREST), (10, 0)])
def test_spare_time_goes_to_the_nearest_of_the_rest(desk, world, task, used, read):
    use_up(desk, used)
    for number in range(NEAREST + 1):
        world.receive(f"Our garden {number} looks lovely.")
    assert (desk.tick(task).state, len(judged(desk))) == ("noop", read)


@pytest.mark.parametrize(("confidence", "state", "notices"), [(0.2, "noop", 0), (0.6, "act", 0), (0.9, "act", 1)])
def test_only_a_sure_yes_notifies(desk, world, task, confidence, state, notices):
    desk.model.confidence = confidence
    world.receive(STUCK)
    assert (desk.tick(task).state, len(desk.shown())) == (state, notices)


@pytest.mark.parametrize(
    ("words", "body", "fires"),
    [
        (TASK, "Sorry, your delivery is late.", True),
        (TASK, "No delivery is late.", False),
        (TASK, "Ring me if the delivery is late.", False),
        (TASK, "The delivery is not late.", False),
        (TASK, "I'm late, so take the delivery.", False),
        ("Tell me when a shipment is delayed or stuck", "Our shipment is stuck in Calais.", True),
        ("Tell me if a customer threatens to cancel", "A customer threatens to cancel.", True),
        ("Let me know if anything says the build is broken", "The lift in our building is broken.", False),
        ("Alert me about any security incident or data leak", "We had a data leak last night.", True),
        ("Notify me when someone asks for a refund", "Your refund is on its way.", False),
    ],
)
@pytest.mark.parametrize("inference", [True, False])
def test_a_message_that_states_the_tasks_words_fires_whatever_the_model_says(
    desk, world, words, body, fires, inference
):
    desk.app.set_setting("inference", inference)
    desk.obey("No")
    desk.add(words)
    world.receive(body)
    desk.tick()
    assert len(desk.shown()) == fires


def distrust(desk):
    useless = Skill(threshold=0, slope=0, auc=0.5, found=10, missed=10, false_alarms=10, rejected=10)
    desk.app.context.inference.calibration(desk.app.settings.model).save({"task": useless})


def test_the_status_names_an_untrusted_model_and_the_remedy(desk, monkeypatch):
    monkeypatch.setattr(catalogue, "preferred", lambda: [catalogue.find("granite-3.3-2b")])
    assert desk.app.status().model_distrust is None
    distrust(desk)
    status = desk.app.status()
    assert "`subconscious model get granite-3.3-2b`" in status.json()["model"]["distrust"]
    assert status.model_distrust not in status.problems.values()
    desk.add(TASK)
    assert status.model_distrust in desk.app.status().problems.values()
    desk.tick()
    desk.tick()
    assert sum(status.model_distrust in notice.text for notice in desk.shown()) == 1


def test_without_a_model_to_trust_a_kind_of_event_is_watched_for_by_its_words(desk, world):
    distrust(desk)
    task = desk.add("Tell me about any invoices")
    wanted = world.receive("Did you get our invoice?")
    assert (desk.tick(task).messages, len(desk.shown())) == ((wanted.id,), 1)


@pytest.mark.parametrize(
    ("text", "kind"),
    [
        ('Watch for any "PO-1234"', "watch"),
        ("Notify me when Dana writes about a contract", "watch"),
        ("Post to #alerts any message about an outage", "watch"),
        ("Every morning summarize emails about a merger", "summary"),
        ("What do I owe Dana about a contract", "list"),
        ("Alert me about any data leak", "open"),
        ("Tell me if anyone mentions problems with the boiler", "open"),
        ("Tell me about invitations to speak", "open"),
        ("Tell me if anyone mentions trouble with Xero", "open"),
        ("Tell me if anyone mentions the letter of credit", "watch"),
        ('Tell me if anyone mentions "problems with the boiler"', "watch"),
        ("Tell me if anyone mentions the Bank of Ireland", "watch"),
        ("Tell me if anyone mentions the quarterly sales report", "watch"),
        ("Post mentions of working from home to #team", "watch"),
    ],
)
def test_only_a_watch_for_a_kind_of_event_is_judged(text, kind):
    assert read_plan(text).kind == kind


@pytest.mark.parametrize("text", ["Forward deals from Acme to omar@example.org", "Forward spam to abuse@example.org"])
def test_a_task_may_ask_for_adverts(text):
    assert asks_for("adverts", text)


@pytest.mark.parametrize("cause", ["Inference is off", "unreliable"])
def test_without_a_model_to_trust_the_nearest_are_logged_and_the_result_says_why(desk, world, task, cause):
    if cause == "unreliable":
        distrust(desk)
    else:
        desk.app.set_setting("inference", False)
    near = world.receive("Is a delivery ever late here?")
    world.receive("Our garden looks lovely.")
    entry = desk.tick(task)
    told = [notice for notice in desk.shown() if notice.kind == "task"]
    assert (entry.messages, told, desk.model.questions) == ((near.id,), [], [])
    assert cause in entry.result
    assert UNSURE_REMARK in entry.result
    assert cause in desk.tick(task).result
    assert cause in desk.tasks.propose(TASK).notes[0]


def test_when_the_budget_runs_out_the_rest_wait_and_nothing_is_judged_or_told_twice(desk, world, task):
    respond = desk.model.respond
    desk.model.respond = lambda question: (question.choices and use_up(desk, 20)) or respond(question)
    crates = {world.receive(f"Crate {name} stuck somewhere.").id for name in ("one", "two", "three")}
    found = set()
    for _ in crates:
        entry = desk.tick(task)
        assert len(entry.messages) == 1
        found |= set(entry.messages)
        if found != crates:
            assert desk.tick(task).state == "cancelled"
            assert "budget" in desk.tasks.get(task.id).waiting
        world.advance(days=1)
        # The app is started again, so that it remembers no answer.
        desk.tasks._ticker = Ticker(desk.app.context, desk.tasks._gate)
    assert (found, len(judged(desk)), desk.tasks.get(task.id).waiting) == (crates, 3, None)
    assert desk.tick(task).state == "noop"


def test_the_tasks_own_words_do_not_wait_for_a_resting_model(desk, world, task):
    use_up(desk, 20)
    waits, repeats = world.receive(STUCK), world.receive("Your delivery is late.")
    assert (desk.tick(task).messages, len(desk.shown())) == ((repeats.id,), 1)
    world.advance(days=1)
    assert desk.tick(task).messages == (waits.id,)


def test_a_new_task_judges_only_so_many_older_messages(desk, world):
    for number in range(MAX_OLD + 5):
        world.receive(f"Is a delivery late at depot {number}?")
    desk.index()
    desk.obey("No")
    assert "only the nearest" in desk.tick(desk.add(TASK)).result
    assert len(judged(desk)) == MAX_OLD


def test_this_too_widens_the_shortlist_and_is_shown_to_the_model(desk, world, task, cli):
    use_up(desk, 10)
    missed = world.receive("Hello there my friend. Our lorry broke down near Lyon.")
    assert desk.tick(task).state == "noop"
    assert cli.json("task", "this-too", task.id, missed.id, "--sentence", "lorry  broke down")["wanted"]
    world.receive("That lorry broke down again.")
    desk.tick()
    assert "Wanted: " in desk.model.questions[-1].text
    assert "broke down again" in judged(desk)[-1]
    same = world.receive(missed.body)
    assert desk.tick(task).messages == (same.id,)


def test_not_this_stops_the_same_words_and_sends_like_ones_to_the_model(desk, world, task, cli):
    unwanted = world.receive("Pizza order 12: your delivery is late by 5 minutes.")
    assert desk.tick(task).messages == (unwanted.id,)
    cli.json("task", "not-this", task.id, unwanted.id)
    world.receive("Pizza order 13: your delivery is late by 9 minutes.")
    assert (desk.tick(task).state, judged(desk)) == ("noop", [])
    world.receive("Sushi order 14: your delivery is late by 9 minutes.")
    assert desk.tick(task).state == "noop"
    assert "Not wanted: " in desk.model.questions[-1].text
    assert [each["message"] for each in cli.json("task", "examples", task.id)] == [unwanted.id]
    cli.json("task", "forget", task.id, unwanted.id)
    again = world.receive("Pizza order 15: your delivery is late by 2 minutes.")
    assert desk.tick(task).messages == (again.id,)


def test_not_this_takes_a_result_out_of_the_next_notification(desk, world, task):
    for body in ("Your delivery is late.", "The milk delivery is late."):
        message = world.receive(body)
        desk.tick()
    assert len(desk.shown()) == 1
    desk.tasks.teach(task.id, message.id, False)
    world.advance(hours=1)
    desk.tasks.run(Run())
    assert not desk.shown()


def test_a_bad_example_is_refused_with_its_cause(desk, world, task, cli):
    message, rule = world.receive(STUCK), desk.add("Check urgent emails")
    for arguments, cause in (
        (("this-too", rule.id, message.id), "follows a rule"),
        (("this-too", task.id, 999), "message 999"),
        (("not-this", 999, message.id), "task 999"),
        (("this-too", task.id, message.id, "--sentence", "(other words"), "doesn't hold"),
        (("forget", task.id, message.id), "example"),
    ):
        result = cli("task", *arguments)
        assert result.code
        assert cause in result.err


@pytest.mark.parametrize(
    ("words", "state"),
    [
        (TASK, "act"),
        ("Tell me if someone asks why a delivery is late", "act"),
        ("Warn me if a delivery is late and what I should do", "escalate"),
        ("If a delivery is late, work out why", "escalate"),
    ],
)
def test_a_task_that_only_asks_to_be_told_gets_no_advice(desk, world, words, state):
    task = desk.add(words)
    world.receive("The delivery will be late.")
    assert desk.tick(task).state == state


@pytest.mark.parametrize(
    ("text", "condition"),
    [
        (TASK, "a delivery is late"),
        ("If a client complains, let me know right away", "a client complains"),
        ("Check mail from clients and tell me if they sound unhappy", ""),
        ("Keep track of who is away", ""),
    ],
)
def test_the_condition_stands_for_a_task_only_if_it_is_all_of_it(text, condition):
    assert read_plan(text).condition == condition


@pytest.mark.parametrize("bulk", [False, True])
def test_a_newsletter_notifies_only_if_the_model_is_sure(desk, world, worker, task, bulk):
    text = "A delivery got stuck in the canal."
    desk.model.confidence, worker.audiences[text] = 0.8, "broadcast"
    world.receive(text, bulk=bulk)
    assert (UNSURE_REMARK in desk.tick(task).result) is bulk
