import numpy as np

from subconscious.models.reader.reply_gist import with_reply_gist
from subconscious.models.reader.schema import EFFECTS, Pair

EVEN = np.zeros(len(EFFECTS), np.float32)


def shifts(*reply):
    pair = Pair("request", "Could you send me the floor plan?", "", reply, "doer")
    return dict(zip(EFFECTS, with_reply_gist(pair, EVEN), strict=True))


def test_a_reply_moves_only_the_closing_effects_towards_its_wording():
    sent, unsent = shifts("Here you go, it's attached."), shifts("Haven't started yet, I'll do it tomorrow.")
    assert sent["delivered"] == sent["cancelled"] > 0 > unsent["delivered"]
    assert {effect for effect, shift in sent.items() if shift} == {"delivered", "cancelled"}
