"""Tells a job that the user means to do from an instruction for the app. Add Task calls it to offer an item instead.

`training.typed_model` trains it.
"""

from functools import cache

from subconscious.models.linear import WEIGHTS, LinearModel, text_features

TYPED_FILE = WEIGHTS / "typed_text.linear"
# An instruction shows itself in its opening, and the rest is its topic.
MAX_CHARACTERS = 200

_load = cache(LinearModel.load)


def is_item(text: str) -> bool:
    return bool(text.strip()) and _load(TYPED_FILE).probabilities(text_features(text[:MAX_CHARACTERS]))["item"] > 0.5
