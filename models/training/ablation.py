"""Measures what each kind of context adds. Run it as `python -m training.ablation DATA WORK`, after packaging.

Each variant fits the context head afresh on the training mail, and is scored on the dev inboxes.

These are single runs on an encoder taught from 5,389 mails, without the second opinion. A gap of 0.01 means little.

    Context                    F1 of action sentences   Of the owner's   Audience right
    All of it                  0.741                    0.636            0.892
    The sentence alone         0.720                    0.608            0.880
    Without its neighbours     0.729                    0.638            0.885
    Without the subject        0.738                    0.636            0.864
    Without who received it    0.751                    0.640            0.892
    Without who is greeted     0.740                    0.636            0.891
    Without what is forwarded  0.742                    0.632            0.888
    With the answered mail     0.735                    0.645            0.889

The header facts cost nothing, so they stay. The answered mail would double the reading for no gain, so only titles
and pairs use it.
"""

import argparse
from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np
import torch

from subconscious.models.reader.runtime import WEIGHTS_FOLDER, Reader
from subconscious.models.reader.schema import FACTS, MARKS, Fact
from training.calibrate import STEPS, f1
from training.context_model import ContextModel, Example, example, fit_context
from training.data import corpus
from training.encoders import sentence_encoder
from training.loop import IGNORED
from training.package import restore_average
from training.sentence_model import SentenceModel
from training.vector_cache import encoded

MAILS = 2000
RECIPIENTS: tuple[Fact, ...] = ("to_me", "copied", "only_recipient", "several_recipients", "crowd", "hidden_recipients")
NAMES: tuple[Fact, ...] = ("greets_me", "greets_other", "names_me")
FORWARDING: tuple[Fact, ...] = ("forwarded", "forwarded_to_me", "forward")

# It is given a mail, after the one that it answers if there is one.
Variant = Callable[[Sequence[Example]], Example]


def without(facts: Sequence[Fact]) -> Variant:
    kept = torch.tensor([float(fact not in facts) for fact in FACTS])
    return lambda case: replace(case[-1], facts=case[-1].facts * kept)


def without_subject(case: Sequence[Example]) -> Example:
    mail = case[-1]
    return replace(mail, vectors=mail.vectors * (1 - mail.facts[:, [FACTS.index("subject")]]))


def with_answered(case: Sequence[Example]) -> Example:
    """The answered mail goes first. It has no facts, which sets it apart, and no labels to learn."""
    *earlier, mail = case
    parts = [replace(it, facts=0 * it.facts, marks=0 * it.marks, labels=0 * it.labels + IGNORED) for it in earlier]
    joined = (
        torch.cat([getattr(each, name) for each in (*parts, mail)]) for name in ("vectors", "facts", "labels", "marks")
    )
    vectors, facts, labels, marks = joined
    return Example(vectors, facts, labels, marks, mail.audience)


VARIANTS: dict[str, tuple[Variant, bool]] = {
    "as shipped": (without(()), True),
    "the sentence alone": (without(FACTS), False),
    "without the neighbouring sentences": (without(()), False),
    "without the subject": (without_subject, True),
    "without who received it": (without(RECIPIENTS), True),
    "without who is greeted or named": (without(NAMES), True),
    "without what is forwarded": (without(FORWARDING), True),
    "with the answered mail": (with_answered, True),
}


@torch.no_grad()
def score(head: ContextModel, mails: Sequence[Example]) -> str:
    """Each F1 is at its best threshold. Subjects are left out, since one variant can't see them."""
    others, rows, audiences = MARKS.index("others"), [], []
    for mail in mails:
        labels, marks, audience = (each[0] for each in head(mail.vectors[None], mail.facts[None]))
        action, is_action = labels.softmax(1)[:, 1:3].sum(1), (mail.labels == 1) | (mail.labels == 2)
        mine, is_mine = action * (1 - marks[:, others].sigmoid()), is_action & (mail.marks[:, others] == 0)
        rows.append(torch.stack([action, is_action, mine, is_mine], 1)[mail.labels != IGNORED][1:])
        audiences.append(int(audience.argmax()) == mail.audience)
    table = torch.cat(rows).numpy()
    any_item, own_item = (max(f1(table[:, n] >= step, table[:, n + 1] > 0) for step in STEPS) for n in (0, 2))
    return f"F1 of action items {any_item:.3f}, of the owner's {own_item:.3f}; audience {np.mean(audiences):.3f}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("data", type=Path, help="the folder that holds mail/inboxes")
    parser.add_argument("work", type=Path, help="the folder of checkpoints")
    arguments = parser.parse_args()
    model = SentenceModel(sentence_encoder(arguments.work / "sentences.json"))
    restore_average(model, arguments.work, "sentences")
    train, dev = (corpus.real_cases(arguments.data, arguments.work, part) for part in ("train", "dev"))
    train, dev = ([case for case in cases if all(each.lines for each in case)] for cases in (train, dev))
    train = train[:: len(train) // MAILS][:MAILS]
    messages = [each for case in train + dev for each in case]
    vectors = iter(
        encoded(Reader(torch.get_num_threads()), messages, WEIGHTS_FOLDER / "sentences.onnx", arguments.work)
    )
    cases = [[example(each, next(vectors)) for each in case] for case in train + dev]
    for name, (variant, neighbours) in VARIANTS.items():
        torch.manual_seed(1)
        head, examples = ContextModel(model.sentence, neighbours), list(map(variant, cases))
        fit_context(head, examples[: len(train)])
        print(f"{name}: {score(head, examples[len(train) :])}", flush=True)


if __name__ == "__main__":
    main()
