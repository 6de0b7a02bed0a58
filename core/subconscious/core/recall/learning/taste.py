"""Fits a small Bayesian logistic model of what the user dismisses. `verdicts.py` turns its scores into decisions.

Twenty examples can't tell apart every cause, since one sender tends to write one kind of mail on one topic. So a model
is fitted for each thing that a taste may go by, and they are averaged by how well each explains the examples.
"""

from array import array
from collections.abc import Sequence
from operator import mul
from typing import TYPE_CHECKING, NamedTuple

from subconscious.core.recall.learning.profile import Aspect, Profile, Trait
from subconscious.models.reader.schema import MEANING_BYTES, MEANING_LENGTH

if TYPE_CHECKING:
    from subconscious.models.worker import Worker

# The log-odds that an item is unwanted, before anything is known of it.
PRIOR = -1.0
# The prior variance of a trait's weight, and of the weights on the reader's vector.
VARIANCES: dict[Aspect, float] = {"sender": 20, "place": 3, "kind": 5, "doubt": 3, "thread": 3}
TOPIC_VARIANCE = 25.0
# The reader's vector counts wherever the thread does.
TASTES: tuple[tuple[Aspect, ...], ...] = (
    ("sender", "place"),
    ("kind",),
    ("doubt",),
    ("thread",),
    ("sender", "place", "kind"),
    tuple(VARIANCES),
)


class Example(NamedTuple):
    profile: Profile
    wanted: bool
    # 1 for one click on one message's item.
    weight: float


class Taste(NamedTuple):
    """Its parts add up to how much likelier than others an item is to be unwanted, in log-odds."""

    weights: dict[Trait, float]
    topic_weights: Sequence[float]

    def by_topic(self, profile: Profile) -> float:
        return float(sum(map(mul, array("b", profile.meaning), self.topic_weights))) / MEANING_LENGTH

    def score(self, profile: Profile) -> float:
        return self.by_topic(profile) + sum(self.weights.get(each, 0) for each in profile.traits)


def fit(fitter: "Worker", examples: Sequence[Example]) -> Taste:
    traits = list(dict.fromkeys(trait for each in examples for trait in each.profile.traits))
    columns = {trait: number for number, trait in enumerate(traits)}
    rows = [
        ([columns[trait] for trait in profile.traits], profile.meaning.hex(), not wanted, weight)
        for profile, wanted, weight in examples
    ]
    variances = [
        [VARIANCES[each.aspect] * (each.aspect in aspects) for each in traits]
        + [TOPIC_VARIANCE * ("thread" in aspects)] * MEANING_BYTES
        for aspects in TASTES
    ]
    mean = fitter.fit_taste(rows, variances, PRIOR)
    return Taste(dict(zip(traits, mean[: len(traits)], strict=True)), mean[len(traits) :])
