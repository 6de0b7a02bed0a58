"""Fits several Bayesian logistic models and averages them by how well each explains the examples. `host` calls it."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from subconscious.models.reader.schema import MEANING_BYTES, MEANING_LENGTH

Floats = NDArray[np.float64]

NEWTON_STEPS = 6


def fit(
    rows: Sequence[tuple[list[int], str, bool, float]], variances: Sequence[Sequence[float]], prior: float
) -> list[float]:
    """Return a coefficient for each input. The last inputs are a meaning vector's.

    A row has the other inputs that are 1, its vector in hex if it has one, its label and its weight. `variances` has
    each model's prior variance for each input, and `prior` is the log-odds of the label before anything is known.
    """
    inputs = np.zeros((len(rows), len(variances[0])))
    for row, (ones, meaning, _, _) in zip(inputs, rows, strict=True):
        row[ones] = 1
        row[-MEANING_BYTES:] = np.frombuffer(bytes.fromhex(meaning) or bytes(MEANING_BYTES), np.int8) / MEANING_LENGTH
    targets, weights = np.array([row[2:] for row in rows], float).T
    fits = [_regression(inputs, np.array(each), targets, weights, prior) for each in variances]
    evidence = np.array([each[1] for each in fits])
    shares = np.exp(evidence - evidence.max())
    mean: list[float] = (shares @ np.array([each[0] for each in fits]) / shares.sum()).tolist()
    return mean


def _regression(
    inputs: Floats, variances: Floats, targets: Floats, weights: Floats, prior: float
) -> tuple[Floats, float]:
    """Return the likeliest coefficients, and the log of the model's evidence by Laplace's approximation.

    There are fewer examples than inputs, so Newton's method runs on a coefficient for each example.
    """
    kernel = (inputs * variances) @ inputs.T
    dual = np.zeros(len(targets))

    def objective(dual: Floats) -> float:
        scores = kernel @ dual
        return float(-weights @ np.logaddexp(0, (1 - 2 * targets) * (scores + prior)) - dual @ scores / 2)

    for _ in range(NEWTON_STEPS):
        scores = kernel @ dual
        chances = (1 + np.tanh((scores + prior) / 2)) / 2
        curvature = weights * chances * (1 - chances)
        system = np.eye(len(targets)) + curvature[:, None] * kernel
        step = np.linalg.solve(system, curvature * scores + weights * (targets - chances)) - dual
        # A whole step can overshoot where many examples agree.
        dual = max((dual + share * step for share in (1, 0.5, 0.2, 0)), key=objective)
    return variances * (dual @ inputs), objective(dual) - float(np.linalg.slogdet(system)[1]) / 2
