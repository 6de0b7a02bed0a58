"""Judges from a reply's wording whether it closes an item. `Reader` calls it, and `training.reply_gist` fits it.

By itself this linear model is far worse than the pair encoder, but the two err in different places.
"""

from functools import cache

import numpy as np
from numpy.typing import NDArray

from subconscious.models.linear import WEIGHTS, LinearModel, log_odds, text_features
from subconscious.models.reader.schema import CLOSING_EFFECTS, EFFECTS, Pair

GIST_PATH = WEIGHTS / "reply_gist.linear"
# Its share of the log-odds that the item is closed, chosen on the dev conversations.
SHARE = 0.25
QUOTE_WORDS = 20

_CLOSES = np.isin(EFFECTS, CLOSING_EFFECTS)


def reply_features(pair: Pair) -> list[str]:
    quoted = pair.quote.casefold().split()[:QUOTE_WORDS]
    setting = (f"{pair.label} {pair.place}", f"files {bool(pair.files)}", f"{'?' in pair.quote} {quoted[:1]}")
    return [
        *text_features(" ".join(pair.sentences)),
        *(f"last {each}" for each in text_features(" ".join(pair.sentences[-1:]))),
        *(f"{pair.role} {each}" for each in setting),
        *(f"asked {word}" for word in quoted),
    ]


def with_reply_gist(pair: Pair, effects: NDArray[np.float32]) -> NDArray[np.float32]:
    """The scores of the effects, with the closing ones moved towards this model's opinion."""
    opinion = log_odds(_model().probabilities(reply_features(pair))["closes"], clamp=1e-4)
    odds = np.logaddexp.reduce(effects[_CLOSES]) - np.logaddexp.reduce(effects[~_CLOSES])
    return np.where(_CLOSES, effects + SHARE * (opinion - odds), effects)


@cache
def _model() -> LinearModel:
    return LinearModel.load(GIST_PATH)
