"""Scores an encoder's choice of a title's verb, words and phrase. The pair and the multilingual encoder learn by it."""

from collections.abc import Sequence

import torch
from torch import Tensor
from torch.nn import functional

from subconscious.models.reader.encoding import Row
from training.data.title_targets import TitleTarget
from training.loop import IGNORED, entropy


def title_losses(overall: Tensor, by_word: Tensor, batch: Sequence[tuple[Row, TitleTarget]]) -> dict[str, Tensor]:
    targets, width = [target for _, target in batch], by_word.shape[1]
    tags = [tag for each in targets for tag in [*each.tags, *[IGNORED] * (width - len(each.tags))]]
    outside = torch.tensor([[not len(each.tags) <= n < len(row.parts) for n in range(width)] for row, each in batch])
    ends = [
        entropy(by_word[..., 3 + end].masked_fill(outside, -1e4), [(t.phrase or (IGNORED,) * 2)[end] for t in targets])
        for end in (0, 1)
    ]
    needs = torch.tensor([float(each.needs_phrase) for each in targets])
    return {
        "verb": 0.4 * entropy(overall[:, :-1], [IGNORED if each.verb is None else each.verb for each in targets]),
        "words": 1.5 * entropy(by_word[..., :3].flatten(0, 1), tags),
        "needs": 0.4 * functional.binary_cross_entropy_with_logits(overall[:, -1], needs),
        "phrase": 0.15 * (ends[0] + ends[1]),
    }
