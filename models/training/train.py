"""Fine-tunes the spotter and writes its weights. Run it as `python -m training.train DATA`."""

import argparse
import random
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

import torch
from transformers import AutoModel, AutoTokenizer, get_linear_schedule_with_warmup

from subconscious.models.spotter import CLASSES, WEIGHTS_FOLDER, choose, prepare
from training import corpus
from training.corpus import Example
from training.export import export
from training.metrics import report

BASE_MODEL = "sentence-transformers/all-MiniLM-L6-v2"
SEED = 0
EPOCHS = 3
PLAIN_EPOCHS = 2
LEARNING_RATE = 1.8e-4
PLAIN_LEARNING_RATE = 1e-4
HEAD_LEARNING_RATE = 1e-3
# Each layer learns this much slower than the one above it, which keeps more of what the encoder knew.
LAYER_DECAY = 0.85
WARM_UP_SHARE = 0.1
BATCH_SENTENCES = 32
SLICE_SENTENCES = 11
MAX_TOKENS = 64
# Batches hold sentences of about one length, give or take this share, so that little is padding.
LENGTH_JITTER = 0.25
# Keeps confidences away from 0 and 1, where a threshold could not tell them apart.
SMOOTHING = 0.04

Credit = Mapping[str, Mapping[str, float]]


class Recipe(NamedTuple):
    credit: Credit
    rate: float
    layer_decay: float = 1
    smoothing: float = 0


# How far each answer satisfies a label. Parakweet's No says nothing about decisions and concerns.
CREDIT: Credit = {
    **{label: {label: 1.0} for label in CLASSES},
    "hint": {"hint": 1.0, "request": 0.05},
    "doubtful": {"hint": 1.0, "nothing": 1.0},
    "No": {"nothing": 1.0, "decision": 0.1, "concern": 0.1, "hint": 0.03},
}
PLAIN_CREDIT: Credit = {"Yes": {"request": 1.0}, "No": {"nothing": 1.0}}

# None of these changes what a sentence does, so none may become a cue for a label.
OPENERS = ("Hi Sam, ", "Maria - ", "ok ", "Also, ", "btw ", "FYI, ", "So ", "- ", "@lee ", "And ", "hey ")
OPENER_CHANCE = 0.12
FULL_STOP_CHANCE = 0.3


class Classifier:
    """The encoder, mean pooling and a linear head."""

    def __init__(self) -> None:
        self.tokenizer = AutoTokenizer.from_pretrained(BASE_MODEL)
        self.encoder = AutoModel.from_pretrained(BASE_MODEL, add_pooling_layer=False)
        # Half of all the weights, and a few thousand sentences would move only some of them.
        self.encoder.embeddings.word_embeddings.requires_grad_(False)
        self.head = torch.nn.Linear(self.encoder.config.hidden_size, len(CLASSES))

    def logits(self, texts: Sequence[str]) -> torch.Tensor:
        rows = self.tokenizer([prepare(text) for text in texts], truncation=True, max_length=MAX_TOKENS)
        # Padding costs as much as text, so the batch runs in slices of about one length.
        order = torch.tensor([len(row) for row in rows["input_ids"]]).argsort()
        vectors = []
        for indices in order.split(SLICE_SENTENCES):
            tokens = [rows["input_ids"][index] for index in indices]
            batch = self.tokenizer.pad({"input_ids": tokens}, return_tensors="pt")
            mask = batch["attention_mask"].unsqueeze(-1)
            vectors.append((self.encoder(**batch).last_hidden_state * mask).sum(1) / mask.sum(1))
        return self.head(torch.cat(vectors)[order.argsort()])

    def probabilities(self, texts: Sequence[str]) -> list[list[float]]:
        self.encoder.eval()
        with torch.no_grad():
            rows: list[list[float]] = self.logits(texts).softmax(-1).tolist()
        return rows


