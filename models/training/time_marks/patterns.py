"""Makes sentences from the written patterns. `samples` and `words` call it.

A line that starts with `#` heads the patterns below it. A pattern may have choices as in `{I'm|We're}`, slots as in
`$place`, which `slots.txt` fills, and tagged words as in `[l Lisbon]` or `[place Lisbon]`.
"""

import random
import re
from collections.abc import Iterator
from functools import cache
from pathlib import Path
from typing import NamedTuple

TAGS = {
    "e": "event",
    "l": "place",
    "w": "company",
    "p": "person",
    "b": "pronoun",
    "d": "definite",
    "o": "ours",
    "n": "next",
    "t": "topic",
    "g": "generic",
    "a": "addressed",
    "c": "actor",
}
# In chat, people drop the capitals and the full stop.
CASUAL_SHARE = 0.2

_CHOICE = re.compile(r"\{([^{}]*)\}")
_TAGGED = re.compile(r"\[(\w+) ([^\]]*)\]")


class Stretch(NamedTuple):
    tag: str
    start: int
    end: int


class Written(NamedTuple):
    heading: list[str]
    pattern: str
    text: str
    stretches: tuple[Stretch, ...]


def sections(path: Path) -> Iterator[tuple[str, list[str]]]:
    for section in re.split(r"(?m)^# ", path.read_text(encoding="utf-8"))[1:]:
        heading, *lines = section.splitlines()
        yield heading, lines


def drawn(path: Path, draws: int) -> Iterator[Written]:
    """Each pattern has dice of its own, so that adding one leaves the others' sentences as they were."""
    for heading, patterns in sections(path):
        for pattern in patterns:
            dice = random.Random(pattern)
            for text in dict.fromkeys(_filled(pattern, path.parent, dice) for _ in range(draws)):
                yield Written(heading.split(), pattern, *_untagged(text))


def _filled(pattern: str, folder: Path, dice: random.Random) -> str:
    text, slots = pattern, _slots(folder)
    while _CHOICE.search(text):
        text = _CHOICE.sub(lambda found: dice.choice(found[1].split("|")), text)
    while re.search(r"\$[a-z]", text):
        text = re.sub(r"\$([a-z]+)", lambda found: dice.choice(slots[found[1]]), text)
    text = " ".join(text.replace(" 's", "'s").split())
    if text == pattern:
        return text
    if dice.random() < CASUAL_SHARE:
        return text.lower().rstrip(".")
    return re.sub(r"^(\[\w+ )?(\w)", lambda found: (found[1] or "") + found[2].upper(), text)


def _untagged(text: str) -> tuple[str, tuple[Stretch, ...]]:
    stretches = []
    while found := _TAGGED.search(text):
        stretches.append(Stretch(TAGS.get(found[1], found[1]), found.start(), found.start() + len(found[2])))
        text = text[: found.start()] + found[2] + text[found.end() :]
    return text, tuple(stretches)


@cache
def _slots(folder: Path) -> dict[str, list[str]]:
    return {name: "|".join(lines).split("|") for name, lines in sections(folder / "slots.txt")}
