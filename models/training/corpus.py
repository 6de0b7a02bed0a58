"""Reads the labelled sentences and splits them, the same way every time."""

import hashlib
import json
import re
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from subconscious.models.spotter import CLASSES
from training import mail

Part = Literal["train", "dev", "held-out"]

EXAMPLES_FOLDER = Path(__file__).parent / "examples"
LABELS_FOLDER = Path(__file__).parent / "labels"
SPLIT_SEED = "spotter"
HELD_OUT_SHARE = 0.2
DEV_SHARE = 0.08
# Sentences that share this much of their joint vocabulary stay on one side of the split.
NEAR_DUPLICATE_OVERLAP = 0.6
BC3_MAJORITY = 2


@dataclass(frozen=True)
class Example:
    """`label` is one of the spotter's, or "Yes" or "No" where only action items were marked."""

    label: str
    text: str


def read_tsv(path: Path, labels: Sequence[str] = CLASSES) -> list[Example]:
    """Reads lines of a label, a tab and a sentence."""
    examples = []
    for number, line in enumerate(path.read_text(encoding="utf-8-sig").split("\n"), start=1):
        if not line.strip():
            continue
        label, _, text = line.partition("\t")
        if label not in labels or not text.strip():
            raise ValueError(f"{path}, line {number}: expected one of {', '.join(labels)}, a tab and text.")
        examples.append(Example(label, text.strip()))
    return examples


def own_examples() -> dict[Part, list[Example]]:
    examples = [example for path in sorted(EXAMPLES_FOLDER.glob("*.tsv")) for example in read_tsv(path)]
    return split(examples, held_out_share=0)


def parakweet(data: Path) -> dict[Part, list[Example]]:
    examples = read_tsv(data / "labelled" / "parakweet" / "Ask0729-fixed.txt", ("Yes", "No"))
    return split(examples, HELD_OUT_SHARE)


def relabelled(examples: Sequence[Example]) -> list[Example]:
    """Parakweet's sentences with our finer label, where we gave one."""
    labels = _labels("parakweet")
    return [Example(labels.get(mail.key(example.text), example.label), example.text) for example in examples]


def real_mail(data: Path) -> list[Example]:
    labels = _labels("mail")
    return [Example(label, text) for text in mail.sentences(data) if (label := labels.get(mail.key(text)))]


def _labels(name: str) -> dict[str, str]:
    return {row.text: row.label for row in read_tsv(LABELS_FOLDER / f"{name}.tsv", (*CLASSES, "doubtful"))}


def bc3(data: Path) -> list[Example]:
    """Requests and commitments by majority, without quoted lines, lone votes and proposals."""
    examples = []
    with (data / "labelled" / "bc3" / "sentences.jsonl").open(encoding="utf-8") as lines:
        for row in map(json.loads, lines):
            votes = max(row["votes"].get("req", 0), row["votes"].get("cmt", 0))
            if row["text"].lstrip().startswith((">", "&gt;")):
                continue
            if votes >= BC3_MAJORITY:
                examples.append(Example("Yes", row["text"]))
            elif not votes and "prop" not in row["votes"]:
                examples.append(Example("No", row["text"]))
    return examples


def split(examples: Sequence[Example], held_out_share: float) -> dict[Part, list[Example]]:
    """Places each group of near-duplicates by a hash, so that adding examples moves few others."""
    parts: dict[Part, list[Example]] = {"train": [], "dev": [], "held-out": []}
    for group in _near_duplicates(examples):
        digest = hashlib.sha256((SPLIT_SEED + min(example.text for example in group)).encode()).digest()
        draw = int.from_bytes(digest) / 256 ** len(digest)
        if draw < held_out_share:
            parts["held-out"] += group
        else:
            parts["dev" if draw < held_out_share + DEV_SHARE else "train"] += group
    return parts


def _near_duplicates(examples: Sequence[Example]) -> list[list[Example]]:
    words = [frozenset(re.findall(r"[^\W\d]+", example.text.lower())) for example in examples]
    unplaced = list(range(len(examples)))
    groups = []
    while unplaced:
        group = [unplaced.pop()]
        # The group grows as it is walked, which takes in neighbours of neighbours.
        for member in group:
            for other in [other for other in unplaced if _alike(words[member], words[other])]:
                unplaced.remove(other)
                group.append(other)
        groups.append([examples[member] for member in group])
    return groups


def _alike(first: frozenset[str], second: frozenset[str]) -> bool:
    shared = len(first & second)
    return shared >= NEAR_DUPLICATE_OVERLAP * (len(first) + len(second) - shared)
