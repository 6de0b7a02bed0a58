"""Fits the layers that give a sentence's kind of claim and the words of its thing. `FactHead.scores` runs them."""

import random
from collections.abc import Sequence
from dataclasses import dataclass

import torch
from torch import Tensor, nn
from torch.nn import functional
from torch.nn.utils.rnn import pad_sequence

from subconscious.models.reader.encoding import Encoding, tidy
from subconscious.models.reader.schema import CLAIM_KINDS
from training.encoders import WIDTH
from training.facts.examples import Example

KINDS = ("nothing", *CLAIM_KINDS)
UNITS = 192
EPOCHS, BATCH = 8, 32
RATE, DECAY, DROPOUT = 2e-3, 0.1, 0.25
# Written sentences nearly all state a fact and real ones mostly don't, so the few real ones are shown this often.
REAL_REPEATS = 2


@dataclass(frozen=True)
class ClaimTarget:
    # Each token's vector from the encoder, then its word embedding.
    inputs: Tensor
    kind: int
    # Which of the inner tokens name the thing.
    thing: Tensor


def claim_target(example: Example, inputs: Tensor, encoding: Encoding) -> ClaimTarget:
    text, _, thing = example.statement
    start = tidy(text).find(thing)
    inside = [start <= first < start + len(thing) for first, _ in encoding.spans(text)]
    return ClaimTarget(inputs, KINDS.index(example.kind), torch.tensor(inside).float())


class ClaimModel(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.units, self.kinds = nn.Linear(2 * WIDTH, UNITS), nn.Linear(2 * UNITS, len(KINDS))
        self.thing = nn.Linear(3 * UNITS, 1)

    def loss(self, batch: Sequence[ClaimTarget]) -> Tensor:
        inputs = pad_sequence([each.inputs for each in batch], batch_first=True)
        lengths = torch.tensor([[len(each.inputs)] for each in batch])
        present = torch.arange(inputs.shape[1]) < lengths
        inputs = inputs * functional.dropout(torch.ones_like(inputs[:, :1]), DROPOUT)
        units = self.units(inputs).relu() * present[..., None]
        kinds = self.kinds(functional.dropout(torch.cat([units.amax(1), units.sum(1) / lengths], 1), DROPOUT))
        thing = self.thing(torch.cat([units[:, :-2], units[:, 1:-1], units[:, 2:]], 2))[..., 0]
        wanted = torch.tensor([each.kind for each in batch])
        inside = pad_sequence([each.thing for each in batch], batch_first=True)
        counted = (present[:, 2:] & (wanted[:, None] > 0)).float()
        thing_loss = functional.binary_cross_entropy_with_logits(thing, inside, counted)
        return functional.cross_entropy(kinds, wanted) + 2 * thing_loss


def fit_claims(written: list[ClaimTarget], real: list[ClaimTarget], dice: random.Random) -> dict[str, Tensor]:
    model, batches = ClaimModel(), []
    for _ in range(EPOCHS):
        # Sentences of about one length share a batch, so that little is padding.
        rows = sorted(written + REAL_REPEATS * real, key=lambda each: len(each.inputs) + 8 * dice.random())
        epoch = [rows[at : at + BATCH] for at in range(0, len(rows), BATCH)]
        batches += dice.sample(epoch, len(epoch))
    optimizer = torch.optim.AdamW(model.parameters(), RATE, weight_decay=DECAY, fused=True)
    for step, batch in enumerate(batches):
        optimizer.param_groups[0]["lr"] = RATE * min((step + 1) / 50, 1 - step / len(batches))
        model.loss(batch).backward()
        optimizer.step()
        optimizer.zero_grad()
    return dict(model.state_dict())
