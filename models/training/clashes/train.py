"""Fits the small models of `rumination.clashes.readings`. Run it as `python -m training.clashes.train`.

Each file of model-written examples teaches the model of its name, and a line in brackets labels the lines below it.
DATE stands for one day, DAYS for a longer period and NAME for the person in question.
"""

import random
from pathlib import Path

from subconscious.core.rumination.clashes.readings import features, weights_of
from training import linear

BUCKETS, DECAY, FOLDS = 2**13, 1e-5, 5


def examples(path: Path) -> list[tuple[list[str], str]]:
    found, label = [], ""
    for line in path.read_text(encoding="utf-8").splitlines():
        if line.startswith("["):
            label = line.strip("[]")
        else:
            found.append((features(line), label))
    return found


def cross_validated(rows: list[tuple[list[str], str]]) -> int:
    """Count the examples that a model reads rightly when it was not taught them."""
    right = 0
    for fold in range(FOLDS):
        model = linear.fit([row for number, row in enumerate(rows) if number % FOLDS != fold], BUCKETS, DECAY)
        for shown, label in rows[fold::FOLDS]:
            chances = model.probabilities(shown)
            right += chances[label] == max(chances.values())
    return right


if __name__ == "__main__":
    for file in sorted(Path(__file__).parent.glob("*.txt")):
        taught = examples(file)
        random.Random(1).shuffle(taught)
        print(f"{file.stem}: {cross_validated(taught)} of {len(taught)} right when left out")
        linear.fit(taught, BUCKETS, DECAY).save(weights_of(file.stem))
