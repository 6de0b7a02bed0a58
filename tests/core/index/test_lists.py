import pytest

CHORES = "- Order the chairs\n- Print the badges by Wednesday\n- Book the van"


def found(world):
    world.index()
    return [(item.quote, item.owner, str(item.due)) for item in world.items()]


@pytest.mark.parametrize(
    ("text", "owner"),
    [
        (f"Could you do these by Friday:\n{CHORES}", "me"),
        (f"For the fair:\n\n{CHORES}\n\nAll by Friday please.", "me"),
        (f"By Friday I will:\n{CHORES}", "Dana Reyes"),
    ],
)
def test_each_order_of_a_list_is_an_item_with_the_lists_date(world, text, owner):
    world.receive(text)
    assert found(world) == [
        ("Order the chairs", owner, "2026-03-13"),
        ("Print the badges by Wednesday", owner, "2026-03-11"),
        ("Book the van", owner, "2026-03-13"),
    ]


def test_steps_that_nobody_is_asked_to_take_are_no_items(world):
    world.receive("How the machine works:\n1. Put the cup under it\n2. Set the dial\n3. Take the cup")
    assert found(world) == []


@pytest.mark.parametrize(
    ("text", "owner"),
    [
        ("Don't forget to water the ferns.", "me"),
        ("Oh, remember to water the ferns.", "me"),
        ("I still need the fern invoice.", "me"),
        ("I'll remember to water the ferns.", "Dana Reyes"),
        ("I will make sure to water the ferns.", "Dana Reyes"),
    ],
)
def test_a_reminder_is_the_readers_to_do_though_it_sounds_like_a_promise(world, worker, text, owner):
    worker.labels[text] = "promise"
    world.receive(text)
    assert found(world) == [(text, owner, "None")]
