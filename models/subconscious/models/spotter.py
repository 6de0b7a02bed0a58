"""Labels single sentences with a small fine-tuned encoder. `models/training` makes its weights."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Literal, get_args

from subconscious.models.language import ModelError

Label = Literal["request", "promise", "decision", "concern", "nothing"]
# What the encoder tells apart. A hint is a suggestion, a passing question or an instruction for whoever cares.
CLASSES: tuple[str, ...] = (*get_args(Label), "hint")

WEIGHTS_FOLDER = Path(__file__).parent / "weights"
ENCODER_FILE = "spotter.gguf"
HEAD_FILE = "spotter-head.json"

# What follows is not read. Nearly every real sentence is shorter.
MAX_CHARACTERS = 500
# Attention spans a whole batch, so a larger one gains little. This also caps one sentence.
BATCH_TOKENS = 128
# Sentences whose vectors are held at once.
CHUNK_SENTENCES = 256

# The confidence at which a sentence is worth storing, chosen on the dev parts. The index may ask for more.
THRESHOLDS: Mapping[Label, float] = {"request": 0.3, "promise": 0.5, "decision": 0.5, "concern": 0.5}
# A hint counts as this much of a request: enough to pass the threshold, but not the index's higher ones.
HINT_WEIGHT = 0.6

_PLAIN_QUOTES = str.maketrans("‘’ʼ´“”", "''''\"\"")


@dataclass(frozen=True)
class Spot:
    """Any label but "nothing" has passed its threshold. `confidence` runs from 0 to 1."""

    label: Label
    confidence: float


def damaged() -> ModelError:
    return ModelError(
        f"The spotter's weights in {WEIGHTS_FOLDER} are missing or damaged, or memory has run out. "
        "Reinstall Subconscious if this goes on."
    )


def prepare(sentence: str) -> str:
    """The text that the encoder reads, in training and in use."""
    text = " ".join(sentence.split())[:MAX_CHARACTERS].translate(_PLAIN_QUOTES)
    # A lone surrogate cannot be handed to the tokenizer.
    return text.encode("utf-8", "ignore").decode("utf-8")


def choose(probabilities: Sequence[float]) -> Spot:
    """Turns one probability for each of `CLASSES` into a verdict."""
    chance = dict(zip(CLASSES, probabilities, strict=True))
    chance["request"] += HINT_WEIGHT * chance["hint"]
    label = max(THRESHOLDS, key=chance.__getitem__)
    # "Let's talk on Monday" is an action item even if it is split between request and promise.
    is_action = label in ("request", "promise")
    confidence = min(1.0, chance["request"] + chance["promise"]) if is_action else chance[label]
    if confidence < THRESHOLDS[label]:
        return Spot("nothing", chance["nothing"])
    return Spot(label, confidence)


class Spotter:
    """Holds the encoder in llama.cpp. Use it from one thread at a time."""

    def __init__(self, threads: int) -> None:
        # Imported here because the parent process needs `Spot` without either library.
        import llama_cpp
        import numpy as np

        try:
            head = json.loads((WEIGHTS_FOLDER / HEAD_FILE).read_text(encoding="utf-8"))
            self._encoder = llama_cpp.Llama(
                str(WEIGHTS_FOLDER / ENCODER_FILE),
                embedding=True,
                n_ctx=BATCH_TOKENS,
                n_batch=BATCH_TOKENS,
                n_ubatch=BATCH_TOKENS,
                n_threads=threads,
                n_threads_batch=threads,
                flash_attn=True,
                verbose=False,
            )
        except (OSError, ValueError) as error:
            raise damaged() from error
        self._weight = np.array([head[label]["weight"] for label in CLASSES]).T
        self._bias = np.array([head[label]["bias"] for label in CLASSES])

    def spot(self, sentences: Sequence[str]) -> list[Spot]:
        """One verdict for each sentence, in order."""
        return [choose(row) for row in self.probabilities(sentences)]

    def probabilities(self, sentences: Sequence[str]) -> list[list[float]]:
        """For each sentence, the probability of each of `CLASSES`."""
        import numpy as np

        rows: list[list[float]] = []
        for start in range(0, len(sentences), CHUNK_SENTENCES):
            texts = [prepare(sentence) for sentence in sentences[start : start + CHUNK_SENTENCES]]
            logits = np.array(self._encoder.embed(texts)) @ self._weight + self._bias
            odds = np.exp(logits - logits.max(axis=1, keepdims=True))
            rows += (odds / odds.sum(axis=1, keepdims=True)).tolist()
        return rows
