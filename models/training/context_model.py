"""A small recurrent head that reads a message's sentence vectors together, with the facts that code knows of them."""

import random
from collections.abc import Sequence
from dataclasses import dataclass

import torch
from torch import Tensor, nn
from torch.nn import functional

from subconscious.models.reader.encoding import fact_matrix
from subconscious.models.reader.schema import AUDIENCES, FACTS, LABELS, MARKS
from training.data.cases import Labelled
from training.encoders import WIDTH
from training.sentence_model import SCORES

HIDDEN = 96
EPOCHS, MESSAGES_A_BATCH, RATE = 6, 32, 2e-3
# The encoder is surer of the sentences that taught it than of new ones, and the head would trust it too far. So a share
# of another sentence's vector is added to each. The head could learn to filter out plain noise, but not this.
MIXED_IN = (0.3, 1.0)


@dataclass(frozen=True)
class Example:
    vectors: Tensor
    facts: Tensor
    labels: Tensor
    marks: Tensor
    audience: int


def example(labelled: Labelled, vectors: Tensor) -> Example:
    return Example(
        vectors,
        torch.from_numpy(fact_matrix(labelled.lines)),
        torch.tensor([LABELS.index(tags.kind) for tags in labelled.tags]),
        torch.tensor([[float(mark in tags.marks) for mark in MARKS] for tags in labelled.tags]),
        AUDIENCES.index(labelled.audience),
    )


class ContextModel(nn.Module):
    def __init__(self, sentence_head: nn.Module, neighbours: bool = True) -> None:
        """It learns corrections to what `sentence_head` says of each sentence alone."""
        super().__init__()
        self.alone = sentence_head.requires_grad_(False)
        self.neighbours = neighbours
        self.narrow = nn.Sequential(nn.Dropout(0.3), nn.Linear(WIDTH, 32))
        self.enter = nn.Linear(32 + sum(SCORES) + len(FACTS), HIDDEN)
        self.across = nn.GRU(HIDDEN, HIDDEN // 2, batch_first=True, bidirectional=True)
        self.message = nn.Sequential(nn.Dropout(0.2), nn.Linear(2 * HIDDEN, 32), nn.GELU())
        self.audience = nn.Linear(32, len(AUDIENCES))
        self.correction = nn.Sequential(
            nn.Dropout(0.2), nn.Linear(2 * HIDDEN + 32, HIDDEN), nn.GELU(), nn.Linear(HIDDEN, sum(SCORES[:2]))
        )

    def forward(self, vectors: Tensor, facts: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        alone = self.alone(vectors)
        own = functional.gelu(self.enter(torch.cat([self.narrow(vectors), alone / 3, 2 * facts], 2)))
        around = self.across(own)[0]
        message = self.message(torch.cat([own.mean(1), around.amax(1)], 1))
        context = torch.cat([around, message[:, None].expand(-1, own.shape[1], -1)], 2) * float(self.neighbours)
        scores = alone[..., : sum(SCORES[:2])] + self.correction(torch.cat([own, context], 2))
        return scores[..., : len(LABELS)], scores[..., len(LABELS) :], self.audience(message)


def fit_context(model: ContextModel, examples: Sequence[Example]) -> None:
    dice = random.Random(1)
    batches = []
    for _ in range(EPOCHS):
        # A batch holds messages of one length, so nothing is padded.
        lengths = {len(each.labels) for each in examples}
        groups = [
            dice.sample(same, len(same)) for n in lengths if (same := [e for e in examples if len(e.labels) == n])
        ]
        epoch = [group[at : at + MESSAGES_A_BATCH] for group in groups for at in range(0, len(group), MESSAGES_A_BATCH)]
        batches += dice.sample(epoch, len(epoch))
    optimizer = torch.optim.AdamW([each for each in model.parameters() if each.requires_grad], weight_decay=0.1)
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimizer, RATE, total_steps=len(batches))
    others = torch.cat([each.vectors for each in examples if AUDIENCES[each.audience] == "personal"])
    others -= others.mean(0)
    model.train()
    for batch in batches:
        vectors, facts, wanted_labels, wanted_marks = (
            torch.stack([getattr(each, name) for each in batch]) for name in ("vectors", "facts", "labels", "marks")
        )
        shares = torch.empty(len(batch), 1, 1).uniform_(*MIXED_IN)
        labels, marks, audiences = model(vectors + shares * others[torch.randint(len(others), facts.shape[:2])], facts)
        loss = (
            functional.cross_entropy(labels.flatten(0, 1), wanted_labels.flatten(), reduction="sum")
            + functional.binary_cross_entropy_with_logits(marks, wanted_marks, reduction="sum")
            + functional.cross_entropy(audiences, torch.tensor([each.audience for each in batch]), reduction="sum")
        )
        (loss / MESSAGES_A_BATCH).backward()
        nn.utils.clip_grad_norm_(model.parameters(), 5.0)
        optimizer.step()
        optimizer.zero_grad()
        schedule.step()
    model.eval()
