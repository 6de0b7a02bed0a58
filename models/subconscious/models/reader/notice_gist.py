"""Judges from a whole notice's words whether it needs the user. `Reader` calls it, and `training.notice_gist` fits it.

The encoder reads a sentence at a time, and "Enter it on the sign-in page" is a request whatever stands around it. This
linear model sees the whole, so the two err in different places.
"""

from collections.abc import Sequence
from functools import cache

from subconscious.models.linear import WEIGHTS, LinearModel, text_features
from subconscious.models.reader.schema import Audience, Line, LineLabel

GIST_PATH = WEIGHTS / "notice_gist.linear"
OPENING_LINES = 14
# These were chosen on the tuning cases. An advert that is this likely to need the user is a notice.
SURELY_NEEDS = 0.7
# A job stands if the mean of the two models' chances reaches this.
KEPT = 0.5


def gist_features(lines: Sequence[Line]) -> list[str]:
    return text_features("\n".join(line.text for line in lines[:OPENING_LINES]))


def with_gist(audience: Audience, lines: Sequence[Line], labels: list[LineLabel]) -> tuple[Audience, list[LineLabel]]:
    """A notice is judged again. A broadcast to the user alone may turn out to be one, and otherwise stays as it is."""
    if audience != "notice" and not (audience == "broadcast" and "only_recipient" in lines[0].facts):
        return audience, labels
    needs = _model().probabilities(gist_features(lines))["needs"]
    has_job = any(label.label in ("request", "deadline") for label in labels)
    if audience == "broadcast" and not (has_job and needs >= SURELY_NEEDS):
        return audience, labels
    return "notice", [_weighed(label, needs) for label in labels]


def _weighed(label: LineLabel, needs: float) -> LineLabel:
    if label.label not in ("request", "deadline"):
        return label
    chance = round((label.confidence + needs) / 2, 2)
    return (
        label._replace(confidence=chance) if chance >= KEPT else label._replace(label="nothing", confidence=1 - chance)
    )


@cache
def _model() -> LinearModel:
    return LinearModel.load(GIST_PATH)
