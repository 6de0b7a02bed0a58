"""Fits weights by logistic regression, for a `LinearModel` or for a few named values. It needs only numpy."""

from array import array
from collections.abc import Mapping, Sequence

import numpy as np
from numpy.typing import NDArray

from subconscious.models.linear import LinearModel, bucket_of, buckets_of

STEPS = 200
RATE = 0.3
NEWTON_STEPS = 15


def fit(
    examples: Sequence[tuple[Sequence[str], str]],
    buckets: int,
    decay: float = 3e-6,
    vectors: Mapping[str, NDArray[np.float32]] | None = None,
    steps: int = STEPS,
) -> LinearModel:
    """`examples` are features with their label. Every step of Adam sees them all, so nothing is random.

    A feature in `vectors` takes part of its weight from its vector, so one that no example has is judged by its likes.
    """
    labels = sorted({label for _, label in examples})
    rows = [sorted(buckets_of(features, buckets)) for features, _ in examples]
    sizes = np.array([len(row) for row in rows])
    columns, starts, norms = np.concatenate(rows), np.cumsum(sizes) - sizes, sizes**-0.5
    wanted = np.array([[label == each for _, each in examples] for label in labels])
    places = np.array([bucket_of(feature, buckets) for feature in vectors or ()], int)
    table = np.array(list(vectors.values()), float) if vectors else np.zeros((0, 0))
    # Each label has a weight for each bucket, and then one for each dimension of the vectors.
    learned, mean, square = (np.zeros((len(labels), buckets + table.shape[1])) for _ in range(3))

    def weights() -> NDArray[np.float64]:
        return np.array([row[:buckets] + np.bincount(places, table @ row[buckets:], buckets) for row in learned])

    for step in range(1, steps + 1):
        scores = np.array([np.add.reduceat(row[columns], starts) for row in weights()]) * norms
        odds = np.exp(scores - scores.max(axis=0))
        errors = (odds / odds.sum(axis=0) - wanted) * norms / len(rows)
        slope = np.array([np.bincount(columns, row.repeat(sizes), buckets) for row in errors])
        slope = np.hstack([slope, slope[:, places] @ table]) + decay * learned
        mean, square = 0.9 * mean + 0.1 * slope, 0.99 * square + 0.01 * slope**2
        learned -= RATE * (mean / (1 - 0.9**step)) / (np.sqrt(square / (1 - 0.99**step)) + 1e-8)
    scale = float(np.abs(weights()).max()) / 127
    return LinearModel(labels, array("b", np.round(weights().T / scale).astype(np.int8).tobytes()), scale)


def fit_named(
    evidence: Sequence[Mapping[str, float]], wanted: Sequence[bool], decay: float, counts: Sequence[float] | None = None
) -> dict[str, float]:
    """A weight for each name, by Newton's method. A missing value is 0, and `counts` says what each row counts for."""
    names = list(dict.fromkeys(name for row in evidence for name in row))
    values = np.array([[row.get(name, 0) for name in names] for row in evidence], dtype=float)
    shares, weights = np.ones(len(values)) if counts is None else np.array(counts), np.zeros(len(names))
    for _ in range(NEWTON_STEPS):
        chances = (1 + np.tanh(values @ weights / 2)) / 2
        curve = (values.T * (shares * chances * (1 - chances))) @ values + decay * np.eye(len(names))
        weights -= np.linalg.solve(curve, values.T @ (shares * (chances - wanted)) + decay * weights)
    return {name: round(float(weight), 3) for name, weight in zip(names, weights, strict=True)}
