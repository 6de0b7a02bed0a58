"""Chooses the sentences that teach the pair encoder to check a label and to write a title. `train` calls this."""

import random
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import torch

from subconscious.models.reader.runtime import WEIGHTS_FOLDER, Reader, softmax
from subconscious.models.reader.schema import LABELS, Quote
from training.data.cases import Case
from training.data.title_targets import TitleTarget, quote_of, title_target
from training.vector_cache import encoded

# So many sentences without a label are drawn for each that has one.
PLAIN_RATIO = 0.55


@dataclass(frozen=True)
class LookTarget:
    quote: Quote
    label: int
    title: TitleTarget | None = None
    # Only a message's requests and promises say so.
    is_moment: bool | None = None


def look_targets(cases: Sequence[Case], work: Path, dice: random.Random) -> list[LookTarget]:
    """Every labelled sentence, and the plain ones that the packaged first encoder comes nearest to labelling."""
    reader = Reader(torch.get_num_threads())
    places = [(case, number) for case in cases for number, each in enumerate(case) if each.lines and not each.repeated]
    messages = [case[number] for case, number in places]
    vectors = encoded(reader, messages, WEIGHTS_FOLDER / "sentences.onnx", work)
    labelled, plain = {}, {}
    for (case, number), message, each in zip(places, messages, vectors, strict=True):
        chances = 1 - softmax(reader.in_context(message.lines, each.numpy())[0])[:, 0]
        for place, (line, tags) in enumerate(zip(message.lines, message.tags, strict=True)):
            if tags.kind != "nothing":
                labelled[line.text, tags.kind] = (case, number, place)
            elif message.audience != "pitch":
                plain[line.text] = (chances[place] * dice.random(), (case, number, place))
    nearest = sorted(plain.values(), key=lambda each: -each[0])[: int(PLAIN_RATIO * len(labelled))]
    return [look_target(*each) for each in (*labelled.values(), *(place for _, place in nearest))]


def look_target(case: Case, message: int, place: int) -> LookTarget:
    quote, tags = quote_of(case, message, place), case[message].tags[place]
    title = title_target(quote, tags.title) if tags.title else None
    is_moment = "moment" in tags.marks if tags.kind in ("request", "promise") else None
    return LookTarget(quote, LABELS.index(tags.kind), title, is_moment)
