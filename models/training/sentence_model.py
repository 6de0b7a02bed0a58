"""Teaches the first encoder to label a sentence by itself. The multilingual one also chooses a title's words."""

import random
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import torch
from torch import Tensor, nn
from torch.nn import functional

from subconscious.models.reader.encoding import Encoding, Row, packed
from subconscious.models.reader.schema import AUDIENCES, LABELS, MARKS
from subconscious.models.reader.titles.cuts import VERBS
from training.data.cases import Case
from training.data.title_targets import TitleTarget, title_targets
from training.encoders import WIDTH
from training.loop import IGNORED, entropy, tensors
from training.title_loss import title_losses

RATE, FROZEN_LAYERS = 2e-4, 1
ROWS_A_BATCH, TITLES_A_BATCH = 10, 14
# Of the sentences without any label, each pass draws this share. Most are easy, and reading them is most of the cost.
PLAIN_SHARE = {"personal": 0.45, "broadcast": 0.1, "pitch": 0.4, "notice": 0.55}
# Sentences with these are shown twice in a pass. Otherwise requests drown them.
RARE = frozenset({"decision", "deadline", "concern", "moment", "urgent", "relaxed", "chase", "retract"})
# Marks are rare, and would otherwise be learned last.
MARK_WEIGHT = 4.0
SCORES = (len(LABELS), len(MARKS), len(AUDIENCES))


@dataclass(frozen=True)
class SentenceTarget:
    text: str
    label: int
    # None where they were not labelled.
    marks: frozenset[str] | None = None
    audience: int = IGNORED


Batch = list[list[tuple[Row, SentenceTarget]]] | list[tuple[Row, TitleTarget]]


class SentenceModel(nn.Module):
    def __init__(self, encoder: nn.Module) -> None:
        super().__init__()
        self.encoder = encoder
        self.sentence = nn.Linear(WIDTH, sum(SCORES))
        self.title, self.word = nn.Linear(WIDTH, len(VERBS) + 1), nn.Linear(WIDTH, 5)

    def forward(self, ids: Tensor, positions: Tensor, types: Tensor, rows: Tensor, pool: Tensor) -> tuple[Tensor, ...]:
        """Each part's vector and scores as a sentence, then the scores of a title and of each part as its word."""
        return self.heads(self.encoder(ids, positions, types, rows), pool)

    def heads(self, states: Tensor, pool: Tensor) -> tuple[Tensor, ...]:
        vectors = pool @ states
        return vectors, self.sentence(vectors), self.title(states[:, 0]), self.word(vectors)

    def loss(self, batch: Batch) -> dict[str, Tensor]:
        groups = [each for each in batch if isinstance(each, list)]
        return (
            self._sentence_loss(groups)
            if groups
            else self._title_loss([each for each in batch if isinstance(each, tuple)])
        )

    def _sentence_loss(self, groups: list[list[tuple[Row, SentenceTarget]]]) -> dict[str, Tensor]:
        scores = self(**tensors([[row for row, _ in group] for group in groups]))[1]
        targets = [target for group in groups for _, target in group]
        labels, marks, audiences = torch.cat([scores[n, : len(each)] for n, each in enumerate(groups)]).split(SCORES, 1)
        wanted = torch.tensor([[float(mark in (each.marks or ())) for mark in MARKS] for each in targets])
        known = torch.tensor([[float(each.marks is not None)] for each in targets])
        return {
            "label": functional.cross_entropy(labels, torch.tensor([each.label for each in targets])),
            "marks": MARK_WEIGHT * functional.binary_cross_entropy_with_logits(marks, wanted, known),
            "audience": 0.3 * entropy(audiences, [each.audience for each in targets]),
        }

    def _title_loss(self, batch: list[tuple[Row, TitleTarget]]) -> dict[str, Tensor]:
        _, _, overall, by_word = self(**tensors([[row] for row, _ in batch]))
        return title_losses(overall, by_word, batch)


def sentence_targets(cases: Sequence[Case], dice: random.Random) -> Iterator[SentenceTarget]:
    seen = set()
    for labelled in (each for case in cases for each in case):
        for sentence, tags in zip(labelled.sentences, labelled.tags, strict=True):
            if (key := (sentence.text, tags.kind)) in seen:
                continue
            seen.add(key)
            if tags.kind != "nothing" or tags.marks or dice.random() < PLAIN_SHARE[labelled.audience]:
                label, audience = LABELS.index(tags.kind), AUDIENCES.index(labelled.audience)
                target = SentenceTarget(sentence.text, label, frozenset(tags.marks), audience)
                yield from [target] * (1 if RARE.isdisjoint({tags.kind, *tags.marks}) else 2)


def one_pass(
    encoding: Encoding, sentences: list[SentenceTarget], titles: Sequence[TitleTarget], dice: random.Random
) -> list[Batch]:
    dice.shuffle(sentences)
    # A missing full stop must not become a sign of anything.
    rows = [encoding.sentence(each.text.rstrip(".") if dice.random() < 0.15 else each.text) for each in sentences]
    targets = iter(sentences)
    groups = [[(row, next(targets)) for row in group] for group in packed(rows)]
    # Inputs of one length share a batch, so that little is padding.
    groups.sort(key=lambda group: sum(len(row.ids) for row, _ in group))
    titled = sorted(
        ((encoding.title(each.quote), each) for each in titles), key=lambda it: len(it[0].ids) + dice.random()
    )
    batches: list[Batch] = [groups[at : at + ROWS_A_BATCH] for at in range(0, len(groups), ROWS_A_BATCH)]
    batches += [titled[at : at + TITLES_A_BATCH] for at in range(0, len(titled), TITLES_A_BATCH)]
    dice.shuffle(batches)
    return batches


def all_titles(cases: Sequence[Case]) -> list[TitleTarget]:
    return [target for case in cases for target in title_targets(case)]
