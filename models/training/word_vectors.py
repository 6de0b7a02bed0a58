"""Gives common English words a vector each, for the table of related words and the theme models. It needs no PyTorch.

Each word is put through all-MiniLM-L6-v2 by itself. The words are those that cased BERT or our own training text spells
in lower case, which leaves out most names.
"""

import re
from collections import Counter
from itertools import groupby
from pathlib import Path
from typing import Any

import numpy as np
from huggingface_hub import hf_hub_download
from tokenizers import Tokenizer

from subconscious.core.text.calendar_words import NUMBERS, ORDINALS
from subconscious.core.text.words import STOP_WORDS
from subconscious.models.reranker.weights import LAYERS, WORDS, read_checkpoint

ENCODER = ("sentence-transformers/all-MiniLM-L6-v2", "1110a243fdf4706b3f48f1d95db1a4f5529b4d41")
CASED = ("google-bert/bert-base-cased", "cd5ef92a9fb2f889e972770a36d4ed042daf221e")
HEADS, HEAD_WIDTH = 12, 32
BATCH = 256


def vocabulary() -> list[str]:
    cased = Path(hf_hub_download(CASED[0], "vocab.txt", revision=CASED[1])).read_text(encoding="utf-8").split()
    texts = (path.read_text(encoding="utf-8") for path in Path(__file__).with_name("conversations").glob("*.txt"))
    ours = Counter(word for text in texts for word in re.findall(r"(?<= )[A-Za-z]+(?=[ ,.?])", text))
    words = {*cased, *(word for word, times in ours.items() if times > max(1, ours[word.title()]))}
    # One number is as like another as can be, and never stands for it.
    return sorted(word for word in words - {*STOP_WORDS, *NUMBERS, *ORDINALS} if re.fullmatch("[a-z]{3,}", word))


def encode(weights: dict[str, Any], tokens: Any) -> Any:
    """The mean of BERT's last layer, for rows of equal length."""

    def dense(name: str, x: Any) -> Any:
        flat = x.reshape(-1, x.shape[-1]) @ weights[f"{name}.weight"].T + weights[f"{name}.bias"]
        return flat.reshape(*tokens.shape, -1)

    def norm(name: str, x: Any) -> Any:
        x = (x - x.mean(-1, keepdims=True)) / x.std(-1, keepdims=True)
        return x * weights[f"{name}.LayerNorm.weight"] + weights[f"{name}.LayerNorm.bias"]

    x = weights[f"{WORDS}.weight"][tokens] + weights["embeddings.token_type_embeddings.weight"][0]
    x = norm("embeddings", x + weights["embeddings.position_embeddings.weight"][: tokens.shape[1]])
    for layer in (f"encoder.layer.{number}" for number in range(LAYERS)):
        query, key, value = (
            dense(f"{layer}.attention.self.{part}", x).reshape(*tokens.shape, HEADS, HEAD_WIDTH).swapaxes(1, 2)
            for part in ("query", "key", "value")
        )
        scores = query @ key.swapaxes(2, 3) / HEAD_WIDTH**0.5
        odds = np.exp(scores - scores.max(-1, keepdims=True))
        seen = (odds / odds.sum(-1, keepdims=True) @ value).swapaxes(1, 2).reshape(x.shape)
        x = norm(f"{layer}.attention.output", x + dense(f"{layer}.attention.output.dense", seen))
        inner = dense(f"{layer}.intermediate.dense", x)
        inner *= (1 + np.tanh(0.79788456 * (inner + 0.044715 * inner * inner * inner))) / 2
        x = norm(f"{layer}.output", x + dense(f"{layer}.output.dense", inner))
    return x.mean(1)


def word_vectors() -> tuple[list[str], Any]:
    """The words, and a centred vector of length 1 for each."""
    checkpoint, pieces = (
        hf_hub_download(ENCODER[0], name, revision=ENCODER[1]) for name in ("model.safetensors", "tokenizer.json")
    )
    weights, tokenizer = read_checkpoint(Path(checkpoint)), Tokenizer.from_file(pieces)
    tokenizer.no_padding()
    tokens = {word: tokenizer.encode(word).ids for word in vocabulary()}
    words = sorted(tokens, key=lambda word: len(tokens[word]))
    groups = (np.array(list(rows)) for _, rows in groupby((tokens[word] for word in words), len))
    vectors = np.concatenate(
        [encode(weights, rows[at : at + BATCH]) for rows in groups for at in range(0, len(rows), BATCH)]
    )
    vectors -= vectors.mean(0)
    vectors /= np.linalg.norm(vectors, axis=1, keepdims=True)
    return words, vectors
