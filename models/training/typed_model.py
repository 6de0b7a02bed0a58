"""Trains the model that tells a typed to-do from a standing task.

Run `python -m training.typed_model` in `models/`. It needs only numpy, and takes seconds. Each file in `typed/` holds
the model-written texts of one kind. It prints the accuracy of five-fold cross-validation, and each miss.
"""

from collections.abc import Sequence
from pathlib import Path

from subconscious.models.linear import LinearModel, text_features
from subconscious.models.typed_text import TYPED_FILE
from training.linear import fit

FOLDER = Path(__file__).parent / "typed"
BUCKETS, DECAY, FOLDS = 2**13, 3e-5, 5


def train(examples: Sequence[tuple[str, str]]) -> LinearModel:
    return fit([(text_features(text), label) for text, label in examples], BUCKETS, DECAY)


def main() -> None:
    files = sorted(FOLDER.glob("*.txt"))
    examples = [(line, path.stem) for path in files for line in path.read_text(encoding="utf-8").splitlines()]
    misses = []
    for fold in range(FOLDS):
        model = train([each for number, each in enumerate(examples) if number % FOLDS != fold])
        misses += [each for each in examples[fold::FOLDS] if model.probabilities(text_features(each[0]))[each[1]] < 0.5]
    print(*(f"{label}: {text}" for text, label in misses), sep="\n")
    print(f"{len(examples) - len(misses)} of {len(examples)} right")
    train(examples).save(TYPED_FILE)


if __name__ == "__main__":
    main()
