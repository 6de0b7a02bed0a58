"""Gathers the sentences that teach the head, each with the vectors that the packaged encoder gives it.

`labels/inboxes.tsv` has a mail's key and a sentence's key, and `labels/conversations.tsv` the key of a written
sentence. The marks follow after a tab, and after another the attendance and where each tagged part stands. In
`examples/`, a heading gives the marks of the patterns below it, and their attendance if their parts are tagged.
"""

import pickle
import random
import re
import zlib
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import get_args

from subconscious.core.domain.identity import Identity
from subconscious.models.reader.event_words import Attendance
from subconscious.models.reader.runtime import Reader
from subconscious.models.reader.schema import Fact, Line
from subconscious.models.reader.time_head import Floats
from training.data.cases import unlabelled
from training.data.inboxes import Part, read_inboxes, text_key
from training.data.labelled_mail import SENTENCE_KEY
from training.data.written import CONVERSATIONS
from training.time_marks.patterns import Stretch, drawn

LABELS = Path(__file__).parent / "labels"
EXAMPLES = Path(__file__).parent / "examples"
# These files of `examples/` don't teach the head.
SET_APART = ("slots", "names", "names_dev", "parts_dev")
# A written sentence could stand in any of these kinds of message.
SETTINGS: list[list[Fact]] = [
    ["chat", "to_me", "only_recipient"],
    ["chat", "from_me"],
    ["chat", "group"],
    ["to_me", "only_recipient"],
    ["to_me", "only_recipient", "reply"],
    ["to_me", "several_recipients"],
    ["from_me"],
    ["from_me", "reply"],
]
# A pattern gives so many sentences.
DRAWS = 10
TAGGED_DRAWS = 16


@dataclass(frozen=True)
class Sample:
    line: Line
    marks: tuple[str, ...]
    # Samples of one group are all taught or all scored in a fold. Real mail is grouped by inbox.
    group: str
    real: bool = False
    attendance: str = ""
    stretches: tuple[Stretch, ...] = ()


def real_samples(data: Path, work: Path, part: Part) -> Iterator[Sample]:
    """Parsing the inboxes is slow, so the labelled sentences are kept in `work`."""
    labels = _labels("inboxes")
    cache = work / f"{part}-time-{zlib.crc32(' '.join(labels).encode())}.pickle"
    if not cache.exists():
        mails, found = {key.partition(" ")[0] for key in labels}, dict[str, tuple[Line, str]]()
        for mail in (each for each in read_inboxes(data, part) if each.key in mails):
            for line in unlabelled(mail.item, Identity(mail.me), "personal").lines:
                if (key := f"{mail.key} {text_key(line.text, SENTENCE_KEY)}") in labels:
                    found.setdefault(key, (line, mail.inbox))
        cache.write_bytes(pickle.dumps(found))
    for key, (line, inbox) in pickle.loads(cache.read_bytes()).items():
        marks, _, tagged = labels[key].partition("\t")
        parts = re.findall(r"(\w+):(\d+)-(\d+)", tagged)
        stretches = tuple(Stretch(tag, int(start), int(end)) for tag, start, end in parts)
        yield Sample(line, tuple(marks.split()), inbox, True, tagged.partition(" ")[0], stretches)


def written_samples() -> list[Sample]:
    dice = random.Random(1)
    return [*_conversations("*.txt", dice), *_examples(EXAMPLES, dice)]


def foreign_samples() -> list[Sample]:
    """Those in German, Spanish and French."""
    dice = random.Random(1)
    return [*_conversations("*/*.txt", dice), *_examples(EXAMPLES / "multilingual", dice)]


def _conversations(files: str, dice: random.Random) -> Iterator[Sample]:
    labels = _labels("conversations")
    for path in sorted(CONVERSATIONS.glob(files)):
        for row in path.read_text(encoding="utf-8").splitlines():
            text = re.sub(r"^.*? \| | => .*", "", row.strip())
            if marks := labels.pop(text_key(text), None):
                yield Sample(Line(text, dice.choice(SETTINGS)), tuple(marks.split()), text)


def _examples(folder: Path, dice: random.Random) -> Iterator[Sample]:
    for path in sorted(each for each in folder.glob("*.txt") if each.stem not in SET_APART):
        yield from file_samples(path, dice)


def file_samples(path: Path, dice: random.Random) -> Iterator[Sample]:
    for heading, pattern, text, stretches in drawn(path, TAGGED_DRAWS if "parts" in path.stem else DRAWS):
        attendance = next((word for word in heading if word in get_args(Attendance)), "")
        marks = tuple(word for word in heading if word not in ("note", attendance))
        facts: list[Fact] = ["note", "from_me"] if "note" in heading else dice.choice(SETTINGS)
        yield Sample(Line(text, facts), marks, pattern, False, attendance, stretches)


def encoder_checksum(folder: Path) -> int:
    return zlib.crc32((folder / "sentences.onnx").read_bytes())


def tokens_of(samples: list[Sample], folder: Path, work: Path) -> list[Floats]:
    """The cache in `work` is named after the encoder in `folder`, which may have been trained again."""
    cache = work / f"time-tokens-{encoder_checksum(folder)}.pickle"
    known: dict[str, Floats] = pickle.loads(cache.read_bytes()) if cache.exists() else {}
    if new := [each.line for each in samples if each.line.text not in known]:
        known |= zip((line.text for line in new), Reader(1, folder).encode(new)[1], strict=True)
        cache.write_bytes(pickle.dumps(known))
    return [known[each.line.text] for each in samples]


def _labels(name: str) -> dict[str, str]:
    rows = (row.partition("\t") for row in (LABELS / f"{name}.tsv").read_text(encoding="utf-8").splitlines())
    return {key: labels for key, _, labels in rows}
