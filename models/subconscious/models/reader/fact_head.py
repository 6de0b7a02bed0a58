"""Finds the fact that a sentence states, and makes its meaning vector. `Reader` runs it, and `training.facts` fits it.

Tuning the sentence encoder for labels has washed the topic out of its output. Its word embeddings were never tuned, so
the head is given those too, and a meaning vector is a weighted mean of them alone.
"""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from subconscious.models.reader.encoding import WORD, Encoding, tidy
from subconscious.models.reader.schema import MEANING_LENGTH, Statement

FACT_WEIGHTS = "facts.npz"

Floats = NDArray[np.float32]


class WordEmbeddings:
    """ONNX Runtime doesn't hand out a graph's weights, and a copy would take 10 MB, so they are read from its file."""

    def __init__(self, encoder: Path, weights: Mapping[str, NDArray[Any]]) -> None:
        offset, pieces, width = map(int, weights["words_place"])
        self._table = np.fromfile(encoder, np.uint8, pieces * width, offset=offset).reshape(pieces, width)
        self._centre, self._scale = weights["words_centre"].astype(np.float32), float(weights["words_scale"])

    def __getitem__(self, ids: list[int] | slice) -> Floats:
        vectors: Floats = (self._table[ids] - self._centre) * self._scale
        return vectors


class FactHead:
    def __init__(self, folder: Path, encoding: Encoding) -> None:
        with np.load(folder / FACT_WEIGHTS) as stored:
            self._words = WordEmbeddings(folder / "sentences.onnx", stored)
            self._weights: dict[str, Floats] = {name: values.astype(np.float32) for name, values in stored.items()}
        self._encoding = encoding

    def scores(self, text: str, tokens: Floats) -> tuple[Floats, Floats]:
        """The scores of no claim and of each kind, then of each token as a part of the thing."""
        inputs = np.concatenate([tokens, self._words[self._encoding.sentence(text).ids]], 1)
        units = np.maximum(self._layer("units", inputs), 0)
        kinds = self._layer("kinds", np.concatenate([units.max(0), units.mean(0)]))
        return kinds, self._layer("thing", np.concatenate([units[:-2], units[1:-1], units[2:]], 1))[:, 0]

    def thing(self, text: str, scores: Floats) -> str:
        """The run of tokens that scores most, widened to whole words."""
        totals = np.concatenate([[0], scores.cumsum()])
        after = int((totals - np.minimum.accumulate(totals)).argmax())
        if not after:
            return ""
        spans, text = self._encoding.spans(text), tidy(text)
        start, end = spans[int(totals[:after].argmin())][0], spans[after - 1][1]
        words = [word for word in WORD.finditer(text) if word.start() < end and word.end() > start]
        return text[words[0].start() : words[-1].end()] if words else ""

    def meaning(self, statement: Statement) -> bytes:
        rows = (self._encoding.sentence(text).ids[1:-1] for text in statement)
        sums = np.stack([self._weights["word_weights"][ids] @ self._words[ids] for ids in rows])
        # A long sentence counts for more than its subject, but not in proportion.
        parts = sums / np.sqrt(np.linalg.norm(sums, axis=1, keepdims=True) + 1e-3)
        vector = self._weights["part_weights"] @ parts @ self._weights["projection"]
        return bytes(np.round(vector * MEANING_LENGTH / (np.linalg.norm(vector) + 1e-9)).astype(np.int8))

    def _layer(self, name: str, inputs: Floats) -> Floats:
        outputs: Floats = inputs @ self._weights[f"{name}.weight"].T + self._weights[f"{name}.bias"]
        return outputs
