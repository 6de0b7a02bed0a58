"""Fits the small models of `rumination.clashes.readings`. Run it as `python -m training.clashes.train`.

Each file of model-written examples teaches the model of its name, and a line in brackets labels the lines below it.
DATE stands for one day, DAYS for a longer period and NAME for the person in question. The model of pairs
learns from the blocks of `training.facts`, and from the harmless look-alikes in `twins/`, which have the same form.
"""

import random
from pathlib import Path

from subconscious.core.rumination.clashes.readings import features, pair_features, weights_of
from training import linear
from training.facts.examples import Block, blocks_in, read_blocks

BUCKETS, DECAY, FOLDS = 2**13, 1e-5, 5
PAIR_BUCKETS, PAIR_DECAY = 2**16, 3e-5
# The look-alikes are few, so each is shown this many times.
TWIN_WEIGHT = 3
FOLDER = Path(__file__).parent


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


def pairs(blocks: list[Block]) -> list[tuple[list[str], str]]:
    """Each line beside its anchor, and one of each block beside another's. A correction counts as unrelated."""
    dice = random.Random(1)
    found = [(block[0], each, each.relation) for block in blocks for each in block[1:]]
    found += [(dice.choice(blocks)[0], dice.choice(block[1:]), "unrelated") for block in blocks]
    return [
        (
            pair_features(anchor.statement, each.statement, anchor.kind, each.kind),
            "unrelated" if relation in ("unrelated", "corrects") else "related",
        )
        for anchor, each, relation in found
        if each.kind != "nothing"
    ]


def fit_pairs() -> None:
    twins = blocks_in(FOLDER / "twins" / "kinds.txt")
    model = linear.fit(pairs(read_blocks("train") + TWIN_WEIGHT * twins), PAIR_BUCKETS, PAIR_DECAY, steps=80)
    unseen = pairs(read_blocks("dev"))
    right = sum(model.probabilities(shown)[label] > 0.5 for shown, label in unseen)
    print(f"pairs: {right} of {len(unseen)} dev pairs right")
    model.save(weights_of("pairs"))


if __name__ == "__main__":
    fit_pairs()
    for file in sorted(FOLDER.glob("*.txt")):
        taught = examples(file)
        random.Random(1).shuffle(taught)
        print(f"{file.stem}: {cross_validated(taught)} of {len(taught)} right when left out")
        linear.fit(taught, BUCKETS, DECAY).save(weights_of(file.stem))
