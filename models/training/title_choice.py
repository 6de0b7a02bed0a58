"""Learns which wording of a title reads best. Run it as `python -m training.title_choice DATA WORK`.

The encoder is too sure of the sentences that taught it, so this learns from the dev cases. `labels/titles.tsv` grades
their wordings under hashes. New weights give some new wordings, which `--ungraded` prints for grading.
"""

import argparse
import json
import zlib
from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from subconscious.models.reader.encoding import own_words
from subconscious.models.reader.multilingual import Readers
from subconscious.models.reader.schema import Quote
from subconscious.models.reader.titles.choice import CHOICE_PATH, WORTH, Weights, evidence, worth
from subconscious.models.reader.titles.wordings import Sentence
from training.data import corpus
from training.data.cases import Case
from training.data.inboxes import text_key
from training.data.labelled_mail import LABELS
from training.data.title_targets import quote_of
from training.linear import fit_named

GRADES = ("bad", "clear", "neat")
FOLDS, DECAY = 5, 3.0


class Example(NamedTuple):
    part: str
    quote: Quote
    # The evidence for each graded wording, and its place in `GRADES`.
    wordings: list[tuple[dict[str, float], int]]


def quotes_of(cases: Sequence[Case]) -> Iterator[Quote]:
    quotes = (
        quote_of(case, number, place)
        for case in cases
        for number, message in enumerate(case)
        for place, tags in enumerate(message.tags)
        if not message.repeated and (tags.title or tags.kind in ("request", "promise"))
    )
    return filter(own_words, quotes)


def key_of(quote: Quote, title: str) -> str:
    return text_key(f"{quote.text} {title}")


def graded(part: str, cases: Sequence[Case], show_ungraded: bool) -> Iterator[Example]:
    grades = dict(line.split("\t") for line in (LABELS / "titles.tsv").read_text(encoding="utf-8").splitlines())
    readers, seen = Readers(1), set()
    for quote in quotes_of(cases):
        if quote.text in seen:
            continue
        seen.add(quote.text)
        sentence, wordings = Sentence(quote, *readers.reader_of(quote).look(quote)[1:]), []
        for wording in sentence.wordings():
            if grade := grades.get(key := key_of(quote, wording.text)):
                wordings.append((evidence(sentence, wording), GRADES.index(grade)))
            elif show_ungraded:
                print(key, wording.text, quote.text, *quote.context, sep="\t")
        if wordings:
            yield Example(part, quote, wordings)


def fit(examples: Sequence[Example]) -> Weights:
    facts, grades = zip(*(each for example in examples for each in example.wordings), strict=True)
    return {name: fit_named(facts, [each >= GRADES.index(name) for each in grades], DECAY) for name in WORTH}


def cross_validated(examples: Sequence[Example]) -> Iterator[tuple[str, str]]:
    """The part of each example, and the grade of what is chosen by weights that never saw its subject."""
    folds = [zlib.crc32((each.quote.context[0] or each.quote.text).encode()) % FOLDS for each in examples]
    fitted = [fit([each for each, fold in zip(examples, folds, strict=True) if fold != n]) for n in range(FOLDS)]
    for example, fold in zip(examples, folds, strict=True):
        worths = [worth(facts, fitted[fold]) for facts, _ in example.wordings]
        yield example.part, GRADES[example.wordings[worths.index(max(worths))][1]]


def main() -> None:
    parser = argparse.ArgumentParser(description="Learn which wording of a title reads best.")
    parser.add_argument("data", type=Path, help="the folder of public data")
    parser.add_argument("work", type=Path, help="where the parsed inboxes are kept")
    parser.add_argument("--ungraded", action="store_true", help="print the wordings that have no grade")
    arguments = parser.parse_args()
    parts = {
        "real": corpus.real_cases(arguments.data, arguments.work, "dev"),
        "written": corpus.written_cases("dev"),
        "other languages": corpus.written_cases("dev", "*/*.txt"),
    }
    examples = [each for part, cases in parts.items() for each in graded(part, cases, arguments.ungraded)]
    for (part, grade), count in sorted(Counter(cross_validated(examples)).items()):
        print(f"{part}, {grade}: {count}")
    CHOICE_PATH.write_text(json.dumps(fit(examples), indent=2) + "\n", encoding="utf-8")


if __name__ == "__main__":
    main()
