"""Trains the head and the small models into the package. Run it as `python -m training.time_marks DATA WORK`."""

import argparse
import zlib
from pathlib import Path

import numpy as np

from subconscious.models.reader.multilingual import MULTILINGUAL_FOLDER
from subconscious.models.reader.runtime import WEIGHTS_FOLDER, time_chances
from subconscious.models.reader.schema import TIME_MARKS
from subconscious.models.reader.time_head import TIME_WEIGHTS, Floats, time_scores
from training.manifest import write_manifest
from training.time_marks.fit import fit, targets
from training.time_marks.samples import (
    Sample,
    encoder_checksum,
    foreign_samples,
    real_samples,
    tokens_of,
    written_samples,
)
from training.time_marks.words import teach_words

FOLDS = 3
# A junk event is worse than a missed one. A proposal or a cancellation needs more evidence before it changes anything.
PRECISION = {"away": 0.83, "fixed": 0.86, "arranges": 0.65}
OTHER_PRECISION = 0.8
THRESHOLDS = np.arange(0.4, 0.96, 0.05)
# The multilingual head is also taught from one in so many of the English samples.
ENGLISH_STRIDE = 3


def chances_of(weights: dict[str, Floats], samples: list[Sample], tokens: list[Floats]) -> Floats:
    return np.stack(
        [time_chances(time_scores(weights, each.line, own)) for each, own in zip(samples, tokens, strict=True)]
    )


def unseen_chances(samples: list[Sample], tokens: list[Floats]) -> Floats:
    """Score each sample with a head that was taught without its group."""
    folds = np.array([zlib.crc32(each.group.encode()) % FOLDS for each in samples])
    chances = targets(samples)
    for fold in range(FOLDS):
        taught, left = (np.flatnonzero((folds == fold) == held) for held in (False, True))
        weights = fit([samples[n] for n in taught], [tokens[n] for n in taught])
        chances[left] = chances_of(weights, [samples[n] for n in left], [tokens[n] for n in left])
    return chances


def teach_head(folder: Path, train: list[Sample], dev: list[Sample], work: Path, first_judged: int = 0) -> None:
    """Samples before `first_judged` teach, but don't set the thresholds."""
    tokens, dev_tokens = tokens_of(train, folder, work), tokens_of(dev, folder, work)
    weights = fit(train, tokens)
    # The tuning inboxes have too few of each mark to set a threshold by themselves.
    unseen = [unseen_chances(train, tokens), *([chances_of(weights, dev, dev_tokens)] if dev else [])]
    chances, judged = np.concatenate(unseen)[first_judged:], (train + dev)[first_judged:]
    wanted, thresholds = targets(judged), {}
    real = np.array([each.real for each in judged])
    for column, mark in enumerate(TIME_MARKS, 1):
        right, chance, enough = wanted[:, column], chances[:, column], PRECISION.get(mark, OTHER_PRECISION)
        reached = (each for each in THRESHOLDS if each <= chance.max() and right[chance >= each].mean() >= enough)
        threshold = next(reached, THRESHOLDS[-1])
        thresholds[mark] = round(float(threshold), 2)
        for name, among in (("real", real), ("written", ~real)):
            given = among & (chance >= threshold)
            counts = f"{right[given].sum():.0f} right, {given.sum()} given, {right[among].sum():.0f} wanted"
            print(f"{mark} at {threshold:.2f}, in {name} sentences: {counts}")
    halves = {name: each.astype(np.float16) for name, each in weights.items()}
    # A test compares the checksum, since the head is wrong for any other encoder.
    np.savez_compressed(folder / TIME_WEIGHTS, allow_pickle=False, encoder=encoder_checksum(folder), **halves)
    write_manifest(folder, thresholds=thresholds)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder that holds mail/inboxes")
    parser.add_argument("work", type=Path, help="a folder for caches")
    parser.add_argument("--multilingual", action="store_true", help="fit only the head of the multilingual encoder")
    arguments = parser.parse_args()
    train, foreign = [*real_samples(arguments.data, arguments.work, "train"), *written_samples()], foreign_samples()
    if arguments.multilingual:
        english = train[::ENGLISH_STRIDE]
        teach_head(MULTILINGUAL_FOLDER, english + foreign, [], arguments.work, len(english))
    else:
        dev = list(real_samples(arguments.data, arguments.work, "dev"))
        teach_words(train + foreign, dev)
        teach_head(WEIGHTS_FOLDER, train, dev, arguments.work)


if __name__ == "__main__":
    main()
