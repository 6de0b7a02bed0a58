"""Random sequences of actions, undos and re-readings."""

import random

import pytest

from subconscious.core.app import UserError
from tests.support.harness import DANA, OMAR

TEXTS = ("Could you sign the lease by Thursday?", "I'll send the inventory.", "We decided on blue.", "Please oil it.")


def act(fix, chance, ids, messages):
    some, who = chance.sample(ids, min(len(ids), chance.randint(1, 2))), chance.choice([DANA.address, "example.net"])
    return chance.choice(
        [
            lambda: fix.set_status(some, chance.choice(["done", "dismissed", "open"])),
            lambda: fix.snooze(some, "Friday"),
            lambda: fix.snooze_until_reply(some),
            lambda: fix.edit(some, body=f"Title {chance.random()}"),
            lambda: fix.edit(some, due=chance.choice(["", "Monday"])),
            lambda: fix.edit(some, owner=chance.choice(["", "me", "Priya"])),
            lambda: fix.merge(some, chance.choice(ids or [1])),
            lambda: fix.add("call the bank Friday"),
            lambda: fix.track(chance.choice(messages).id, chance.choice(["", "The gate squeaks a lot."])),
            lambda: fix.mute(who),
            lambda: fix.unmute(who),
        ]
    )()


@pytest.mark.parametrize("seed", range(6))
def test_undo_goes_back_exactly_and_rereading_changes_nothing(app, world, fix, reread, seed):
    def state():
        return {each.id: each for each in world.items()}, fix.mutes(), app.memory.open_items().json()

    chance, messages = random.Random(seed), []
    for number, text in enumerate(TEXTS):
        messages.append(world.receive(f"{text} The gate squeaks a lot.", sender=(DANA, OMAR)[number % 2]))
        world.advance(minutes=5)
    world.index()
    history = [state()]
    for _ in range(40):
        roll = chance.random()
        if roll < 0.1:
            reread()
        elif roll < 0.3 and len(history) > 1:
            fix.undo()
            history.pop()
        else:
            try:
                act(fix, chance, list(history[-1][0]), messages)
            except UserError:
                pass
            else:
                history.append(state())
        assert state() == history[-1]
    while fix.last():
        fix.undo()
        history.pop()
        assert state() == history[-1]
    assert len(history) == 1
    app.context.store.db.execute("INSERT INTO concept_search (concept_search) VALUES ('integrity-check')")
    assert app.memory.search("Title") == app.memory.search("bank") == []