def vary(example: Example, dice: random.Random) -> Example:
    text = example.text
    if dice.random() < FULL_STOP_CHANCE:
        text = text + "." if text[-1].isalnum() else text.removesuffix(".")
    if dice.random() < OPENER_CHANCE:
        text = dice.choice(OPENERS) + text
    return Example(example.label, text)


def batches(examples: Sequence[Example], dice: random.Random) -> list[list[Example]]:
    ordered = sorted(examples, key=lambda example: len(example.text) * dice.uniform(1, 1 + LENGTH_JITTER))
    groups = [ordered[start : start + BATCH_SENTENCES] for start in range(0, len(ordered), BATCH_SENTENCES)]
    dice.shuffle(groups)
    return groups


def fit(model: Classifier, steps: Sequence[Sequence[Example]], recipe: Recipe) -> None:
    credit, rate, decay, smoothing = recipe
    from_top = [*reversed(model.encoder.encoder.layer), model.encoder.embeddings]
    groups = [
        {"params": [weight for weight in layer.parameters() if weight.requires_grad], "lr": rate * decay**depth}
        for depth, layer in enumerate(from_top)
    ]
    groups.append({"params": list(model.head.parameters()), "lr": HEAD_LEARNING_RATE})
    optimiser = torch.optim.AdamW(groups, fused=True)
    schedule = get_linear_schedule_with_warmup(optimiser, int(WARM_UP_SHARE * len(steps)), len(steps))
    model.encoder.train()
    for step, batch in enumerate(steps, start=1):
        log_chance = model.logits([example.text for example in batch]).log_softmax(-1)
        earned = torch.tensor([[credit[row.label].get(label, 0.0) for label in CLASSES] for row in batch])
        loss = -(log_chance + earned.log()).logsumexp(-1).mean() - smoothing * log_chance.mean()
        loss.backward()
        torch.nn.utils.clip_grad_norm_(model.encoder.parameters(), 1.0)
        optimiser.step()
        schedule.step()
        optimiser.zero_grad()
        if step % 50 == 0:
            print(f"Step {step} of {len(steps)}, loss {loss.item():.3f}", flush=True)


def show(model: Classifier, name: str, examples: Sequence[Example]) -> None:
    rows = model.probabilities([example.text for example in examples])
    report(name, examples, [choose(row).label for row in rows])


def train_plain(model: Classifier, data: Path, dice: random.Random) -> None:
    parakweet = corpus.parakweet(data)
    steps = [batch for _ in range(PLAIN_EPOCHS) for batch in batches(parakweet["train"], dice)]
    fit(model, steps, Recipe(PLAIN_CREDIT, PLAIN_LEARNING_RATE))
    show(model, "Parakweet dev", parakweet["dev"])
    show(model, "Parakweet held-out", parakweet["held-out"])
    show(model, "BC3", corpus.bc3(data))


def train_spotter(model: Classifier, data: Path, dice: random.Random) -> None:
    parakweet, own = corpus.parakweet(data), corpus.own_examples()
    examples = own["train"] + corpus.relabelled(parakweet["train"]) + corpus.real_mail(data)
    steps = []
    for _ in range(EPOCHS):
        steps += batches([vary(example, dice) for example in examples], dice)
    fit(model, steps, Recipe(CREDIT, LEARNING_RATE, LAYER_DECAY, SMOOTHING))
    texts = [example.text for example in own["dev"]]
    export(model.encoder, model.tokenizer, model.head, dict(zip(texts, model.probabilities(texts), strict=True)))
    print(f"Wrote the weights to {WEIGHTS_FOLDER}.")
    show(model, "Parakweet dev", parakweet["dev"])
    show(model, "Own dev", own["dev"])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder that holds labelled/ and mail/")
    parser.add_argument(
        "--plain", action="store_true", help="score a plain fine-tune on Parakweet alone, and write nothing"
    )
    arguments = parser.parse_args()
    torch.manual_seed(SEED)
    train = train_plain if arguments.plain else train_spotter
    train(Classifier(), arguments.data, random.Random(SEED))


if __name__ == "__main__":
    main()
