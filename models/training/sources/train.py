"""Trains the models that read the names of Kanban lanes and Notion properties, and the words around a quoted text.

Run `python -m training.sources.train` in `models/`. It needs only numpy, and takes seconds. In each file, a heading
gives the label of the model-written examples below it, which " | " separates. It prints the results of ten-fold
cross-validation.
"""

import re
from collections import Counter
from collections.abc import Callable
from pathlib import Path

from subconscious.core.sources.imessage.text_reactions import FRAMES_FILE, MIN_TYPED, frame_features
from subconscious.core.sources.notes.kanban import LANES_FILE, MIN_FINISHED, lane_features
from subconscious.core.sources.notion.rows import LIKELY, weights_of
from training.linear import fit

BUCKETS, DECAY, FOLDS = 2**14, 1e-5, 10


def train(name: str, features: Callable[[str], list[str]], weights: Path, label: str, threshold: float) -> None:
    blocks = re.split(r"(?m)^# ", (Path(__file__).parent / name).read_text(encoding="utf-8"))[1:]
    examples = [
        (features(text), heading)
        for heading, *lines in map(str.splitlines, blocks)
        for line in filter(None, lines)
        for text in line.split(" | ")
    ]
    taken = Counter[str]()
    for fold in range(FOLDS):
        model = fit([each for number, each in enumerate(examples) if number % FOLDS != fold], BUCKETS, DECAY)
        taken.update(right for seen, right in examples[fold::FOLDS] if model.probabilities(seen)[label] >= threshold)
    for right, count in Counter(right for _, right in examples).items():
        print(f"{name}: {taken[right]} of {count} unseen {right} examples are taken for {label}")
    fit(examples, BUCKETS, DECAY).save(weights)


if __name__ == "__main__":
    train("lanes.txt", lane_features, LANES_FILE, "finished", MIN_FINISHED)
    for kind, wanted in (("select", "status"), ("people", "assignee"), ("date", "due")):
        train(f"properties/{kind}.txt", lane_features, weights_of(kind), wanted, LIKELY)
    train("reactions.txt", frame_features, FRAMES_FILE, "typed", MIN_TYPED)
