"""How far a model's yes is trusted. Here it says yes to every question, the opposite one too."""

import pytest

SHARES_A_WORD = "Our bill comes to 40 euros."
OTHER_WORDS = "You owe us 40 euros for the chairs."


@pytest.mark.parametrize(
    ("body", "confidence", "state"),
    [(SHARES_A_WORD, 0.6, "noop"), (SHARES_A_WORD, 0.8, "act"), (OTHER_WORDS, 0.8, "noop"), (OTHER_WORDS, 0.95, "act")],
)
def test_a_yes_needs_more_confidence_without_a_shared_word(desk, world, body, confidence, state):
    task = desk.add("Tell me if someone sends what looks like a bill")
    world.receive(body)
    desk.obey("noop")
    desk.model.confidence = confidence
    assert desk.tick(task).state == state
