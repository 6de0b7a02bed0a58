"""Turns checkpoints into the packaged weights. Run it as `python -m training.package ENCODER DATA WORK`.

It averages the last three checkpoints. A fresh run will differ a little from the shipped English weights, which were
taught more with `--adding`, in several rounds.
"""

import argparse
import random
import shutil
from pathlib import Path

import torch

from subconscious.models.reader.encoding import Encoding
from subconscious.models.reader.multilingual import MULTILINGUAL_FOLDER, MultilingualReader
from subconscious.models.reader.runtime import WEIGHTS_FOLDER, Reader
from subconscious.models.reader.schema import Pair
from training.calibrate import calibrate_pairs, calibrate_relations, calibrate_sentences
from training.context_model import ContextModel, example, fit_context
from training.data import corpus
from training.data.cases import Case, Labelled
from training.data.pair_targets import pair_targets
from training.encoders import pair_encoder, sentence_encoder
from training.export import SentenceOutputs, write_onnx
from training.facts.relation_targets import dev_targets
from training.loop import tensors
from training.manifest import write_manifest
from training.multilingual_model import MultilingualModel
from training.pair_model import PairModel
from training.sentence_model import SentenceModel
from training.unpack import load_packaged
from training.vector_cache import encoded

# The context head is small, and more written messages would drown the real ones.
HEAD_WRITTEN = 6000
# The multilingual head is also taught from this share of the English messages.
HEAD_ENGLISH_SHARE = 0.12
AVERAGED_PASSES = 3


def restore_average(model: torch.nn.Module, work: Path, name: str) -> None:
    """The mean of the last passes' weights reads better than any one of them."""
    saved = [torch.load(path)["model"] for path in sorted(work.glob(f"{name}-*.pt"))[-AVERAGED_PASSES:]]
    model.load_state_dict({key: torch.stack([each[key] for each in saved]).mean(0) for key in saved[0]})
    model.eval()


def messages_of(cases: list[Case]) -> list[Labelled]:
    return [each for case in cases for each in case if each.lines and not each.repeated]


def head_messages(data: Path, work: Path, share: float = 1) -> tuple[list[Labelled], list[Labelled]]:
    """A share of the English messages that teach the context head, and the dev messages."""
    real = [case[-1:] for case in corpus.real_cases(data, work, "train")]
    written, dice = messages_of(corpus.written_cases("train")), random.Random(1)
    # Pitches, notices and broadcasts are few among the written messages, so all of them are kept.
    train = messages_of(real) + dice.sample([each for each in written if each.audience == "personal"], HEAD_WRITTEN)
    train = dice.sample(train, int(share * len(train))) + [each for each in written if each.audience != "personal"]
    return train, dev_messages(data, work)


def dev_messages(data: Path, work: Path) -> list[Labelled]:
    """`dev_unmarked.txt` is left out, since most of its marks were never labelled."""
    real = [case[-1:] for case in corpus.real_cases(data, work, "dev")]
    return messages_of(real + corpus.written_cases("dev", "dev.txt", "dev-*.txt"))


def write_encoder(model: torch.nn.Module, path: Path, vocabulary: Path) -> None:
    # The one multilingual encoder stands in the place of the sentence encoder.
    shutil.copy(vocabulary, path.with_name(vocabulary.name.replace("multilingual", "sentences")))
    pair = Encoding(vocabulary).pair(Pair("request", "One.", "", ["Two.", "Three."], "doer"))
    write_onnx(model, tensors([[pair]]), path)
    write_manifest(path.parent)


def write_context_head(
    reader: Reader, folder: Path, alone: torch.nn.Module, train: list[Labelled], dev: list[Labelled], work: Path
) -> None:
    """The head learns from the quantised encoder, which is what it will be given."""
    vectors = encoded(reader, train, folder / "sentences.onnx", work)
    examples, head = list(map(example, train, vectors)), ContextModel(alone)
    fit_context(head, examples)
    inputs = {"vectors": examples[0].vectors[None], "facts": examples[0].facts[None]}
    write_onnx(head, inputs, folder / "context.onnx", quantise=False)
    write_sentence_thresholds(reader, folder, dev, work)


