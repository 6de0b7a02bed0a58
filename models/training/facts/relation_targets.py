"""Makes the pairs of statements that teach the second encoder how two facts relate. `train` and `package` call it."""

import random
from collections import defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from subconscious.core.text.words import key_words
from subconscious.models.reader.schema import RELATIONS, Statement
from training.facts.examples import Block, read_blocks
from training.facts.real import real_pairs, real_statements

# These hold whichever sentence came first.
SYMMETRIC = ("unrelated", "same", "ends", "waits")
SWAPPED_SHARE = 0.35
# How many other blocks' anchors a line is also set beside, on average, by its relation to its own.
STRANGERS = {"unrelated": 0.15, "same": 0.3, "corrects": 0.15, "undoes": 1.3, "ends": 1.8, "waits": 1.5}
SIBLING_SHARE = 0.3
# Pairs of a real sentence and the most like it of a few others. They are as good as never related, so need no label.
REAL_STRANGERS, DRAWN = 600, 12
# The share of those whose other sentence is a written one.
MIXED_SHARE = 0.3


class RelationTarget(NamedTuple):
    earlier: Statement
    later: Statement
    relation: int


def relation_targets(data: Path, work: Path, share: float, dice: random.Random) -> list[RelationTarget]:
    """All the real pairs, and a share of the written ones."""
    blocks = read_blocks("train")
    written = [*_as_written(blocks), *_strangers(blocks, dice), *_siblings(blocks, dice)]
    real = [_target(*each) for each in real_pairs(data, work, "train")]
    real += _real_strangers(list(real_statements(data, work, "train").values()), blocks, dice)
    return real + [_turned(each, dice) for each in dice.sample(written, int(share * len(written)))]


def dev_targets(data: Path, work: Path) -> list[RelationTarget]:
    blocks, real = read_blocks("dev"), (_target(*each) for each in real_pairs(data, work, "dev"))
    return [*_as_written(blocks), *_strangers(blocks, random.Random(1)), *real]


def _as_written(blocks: Sequence[Block]) -> list[RelationTarget]:
    return [_target(anchor.statement, each.statement, each.relation) for anchor, *rest in blocks for each in rest]


def _target(earlier: Statement, later: Statement, relation: str) -> RelationTarget:
    return RelationTarget(earlier, later, RELATIONS.index(relation))


def _turned(pair: RelationTarget, dice: random.Random) -> RelationTarget:
    """Anchors are mail and many later lines are chat, which must not become a sign of anything."""
    turns = RELATIONS[pair.relation] in SYMMETRIC and dice.random() < SWAPPED_SHARE
    return RelationTarget(pair.later, pair.earlier, pair.relation) if turns else pair


def _strangers(blocks: Sequence[Block], dice: random.Random) -> Iterator[RelationTarget]:
    """Sentences of the right kinds about other things. Without these, any plan would rest on anything that ends."""
    anchors = defaultdict(list)
    for anchor, *_ in blocks:
        anchors[anchor.kind].append(anchor.statement)
    for anchor, *rest in blocks:
        for each in rest:
            for other in dice.sample(anchors[anchor.kind], int(STRANGERS[each.relation] + dice.random())):
                if other is not anchor.statement and not key_words(other.thing) & key_words(anchor.statement.thing):
                    yield _target(other, each.statement, "unrelated")


def _siblings(blocks: Sequence[Block], dice: random.Random) -> Iterator[RelationTarget]:
    """A line that gives the same fact as its anchor can stand in for it, if it says what it is about."""
    for _, *rest in blocks:
        for stand_in in (each for each in rest if each.relation == "same" and each.statement.thing):
            for each in rest:
                if each is not stand_in and each.relation in ("same", "unrelated") and dice.random() < SIBLING_SHARE:
                    yield _target(stand_in.statement, each.statement, each.relation)


def _real_strangers(
    real: Sequence[Statement], blocks: Sequence[Block], dice: random.Random
) -> Iterator[RelationTarget]:
    """Real mail is full of stray dates and figures, which look alike to a model that has seen only tidy sentences."""
    figures = [each for each in real if any(map(str.isdigit, each.text))]
    written = [each.statement for block in blocks for each in block]
    for first in dice.sample(figures, REAL_STRANGERS):
        words, drawn = key_words(first.text), dice.sample(written if dice.random() < MIXED_SHARE else figures, DRAWN)
        second = max(drawn, key=lambda each: len(words & key_words(each.text)) / (len(each.text) + 40))
        if not key_words(first.subject) & key_words(second.subject):
            yield _target(*dice.choice([(first, second), (second, first)]), "unrelated")
