"""Teaches the second encoder what replies do, whether two items are one, how facts relate, and labels and titles.

DeBERTa is cut after its tenth layer, where it judges replies best. A linear probe for "this closes the item" had an
AUC of 0.85 there, 0.76 at its last layer and 0.79 at MiniLM's best.
"""

import random
from collections.abc import Sequence

import torch
from torch import Tensor, nn
from torch.nn import functional

from subconscious.models.reader.encoding import Encoding, Row, own_words
from subconscious.models.reader.schema import EFFECTS, LABELS, RELATIONS
from subconscious.models.reader.titles.cuts import VERBS
from training.data.pair_targets import PairTarget
from training.encoders import WIDTH
from training.facts.relation_targets import RelationTarget
from training.loop import tensors
from training.second_look import LookTarget
from training.title_loss import title_losses

RATE, FROZEN_LAYERS = 7e-5, 4
ROWS_A_BATCH = 20

Batch = list[tuple[Row, PairTarget | LookTarget | RelationTarget]]


class PairModel(nn.Module):
    def __init__(self, encoder: nn.Module) -> None:
        super().__init__()
        self.encoder = encoder
        self.effect, self.sentence = nn.Linear(2 * WIDTH, len(EFFECTS)), nn.Linear(WIDTH, 2)
        # The last score is the `moment` mark's. A second opinion did nothing for the other marks.
        self.label = nn.Linear(2 * WIDTH, len(LABELS) + 1)
        self.relation = nn.Linear(2 * WIDTH, len(RELATIONS))
        self.title, self.word = nn.Linear(WIDTH, len(VERBS) + 1), nn.Linear(WIDTH, 5)
        for head in (self.effect, self.sentence, self.label, self.relation, self.title, self.word):
            nn.init.zeros_(head.weight)
        self.centre, self.spread = nn.Buffer(torch.zeros(2, WIDTH)), nn.Buffer(torch.ones(2, WIDTH))

    @torch.no_grad()
    def standardise(self, batches: Sequence[Batch]) -> None:
        """Before training. A few of the encoder's dimensions dwarf the rest, which would slow the heads' learning."""
        samples = []
        for batch in batches:
            inputs = tensors([[row] for row, _ in batch])
            pool = inputs.pop("pool")
            states = self.encoder(**inputs)
            samples.append(torch.stack([states[:, 0], (pool @ states)[:, 0]], 1))
        self.centre, self.spread = torch.cat(samples).mean(0), 2 * torch.cat(samples).std(0)

    def forward(self, ids: Tensor, positions: Tensor, types: Tensor, rows: Tensor, pool: Tensor) -> tuple[Tensor, ...]:
        """The scores of effects, of later sentences as the evidence and as the same item, of labels and relations.

        Then come those of a title, and of each part as its word. A label is scored at each word of its sentence.
        """
        return self.heads(self.encoder(ids, positions, types, rows), pool)

    def heads(self, states: Tensor, pool: Tensor) -> tuple[Tensor, ...]:
        vectors = (pool @ states - self.centre[1]) / self.spread[1]
        evidence, same = self.sentence(vectors).unbind(2)
        evidence = evidence + (pool.sum(2) - 1) * 1e3
        focus = (evidence.softmax(1)[..., None] * vectors).sum(1)
        first = (states[:, 0] - self.centre[0]) / self.spread[0]
        whole = torch.cat([first, focus], 1)
        labels = self.label(torch.cat([first[:, None].expand_as(vectors), vectors], 2))
        return self.effect(whole), evidence, same, labels, self.relation(whole), self.title(first), self.word(vectors)

    def loss(self, batch: Batch) -> dict[str, Tensor]:
        scores = self(**tensors([[row] for row, _ in batch]))
        effects, evidence, same, labels, relations, overall, by_word = (each.float() for each in scores)
        losses = {name: 0 * effects.sum() for name in ("effect", "evidence", "same", "label", "moment", "relation")}
        for number, (row, target) in enumerate(batch):
            if isinstance(target, LookTarget):
                label, moment = labels[number, : own_words(target.quote)].mean(0).split(len(LABELS))
                if target.is_moment is not None:
                    wanted = torch.tensor([float(target.is_moment)])
                    losses["moment"] += functional.binary_cross_entropy_with_logits(moment, wanted)
                losses["label"] += functional.cross_entropy(label, torch.tensor(target.label), label_smoothing=0.02)
                continue
            if isinstance(target, RelationTarget):
                wanted = torch.tensor(target.relation)
                losses["relation"] += functional.cross_entropy(relations[number], wanted, label_smoothing=0.02)
                continue
            if target.effect is not None:
                wanted = torch.tensor(target.effect)
                losses["effect"] += functional.cross_entropy(effects[number], wanted, label_smoothing=0.02)
            if shown := [each for each in target.evidence if each < len(row.parts)]:
                losses["evidence"] -= 0.3 * evidence[number].log_softmax(0)[shown].logsumexp(0)
            for part, is_same in target.same.items():
                if part < len(row.parts):
                    wanted = torch.tensor(float(is_same))
                    losses["same"] += 0.7 * functional.binary_cross_entropy_with_logits(same[number, part], wanted)
        titled = {
            n: (row, each.title) for n, (row, each) in enumerate(batch) if isinstance(each, LookTarget) and each.title
        }
        if titled:
            means = title_losses(overall[[*titled]], by_word[[*titled]], [*titled.values()])
            losses |= {name: value * len(titled) for name, value in means.items()}
        return {name: value / len(batch) for name, value in losses.items()}


def one_pass(
    encoding: Encoding,
    pairs: Sequence[PairTarget],
    looks: Sequence[LookTarget],
    relations: Sequence[RelationTarget],
    dice: random.Random,
) -> list[Batch]:
    rows: Batch = [(row, each) for each in pairs if (row := encoding.pair(each.pair)).parts]
    rows += [(encoding.title(each.quote), each) for each in looks if own_words(each.quote)]
    rows += [(encoding.statements(each.earlier, each.later), each) for each in relations]
    # Inputs of about one length share a batch, so that little is padding.
    rows.sort(key=lambda each: len(each[0].ids) + 4 * dice.random())
    batches = [rows[at : at + ROWS_A_BATCH] for at in range(0, len(rows), ROWS_A_BATCH)]
    dice.shuffle(batches)
    return batches
