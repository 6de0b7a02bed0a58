"""Fits the fact head and writes it into the package. Run it as `python -m training.facts DATA WORK`."""

import argparse
import random
from collections import Counter
from pathlib import Path
from typing import Any

import numpy as np
import onnx
import torch
from torch import Tensor

from subconscious.models.reader.encoding import Encoding
from subconscious.models.reader.fact_head import FACT_WEIGHTS, FactHead, Floats, WordEmbeddings
from subconscious.models.reader.runtime import WEIGHTS_FOLDER, softmax
from subconscious.models.reader.schema import Line, Statement
from training.data.corpus import EXAMPLES
from training.facts.claim_model import KINDS, ClaimTarget, claim_target, fit_claims
from training.facts.examples import Block, Example, read_blocks
from training.facts.meaning_model import MeaningModel, bags, fit_meaning
from training.facts.real import real_examples, real_statements
from training.manifest import write_manifest
from training.time_marks.samples import Sample, encoder_checksum, tokens_of

ENCODER = WEIGHTS_FOLDER / "sentences.onnx"
# A sentence without a claim is never looked at again, and one with a needless claim costs little.
CLAIM_THRESHOLD = 0.4
# So many real sentences show how common each piece is.
COUNTED = 15_000
TALK_FILES = ("chatter.tsv", "courtesies.tsv")


def piece_shares(statements: list[Statement], encoding: Encoding, pieces: int) -> Floats:
    counts = Counter(piece for each in statements for piece in set(encoding.sentence(each.text).ids[1:-1]))
    return np.array([counts[piece] / len(statements) for piece in range(pieces)], np.float32)


def locate_words(counted: list[Statement], encoding: Encoding) -> tuple[dict[str, Any], Floats]:
    """What `WordEmbeddings` needs to read the encoder's table and standardise it, and how common each piece is."""
    stored = next(each for each in onnx.load(ENCODER).graph.initializer if each.name.endswith("words.weight_quantized"))
    table = onnx.numpy_helper.to_array(stored)
    assert table.dtype == np.uint8
    shares = piece_shares(counted, encoding, len(table))
    centre = np.average(table, 0, np.sqrt(shares)).astype(np.float32)
    place = np.array([ENCODER.read_bytes().index(table.tobytes()), *table.shape])
    return {"words_place": place, "words_centre": centre, "words_scale": 0.5 / (table - centre).std()}, shares


def small_talk(real: list[Statement], dice: random.Random) -> list[Example]:
    """Sentences that state no fact and need no label for that: written chatter, and real greetings and sign-offs."""
    rows = (row for name in TALK_FILES for row in (EXAMPLES / name).read_text(encoding="utf-8").splitlines())
    talk = [Statement(row.partition("\t")[2]) for row in rows]
    short = [each for each in real if len(each.text.split()) < 3 and not any(map(str.isdigit, each.text))]
    return [Example(each, "nothing", "unrelated") for each in talk + dice.sample(short, len(talk))]


def token_vectors(examples: list[Example], work: Path) -> list[Floats]:
    return tokens_of([Sample(Line(each.statement.text), (), "") for each in examples], WEIGHTS_FOLDER, work)


def claim_targets(examples: list[Example], words: WordEmbeddings, encoding: Encoding, work: Path) -> list[ClaimTarget]:
    embedded = (words[encoding.sentence(each.statement.text).ids] for each in examples)
    inputs = (torch.from_numpy(np.hstack(each)) for each in zip(token_vectors(examples, work), embedded, strict=True))
    return [claim_target(each, own, encoding) for each, own in zip(examples, inputs, strict=True)]


def partners(blocks: list[Block]) -> list[tuple[int, Statement]]:
    """Each line that is related to its anchor, after the number of its block."""
    return [(n, each.statement) for n, block in enumerate(blocks) for each in block[1:] if each.relation != "unrelated"]


