"""Learns what the date in a sentence about an ending means. Run it as `python -m training.endings.train`.

The examples are model-written. A thing is gone `[after]` the date, `[during]` it or `[until]` it. DATE stands for one
day and DAYS for a longer period.
"""

import random
from pathlib import Path

from subconscious.core.rumination.clashes.endings import MODEL
from subconscious.models.linear import text_features
from training import linear

BUCKETS, DECAY, FOLDS = 2**13, 1e-5, 5


def examples() -> list[tuple[list[str], str]]:
    found, label = [], ""
    for line in (Path(__file__).parent / "examples.txt").read_text(encoding="utf-8").splitlines():
        if line.startswith("["):
            label = line.strip("[]")
        else:
            found.append((text_features(line), label))
    return found


def cross_validated(rows: list[tuple[list[str], str]]) -> int:
    """Count the examples that a model reads rightly when it was not taught them."""
    right = 0
    for fold in range(FOLDS):
        model = linear.fit([row for number, row in enumerate(rows) if number % FOLDS != fold], BUCKETS, DECAY)
        for features, label in rows[fold::FOLDS]:
            chances = model.probabilities(features)
            right += chances[label] == max(chances.values())
    return right


if __name__ == "__main__":
    taught = examples()
    random.Random(1).shuffle(taught)
    print(f"{cross_validated(taught)} of {len(taught)} right when left out")
    linear.fit(taught, BUCKETS, DECAY).save(MODEL)
