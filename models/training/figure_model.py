"""Trains the model that gives dates, sums and numbers their roles, and prints its scores on examples set aside.

Run `python -m training.figure_model` in `models/`. It needs only numpy, and takes seconds. It then trains on all the
examples. `--errors` shows what was read wrongly.

Each file in `figures/` holds one head's model-written examples, under a "# role" line. `{}` is a figure with that
role and `{former}` one with another. `{=tomorrow}` and `{past=today}` give the figure's words. "Subject » " may lead.
The `-conversations` files have sentences of the reader's examples, with drafted roles that a model corrected.

date       due (a limit that binds), charge (money will be taken), on (the day for what is asked or promised),
           event, optional (a limit for an offer or a cancellation), former, past, not (refused), other (it belongs
           to something else), and for an absence: away, from, until, back
amount     pay, total, paid, former, part, other
hour       morning, evening, either, or count for a number that is no hour
slash      whether "04/27" is a day, or the month in which a card expires
reference  single (the number of one bill or order), standing (such as an account's) or other
"""

import random
import re
import sys
import zlib
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from subconscious.core.text.dates.due import CLAIMS
from subconscious.models.linear import WEIGHTS, LinearModel
from subconscious.models.reader.figure_roles import Head, Place, Roles, features
from training.linear import fit

FOLDER = Path(__file__).parent / "figures"
BUCKETS: dict[Head, int] = {"date": 2**15, "amount": 2**13, "hour": 2**12, "slash": 2**11, "reference": 2**12}
DECAY, STEPS = 1e-5, 60
# One line in this many is set aside.
DEV_SHARE = 7
# Each example is also shown this many times with part of its features, so that no chance neighbour decides.
COPIES, KEPT = 2, 0.6
# A date's own words say little, so the unspecified ones vary.
DAYS = ("Monday", "Friday", "tomorrow", "today", "the 12th", "4 May", "March 9", "next Tuesday", "4/5", "Thursday at 3")
# The roles that an item takes its date and its sum from.
USED = {"date": tuple(CLAIMS), "amount": ("pay", "total")}

_MARK = re.compile(r"\{(\w*)(?:=(.+?))?\}")


class Example(NamedTuple):
    line: str
    features: list[str]
    role: str


def examples(head: Head) -> Iterator[Example]:
    usual = ""
    texts = (path.read_text(encoding="utf-8") for path in sorted(FOLDER.glob(f"{head}*.txt")))
    for line in "".join(texts).splitlines():
        if line.startswith("# "):
            usual = line[2:]
            continue
        subject, _, marked = line.rpartition(" » ")
        chance, pieces = random.Random(line), _MARK.split(marked)
        text, roles = pieces[0], dict[Place, str]()
        for role, words, following in zip(pieces[1::3], pieces[2::3], pieces[3::3], strict=True):
            words = words or (chance.choice(DAYS) if head == "date" else "9")
            roles[len(text), len(text) + len(words)] = role or usual
            text += words + following
        for place, role in roles.items():
            yield Example(line, features(text, list(roles), place, subject=subject), role)


def train(head: Head, taught: Sequence[Example]) -> LinearModel:
    chance, whole = random.Random(1), [(each.features, each.role) for each in taught]
    thinned = [([each for each in seen if chance.random() < KEPT], role) for seen, role in whole * COPIES]
    return fit(whole + thinned, BUCKETS[head], DECAY, steps=STEPS)


def _is_set_aside(example: Example) -> bool:
    return zlib.crc32(example.line.encode()) % DEV_SHARE == 0


def report(head: Head, marked: Sequence[Example]) -> None:
    aside = list(filter(_is_set_aside, marked))
    model = train(head, [each for each in marked if not _is_set_aside(each)])
    read = [(each, Roles(model.probabilities(each.features))) for each in aside]
    wrong = [(each, roles.best) for each, roles in read if roles.best != each.role]
    print(f"{head}: {len(marked)} examples; {len(aside) - len(wrong)} right of the {len(aside)} set aside")
    if used := USED.get(head):
        agreed = sum((each.role in used) == roles.among(*used) for each, roles in read)
        print(f"    whether it can be an item's {head}: {agreed} right")
    for each, best in wrong if "--errors" in sys.argv else ():
        print(f"    {each.role} read as {best}: {each.line}")


if __name__ == "__main__":
    for name in BUCKETS:
        everything = list(examples(name))
        report(name, everything)
        train(name, everything).save(WEIGHTS / f"figure_{name}.linear")