def meaning_weights(
    model: MeaningModel, blocks: list[Block], real: list[Example], encoding: Encoding
) -> dict[str, Tensor]:
    numbers, later = zip(*partners(blocks), strict=True)
    groups = (
        [block[0].statement for block in blocks],
        later,
        [each.statement for each in real if each.kind != "nothing"],
    )
    earlier_bags, later_bags, real_bags = (bags(group, encoding) for group in groups)
    return fit_meaning(model, earlier_bags, later_bags, real_bags, torch.tensor(numbers))


def report_claims(name: str, head: FactHead, examples: list[Example], work: Path) -> None:
    tally: Counter[str] = Counter()
    for each, tokens in zip(examples, token_vectors(examples, work), strict=True):
        kinds, by_token = head.scores(each.statement.text, tokens)
        passes = bool(1 - softmax(kinds)[0] >= CLAIM_THRESHOLD)
        if each.kind == "nothing":
            tally.update({"others": 1, "of them passed": int(passes)})
            continue
        found, wanted = (
            set(text.split()) for text in (head.thing(each.statement.text, by_token), each.statement.thing)
        )
        tally.update(
            {
                "facts": 1,
                "passed": int(passes),
                "of the right kind": int(KINDS[1 + kinds[1:].argmax()] == each.kind),
                "with half of the thing's words or more": int(2 * len(found & wanted) >= len(found | wanted)),
            }
        )
    print(f"{name}: {dict(tally)}")


def report_meaning(head: FactHead, blocks: list[Block], real: list[Example]) -> None:
    def vectors(statements: list[Statement]) -> Floats:
        return np.stack([np.frombuffer(head.meaning(each), np.int8) for each in statements]).astype(np.float32)

    numbers, later = zip(*partners(blocks), strict=True)
    others = [each.statement for each in real if each.kind != "nothing"]
    nearness = vectors(list(later)) @ vectors([block[0].statement for block in blocks] + others).T
    ranks = (nearness > nearness[range(len(later)), numbers][:, None]).sum(1)
    shares = ", ".join(f"first {count}: {(ranks < count).mean():.2f}" for count in (1, 5, 20))
    print(f"the anchor of {len(later)} dev lines, among {nearness.shape[1]} statements: {shares}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder that holds mail/inboxes")
    parser.add_argument("work", type=Path, help="a folder for caches")
    arguments = parser.parse_args()
    data, work, dice = arguments.data, arguments.work, random.Random(1)
    torch.manual_seed(1)
    encoding, blocks = Encoding(ENCODER.with_suffix(".json")), read_blocks("train")
    mail, real = list(real_statements(data, work, "train").values()), list(real_examples(data, work, "train"))
    written = [each for block in blocks for each in block] + small_talk(mail, dice)
    located, shares = locate_words(dice.sample(mail, COUNTED), encoding)
    words = WordEmbeddings(ENCODER, located)
    fitted = fit_claims(claim_targets(written, words, encoding, work), claim_targets(real, words, encoding, work), dice)
    fitted |= meaning_weights(
        MeaningModel(torch.from_numpy(words[:]), torch.from_numpy(shares)), blocks, real, encoding
    )
    halves = {name: each.detach().half().numpy() for name, each in fitted.items()}
    # A test compares the checksum, since the head is wrong for any other encoder.
    np.savez_compressed(
        WEIGHTS_FOLDER / FACT_WEIGHTS, allow_pickle=False, encoder=encoder_checksum(WEIGHTS_FOLDER), **located, **halves
    )
    write_manifest(WEIGHTS_FOLDER, thresholds={"claim": CLAIM_THRESHOLD})
    head, dev, real_dev = FactHead(WEIGHTS_FOLDER, encoding), read_blocks("dev"), list(real_examples(data, work, "dev"))
    report_claims("written dev sentences", head, [each for block in dev for each in block], work)
    report_claims("real dev sentences", head, real_dev, work)
    report_meaning(head, dev, real + real_dev)


if __name__ == "__main__":
    main()
