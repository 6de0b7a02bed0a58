"""Reads a prompt for the hook: what kind it is, and which words name its subject. `training.prompt_model` teaches it.

The models are linear, and run in the hook's own process.
"""

import json
import re
import zlib
from collections.abc import Mapping, Sequence
from functools import cache
from typing import NamedTuple

from subconscious.models.linear import WEIGHTS, LinearModel, sigmoid, text_features

KINDS_FILE = WEIGHTS / "prompt_kinds.linear"
TOPICAL_FILE = WEIGHTS / "prompt_topical.linear"
OWN_FILE = WEIGHTS / "prompt_own.linear"
# One byte for each bucket of words: how rare they are in everyday mail and chat.
RARITY_FILE = WEIGHTS / "prompt_rarity.bin"
GATE_FILE = WEIGHTS / "prompt_gate.json"

TICKET = r"[^\W\d_]{2,10}-\d{2,}\b"
# A ticket's number, such as PAY-231, is one word, and so is AT&T.
WORD = re.compile(rf"\b{TICKET}|[^\W_]+(?:&[^\W_]+|'(?!s\b)[^\W_]+)?")

_load = cache(LinearModel.load)


class PromptWord(NamedTuple):
    text: str
    # Its place among the prompt's words.
    place: int
    # The chance that it names the subject rather than the task, if the prompt is about the user's own affairs.
    topical: float
    # The chance that it names the subject and that the prompt is about those.
    own: float
    # From 0 for the commonest word to 1 for one that is unknown.
    rarity: float

    @property
    def is_name(self) -> bool:
        return _shape(self.text, self.place) in ("name", "camel", "ticket")


class Gate(NamedTuple):
    """A logistic regression that judges whether a message would help. `tests.evaluation.hook.fit` makes it."""

    weights: Mapping[str, float]
    # The chance at which the hook speaks, and at which it then adds further messages.
    speak: float
    add: float

    @classmethod
    def load(cls) -> "Gate":
        return cls(**json.loads(GATE_FILE.read_bytes()))

    def chance(self, evidence: Mapping[str, float]) -> float:
        return sigmoid(sum(weight * evidence[name] for name, weight in self.weights.items()))


def read_words(prompt: str, skipped: frozenset[str]) -> list[PromptWord]:
    """Each distinct word, except those whose lower case is in `skipped`."""
    words, found = WORD.findall(prompt), dict[str, PromptWord]()
    for place, word in enumerate(words):
        if (plain := word.lower()) not in skipped and plain not in found and not (len(word) == 1 and word.isascii()):
            features = word_features(words, place)
            topical, own = (_load(file).probabilities(features)["yes"] for file in (TOPICAL_FILE, OWN_FILE))
            found[plain] = PromptWord(word, place, topical, own, rarity(word))
    return list(found.values())


def read_kind(prompt: str) -> dict[str, float]:
    """The chance of each kind: personal, project (coding that draws on what colleagues said), coding and general."""
    return _load(KINDS_FILE).probabilities(kind_features(prompt))


def kind_features(prompt: str) -> list[str]:
    """A name is rarely seen twice, so the prompt is also read with each rare word replaced by its shape."""
    words = WORD.findall(prompt)
    outline = ["^", *(_outlined(word, place) for place, word in enumerate(words)), "$"]
    runs = (outline[start : start + size] for size in (1, 2, 3) for start in range(len(outline) - size + 1))
    return [*text_features(prompt), *(f"~{' '.join(run)}" for run in runs), *re.findall(r"[^\w\s]", prompt)]


def word_features(words: Sequence[str], place: int) -> list[str]:
    def near(step: int) -> str:
        return _outlined(words[place + step], place + step) if 0 <= place + step < len(words) else "|"

    word, shape = words[place].lower(), _shape(words[place], place)
    band = round(8 * rarity(word))
    return [
        *(f"word {word}", f"start {word[:5]}", f"end {word[-3:]}", f"shape {shape}", f"band {band}", f"{shape} {band}"),
        *(f"{step} {near(step)}" for step in (-2, -1, 1, 2)),
        *(f"band over {lower}" for lower in range(band)),
        *(f"after {near(-1)} {shape}", f"before {near(1)} {shape}", f"between {near(-1)} {near(1)}"),
    ]


def rarity(word: str) -> float:
    table = _rarities()
    return table[rarity_bucket(word, len(table))] / 255


def rarity_bucket(word: str, count: int) -> int:
    return zlib.crc32(word.lower().removesuffix("s").encode(errors="replace")) % count


@cache
def _rarities() -> bytes:
    return RARITY_FILE.read_bytes()


def _outlined(word: str, place: int) -> str:
    shape = _shape(word, place)
    return word.lower() if word == "I" or (shape in ("lower", "first") and rarity(word) < 0.6) else shape.upper()


def _shape(word: str, place: int) -> str:
    if "-" in word:
        return "ticket"
    if not word.replace("'", "").replace("&", "").isalpha():
        return "number" if word.isdecimal() else "mixed"
    if word.isupper():
        return "capitals"
    if word[1:] != word[1:].lower():
        return "camel"
    return "first" if not place else "name" if word[0].isupper() else "lower"
