"""Fits the weights of meaning vectors, so that related statements are near. `FactHead.meaning` uses them.

Among 2,000 real sentences, a written statement's partner was in the first five 17% of the time by the tuned encoder's
own vectors, 65% by word embeddings weighted by rarity, and 82% by the untuned encoder, which would add 22 MB. In a
second trial, the fitting here raised the word embeddings' 67% to 71%.
"""

from collections.abc import Sequence
from itertools import accumulate

import torch
from torch import Tensor, nn
from torch.nn import functional

from subconscious.models.reader.encoding import Encoding
from subconscious.models.reader.schema import MEANING_BYTES, Statement

# A piece that stands in this share of real sentences starts at half the weight of a rare one.
COMMON = 0.003
# More steps learn the examples by heart.
STEPS, RATE, PROJECTION_RATE = 20, 0.03, 1e-3
SHARPNESS = 14

# The pieces of each statement's text, subject and thing in one row, and where each of those starts.
Bags = tuple[Tensor, Tensor]


def bags(statements: Sequence[Statement], encoding: Encoding) -> Bags:
    rows = [encoding.sentence(text).ids[1:-1] for statement in statements for text in statement]
    return torch.tensor([piece for row in rows for piece in row]), torch.tensor([0, *accumulate(map(len, rows[:-1]))])


class MeaningModel(nn.Module):
    def __init__(self, words: Tensor, shares: Tensor) -> None:
        super().__init__()
        self.words, self.rarity = words, -torch.log1p(shares / COMMON)
        self.rarity_weight, self.telling = nn.Parameter(torch.tensor(0.7)), nn.Parameter(torch.zeros(words.shape[1]))
        self.part_weights = nn.Parameter(torch.tensor([1, 0.8, 0.5]))
        self.projection = nn.Parameter(torch.linalg.eigh(words.T @ words)[1][:, -MEANING_BYTES:].clone())

    def word_weights(self) -> Tensor:
        return (self.rarity_weight * self.rarity + self.words @ self.telling / self.words.shape[1] ** 0.5).exp()

    def forward(self, pieces: Tensor, starts: Tensor) -> Tensor:
        weights = self.word_weights()[pieces]
        sums = functional.embedding_bag(pieces, self.words, starts, mode="sum", per_sample_weights=weights)
        parts = (sums / (sums.norm(dim=1, keepdim=True) + 1e-3).sqrt()).unflatten(0, (-1, len(self.part_weights)))
        return functional.normalize((self.part_weights[:, None] * parts).sum(1) @ self.projection)


def fit_meaning(model: MeaningModel, earlier: Bags, later: Bags, strangers: Bags, blocks: Tensor) -> dict[str, Tensor]:
    """Each later statement has to pick its own anchor from all of them and from real sentences."""
    weights = [model.rarity_weight, model.telling, model.part_weights]
    optimizer = torch.optim.Adam([{"params": weights, "lr": RATE}, {"params": model.projection, "lr": PROJECTION_RATE}])
    for _ in range(STEPS):
        nearness = model(*later) @ torch.cat([model(*earlier), model(*strangers)]).T
        functional.cross_entropy(SHARPNESS * nearness, blocks).backward()
        optimizer.step()
        optimizer.zero_grad()
    return {"word_weights": model.word_weights(), "part_weights": model.part_weights, "projection": model.projection}
