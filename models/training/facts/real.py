"""Joins sentences of the public inboxes to our labels of them, which stand under hashes and hold none of their text.

A line of `labels/sentences.tsv` has a sentence's key, its kind, and perhaps where its thing starts and ends.
A line of `labels/pairs.tsv` has the keys of an earlier and a later sentence, and their relation.
"""

from collections.abc import Iterator
from functools import cache
from pathlib import Path

from subconscious.models.reader.encoding import tidy
from subconscious.models.reader.schema import Statement
from training.data import corpus
from training.data.inboxes import Part, text_key
from training.facts.examples import Example

LABELS = Path(__file__).parent / "labels"
KEY_LENGTH = 10


def key_of(statement: Statement) -> str:
    return text_key(f"{statement.subject} {statement.text}", KEY_LENGTH)


@cache
def real_statements(data: Path, work: Path, part: Part) -> dict[str, Statement]:
    """Each sentence of the labelled mail, by its key."""
    messages = (each for case in corpus.real_cases(data, work, part) for each in case)
    found = (Statement(line.text, each.message.subject) for each in messages for line in each.lines)
    return {key_of(each): each for each in found}


def real_examples(data: Path, work: Path, part: Part) -> Iterator[Example]:
    known = real_statements(data, work, part)
    for key, kind, *ends in _rows("sentences"):
        if statement := known.get(key):
            thing = tidy(statement.text)[slice(*map(int, ends))] if ends else ""
            yield Example(statement._replace(thing=thing), kind, "unrelated")


def real_pairs(data: Path, work: Path, part: Part) -> Iterator[tuple[Statement, Statement, str]]:
    known = real_statements(data, work, part)
    for earlier, later, relation in _rows("pairs"):
        if earlier in known and later in known:
            yield known[earlier], known[later], relation


def _rows(name: str) -> list[list[str]]:
    return [row.split("\t") for row in (LABELS / f"{name}.tsv").read_text(encoding="utf-8").splitlines()]
