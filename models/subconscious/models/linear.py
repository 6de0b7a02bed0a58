"""Runs a linear classifier over hashed features, in the caller's own process. `training.linear` makes its weights.

It needs no library and loads in a millisecond, so it suits short texts that can't wait for the models' process.
"""

import json
import math
import re
import zlib
from array import array
from collections.abc import Iterable, Sequence
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple

# They are apart from the reader's files, whose checksums would otherwise change with each of them.
WEIGHTS = Path(__file__).parent / "weights" / "small"

_WORD = re.compile(r"\w+(?:'\w+)?")


class LinearModel(NamedTuple):
    labels: Sequence[str]
    # One signed byte for each label in each bucket. Multiplied by `scale`, it is a weight.
    weights: "array[int]"
    scale: float

    @classmethod
    def load(cls, path: Path) -> "LinearModel":
        header, _, weights = path.read_bytes().partition(b"\n")
        return cls(weights=array("b", weights), **json.loads(header))

    def save(self, path: Path) -> None:
        header = json.dumps({"labels": self.labels, "scale": self.scale})
        path.write_bytes(f"{header}\n".encode() + self.weights.tobytes())

    def probabilities(self, features: Iterable[str]) -> dict[str, float]:
        width = len(self.labels)
        buckets = buckets_of(features, len(self.weights) // width)
        scale = self.scale / math.sqrt(len(buckets))
        rows = array("b", b"".join([self.weights[bucket * width : (bucket + 1) * width] for bucket in buckets]))
        scores = [scale * sum(rows[label::width]) for label in range(width)]
        odds = [math.exp(score - max(scores)) for score in scores]
        return {label: each / sum(odds) for label, each in zip(self.labels, odds, strict=True)}


def log_odds(chance: float, *, clamp: float = 0, smoothing: float = 0) -> float:
    """Either option keeps it finite: the chance is held `clamp` away from 0 and 1, and both sides gain `smoothing`."""
    chance = min(max(chance, clamp), 1 - clamp)
    return math.log((chance + smoothing) / (1 + smoothing - chance))


def sigmoid(odds: float) -> float:
    """The chance that has these log-odds. Written with `tanh`, it can't overflow."""
    return (1 + math.tanh(odds / 2)) / 2


def bucket_of(feature: str, count: int) -> int:
    return zlib.crc32(feature.encode(errors="replace")) % count


def buckets_of(features: Iterable[str], count: int) -> set[int]:
    """Every text has the empty feature, which serves as the bias."""
    return {bucket_of(feature, count) for feature in {"", *features}}


def text_features(text: str) -> list[str]:
    """Words, runs of two and three, pairs with a gap, and runs of letters, which survive a typing mistake."""
    words = _WORD.findall(text.casefold().replace("’", "'"))
    padded = ["^", *words, "$"]
    return [
        *words,
        *map(" ".join, pairwise(padded)),
        *(" ".join(padded[start : start + 3]) for start in range(len(words))),
        *(f"{word} … {later}" for place, word in enumerate(words) for later in words[place + 2 : place + 5]),
        *(f"#{f'<{word}>'[start : start + 4]}" for word in words for start in range(len(word) - 1)),
    ]
