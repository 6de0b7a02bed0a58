"""Fits the small models of `rumination.clashes.readings`. Run it as `python -m training.clashes.train`.

Each file of model-written examples teaches the model of its name, and a line in brackets labels the lines below it.
DATE stands for one day, DAYS for a longer period and NAME for the person in question. The model of pairs
learns from the blocks of `training.facts`, and from the harmless look-alikes in `twins/`, which have the same form.
The model of names learns from `names/` and from the other files' sentences.
"""

import random
import re
from collections.abc import Iterator, Mapping
from pathlib import Path
from string import ascii_lowercase
from typing import Any

from subconscious.core.index.given_names import ALSO_WORDS, GIVEN_NAMES
from subconscious.core.rumination.clashes.readings import features, pair_features, weights_of
from subconscious.models.reader.event_words import token_features, tokens_in
from training import linear
from training.facts.examples import Block, blocks_in, read_blocks
from training.word_vectors import word_vectors

BUCKETS, DECAY, FOLDS = 2**15, 2e-5, 5
PAIR_BUCKETS, PAIR_DECAY = 2**16, 3e-5
NAME_DECAY, NAME_REPEATS = 3e-6, 3
# The look-alikes are few, so each is shown this many times.
TWIN_WEIGHT = 3
# The longer a word's vector, the more of the weight goes to what it has in common with its likes.
VECTOR_LENGTH = 1.5
FOLDER = Path(__file__).parent

_GIVEN = GIVEN_NAMES - ALSO_WORDS


def examples(path: Path) -> list[tuple[list[str], str]]:
    found, label = [], ""
    for line in path.read_text(encoding="utf-8").splitlines():
        if line.startswith("["):
            label = line.strip("[]")
        else:
            found.append((features(line), label))
    return found


def cross_validated(rows: list[tuple[list[str], str]], vectors: Mapping[str, Any]) -> int:
    """Count the examples that a model reads rightly when it was not taught them."""
    right, used = 0, {word: vectors[word] for shown, _ in rows for word in shown if word in vectors}
    for fold in range(FOLDS):
        taught = [row for number, row in enumerate(rows) if number % FOLDS != fold]
        model = linear.fit(taught, BUCKETS, DECAY, used)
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


def name_tokens(sentence: str, dice: random.Random) -> Iterator[tuple[list[str], str]]:
    """Put a made-up word for each NAME, and for each firm's or place's THING, so that only its place tells which."""
    words = {kind: "".join(dice.choices(ascii_lowercase, k=dice.randint(3, 8))).title() for kind in ("NAME", "THING")}
    tokens = tokens_in(re.sub("NAME|THING", lambda kind: words[kind[0]], sentence.replace("DAYS", "DATE")))
    for token, shown in zip(tokens, token_features(tokens), strict=True):
        is_name = token[0] == words["NAME"] or (token[0].istitle() and token[0].lower() in _GIVEN)
        yield shown, "name" if is_name else "other"


def fit_names() -> None:
    own = (FOLDER / "names" / "sentences.txt").read_text(encoding="utf-8").splitlines()
    others = (
        line for name in ("roles", "entries") for line in (FOLDER / f"{name}.txt").read_text("utf-8").splitlines()
    )
    sentences, dice = [*own * NAME_REPEATS, *(each for each in others if each.endswith("."))], random.Random(1)
    taught = [token for each in sentences for token in name_tokens(each, dice)]
    linear.fit(taught, BUCKETS, NAME_DECAY, steps=80).save(weights_of("names"))


def fit_readings() -> None:
    vectors = {word: VECTOR_LENGTH * vector for word, vector in zip(*word_vectors(), strict=True)}
    for file in sorted(FOLDER.glob("*.txt")):
        taught = examples(file)
        random.Random(1).shuffle(taught)
        print(f"{file.stem}: {cross_validated(taught, vectors)} of {len(taught)} right when left out")
        linear.fit(taught, BUCKETS, DECAY, vectors).save(weights_of(file.stem))


if __name__ == "__main__":
    fit_pairs()
    fit_names()
    fit_readings()
