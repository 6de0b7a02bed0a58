"""Fits a small Bayesian logistic model of what the user dismisses. `verdicts.py` turns its scores into decisions.

Twenty examples can't tell apart every cause, since one sender tends to write one kind of mail on one topic. So a model
is fitted for each thing that a taste may go by, and they are averaged by how well each explains the examples.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from subconscious.core.recall.learning.profile import Aspect, Profile, Trait
from subconscious.models.reader.schema import MEANING_BYTES, MEANING_LENGTH

Floats = NDArray[np.float64]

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
NEWTON_STEPS = 6


class Example(NamedTuple):
    profile: Profile
    wanted: bool
    # 1 for one click on one message's item.
    weight: float


class Taste(NamedTuple):
    """Its parts add up to how much likelier than others an item is to be unwanted, in log-odds."""

    weights: dict[Trait, float]
    topic_weights: Floats

    def by_topic(self, profile: Profile) -> float:
        return float(vector_of(profile) @ self.topic_weights)

    def score(self, profile: Profile) -> float:
        return self.by_topic(profile) + sum(self.weights.get(each, 0) for each in profile.traits)


def vector_of(profile: Profile) -> Floats:
    return np.frombuffer(profile.meaning or bytes(MEANING_BYTES), np.int8) / float(MEANING_LENGTH)


def fit(examples: Sequence[Example]) -> Taste:
    traits = list(dict.fromkeys(trait for each in examples for trait in each.profile.traits))
    columns = {trait: number for number, trait in enumerate(traits)}
    inputs = np.zeros((len(examples), len(traits) + MEANING_BYTES))
    for row, each in zip(inputs, examples, strict=True):
        row[[columns[trait] for trait in each.profile.traits]] = 1
        row[len(traits) :] = vector_of(each.profile)
    unwanted, weights = np.array([[not each.wanted, each.weight] for each in examples], float).T
    fits = []
    for aspects in TASTES:
        of_traits = [VARIANCES[each.aspect] * (each.aspect in aspects) for each in traits]
        variances = np.array(of_traits + [TOPIC_VARIANCE * ("thread" in aspects)] * MEANING_BYTES)
        fits.append(_regression(inputs, variances, unwanted, weights))
    evidence = np.array([each[1] for each in fits])
    shares = np.exp(evidence - evidence.max())
    mean = shares @ np.array([each[0] for each in fits]) / shares.sum()
    return Taste(dict(zip(traits, mean[: len(traits)].tolist(), strict=True)), mean[len(traits) :])


def _regression(inputs: Floats, variances: Floats, targets: Floats, weights: Floats) -> tuple[Floats, float]:
    """Return the likeliest coefficients, and the log of the model's evidence by Laplace's approximation.

    There are fewer examples than inputs, so Newton's method runs on a coefficient for each example.
    """
    kernel = (inputs * variances) @ inputs.T
    dual = np.zeros(len(targets))

    def objective(dual: Floats) -> float:
        scores = kernel @ dual
        return float(-weights @ np.logaddexp(0, (1 - 2 * targets) * (scores + PRIOR)) - dual @ scores / 2)

    for _ in range(NEWTON_STEPS):
        scores = kernel @ dual
        chances = (1 + np.tanh((scores + PRIOR) / 2)) / 2
        curvature = weights * chances * (1 - chances)
        system = np.eye(len(targets)) + curvature[:, None] * kernel
        step = np.linalg.solve(system, curvature * scores + weights * (targets - chances)) - dual
        # A whole step can overshoot where many examples agree.
        dual = max((dual + share * step for share in (1, 0.5, 0.2, 0)), key=objective)
    return variances * (dual @ inputs), objective(dual) - float(np.linalg.slogdet(system)[1]) / 2
