"""Trains one of the reader's encoders. Run it as `python -m training.train ENCODER DATA WORK`."""

import argparse
import random
import shutil
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import starmap
from pathlib import Path
from typing import TypeVar

import torch
from torch import nn

from subconscious.models.reader.encoding import Encoding
from subconscious.models.reader.runtime import WEIGHTS_FOLDER
from subconscious.models.reader.schema import LABELS, Quote
from training import multilingual_model, pair_model, sentence_model
from training.data import corpus
from training.data.cases import Case
from training.data.pair_targets import pair_targets, strangers
from training.encoders import pair_encoder, sentence_encoder
from training.facts.relation_targets import relation_targets
from training.loop import fit
from training.second_look import LookTarget, look_targets
from training.unpack import load_packaged

# Each pass goes on from the one before, at this share of the rate, and draws its easy examples afresh.
PASSES = (1.0, 0.9, 0.6, 0.35)
# The same when the packaged weights are taught more, and the share of the old cases that each pass then repeats.
ADDING_PASSES = {"sentences": (0.7, 0.6, 0.45, 0.3), "pairs": (1.0, 0.7), "relations": (1.0, 0.9, 0.75)}
REPEATED_SHARE = {"sentences": 0.2, "pairs": 0.05, "relations": 0.08}
# Real mail is scarce, so more of it is repeated.
REAL_SHARE = {"pairs": 0.3, "relations": 0.08}
# The packaged sentence encoder knows its old cases by heart, and would learn nothing more from them. So it first goes
# this share of the way back to its pretrained weights, which costs nothing on dev mail.
FORGETTING = 0.35
TITLE_SHARE = 0.5
# Of the written pairs of facts, in each pass.
RELATION_SHARE = 0.5
# Alternative replies were written for the pairs, and would crowd out real mail among the sentences.
ALTERNATIVE_SHARE = 0.12
# These are many or long, and would take most of the pair encoder's time.
SAME_MESSAGE_SHARE, LOOK_SHARE, SINGLES_SHARE, STRANGERS = 0.5, 0.8, 0.35, 150
# In each pass of the multilingual encoder: its share of the rate, of the English cases and of the others.
# There are far more English cases, and what they teach carries over.
MULTILINGUAL_PASSES = ((1.0, 0.3, 0), (0.9, 0.08, 1), (0.7, 0.06, 1), (0.4, 0.04, 1))

# English notices are too few to be drawn at the rate of the other English cases.
NOTICE_SHARE = 0.35

Example = TypeVar("Example")


@dataclass(frozen=True)
class Pass:
    encoder: str
    number: int
    data: Path
    work: Path
    # The conversations to teach the packaged weights, as patterns of file names. Otherwise training starts afresh.
    adding: Sequence[str]

    @property
    def base(self) -> str:
        """The relations are taught to a copy of the pair encoder, since sharing one made it judge replies worse."""
        return "pairs" if self.encoder == "relations" else self.encoder

    @property
    def vocabulary(self) -> Path:
        return self.work / f"{self.base}.json"

    @property
    def rate_share(self) -> float:
        return (ADDING_PASSES[self.encoder] if self.adding else PASSES)[self.number - 1]

    @property
    def share(self) -> float:
        return REPEATED_SHARE[self.encoder] if self.adding else 1

    def checkpoint(self, back: int = 0) -> Path:
        return self.work / f"{self.encoder}-{self.number - back}.pt"

    def resume(self, model: nn.Module) -> None:
        if self.number > 1:
            restore(model, self.checkpoint(back=1))
        elif self.adding:
            pretrained = {name: each.clone() for name, each in model.state_dict().items() if ".layers." in name}
            load_packaged(model, self.base)
            for name, weight in pretrained.items() if self.encoder == "sentences" else ():
                model.state_dict()[name].lerp_(weight, FORGETTING)
            # Packaging averages the last three checkpoints, so part of the result is what the encoder knew before.
            torch.save({"model": model.state_dict()}, self.checkpoint(back=1))

    def real(self, share: float, dice: random.Random) -> list[Case]:
        return some(corpus.real_cases(self.data, self.work, "train"), share, dice)

    def written(self, share: float, dice: random.Random) -> list[Case]:
        return some(corpus.written_cases("train"), share, dice)

    def added(self) -> list[Case]:
        return corpus.written_cases("train", *self.adding) if self.adding else []


def some(examples: Sequence[Example], share: float, dice: random.Random) -> list[Example]:
    return [each for each in examples if dice.random() < share]


def restore(model: nn.Module, path: Path) -> None:
    model.load_state_dict(torch.load(path)["model"])
    model.eval()


def fewer_alternatives(written: list[Case], dice: random.Random) -> list[Case]:
    return [case for case in written if not case[0].repeated or dice.random() < ALTERNATIVE_SHARE]


def single_sentences(data: Path, share: float, dice: random.Random) -> list[tuple[str, int]]:
    """A share of the written ones, and the real ones less some that have no label."""
    singles = some(corpus.single_sentences(), share, dice) + [
        (label, text)
        for label, text in corpus.real_sentences(data)
        if label != "nothing" or dice.random() < sentence_model.PLAIN_SHARE["personal"]
    ]
    return [(text, LABELS.index(label)) for label, text in singles]