def write_sentence_thresholds(reader: Reader, folder: Path, dev: list[Labelled], work: Path) -> None:
    scores = []
    for each, vectors in zip(dev, encoded(reader, dev, folder / "sentences.onnx", work), strict=True):
        labels, marks, audiences = reader.in_context(each.lines, vectors.numpy())
        scores.append([*reader.reconsider(each.lines, labels, marks), audiences])
    write_manifest(folder, **calibrate_sentences(dev, scores))


def write_pair_thresholds(reader: Reader, folder: Path, *parts: list[Case]) -> None:
    written, real = ([each for case in cases for each in pair_targets(case)] for cases in parts)
    write_manifest(folder, **calibrate_pairs(reader, written, real))


def package_sentences(data: Path, work: Path) -> None:
    model = SentenceModel(sentence_encoder(work / "sentences.json"))
    restore_average(model, work, "sentences")
    write_encoder(SentenceOutputs(model), WEIGHTS_FOLDER / "sentences.onnx", work / "sentences.json")
    write_context_head(
        Reader(torch.get_num_threads()), WEIGHTS_FOLDER, model.sentence, *head_messages(data, work), work
    )


def package_context(data: Path, work: Path) -> None:
    """Teaches only the head again, over the packaged encoder. This takes minutes, and leaves the other heads valid."""
    model = SentenceModel(sentence_encoder(work / "sentences.json"))
    load_packaged(model, "sentences")
    write_context_head(
        Reader(torch.get_num_threads()), WEIGHTS_FOLDER, model.sentence, *head_messages(data, work), work
    )


def write_pair_encoder(name: str, work: Path) -> Reader:
    model = PairModel(encoder := pair_encoder(work / "pairs.json", ()))
    restore_average(model, work, name)
    encoder.project_distances()
    write_encoder(model, WEIGHTS_FOLDER / f"{name}.onnx", work / "pairs.json")
    return Reader(torch.get_num_threads())


def package_pairs(data: Path, work: Path) -> None:
    reader = write_pair_encoder("pairs", work)
    write_pair_thresholds(reader, WEIGHTS_FOLDER, corpus.written_cases("dev"), corpus.real_cases(data, work, "dev"))
    # Its second opinion is part of each sentence's scores.
    write_sentence_thresholds(reader, WEIGHTS_FOLDER, dev_messages(data, work), work)


def package_relations(data: Path, work: Path) -> None:
    reader = write_pair_encoder("relations", work)
    write_manifest(WEIGHTS_FOLDER, **calibrate_relations(reader, dev_targets(data, work)))


def package_multilingual(data: Path, work: Path) -> None:
    model = MultilingualModel(work / "multilingual.json")
    restore_average(model, work, "multilingual")
    MULTILINGUAL_FOLDER.mkdir(exist_ok=True)
    write_encoder(model, MULTILINGUAL_FOLDER / "sentences.onnx", work / "multilingual.json")
    reader = MultilingualReader(torch.get_num_threads(), MULTILINGUAL_FOLDER)
    train, dev = (corpus.written_cases(part, "*/*.txt") for part in ("train", "dev"))
    messages = messages_of(train) + head_messages(data, work, HEAD_ENGLISH_SHARE)[0]
    write_context_head(reader, MULTILINGUAL_FOLDER, model.sentences.sentence, messages, messages_of(dev), work)
    write_pair_thresholds(reader, MULTILINGUAL_FOLDER, dev, [])


PACKAGERS = {
    "sentences": package_sentences,
    "context": package_context,
    "pairs": package_pairs,
    "relations": package_relations,
    "multilingual": package_multilingual,
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("encoder", choices=PACKAGERS)
    parser.add_argument("data", type=Path, help="the folder that holds mail/inboxes")
    parser.add_argument("work", type=Path, help="the folder of checkpoints")
    arguments = parser.parse_args()
    torch.manual_seed(1)
    PACKAGERS[arguments.encoder](arguments.data, arguments.work)


if __name__ == "__main__":
    main()
