import itertools
from datetime import timedelta

import pytest

from subconscious.core.domain.reports.usage import Usage
from subconscious.core.index.phrase import is_faithful
from subconscious.models.language import ModelError

QUOTE = "Could you please send Noor the 3 signed forms by Friday?"
SIGN = "Please sign the form that came with the parcel from the bank this morning or yesterday."
WATER = "Please water the plants on the balcony and in the hall while we are away."


@pytest.mark.parametrize("body", ["Send Noor the 3 signed forms by Friday", "Send the signed form"])
def test_a_body_may_shorten(body):
    assert is_faithful(body, QUOTE, QUOTE)


@pytest.mark.parametrize(
    "body",
    [
        "Send Maria the forms",
        "Maria to send the forms",
        "Send the forms to maria",
        "Send the forms to Will",
        "Send 4 forms",
        "Send two forms",
        "Send the forms by Monday",
        "Send the forms in May",
        "Do not send the forms",
        "Cancel the forms",
        "Share the forms",
        "Review",
        "",
    ],
)
def test_a_body_may_add_nothing(body):
    assert not is_faithful(body, QUOTE, QUOTE)


@pytest.mark.parametrize(
    ("quote", "body", "faithful"),
    [
        ("We decided not to renew the lease.", "Decided not to renew", True),
        ("We decided not to renew the lease.", "Renew the lease", False),
        ("We decided not to renew the lease.", "Not decided to renew the lease", False),
        ("Please don’t post the keys to him.", "Do not post the keys", True),
        ("Don't forget to send the form.", "Don't send the form", False),
        ("Book the hall, not the garden.", "Do not book the hall", False),
        ("Book the hall, because the garden is not free.", "The garden is free", False),
        ("Ship it without the manual.", "Ship the manual", False),
        ("Nobody has signed the lease.", "Signed the lease", False),
    ],
)
def test_a_body_negates_just_what_its_quote_does(quote, body, faithful):
    assert is_faithful(body, quote, quote) == faithful


def test_an_invented_body_is_not_used_and_not_asked_for_again(world, worker):
    world.receive(f"{SIGN} {WATER}")
    worker.language.replies = ["Water 12 plants", "Sign the form."]
    world.index()
    world.index()
    assert [item.body for item in world.items()] == ["Sign the form", WATER]
    assert len(worker.language.questions) == 2


def test_the_newest_is_phrased_first_and_the_budget_leaves_a_backlog(app, world, worker, monkeypatch):
    world.receive(SIGN)
    world.receive(WATER, timestamp=app.context.now() - timedelta(days=3))
    seconds = itertools.count(step=100)
    monkeypatch.setattr("subconscious.core.index.phrase.monotonic", lambda: next(seconds))
    world.index()
    assert [question.text for question in worker.language.questions] == [SIGN]
    assert app.status().unphrased == 1


def test_titles_leave_most_of_the_days_model_time_to_the_tasks(app, world, worker):
    app.context.store.state.add_usage(app.context.now().date(), Usage(seconds=120))
    world.receive(SIGN)
    app.engine.run_each(["index"], manual=False)
    assert ([item.body for item in world.items()], worker.language.questions) == ([SIGN], [])
    assert app.status().unphrased == 0


def test_with_inference_off_the_body_is_the_readers_title(app, world, worker):
    worker.titles[SIGN] = SIGN.removeprefix("Please ")
    app.set_setting("inference", False)
    world.receive(SIGN)
    world.index()
    assert ([item.body for item in world.items()], worker.language.questions) == ([worker.titles[SIGN]], [])


def test_a_failing_model_is_reported_and_the_concept_waits(app, world, worker):
    world.receive(SIGN)
    worker.language.replies = [ModelError("It crashed.")]
    assert app.run(["index"])["index"].problems == ["It crashed."]
    assert (len(world.items()), app.status().unphrased) == (1, 1)


def test_a_short_title_needs_no_model(app, world, worker):
    worker.titles[QUOTE] = "Send Noor the 3 signed forms"
    world.receive(QUOTE)
    world.index()
    assert [item.body for item in world.items()] == ["Send Noor the 3 signed forms"]
    assert (worker.language.questions, app.status().unphrased) == ([], 0)


def test_a_title_in_another_language_is_dated_and_not_shortened(world, worker):
    text = "Please, peux-tu me renvoyer avant le 20 mars le devis signé pour la rénovation de la cuisine et du salon ?"
    world.receive(text)
    world.index()
    (item,) = world.items()
    assert (item.body, str(item.due)[5:], worker.language.questions) == (text, "03-20", [])