def train_sentences(this: Pass, dice: random.Random) -> None:
    model = sentence_model.SentenceModel(sentence_encoder(this.vocabulary))
    this.resume(model)
    # Real mail is scarce, so each pass has all of it.
    cases = this.real(1, dice) + fewer_alternatives(this.written(this.share, dice) + this.added(), dice)
    singles = starmap(sentence_model.SentenceTarget, single_sentences(this.data, this.share, dice))
    sentences = [*sentence_model.sentence_targets(cases, dice), *singles]
    batches = sentence_model.one_pass(Encoding(this.vocabulary), sentences, (), dice)
    rate = sentence_model.RATE * this.rate_share
    fit(model, batches, model.loss, this.checkpoint(), rate, sentence_model.FROZEN_LAYERS)


def train_pairs(this: Pass, dice: random.Random) -> None:
    is_relations = this.encoder == "relations"
    real = this.real(REAL_SHARE[this.encoder] if this.adding else 1, dice)
    written, added = this.written(this.share, dice), this.added()
    # Written cases count double, since real mail from one company in 2001 has a vocabulary of its own.
    texts = [line.text for case in real + 2 * written for labelled in case for line in labelled.lines]
    model = pair_model.PairModel(pair_encoder(this.vocabulary, texts))
    this.resume(model)
    targets = [
        each
        for case in real + written
        for each in pair_targets(case)
        if each.effect is not None or dice.random() < SAME_MESSAGE_SHARE
    ]
    targets += strangers(real, STRANGERS, dice)
    # Teaching only the replies that it got wrong made it worse at the others, so all the new ones are shown.
    targets += [each for case in added for each in pair_targets(case)]
    written += fewer_alternatives(added, dice)
    from_mail, looks = (some(look_targets(cases, this.work, dice), LOOK_SHARE, dice) for cases in (real, written))
    # Real titles are the hardest part, so a fresh start shows them twice.
    looks += from_mail + [each for each in from_mail if each.title and not this.adding]
    singles = some(single_sentences(this.data, this.share, dice), SINGLES_SHARE, dice)
    looks += [LookTarget(Quote(text), label) for text, label in singles]
    relations = relation_targets(this.data, this.work, RELATION_SHARE, dice) if is_relations else []
    batches = pair_model.one_pass(Encoding(this.vocabulary), targets, looks, relations, dice)
    if this.number == 1 and not this.adding:
        model.standardise(batches[:10])
    fit(model, batches, model.loss, this.checkpoint(), pair_model.RATE * this.rate_share, pair_model.FROZEN_LAYERS)


def train_multilingual(this: Pass, dice: random.Random) -> None:
    model = multilingual_model.MultilingualModel(this.vocabulary)
    this.resume(model)
    rate_share, english_share, other_share = MULTILINGUAL_PASSES[this.number - 1]
    real, written = this.real(english_share, dice), this.written(english_share, dice)
    written += some(corpus.written_cases("train", "*/*.txt"), other_share, dice)
    written += some(corpus.written_cases("train", "notices-*.txt"), NOTICE_SHARE, dice)
    cases, encoding = real + fewer_alternatives(written, dice), Encoding(this.vocabulary)
    # The verbs that a title can gain are English.
    titles = [each for each in sentence_model.all_titles(cases) if each.verb == 0 and dice.random() < TITLE_SHARE]
    batches: list[sentence_model.Batch | pair_model.Batch] = [
        *sentence_model.one_pass(encoding, list(sentence_model.sentence_targets(cases, dice)), titles, dice),
        *pair_model.one_pass(encoding, [each for case in written for each in pair_targets(case)], (), (), dice),
    ]
    dice.shuffle(batches)
    rate = multilingual_model.RATE * rate_share
    fit(model, batches, model.loss, this.checkpoint(), rate, multilingual_model.FROZEN_LAYERS)


TRAINERS = {
    "sentences": train_sentences,
    "pairs": train_pairs,
    "relations": train_pairs,
    "multilingual": train_multilingual,
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("encoder", choices=TRAINERS)
    parser.add_argument("data", type=Path, help="the folder that holds mail/inboxes")
    parser.add_argument("work", type=Path, help="a folder for checkpoints; a stopped run resumes from it")
    parser.add_argument("--passes", type=int, nargs="+", help="run only these")
    parser.add_argument("--adding", nargs="+", default=(), metavar="FILES", help="teach these to the packaged weights")
    arguments = parser.parse_args()
    arguments.work.mkdir(parents=True, exist_ok=True)
    if arguments.adding:
        if arguments.encoder not in REPEATED_SHARE:
            parser.error("Only the English encoders can be taught more.")
        for vocabulary in ("sentences.json", "pairs.json"):
            shutil.copy(WEIGHTS_FOLDER / vocabulary, arguments.work)
    elif arguments.encoder == "relations":
        parser.error("The relations are taught to the packaged pair encoder, so give --adding.")
    fresh = MULTILINGUAL_PASSES if arguments.encoder == "multilingual" else PASSES
    passes = ADDING_PASSES[arguments.encoder] if arguments.adding else fresh
    for number in arguments.passes or range(1, len(passes) + 1):
        torch.manual_seed(number)
        this = Pass(arguments.encoder, number, arguments.data, arguments.work, arguments.adding)
        TRAINERS[arguments.encoder](this, random.Random(number))


if __name__ == "__main__":
    main()
